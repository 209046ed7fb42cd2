/* The addresses that people paste, parsed without I/O. */
#pragma once

#include "base/schema.h"

typedef enum { LINK_PLAIN, LINK_JOB, LINK_RUN, LINK_PULL, LINK_COMMIT, LINK_ISSUE } LinkKind;

typedef struct {
    LinkKind kind;
    char *repository;
    char *id;      /* the number of the job, run, pull request or issue, or else a SHA */
    char *run;     /* the number of a job's run, if the address has it */
    char *attempt; /* NULL for the latest attempt of a run */
    char *comment; /* the number of a comment on an issue, or NULL */
    char *url;     /* of a LINK_PLAIN's text */
} Link;
SCHEMA_DECLARE(Link, link)

/* Returns NULL when the text is no URL. server and api are GitHub's base addresses. */
Link *link_parse(const char *text, const char *server, const char *api);
