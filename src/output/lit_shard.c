#include "output/lit_shard.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "output/gtest.h"
#include "output/passes.h"

bool lit_shard_is_in(const Excerpt *block)
{
    const char *text = block->text->str;
    if (strstr(text, "RUN: at line"))
        return false;
    return strstr(text, "Script(shard):") || strstr(text, " --gtest_filter=");
}

static void add_case(const Failure *shard, Failure *failure, GPtrArray *failures)
{
    TestId id = test_id(shard->what.name);
    if (id.shards)
        text_take(&failure->what.name, test_id_case_of_shard(id, failure->what.test_case));
    else
        text_set(&failure->what.name, text_or(shard->what.name, failure->what.test_case));
    text_set_if_unknown(&failure->what.program, shard->what.program);
    if (!shard->what.test_case)
        failure->what.shards = id.shards;
    test_name_read_device(failure->what.test_case, &failure->what.device);
    if (shard->fault.kind == KIND_TIMEOUT && !failure->fault.signature)
        failure_set_timeout(failure, shard->what.timeout);
    g_ptr_array_add(failures, failure);
}

/* A shard that died is shown with all that its binary printed. */
static void read_printed_cases(const Excerpt *block, const LitTranscript *transcript,
                               const Failure *shard, GPtrArray *failures)
{
    g_autofree char *code = pattern_capture("\\nexit: (-?\\d+)\\n", block->text->str);
    g_autofree char *status = NULL;
    if (code)
        status = failure_status(code);
    g_autoptr(GtestReader) reader = gtest_read(transcript->output, status);
    while (reader->failures->len) {
        Failure *failure = g_ptr_array_steal_index(reader->failures, 0);
        strv_replace(&failure->what.controls,
                     passes_closest(reader->passed, failure->what.test_case));
        add_case(shard, failure, failures);
    }
}

/* A shard that ended reports each failed case under its own "Script:". */
static void read_reported_cases(const Excerpt *block, const Failure *shard, GPtrArray *failures)
{
    static const char script[] = "([\\w.+-]+?)(?:\\.exe)? --gtest_filter=([\\w./]+)\\n";
    const char *report = block->text->str;
    Match match;
    while (pattern_match(script, report, &match)) {
        report = match_rest(&match);
        const char *end = text_or(strstr(report, "\nScript:\n"), strchr(report, '\0'));
        g_autoptr(Excerpt) output = excerpt_from_text(report, (size_t)(end - report));
        Failure *failure = failure_create(RUNNER_GTEST, NULL, 0);
        failure->what.program = match_group(&match, 1);
        failure->what.test_case = match_group(&match, 2);
        diagnose(output, 0, OUTPUT_OF_FAILURE, &failure->fault);
        failure->fault.line = excerpt_line_at(block, report) + MAX(failure->fault.line - 1, 0);
        add_case(shard, failure, failures);
    }
}

bool lit_shard_read(const Excerpt *block, const LitTranscript *transcript, Failure *shard,
                    GPtrArray *failures)
{
    guint before = failures->len;
    shard->what.timeout = transcript->timeout;
    if (!shard->what.program)
        shard->what.program = pattern_capture(
            "(?:GTEST_SHARD_INDEX=\\d+|Script:\\n--\\n).*?([\\w.+-]+?)(?:\\.exe)?(?: --gtest|\\n)",
            block->text->str);
    read_printed_cases(block, transcript, shard, failures);
    if (failures->len == before)
        read_reported_cases(block, shard, failures);
    return failures->len > before;
}
