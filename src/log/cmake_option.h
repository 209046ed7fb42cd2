/* CMake's definitions, such as -DNAME=VALUE. Recipes keep them as the words that CI wrote, and
 * whatever decides on one reads it here. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name;        /* without its -D or its :TYPE */
    const char *value; /* points into the word */
} CmakeOption;

void cmake_option_clear(CmakeOption *option);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CmakeOption, cmake_option_clear)

/* The word may be wrapped in configure.py's --cmake-opt. Both members are NULL for any word that
 * defines nothing. */
CmakeOption cmake_option_parse(const char *word);

/* The last value that the words give the name, or NULL. */
const char *cmake_options_value(char *const *words, const char *name);

/* Whether that value is one that CMake takes as true. */
bool cmake_options_enable(char *const *words, const char *name);

/* Whether one of the words says the same as this one, which need not be a definition. */
bool cmake_options_include(char *const *words, const char *word);
