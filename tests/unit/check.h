/* cmocka, with the headers that it expects before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
/* The product has its own of these. */
#undef fail
#undef test_free

#include "base/text.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define EACH_CASE(row, table)                                                                      \
    for (__typeof__(&(table)[0]) row = (table); (row) < (table) + G_N_ELEMENTS(table); (row)++)
#define assert_text(actual, expected)                                                              \
    assert_string_equal(text_or(actual, "(null)"), text_or(expected, "(null)"))
