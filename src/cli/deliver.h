/* Every command sends what it made through these, so that "-" means the same to all: the thing goes
 * to standard output, in place of the usual report. */
#pragma once

#include "cli/cli.h"
#include "study/saved_findings.h"

/* The file that -o names; NULL if there is none, or if it is standard output. */
const char *deliver_file(const Options *options);

/* Whether standard output is free for the usual report. */
bool deliver_wants_report(const Options *options);

/* Writes a text to a path, and does nothing if the path is NULL. */
bool deliver_text(const char *path, const char *text, GError **error);

/* Obeys -o and --json, for a command whose output is a JSON file. */
bool deliver_json(const Options *options, const Schema *schema, const void *object, GError **error);

/* Takes over the text of --dry-run, and returns the exit status. NULL is a failure. */
int deliver_plan(const Options *options, char *plan);

/* Writes the bug report of --issue, with what earlier commands found too, and prints its link. */
bool deliver_issue(const Options *options, const Findings *found, GError **error);

/* These send it everywhere that the options ask, and return the command's exit status. */
int deliver_result(const Options *options, const Result *result, GError **error);
int deliver_comparison(const Options *options, const Comparison *comparison, GError **error);

/* Obeys --markdown and --issue. */
bool deliver_posts(const Options *options, const Findings *found, GError **error);

/* Whether what was found holds for the code that CI tested, and so is worth saving. */
bool deliver_is_of_ci_code(const Options *options);
