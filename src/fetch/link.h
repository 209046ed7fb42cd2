/* The addresses that people paste. No I/O. */
#pragma once

#include "base/schema.h"

typedef enum { LINK_PLAIN, LINK_JOB, LINK_RUN, LINK_PULL, LINK_COMMIT } LinkKind;

typedef struct {
    LinkKind kind;
    char *repository;
    char *id;      /* of the job, run or pull request; or a SHA */
    char *attempt; /* of a run; NULL: the latest */
    char *url;     /* LINK_PLAIN: where the text is */
} Link;
SCHEMA_DECLARE(Link, link)

/* NULL when the text is no URL. server and api are GitHub's base addresses. */
Link *link_parse(const char *text, const char *server, const char *api);
