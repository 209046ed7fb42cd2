/* No long build starts without its estimate and, on a terminal, the user's word. A command asks
 * once, so what has been agreed is kept for the whole process. */
#pragma once

#include "exec/context.h"

#define COST_LONG_SECONDS 600

/* The steps that ninja has run in a directory. */
typedef struct {
    gint64 steps;
    double seconds_each;
} BuildPace;
BuildPace cost_pace_in(const char *directory);

/* Returns how many steps this call of ninja would run, or -1 if that is unknown. */
gint64 cost_count_steps(Executor *exec, const Step *ninja);

/* Estimates a build of so many steps in the directory. It fails with ERROR_CONSENT if the user
 * declines, and with ERROR_COSTLY in a process that leaves the question to its parent. */
bool cost_review(const Context *context, gint64 steps, const char *directory, gint64 jobs,
                 GError **error);

/* A study says how many builds it may still need, the next included. */
void cost_expect_builds(guint count);

/* The first is for a child process. Its parent gives the second the words of ERROR_COSTLY. */
void cost_leave_to_parent(void);
bool cost_ask_for_all(const Overrides *overrides, const char *estimate, GError **error);

/* The user has answered another question, which covers whatever is built from now on. */
void cost_agree_to_all(void);
