/* This pattern matches the words in which FileCheck says that a check failed. */
#pragma once

#define FILECHECK_COMPLAINT                                                                        \
    "(?:expected string not found|excluded string found|is not on the|is on the same line|match on wrong line)"
