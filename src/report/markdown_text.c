#include "report/markdown_text.h"

#include "base/pattern.h"
#include "base/text.h"
#include "fetch/github.h"
#include "report/wording.h"

/* The fence is longer than any run of backticks in the text. */
static char *fence_for(const char *text, size_t shortest)
{
    size_t length = shortest;
    for (const char *at = strchr(text, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        length = MAX(length, strspn(at, "`") + 1);
    return g_strnfill(length, '`');
}

static char *one_line(const char *text)
{
    return g_strdelimit(text_printable(text), "\n", ' ');
}

void markdown_code(GString *out, const char *text)
{
    g_autofree char *line = one_line(*text ? text : "-");
    g_autofree char *fence = fence_for(line, 1);
    if (strchr(line, '`'))
        g_string_append_printf(out, "%s %s %s", fence, line, fence);
    else
        g_string_append_printf(out, "`%s`", line);
}

void markdown_words(GString *out, const char *text)
{
    g_autofree char *line = one_line(text);
    g_autofree char *escaped = pattern_replace("[][\\\\`*_<>&|~!$]", line, "\\$0");
    /* A space of no width keeps GitHub from making a mention or a link. */
    g_autofree char *unlinked = pattern_replace("[@#]|:(?=//)|www(?=\\.)", escaped, "$0&#8203;");
    g_string_append(out, unlinked);
}

void markdown_link(GString *out, const char *label, const char *url)
{
    const char *path = text_after(url, github_server());
    if (pattern_match("^/[\\w./-]+$", path, NULL))
        g_string_append_printf(out, "[%s](%s)", label, url);
    else
        markdown_code(out, url);
}

void markdown_cell(GString *out, const char *text)
{
    g_autofree char *value = wording_value(text);
    /* In a table, even code ends at a bare bar. */
    g_autofree char *escaped = pattern_replace("\\\\*\\|", value, "\\|");
    g_string_append_c(out, ' ');
    markdown_code(out, escaped);
    g_string_append(out, " |");
}

void markdown_item(GString *out, const char *label, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(out, "- %s: ", label);
    markdown_code(out, value);
    g_string_append_c(out, '\n');
}

void markdown_sentence(GString *out, const char *text)
{
    markdown_words(out, text);
    g_string_append(out, "\n\n");
}

void markdown_block(GString *out, const char *language, const char *text)
{
    g_autofree char *clean = g_strchomp(text_printable(text));
    g_autofree char *fence = fence_for(clean, 3);
    g_string_append_printf(out, "%s%s\n%s\n%s\n\n", fence, language, clean, fence);
}

/* What is open at the start of a line. */
typedef struct {
    gsize fence; /* the number of its backticks, or 0 */
    bool in_details;
} Nesting;

static void follow_line(Nesting *nesting, const char *line)
{
    gsize backticks = strspn(line, "`");
    gsize length = strcspn(line, "\n");
    if (nesting->fence) {
        if (backticks == nesting->fence)
            nesting->fence = 0;
    } else if (backticks >= 3 && !memchr(line + backticks, '`', length - backticks)) {
        nesting->fence = backticks;
    } else if (text_after(line, "<details>") || text_after(line, "</details>")) {
        nesting->in_details = line[1] != '/';
    }
}

void markdown_shorten(GString *text, gsize room)
{
    static const char notice[] = "\n*More is left out here, to fit GitHub's limit.*\n\n";
    static const char end_of_details[] = "\n</details>\n";
    if (text->len <= room)
        return;
    gsize tail_room = room / 4;
    gsize head_end = 0;
    gsize tail_start = text->len;
    Nesting at_cut = {0};
    Nesting nesting = {0};
    for (const char *line = text->str; *line; line = text_next_line(line)) {
        gsize at = (gsize)(line - text->str);
        if (at + nesting.fence + sizeof end_of_details + sizeof notice <= room - tail_room) {
            head_end = at;
            at_cut = nesting;
        } else if (*line == '\n' && !nesting.fence && !nesting.in_details &&
                   text->len - at <= tail_room) {
            tail_start = at + 1;
            break;
        }
        follow_line(&nesting, line);
    }
    g_autofree char *tail = g_strdup(text->str + tail_start);
    g_autofree char *fence = g_strnfill(at_cut.fence, '`');
    g_string_truncate(text, head_end);
    g_string_append_printf(text, "%s%s%s%s%s", fence, *fence ? "\n" : "",
                           at_cut.in_details ? end_of_details : "", notice, tail);
}
