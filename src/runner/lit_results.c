#include "runner/lit_results.h"

#include "base/pattern.h"
#include "base/text.h"
#include "output/lit_block.h"

#include <stdio.h>

static Observation *observe_pass(const char *code, const char *text, const Excerpt *block)
{
    Observation *seen = observation_new(OUTCOME_PASSED, text);
    seen->commands = lit_block_commands(block);
    seen->lists_commands = true;
    if (text_equal(code, "FLAKYPASS"))
        seen->doubt = g_strdup("only when lit tried it again");
    return seen;
}

/* A block that has a code always has a failure. */
static Failure *first_failure(const Excerpt *block, const char *code, const char *name)
{
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(failure_free);
    lit_block_read(block, code, name, 0, failures);
    return g_ptr_array_steal_index(failures, 0);
}

GStrv lit_result_run_lines(const LitResult *result)
{
    g_autoptr(Excerpt) block = excerpt_from_text(result->output, strlen(result->output));
    return lit_block_run_lines(block);
}

Observation *lit_result_observe(const LitResult *result)
{
    const char *code = result->code;
    const char *text = result->output;
    g_autoptr(Excerpt) block = excerpt_from_text(text, strlen(text));
    if (strv_has(WORDS("PASS", "FLAKYPASS", "FIXED"), code))
        return observe_pass(code, text, block);
    if (text_equal(code, "XFAIL")) {
        Observation *seen = observation_new(OUTCOME_EXPECTED_FAILURE, text);
        seen->failure = first_failure(block, "FAIL", result->name);
        return seen;
    }
    if (strv_has(WORDS("FAIL", "TIMEOUT", "XPASS"), code))
        return observation_failed(first_failure(block, code, result->name), text);

    g_autofree char *why = pattern_capture("(?s)^(?:.*\\n)?([^\\n]*[a-z][^\\n]*)", text);
    if (!why)
        return observation_not_run(text, "it is %s here", code);
    Observation *seen = observation_not_run(text, "it is %s here: %.300s", code, why);
    if (strv_has(WORDS("UNSUPPORTED", "SKIPPED"), code))
        seen->skip = text_shorten(why, 300);
    return seen;
}

static void read_entry(const json_t *entry, LitResultHandler *handler, void *data)
{
    /* A test may print NUL, which must not end the text. */
    const json_t *printed = json_object_get(entry, "output");
    g_autofree char *output = g_utf8_make_valid(text_or(json_string_value(printed), ""),
                                                (gssize)json_string_length(printed));
    LitResult result = {.name = text_or(json_text_at(entry, "name"), ""),
                        .code = text_or(json_text_at(entry, "code"), "UNRESOLVED"),
                        .output = output};
    handler(&result, data);
}

/* lit writes one value with a list of tests, and our driver one such value for each run. */
void lit_results_follow(const char *path, long *position, LitResultHandler *handler, void *data)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    fseek(file, *position, SEEK_SET);
    for (;;) {
        g_autoptr(json_t) value = json_loadf(file, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
        if (!value)
            break;
        *position = ftell(file);
        size_t index = 0;
        const json_t *entry = NULL;
        json_array_foreach (json_object_get(value, "tests"), index, entry)
            read_entry(entry, handler, data);
    }
    fclose(file);
}

void lit_results_read(const char *path, LitResultHandler *handler, void *data)
{
    lit_results_follow(path, &(long){0}, handler, data);
}
