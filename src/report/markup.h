/* Writes HTML and XML in such a way that every argument stays text. */
#pragma once

#include <glib.h>

void markup_add(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
