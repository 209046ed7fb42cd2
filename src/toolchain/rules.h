/* The commands that a project itself put into its build.ninja. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GStrv outputs;
    char *command;    /* a custom command, or what comes before and after a link */
    bool has_depfile; /* so ninja knows all that it reads */
} Rule;

GPtrArray *rules_read(const char *build); /* empty when there is no such file */
