/* This module picks one job out of several. */
#pragma once

#include "log/log.h"

/* Finds the name that --job means, which is the same name or the only one that contains it. */
bool choice_by_name(char *const *names, const char *wanted, guint *index, GError **error);

/* Asks which of several failed jobs to take; without a terminal, the error lists them. */
bool choice_ask(const GPtrArray *logs, guint *index, GError **error);
