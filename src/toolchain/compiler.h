/* Chooses the host compiler for a source build: CI's if it is installed, or else the
 * closest one. */
#pragma once

#include "toolchain/toolchain.h"

typedef struct {
    char *cc, *cxx;       /* paths */
    char *banner;         /* It printed this for --version. */
    bool differs_from_ci; /* It is of another vendor or version than CI's. */
} HostCompiler;
SCHEMA_DECLARE(HostCompiler, host_compiler)

HostCompiler *compiler_choose(const Context *context, GError **error);

/* Asks a pair that is chosen already what it is, and puts that beside CI's. */
bool compiler_identify(const Context *context, HostCompiler *pair, GError **error);

/* Whether it is of another vendor or version. */
bool compiler_differs(const Compiler *ci, const Compiler *local);

/* Puts the compiler that is used here, if it is known, beside CI's. --exact may refuse it. */
bool compiler_compare(const Context *context, const Compiler *local, GError **error);

/* Returns a toolchain's own pair of compilers. */
HostCompiler *compiler_of_toolchain(const Toolchain *toolchain);

/* Returns words such as "clang 18.1.3", or NULL if nothing is known of the compiler. */
char *compiler_describe(const Compiler *compiler);
