/* Writes CI's steps into a workspace, as the files that driver.sh runs. */
#pragma once

#include "source/workspace.h"

typedef struct {
    char *own;              /* driver.sh and its files */
    char *ci_root, *root;   /* the directory that holds the job's workspace: in CI, and here */
    GStrv variables;        /* those of GitHub's runner */
    GPtrArray *definitions; /* a StepDefinition for each step; NULL in a dry run */
} Layout;

/* Empties the directory `top`, and lays all out below it. */
bool layout_begin(const Context *context, const Sources *sources, const char *top, Layout *layout,
                  GError **error);
void layout_clear(Layout *layout);

/* CI's texts name its workspace, and often the directories beside that. */
char *layout_our_paths(const Layout *layout, const char *text);

/* Writes the step with that number, and says whether it is to be run. */
bool layout_write_step(const Context *context, const Sources *sources, const Layout *layout,
                       gint64 number, bool *runs, GError **error);
