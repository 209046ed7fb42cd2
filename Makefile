# `make` builds build/cirepro, and `make V=1` shows each command.
# tests/README.md describes the test targets.
VERSION = 1.2.0
PREFIX ?= /usr/local
BUILD ?= build
PYTHON ?= /usr/bin/python3

CFLAGS ?= -O2 -g
PACKAGES = glib-2.0 jansson yaml-0.1 libcurl libgit2 libarchive libpcre2-8 zlib
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers -Wvla $(WERROR)
SOURCE_FLAGS = -std=c17 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -iquote src -iquote $(BUILD)/gen \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72 \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(PACKAGES)))
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lm -ldl
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)

# $(call STEP,verb,subject) prints one line in place of a step's commands; `make -s` prints neither.
ifneq ($(V),1)
.SILENT:
STEP = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-8s %s\n' '$1' '$2')
MAKE += --no-print-directory
endif

SOURCES = $(wildcard src/*/*.c)
OBJECTS = $(SOURCES:src/%.c=$(BUILD)/obj/%.o)
LIBRARY_OBJECTS = $(filter-out $(BUILD)/obj/cli/%,$(OBJECTS))
EMBEDDED = $(patsubst src/%,$(BUILD)/gen/%.inc,$(wildcard src/*/*.py src/*/*.sh src/*/*.css src/*/*.cmake))

all: $(BUILD)/cirepro

$(BUILD)/cirepro: $(OBJECTS)
	$(call STEP,link,$@)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/obj/%.o: src/%.c Makefile | $(EMBEDDED)
	$(call STEP,compile,$<)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# A file's bytes, as the inside of an array's initialiser.
$(BUILD)/gen/%.inc: src/%
	$(call STEP,embed,$<)
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

clean:
	$(call STEP,remove,$(BUILD))
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d)
include configs/packaging/install.mk
include tests/tests.mk

.PHONY: all clean
.SECONDARY: $(EMBEDDED)
.DELETE_ON_ERROR:
