/* HTML and XML, with every argument made text. */
#pragma once

#include <glib.h>

void markup_add(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
