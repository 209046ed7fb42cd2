# The test targets. README.md in this directory describes them.
PYTEST = cd tests && CIREPRO=$(abspath $(BUILD)/cirepro) DPCPP_DIR=$(DPCPP_DIR) $(ISOLATE) $(PYTHON) -m pytest -q
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
DPCPP_DIR ?= $(HOME)/.cache/cirepro-tests/dpcpp
UNIT_TESTS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
FUZZERS = $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 300
OWN_C = $(wildcard src/*/*.[ch] tests/unit/*.[ch] tests/fuzz/*.[ch] tests/standin/*.c)
FIXTURE_CXX = $(shell find tests/miniature tests/sycl -name '*.[ch]pp')

deps:
	tests/install-packages configs/packaging/build-packages.txt tests/packages.txt

demo: all
	CIREPRO=$(BUILD)/cirepro $(PYTHON) tests/demo.py

miniature: all
	$(PYTHON) tests/demo.py --clone

test: test-unit test-blackbox

test-unit: $(UNIT_TESTS)
	set -e; for program in $^; do $$program; done

test-blackbox: all
	$(PYTEST) -n auto -m 'not (sycl or cluster or full)'

test-sycl: all $(DPCPP_DIR)/2025.3.2/.installed
	$(PYTEST) -m sycl

test-cluster: ISOLATE = unshare --net ./in-own-network
test-cluster: all
	$(PYTEST) -m cluster

test-full: test test-sycl test-cluster $(patsubst %,$(DPCPP_DIR)/%/.installed,2024.2.1 2025.1.0 2025.2.0)
	$(PYTEST) -m full

bench: all $(DPCPP_DIR)/2025.3.2/.installed
	CIREPRO=$(BUILD)/cirepro DPCPP_DIR=$(DPCPP_DIR) $(PYTHON) tests/bench.py $(ONLY)

$(DPCPP_DIR)/%/.installed:
	@command -v micromamba >/dev/null || { echo "This needs micromamba, to install DPC++ from conda-forge." >&2; exit 1; }
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix $(@D) --override-channels --channel conda-forge dpcpp_impl_linux-64=$*
	touch $@

$(BUILD)/unit/%: tests/unit/%.c tests/unit/check.h $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $< $(LIBRARY_OBJECTS) $(LIBRARIES) -lcmocka

# Each fuzzer starts from its own corpus and from the samples of its kind.
SEEDS_log = tests/logs
SEEDS_recipe = recipes tests/formats
SEEDS_result = tests/formats
FUZZ_MAKE = $(MAKE) BUILD=build/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'

fuzz:
	+$(FUZZ_MAKE) FUZZ_LIMIT=-max_total_time=$(FUZZ_SECONDS) $(FUZZERS:%=fuzz-%)

test-corpus:
	+$(FUZZ_MAKE) FUZZ_LIMIT=-runs=0 $(FUZZERS:%=fuzz-%)

fuzz-%: $(BUILD)/fuzz-%
	@mkdir -p $<.corpus
	G_SLICE=always-malloc $< $(FUZZ_LIMIT) -max_len=16384 -timeout=20 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$<- $<.corpus $(wildcard tests/fuzz/corpus/$*) $(SEEDS_$*)

$(BUILD)/fuzz-%: tests/fuzz/%.c tests/fuzz/fuzz.h $(LIBRARY_OBJECTS)
	$(COMPILE) -fsanitize=fuzzer -o $@ $< $(LIBRARY_OBJECTS) $(LIBRARIES)

sanitized-%:
	G_SLICE=always-malloc $(MAKE) BUILD=build/sanitized CFLAGS='$(SANITIZE)' $*

coverage:
	rm -f build/coverage/obj/*/*.gcda
	$(MAKE) BUILD=build/coverage CFLAGS='-O0 --coverage' test
	gcovr --root . --filter src/ --gcov-ignore-parse-errors build/coverage/obj | tail -n 3

TIDY = $(patsubst %,tidy/%,$(filter %.c,$(OWN_C)))

lint: $(TIDY)
	clang-format --dry-run --Werror $(OWN_C) $(FIXTURE_CXX)
	$(PYTHON) -m flake8 src tests
	$(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy $(wildcard src/*/*.py)
	shellcheck .ci/run tests/install-packages tests/in-own-network tests/miniature/llvm/clang++.in configs/packaging/*.bash
	mandoc -T lint -W warning man/*

$(TIDY): tidy/%: $(EMBEDDED)
	@clang-tidy --quiet $* -- $(SOURCE_FLAGS) 2>/dev/null

.PHONY: deps demo miniature test test-unit test-blackbox test-sycl test-cluster test-full test-corpus bench fuzz coverage lint $(TIDY)
.PRECIOUS: $(BUILD)/fuzz-%
