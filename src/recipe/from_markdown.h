/* People share a recipe inside Markdown, as --issue and --markdown do. This module finds it there.
 */
#pragma once

#include "base/error.h"

/* The YAML of the recipe in a fenced block, on the lines where it was, so that an error in
 * it has its right line number. A text with no such block is returned as it is. It is an error when
 * two blocks hold different recipes; name is what that error calls the text. */
char *recipe_from_markdown(const char *text, const char *name, GError **error);
