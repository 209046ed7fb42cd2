# `make` builds build/cirepro. tests/README.md describes the test targets.
VERSION = 1.0.0
PREFIX ?= /usr/local
BUILD ?= build
PYTHON ?= /usr/bin/python3

CFLAGS ?= -O2 -g
PACKAGES = glib-2.0 jansson yaml-0.1 libcurl libgit2 libarchive libpcre2-8
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers -Wvla $(WERROR)
SOURCE_FLAGS = -std=c17 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -iquote src -iquote $(BUILD)/gen \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72 \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(PACKAGES)))
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lm -ldl
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)

SOURCES = $(wildcard src/*/*.c)
OBJECTS = $(SOURCES:src/%.c=$(BUILD)/obj/%.o)
LIBRARY_OBJECTS = $(filter-out $(BUILD)/obj/cli/%,$(OBJECTS))
EMBEDDED = $(patsubst src/%,$(BUILD)/gen/%.inc,$(wildcard src/*/*.py src/*/*.css))

all: $(BUILD)/cirepro

$(BUILD)/cirepro: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/obj/%.o: src/%.c | $(EMBEDDED)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# A file's bytes, as the inside of an array's initialiser.
$(BUILD)/gen/%.inc: src/%
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d)
include configs/packaging/install.mk
include tests/tests.mk

.PHONY: all clean
.SECONDARY: $(EMBEDDED)
.DELETE_ON_ERROR:
