# The test targets. README.md in this directory describes them.
PYTEST = cd tests && CIREPRO=$(abspath $(BUILD)/cirepro) DPCPP_DIR=$(DPCPP_DIR) $(ISOLATE) $(PYTHON) -m pytest -q
SANITIZE = -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
DPCPP_DIR ?= $(HOME)/.cache/cirepro-tests/dpcpp
UNIT_TESTS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
FUZZERS = $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 300
OWN_C = $(wildcard src/*/*.[ch] tests/unit/*.[ch] tests/fuzz/*.[ch] tests/standin/*.c)
FIXTURE_CXX = $(shell find tests/miniature tests/sycl -name '*.[ch]pp')

# $(call WITH,groups,targets) installs those groups of packages.txt, and only then makes the targets.
# `make INSTALL_PACKAGES=:` installs nothing.
INSTALL_PACKAGES = tests/install-packages
WITH = $(INSTALL_PACKAGES) $1 && $(MAKE) $2

deps:
	$(INSTALL_PACKAGES) demo test container browser cluster sycl lint

demo tutorial:
	+$(call WITH,demo,all)
	CIREPRO=$(BUILD)/cirepro $(PYTHON) tests/$@.py

miniature:
	+$(call WITH,demo,all)
	$(call STEP,clone,build/miniature)
	$(PYTHON) tests/demo.py --clone

# The loop for everyday work: check.txt names one test of each part of the program.
check:
	+$(call WITH,demo test,all test-unit)
	$(call STEP,test,tests/check.txt)
	$(PYTEST) -n auto $$(sed 's/#.*//' check.txt)

test:
	+$(call WITH,demo test,test-unit test-blackbox)

test-unit: $(UNIT_TESTS)
	set -e; for program in $^; do $$program; done

test-blackbox: all
	$(call STEP,test,tests/blackbox)
	$(PYTEST) -n auto -m 'not (container or browser or sycl or cluster or full)'

test-container test-browser test-cluster: test-%:
	+$(call WITH,demo test $*,all)
	$(PYTEST) -m $*

test-cluster: ISOLATE = unshare --net ./in-own-network

test-sycl:
	+$(call WITH,demo test sycl,all dpcpp $(DPCPP_DIR)/gpu-driver/.installed)
	$(PYTEST) -m sycl

test-full: test test-container test-browser test-sycl test-cluster $(patsubst %,$(DPCPP_DIR)/%/.installed,2024.2.1 2025.1.0 2025.2.0)
	$(PYTEST) -m full

bench: all dpcpp
	CIREPRO=$(BUILD)/cirepro DPCPP_DIR=$(DPCPP_DIR) $(PYTHON) tests/bench.py $(ONLY)

dpcpp: $(DPCPP_DIR)/2025.3.2/.installed

$(DPCPP_DIR)/gpu-driver/.installed:
	$(call STEP,install,the GPU driver)
	tests/install-gpu-driver $(@D)
	touch $@

$(DPCPP_DIR)/%/.installed:
	$(call STEP,install,DPC++ $*)
	tests/install-dpcpp $* $(@D)

$(BUILD)/unit/%: tests/unit/%.c tests/unit/check.h $(LIBRARY_OBJECTS)
	$(call STEP,link,$@)
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $< $(LIBRARY_OBJECTS) $(LIBRARIES) -lcmocka

# Each fuzzer starts from its own corpus and from the samples of its kind.
SEEDS_log = tests/logs
SEEDS_recipe = recipes tests/formats
SEEDS_result = tests/formats
CLANG_MAKE = $(MAKE) BUILD=$1 CC=clang CFLAGS='$(SANITIZE) $2 -fsanitize=fuzzer-no-link'

fuzz:
	+$(call CLANG_MAKE,build/fuzz,-O1) FUZZ_LIMIT=-max_total_time=$(FUZZ_SECONDS) $(FUZZERS:%=fuzz-%)

test-corpus:
	+$(call CLANG_MAKE,build/clang,-O0) FUZZ_LIMIT=-runs=0 $(FUZZERS:%=fuzz-%)

# One build serves clang's warnings, its sanitizers and the corpus.
test-clang:
	+G_SLICE=always-malloc $(call CLANG_MAKE,build/clang,-O0) FUZZ_LIMIT=-runs=0 all test-unit $(FUZZERS:%=fuzz-%)

fuzz-%: $(BUILD)/fuzz-%
	$(call STEP,fuzz,$*)
	@mkdir -p $<.corpus
	G_SLICE=always-malloc $< $(FUZZ_LIMIT) -max_len=16384 -timeout=20 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$<- $<.corpus $(wildcard tests/fuzz/corpus/$*) $(SEEDS_$*)

$(BUILD)/fuzz-%: tests/fuzz/%.c tests/fuzz/fuzz.h $(LIBRARY_OBJECTS)
	$(call STEP,link,$@)
	$(COMPILE) -fsanitize=fuzzer -o $@ $< $(LIBRARY_OBJECTS) $(LIBRARIES)

sanitized-%:
	G_SLICE=always-malloc $(MAKE) BUILD=build/sanitized CFLAGS='$(SANITIZE)' $*

coverage:
	rm -f build/coverage/obj/*/*.gcda
	$(MAKE) BUILD=build/coverage CFLAGS='-O0 --coverage' test
	gcovr --root . --filter src/ --gcov-ignore-parse-errors build/coverage/obj | tail -n 3

TIDY = $(patsubst %,tidy/%,$(filter %.c,$(OWN_C)))

# The analyser gives up on a function after this many steps; clang's own limit is 225000.
ANALYSER_STEPS ?= 75000

lint: $(TIDY)
	$(call STEP,lint,the other linters)
	clang-format --dry-run --Werror $(OWN_C) $(FIXTURE_CXX)
	$(PYTHON) -m flake8 src tests
	$(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy $(wildcard src/*/*.py)
	shellcheck .ci/run tests/install-* tests/in-own-network tests/miniature/llvm/clang++.in configs/packaging/*.bash $(wildcard src/*/*.sh)
	mandoc -T lint -W warning man/*

$(TIDY): tidy/%: $(EMBEDDED)
	$(call STEP,tidy,$*)
	clang-tidy --quiet $* -- $(SOURCE_FLAGS) -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_STEPS) 2>/dev/null

.PHONY: deps dpcpp demo tutorial miniature check test test-clang test-unit test-blackbox test-container test-browser test-sycl test-cluster test-full test-corpus bench fuzz coverage lint $(TIDY)
.PRECIOUS: $(BUILD)/fuzz-%
