/* A mark is a small file that records finished work in a directory. It is removed before the work
 * is changed and written after, so that work which was cut short is never trusted. */
#pragma once

#include "base/error.h"

bool mark_is(const char *directory, const char *name, const char *value);
bool mark_write(const char *directory, const char *name, const char *value, GError **error);
bool mark_remove(const char *directory, const char *name, GError **error);
