#include "failure/leak_table.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#define MOST_ROWS 512

/* The groups are the handle's type, and the sign of a leak if there is one. */
static const char row[] =
    "\\b(?:ze|ur)?(\\w+?)(?:Destroy|Free|Release)\\w* += +\\d+(?: +---> LEAK = (-?)[1-9]\\d*)?";

/* A handle that was destroyed too often is another fault than one that was kept. */
static char *leak_of(const char *type, const Match *match)
{
    g_autofree char *sign = match_group(match, 2);
    if (*sign)
        return g_strconcat(type, " -", NULL);
    return g_strdup(type);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *leak_table_read(const char *output, const char *line, Failure *failure)
{
    g_auto(GStrv) leaking_types = NULL;
    g_autofree char *previous = NULL;
    bool row_may_follow = false;
    Match match;
    for (int rows = 0; rows < MOST_ROWS && pattern_match(row, output, &match); rows++) {
        output = match_rest(&match);
        g_autofree char *type = match_group(&match, 1);
        /* A type with two ways to destroy it has two rows, and only the last says whether it
         * leaked. So a type is taken as balanced when another follows it. */
        if (previous && !text_equal(previous, type))
            strv_add_once(&failure->balanced, previous);
        text_set(&previous, type);
        row_may_follow = text_after(match.subject + match.spans[0][0], "zeMemFree ");
        if (!match_has(&match, 2))
            continue;
        g_autofree char *leak = leak_of(type, &match);
        strv_add_once(&failure->leaked, leak);
        strv_add_once(&leaking_types, type);
    }
    /* The output may have been cut between zeMemFree and zeMemFreeExt. */
    if (previous && !row_may_follow)
        strv_add_once(&failure->balanced, previous);
    STRV_EACH (type, leaking_types)
        strv_remove(failure->balanced, *type);
    if (failure->leaked)
        qsort(failure->leaked, strv_count(failure->leaked), sizeof(char *), compare_texts);
    g_autofree char *first_row = text_first_line(line);
    text_take(&failure->message, text_shorten(first_row, LIMIT_MESSAGE_CHARS));
    return strv_join(", ", failure->leaked);
}
