/* Each target defines fuzz(); the text is followed by a NUL, and may hold others. */
#pragma once

#include "base/text.h"

#include <stdint.h>

static void fuzz(const char *text, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    fuzz(text->str, text->len);
    return 0;
}
