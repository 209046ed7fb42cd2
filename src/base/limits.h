/* Holds every ceiling on input and output. cirepro(1) states them under LIMITS. */
#pragma once

#define KIB 1024LL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define LIMIT_LOG_BYTES (16 * GIB)
#define LIMIT_LINE_BYTES (64 * KIB) /* A longer line keeps its start and its end. */
#define LIMIT_BLOCK_BYTES (2 * MIB) /* A test's longer output keeps its start and its end. */
#define LIMIT_FAILURES 20000
#define LIMIT_JOBS 1000
#define LIMIT_MESSAGE_CHARS 600
#define LIMIT_YAML_BYTES (16 * MIB)
#define LIMIT_YAML_DEPTH 16
#define LIMIT_JSON_BYTES (256 * MIB)
#define LIMIT_ARCHIVE_BYTES (64 * GIB)
#define LIMIT_ARCHIVE_ENTRIES 200000
#define LIMIT_REDIRECTS 8
#define LIMIT_CAPTURE_BYTES (64 * MIB)
#define LIMIT_STEP_LOG_BYTES (1 * GIB)
#define LIMIT_HOARDED_BYTES (1 * GIB) /* of memory, in a program that keeps a test's output */
#define LIMIT_BUNDLE_BYTES (64 * MIB)
#define LIMIT_BUNDLE_FILES 2000
#define LIMIT_POST_BYTES                                                                           \
    62000 /* GitHub takes 65,536 characters, and a browser adds one to each line. */
#define LIMIT_SUBMODULES 256
#define LIMIT_CELLS 1000
#define LIMIT_REPEATS 100000
#define LIMIT_COPIES 64
#define LIMIT_NEIGHBOURS 256 /* A recipe names this many of the tests before a failed one. */
