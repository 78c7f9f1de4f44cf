#!/usr/bin/env bash
# Clones the last commit, runs `make install`, `dist` and `npm`, deletes the clone, and tests each.
set -euo pipefail
cd "$(dirname "$0")/../.."
PATH=$PWD/.deps/bin:$PATH:$PWD/.deps/tests/bin
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git clone --quiet "file://$PWD" "$scratch/checkout"
make -C "$scratch/checkout" install dist npm BUILD=build PREFIX="$scratch/installed"
mkdir "$scratch/unpacked"
tar -C "$scratch/unpacked" --strip-components=1 -xf "$scratch"/checkout/build/gyre-*.tar.gz
mv "$scratch/checkout/build/npm" "$scratch/tarballs"
rm -rf "$scratch/checkout"
for prefix in installed unpacked; do
  GYRE_PREFIX=$scratch/$prefix node --test tests/library/package.test.mjs
done
GYRE_TARBALLS=$scratch/tarballs node --test tests/library/npm.test.mjs
