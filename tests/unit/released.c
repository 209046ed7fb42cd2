/* Recipes that release 1.0.0 saved must still match the failures that they were made from.
 *
 * tests/formats/failures-1.json has the failures of the recipe that the release wrote for each
 * sample log. Where an entry has a code, the sample was first made the output of a lit test. */
#include "base/schema.h"
#include "failing.h"

static Log *read_sample(const json_t *entry)
{
    g_autofree char *text = g_strdup(json_text_at(entry, "output"));
    if (!text)
        text = sample(json_text_at(entry, "log"));
    const json_t *code = json_object_get(entry, "code");
    if (!code)
        return log_parse(text, strlen(text));
    Log *log = log_new();
    g_ptr_array_add(log->failures, program_failure(text, (int)json_integer_value(code)));
    return log;
}

static Strength best_match(const Failure *saved, const Log *log)
{
    Strength best = MATCH_NONE;
    ARRAY_EACH (Failure, failure, log->failures) {
        Judgement judgement = verdict_judge(saved, FAILED(failure));
        best = MAX(best, judgement.match);
        g_free(judgement.reason);
    }
    return best;
}

TEST(every_saved_signature_still_matches)
{
    g_autoptr(json_t) entries = json_read_file("tests/formats/failures-1.json", NULL);
    assert_true(json_array_size(entries) > 0);
    g_autoptr(GString) lost = g_string_new(NULL);
    size_t i = 0;
    size_t j = 0;
    json_t *entry = NULL;
    json_t *item = NULL;
    json_array_foreach (entries, i, entry) {
        g_autoptr(Log) log = read_sample(entry);
        json_array_foreach (json_object_get(entry, "failures"), j, item) {
            g_autoptr(Failure) saved = schema_from_json(&failure_schema, item, true, NULL, NULL);
            /* A recipe names a suite in place of its runner, which the replay then fills in. */
            if (log->failures->len && saved->suite)
                saved->runner = ((Failure *)log->failures->pdata[0])->runner;
            Strength wanted = MATCH_NAME;
            if (saved->signature)
                wanted = MATCH_SIGNATURE;
            if (best_match(saved, log) < wanted)
                g_string_append_printf(lost, "%s: %s\n", text_or(json_text_at(entry, "log"), ""),
                                       text_or(saved->signature, saved->message));
        }
    }
    assert_text(lost->str, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_saved_signature_still_matches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
