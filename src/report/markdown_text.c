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
