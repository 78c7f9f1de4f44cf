BUILD ?= build
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
DEPS := $(CURDIR)/.deps
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
ARCH ?= $(shell uname -m)
CONDA_PLATFORM = linux-$(patsubst x86_64,64,$(ARCH))
NPM_BUILD = build-npm-$(ARCH)
NPM_COMPILER = $(DEPS)/compiler-$(ARCH)
NPM_LIBRARIES ?= $(DEPS)/libraries-$(ARCH)
C_FILES = $(shell find $(wildcard src include tests bench cmake examples) -name '*.[ch]')
GLUE = glue cmake/*.mjs cmake/idl/*.mjs cmake/package/*.mjs packaging/npm/*js
export PATH := $(DEPS)/bin:$(PATH)
export GYRE_SANITIZED := $(findstring SANITIZE=ON,$(CMAKE_FLAGS))
export GYRE := $(abspath $(BUILD))/gyre

.PHONY: all tools install dist npm demo test test-install fuzz differential sanitize lint format bench wpt clean

all: $(BUILD)/build.ninja
	@cmake --build "$(BUILD)"

# Names all that is missing, before anything is downloaded.
tools:
	@missing() { echo "gyre needs $$*" >&2; status=1; }; status=0; \
	has() { command -v "$$1" >/dev/null; }; \
	[ "$$(uname -s)" = Linux ] || missing "Linux"; \
	if ! has $(firstword $(CC)); then \
	  missing "a C compiler, and there is no '$(CC)': install gcc or clang, or set CC"; \
	elif ! echo '#include <stdio.h>' | $(CC) -E - >/dev/null 2>&1; then \
	  missing "the C library's headers: install libc6-dev or glibc-devel"; \
	fi; \
	has objcopy && has readelf || missing "objcopy and readelf: install binutils"; \
	[ .deps/installed -nt environment.yml ] || has "$(CONDA)" || \
	  missing "micromamba, mamba or conda, to get its libraries: install one, or set CONDA"; \
	exit $$status

# Some shells leave the ~ of PREFIX=~/.local as it is.
install: all
	cmake --build "$(BUILD)" --target package_files
	cmake --install "$(BUILD)" --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

dist: all
	name=gyre-$$("$(GYRE)" --version | cut -d' ' -f2)-linux-$$(uname -m) && rm -rf "$(BUILD)/$$name" && \
	  $(MAKE) install PREFIX="$(abspath $(BUILD))/$$name" && \
	  tar -C "$(BUILD)" --owner=0 --group=0 -czf "$(BUILD)/$$name.tar.gz" "$$name" && \
	  rm -rf "$(BUILD)/$$name" && echo "$(BUILD)/$$name.tar.gz"

# Built apart, against glibc 2.28. ARCH is x86_64 or aarch64.
npm: $(NPM_BUILD)/build.ninja
	cmake --build "$(NPM_BUILD)" --target npm

# The example is racy, for which `check` exits 1.
demo: all
	@$(BUILD)/gyre check examples/timer-vs-message.js; test $$? -eq 1

# Last on the PATH, so that only what the machine lacks comes from there.
test: export PATH := $(PATH):$(DEPS)/tests/bin
test: export TZDIR ?= $(firstword $(wildcard /usr/share/zoneinfo) $(DEPS)/tests/share/zoneinfo)
test: all .deps/tests/installed
	ctest --test-dir "$(BUILD)" --output-on-failure
	node --test --test-concurrency=2 'tests/**/*.test.mjs'

# Builds the last commit afresh, so it takes minutes.
test-install: .deps/tests/installed node_modules/.package-lock.json
	tests/library/from-clone.sh

sanitize:
	$(MAKE) test BUILD=build-sanitize CMAKE_FLAGS='$(CMAKE_FLAGS) -DGYRE_SANITIZE=ON'

# clang-tidy's analyzer keeps pointers from one file to the next, and then reports faults at random.
# So each file has a process of its own, and one entry in compile_commands.json.
lint: all
	clang-format --dry-run --Werror $(C_FILES)
	npx prettier --log-level warn --check $(GLUE)
	npx tsc -p glue
	npx tsc -p viewer
	npx eslint .
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P "$$(nproc)" -n 1 clang-tidy --quiet -p "$(BUILD)"

format:
	clang-format -i $(C_FILES)
	npx prettier --log-level warn --write $(GLUE)

