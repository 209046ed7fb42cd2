#include "base/pattern.h"

#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

static GHashTable *compiled;
static pcre2_match_data *scratch;
static pcre2_match_context *context;

static pcre2_code *compile(const char *pattern)
{
    if (!compiled) {
        compiled = g_hash_table_new(NULL, NULL);
        scratch = pcre2_match_data_create(MATCH_GROUPS, NULL);
        context = pcre2_match_context_create(NULL);
        /* The stack has room for a group that repeats over the longest line. */
        pcre2_jit_stack_assign(context, NULL, pcre2_jit_stack_create(1 << 15, 1 << 24, NULL));
    }
    pcre2_code *code = g_hash_table_lookup(compiled, pattern);
    if (code)
        return code;

    int problem = 0;
    PCRE2_SIZE offset = 0;
    code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_DOLLAR_ENDONLY, &problem,
                         &offset, NULL);
    if (!code)
        g_error("bad pattern at offset %zu: %s", offset, pattern);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    g_hash_table_insert(compiled, (gpointer)pattern, code);
    return code;
}

bool pattern_match(const char *pattern, const char *text, Match *match)
{
    if (!text)
        return false;
    pcre2_code *code = compile(pattern);
    int groups = pcre2_match(code, (PCRE2_SPTR)text, strlen(text), 0, 0, scratch, context);
    if (groups <= 0)
        return false;
    if (match) {
        match->subject = text;
        memset(match->spans, 0xFF, sizeof match->spans); /* This makes each span PCRE2_UNSET. */
        memcpy(match->spans, pcre2_get_ovector_pointer(scratch),
               (size_t)groups * sizeof match->spans[0]);
    }
    return true;
}

bool pattern_match_any(const char *pattern, char *const *texts)
{
    STRV_EACH (text, texts)
        if (pattern_match(pattern, *text, NULL))
            return true;
    return false;
}

bool pattern_may_match(const char *pattern, const char *text)
{
    if (!text)
        return false;
    pcre2_code *code = compile(pattern);
    return pcre2_match(code, (PCRE2_SPTR)text, strlen(text), 0, 0, scratch, context) !=
           PCRE2_ERROR_NOMATCH;
}

bool match_has(const Match *match, int group)
{
    return match->spans[group][0] != PCRE2_UNSET;
}

char *match_group(const Match *match, int group)
{
    const size_t *span = match->spans[group];
    if (!match_has(match, group))
        return NULL;
    return g_strndup(match->subject + span[0], span[1] - span[0]);
}

gint64 match_number(const Match *match, int group)
{
    g_autofree char *digits = match_group(match, group);
    return g_ascii_strtoll(text_or(digits, "0"), NULL, 10);
}

const char *match_rest(const Match *match)
{
    return match->subject + match->spans[0][1];
}

char *pattern_capture(const char *pattern, const char *text)
{
    Match match;
    if (!pattern_match(pattern, text, &match))
        return NULL;
    return match_group(&match, 1);
}

char *pattern_replace(const char *pattern, const char *text, const char *replacement)
{
    const uint32_t options =
        PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY;
    pcre2_code *code = compile(pattern);
    PCRE2_SIZE size = strlen(text) + 1;
    char *replaced = NULL;
    int status = 0;
    do {
        replaced = g_realloc(replaced, size);
        status = pcre2_substitute(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, options,
                                  scratch, context, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED,
                                  (PCRE2_UCHAR *)replaced, &size);
    } while (status == PCRE2_ERROR_NOMEMORY);
    if (status >= 0)
        return replaced;
    g_free(replaced);
    return g_strdup(text);
}

GStrv pattern_all(const char *pattern, const char *text, int group)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (Match match; pattern_match(pattern, text, &match); text = match_rest(&match)) {
        g_autofree char *found = match_group(&match, group);
        g_strv_builder_add(all, found);
    }
    return g_strv_builder_end(all);
}
