#include "toolchain/tools.h"

#include "base/pattern.h"
#include "base/text.h"

GStrv tools_run_words(const char *test_source)
{
    GStrv words = NULL;
    Match line;
    for (const char *at = test_source; pattern_match("\\b(?:RUN|(?:RE)?DEFINE):(.*)", at, &line);
         at = match_rest(&line)) {
        g_autofree char *command = match_group(&line, 1);
        g_auto(GStrv) pieces = g_strsplit_set(command, " \t\r|&;()<>=\"'`\\", -1);
        STRV_EACH (piece, pieces)
            if (**piece)
                strv_add_once(&words, *piece);
    }
    return words;
}

/* A tool may be written as opt, as %lli, or as %llvm_build_bin_dir/llvm-readobj. */
static const char *tool_name(const char *word)
{
    const char *name = text_basename(word);
    return text_or(text_after(name, "%"), name);
}

GStrv tools_for_words(const Graph *graph, char *const *whole, const GPtrArray *run_words,
                      char *const *words)
{
    g_auto(GStrv) candidates = NULL;
    STRV_EACH (word, words) {
        strv_add_once(&candidates, tool_name(*word));
        ARRAY_EACH (RunWord, row, run_words) {
            if (!strv_matches(row->words, *word))
                continue;
            STRV_EACH (target, row->targets)
                strv_add_once(&candidates, *target);
        }
    }

    GStrv targets = NULL;
    STRV_EACH (candidate, candidates)
        if (graph_has(graph, *candidate) && graph_builds(graph, whole, *candidate))
            strv_add(&targets, *candidate);
    return targets;
}

GStrv tools_of_whole(const Graph *graph, char *const *whole)
{
    g_auto(GStrv) outputs = graph_outputs(graph, whole);
    GStrv tools = NULL;
    STRV_EACH (output, outputs)
        if (pattern_match("^(?:bin/[^/]+|lib/[^/]+(?<!\\.a))$", *output, NULL))
            strv_add(&tools, *output);
    return tools;
}
