/* A GitHub job's steps as its log shows them, for `--from steps`. Their texts name CI's own paths.
 * cirepro-recipe(5) describes each field. */
#pragma once

#include "failure/failure.h"
#include "lines/lines.h"

/* These end up in URLs and in git's arguments. */
#define REPOSITORY_NAME "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$"
#define REVISION_NAME "^(?!.*\\.\\.)\\w[\\w./+-]*$"
#define FULL_SHA "^[0-9a-f]{40}$"
#define VARIABLE_NAME "^[A-Za-z_]\\w*$"

#define WORKSPACE_PATH "^(?:/(?!\\.\\.?(?:/|$))[\\w.+-]+){2,}$"
#define USUAL_SHELL "bash -e {0}"
#define MOST_JOB_STEPS 200

typedef struct {
    char *repository; /* owner/name */
    char *commit;
    GStrv parents; /* of a pull request's merge: base, then head */
} Source;
SCHEMA_DECLARE(Source, source)

/* A step runs a script, makes a checkout, or uses another action. */
typedef struct {
    char *run, *shell;
    Source checkout; /* In a recipe, one without a commit is of the tree under test. */
    bool with_history;
    char *uses;
    char *directory; /* where the script starts, or the checkout goes; from the workspace */
    GStrv environment;
    bool failed;
    gint64 seconds;
    gint64 line, began; /* in the log, and by its clock; not saved */
} JobStep;
SCHEMA_DECLARE(JobStep, job_step)

typedef struct {
    char *workspace;
    GStrv environment; /* that every step had */
    GPtrArray *list;
    char *agree_with; /* in a recipe, a digest of the other fields that say the same */
} JobSteps;
SCHEMA_DECLARE(JobSteps, job_steps)

/* Returns the step in which that line of the log lies, counted from 1, or 0. */
gint64 job_steps_find_line(const JobSteps *steps, gint64 line);

/* Tells the latest step that it has lasted until this line. */
void job_steps_note_time(JobSteps *steps, const Line *line);

/* Returns the seconds of a line's time stamp, or 0. */
gint64 line_time(const Line *line);

/* Returns words that name it in a message. */
char *job_step_title(const JobStep *step);

/* Returns a failure with no name, for a script of which only the end is known. */
Failure *job_step_failure(const JobStep *step, const char *error_line, char *const *last_lines);