bench: all .deps/bench/installed
	cmake --build "$(BUILD)" --target benchmarks
	PATH="$$PATH:$(DEPS)/bench/bin" node bench/run.mjs $(SUITES)

# WPT_ROOT is a scratch copy of web-platform-tests; see docs/wpt.md.
WPT_LIST ?= tests/wpt/targets.txt
wpt: all
	$(if $(WPT_ROOT),,$(error set WPT_ROOT to a scratch copy of web-platform-tests))
	node tests/wpt/run.mjs "$(GYRE)" "$(WPT_ROOT)" "$(WPT_LIST)"

# Holds gyre against Chromium, Firefox and Node. OPTIONS are in docs/differential.md.
differential: all .deps/tests/installed
	node tests/differential/fuzz.mjs --cache "$(BUILD)/differential" $(OPTIONS)

# Needs clang. FUZZ names a file in tests/fuzz; what it learns is kept in the build folder.
FUZZ ?= syntax_rewrite
FUZZ_SECONDS ?= 600
fuzz:
	CC=clang CFLAGS=-fsanitize=fuzzer-no-link $(MAKE) build-fuzz/build.ninja BUILD=build-fuzz \
	  CMAKE_FLAGS='-DGYRE_SANITIZE=ON -DGYRE_FUZZ=ON'
	cmake --build build-fuzz --target fuzz_$(FUZZ)
	mkdir -p build-fuzz/corpus/$(FUZZ)
	cd build-fuzz && ./fuzz_$(FUZZ) -max_total_time=$(FUZZ_SECONDS) -max_len=2000 -timeout=20 \
	  -close_fd_mask=2 -dict=../$(firstword $(wildcard tests/fuzz/$(FUZZ).dict) tests/fuzz/words.dict) \
	  corpus/$(FUZZ) ../content/examples ../viewer

clean:
	rm -rf build build-sanitize build-fuzz build-npm-*

$(BUILD)/build.ninja: .deps/installed node_modules/.package-lock.json | tools
	cmake -S . -B "$(BUILD)" -G Ninja -DCMAKE_PREFIX_PATH="$(DEPS)" $(CMAKE_FLAGS)
	@touch $@

$(NPM_BUILD)/build.ninja: $(NPM_COMPILER) $(NPM_LIBRARIES) node_modules/.package-lock.json
	cmake -S . -B "$(NPM_BUILD)" -G Ninja --toolchain "$(CURDIR)/packaging/npm/toolchain.cmake" \
	  -DGYRE_PROCESSOR=$(ARCH) -DGYRE_COMPILER="$(NPM_COMPILER)" -DGYRE_PORTABLE=ON -DGYRE_TESTS=OFF \
	  -DCMAKE_PREFIX_PATH="$(NPM_LIBRARIES)" -DQJSC="$(DEPS)/bin/qjsc" \
	  -DNODE_API_INCLUDE="$(DEPS)/include/node" -DGYRE_TARBALLS="$(abspath $(BUILD))/npm" $(CMAKE_FLAGS)
	@touch $@

# The build runs one program that it has compiled, for which another processor needs QEMU.
$(NPM_COMPILER): | .deps/installed
	"$(CONDA)" create --yes --quiet --prefix "$@" --override-channels --channel conda-forge \
	  gcc_impl_$(CONDA_PLATFORM)=14 sysroot_$(CONDA_PLATFORM)=2.28 \
	  $(addprefix qemu-execve-,$(filter-out $(shell uname -m),$(ARCH))) || { rm -rf "$@"; false; }

$(DEPS)/libraries-$(ARCH): packaging/npm/libraries.yml | .deps/installed
	rm -rf "$@"
	CONDA_SUBDIR=$(CONDA_PLATFORM) CONDA_OVERRIDE_GLIBC=2.28 \
	  "$(CONDA)" env create --yes --quiet --prefix "$@" --file $< || { rm -rf "$@"; false; }

.deps/installed: environment.yml | tools
	rm -rf .deps
	"$(CONDA)" env create --yes --quiet --prefix "$(DEPS)" --file environment.yml
	@touch $@

.deps/%/installed: %/environment.yml .deps/installed
	rm -rf .deps/$*
	"$(CONDA)" env create --yes --quiet --prefix "$(DEPS)/$*" --file $<
	@touch $@

node_modules/.package-lock.json: package-lock.json | .deps/installed
	npm ci
