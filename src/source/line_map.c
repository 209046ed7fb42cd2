#include "source/line_map.h"

#include <git2.h>
#include <string.h>

typedef struct {
    gint64 line;
    LineRange range;
} Following;

/* The hunks come in order, and have no lines of context. */
static int pass_hunk(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk,
                     void *data)
{
    Following *following = data;
    /* A hunk that only inserts starts after the line that it names. */
    gint64 old_first = hunk->old_start + (hunk->old_lines == 0);
    if (following->line < old_first)
        return 0;
    if (following->line < old_first + hunk->old_lines) {
        following->range =
            (LineRange){hunk->new_start, hunk->new_start + hunk->new_lines - 1, true};
        return 0;
    }
    following->range.first += hunk->new_lines - hunk->old_lines;
    following->range.last = following->range.first;
    return 0;
}

LineRange line_map(const char *old_text, const char *new_text, gint64 line)
{
    Following following = {line, {line, line}};
    /* Patience anchors the diff on unique lines, and so does not pair up two like assertions. */
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_PATIENCE | GIT_DIFF_IGNORE_WHITESPACE | GIT_DIFF_FORCE_TEXT;
    options.context_lines = 0;
    git_libgit2_init();
    int status = git_diff_buffers(old_text, strlen(old_text), NULL, new_text, strlen(new_text),
                                  NULL, &options, NULL, NULL, pass_hunk, NULL, &following);
    git_libgit2_shutdown();
    /* Without a diff, the line may have gone anywhere. */
    if (status != 0)
        return (LineRange){1, G_MAXINT, true};
    return following.range;
}
