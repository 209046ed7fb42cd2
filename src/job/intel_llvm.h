/* The names that intel/llvm's jobs use for their directories and their toolchains. */
#pragma once

#include "log/log.h"

/* Whether the word is one of configure.py's options for CI's own directories. */
bool intel_llvm_option_is_directory(const char *word);

/* The artifact in which the job uploaded a toolchain for Linux, or NULL. The log owns it. */
const char *intel_llvm_uploaded_toolchain(const Log *log);
