/* Picks one job out of several. */
#pragma once

#include "log/log.h"

/* The index of the name that --job means: itself, or a part of just one. */
bool choice_by_name(char *const *names, const char *wanted, guint *index, GError **error);

/* Asks which of several failed jobs to take; without a terminal, the error lists them. */
bool choice_ask(const GPtrArray *logs, guint *index, GError **error);
