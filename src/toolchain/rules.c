#include "toolchain/rules.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

static void rule_free(void *data)
{
    Rule *rule = data;
    g_strfreev(rule->outputs);
    g_free(rule->command);
    g_free(rule);
}

static char *unescape(const char *text)
{
    return pattern_replace("\\$([ :$])", text, "$1");
}

/* The words of "build A B | C: RULE ..." before the bar. */
static GStrv outputs_of(const char *statement)
{
    GStrv outputs = NULL;
    Match word;
    for (const char *at = statement; pattern_match("^ ((?:\\$.|[^ :|$])++)", at, &word);
         at = match_rest(&word)) {
        g_autofree char *escaped = match_group(&word, 1);
        strv_take(&outputs, unescape(escaped));
    }
    return outputs;
}

static Rule *rule_of(const char *statement)
{
    Rule rule = {0};
    Match match;
    for (const char *at = statement;
         pattern_match("\\n  (?:COMMAND|PRE_LINK|POST_BUILD) = (?!:$|:\\n)(.*)", at, &match);
         at = match_rest(&match)) {
        g_autofree char *escaped = match_group(&match, 1);
        g_autofree char *command = unescape(escaped);
        text_take(&rule.command, strv_join("\n", WORDS(command, rule.command)));
    }
    if (!rule.command)
        return NULL;
    rule.outputs = outputs_of(statement);
    rule.has_depfile = strstr(statement, "\n  depfile = ");
    return g_memdup2(&rule, sizeof rule);
}

GPtrArray *rules_read(const char *build)
{
    GPtrArray *rules = g_ptr_array_new_with_free_func(rule_free);
    g_autofree char *path = path_join(build, "build.ninja");
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    g_auto(GStrv) statements = g_strsplit(text_or(text, ""), "\nbuild", -1);
    STRV_EACH (statement, statements) {
        Rule *rule = rule_of(*statement);
        if (rule)
            g_ptr_array_add(rules, rule);
    }
    return rules;
}
