#include "lines/unwrap.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "lines/markdown.h"
#include "lines/prefix.h"

/* A longer text is no paste, and has shown its prefixes by then. */
#define HEAD_BYTES (256 * KIB)
#define MOST_LINKS 32

struct Unwrapper {
    LineHandler *handler;
    void *data;
    GString *head; /* This is NULL once the wrapping has been learned. */
    Lines lines;

    bool is_paste;
    bool has_number_lines;
    GStrv prefixes;
    MarkdownReader markdown;
};

Unwrapper *unwrapper_new(LineHandler *handler, void *data)
{
    Unwrapper *unwrapper = g_new(Unwrapper, 1);
    *unwrapper = (Unwrapper){.handler = handler,
                             .data = data,
                             .head = g_string_new(NULL),
                             .markdown = {.handler = handler, .data = data}};
    return unwrapper;
}

static void unwrap_line(const Line *wrapped, void *data)
{
    Unwrapper *unwrapper = data;
    if (unwrapper->has_number_lines && pattern_match("^\\d+$", wrapped->text, NULL))
        return;

    Line line = *wrapped;
    const char *rest = prefixes_skip(unwrapper->prefixes, wrapped->text);
    if (rest != wrapped->text) {
        line.indent = strspn(rest, " \t");
        line.text = rest + line.indent;
        line.length -= (size_t)(line.text - wrapped->text);
    }
    /* A line with a time stamp is as a machine wrote it. */
    if (unwrapper->is_paste && !line.stamp)
        markdown_feed(&unwrapper->markdown, &line);
    else
        unwrapper->handler(&line, unwrapper->data);
}

static void collect_line(const Line *line, void *texts)
{
    if (line->length)
        g_ptr_array_add(texts, g_strdup(line->text));
}

static void learn_from_head(Unwrapper *unwrapper)
{
    g_autoptr(GString) head = g_steal_pointer(&unwrapper->head);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    lines_each(head->str, head->len, collect_line, texts);
    unwrapper->has_number_lines = prefixes_are_lines(texts);
    unwrapper->prefixes = prefixes_find(texts);

    /* The lines of a long, plain log go straight to the handler. */
    if (unwrapper->is_paste || unwrapper->prefixes || unwrapper->has_number_lines)
        lines_init(&unwrapper->lines, unwrap_line, unwrapper);
    else
        lines_init(&unwrapper->lines, unwrapper->handler, unwrapper->data);
    lines_feed(&unwrapper->lines, head->str, head->len);
}

void unwrapper_feed(Unwrapper *unwrapper, char *bytes, size_t length)
{
    if (!unwrapper->head) {
        lines_feed(&unwrapper->lines, bytes, length);
        return;
    }
    g_string_append_len(unwrapper->head, bytes, (gssize)length);
    if (unwrapper->head->len >= HEAD_BYTES)
        learn_from_head(unwrapper);
}

/* The raw text is searched, because a copy of GitHub's page hides the job's address in the links
 * that cleaning a line removes. */
static GStrv job_links_in(const char *text)
{
    GStrv links = NULL;
    Match match;
    while (strv_count(links) < MOST_LINKS &&
           pattern_match("(https?://[\\w.:/-]{1,300}?/(?:actions/runs/\\d+/job/|(?<!actions/)runs/|"
                         "checks\\?check_run_id=)\\d+)",
                         text, &match)) {
        g_autofree char *link = match_group(&match, 1);
        strv_add_once(&links, link);
        text = match_rest(&match);
    }
    return links;
}

GStrv unwrapper_finish(Unwrapper *unwrapper)
{
    GStrv links = NULL;
    if (unwrapper->head) {
        unwrapper->is_paste = true;
        links = job_links_in(unwrapper->head->str);
        learn_from_head(unwrapper);
    }
    lines_finish(&unwrapper->lines);
    g_strfreev(unwrapper->prefixes);
    g_free(unwrapper);
    return links;
}
