/* Each target defines fuzz(); the text is followed by a NUL, and may hold others. */
#pragma once

#include "base/text.h"

#include <stdint.h>

static void fuzz(const char *text, size_t length);

static void abort_on_warning(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                             const char *message, G_GNUC_UNUSED void *data)
{
    g_assert_cmpstr(message, ==, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_default_handler(abort_on_warning, NULL);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    fuzz(text->str, text->len);
    return 0;
}
