#!/usr/bin/env bash
# Clones the last commit, runs `make install` and `make dist`, deletes the clone, and tests both.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git clone --quiet "file://$PWD" "$scratch/checkout"
make -C "$scratch/checkout" install dist BUILD=build PREFIX="$scratch/installed"
mkdir "$scratch/unpacked"
tar -C "$scratch/unpacked" --strip-components=1 -xf "$scratch"/checkout/build/gyre-*.tar.gz
rm -rf "$scratch/checkout"
for prefix in installed unpacked; do
  GYRE_PREFIX=$scratch/$prefix .deps/bin/node --test tests/library/package.test.mjs
done
