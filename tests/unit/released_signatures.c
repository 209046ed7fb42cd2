/* Recipes that a release saved must still match the failures that they were made from.
 *
 * tests/formats/failures-N.json has the failures of the recipe that one release wrote for each
 * sample log. Where an entry has a code, the sample was first made the output of a lit test. */
#include "base/schema.h"
#include "failing.h"
#include "match/reread.h"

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

static Likeness best_match(const Failure *saved, const Log *log)
{
    Likeness best = LIKENESS_NONE;
    ARRAY_EACH (Failure, failure, log->failures) {
        if (saved->what.name && !text_equal(saved->what.name, failure->what.name))
            continue;
        Judgement judgement = verdict_judge(saved, FAILED(failure));
        best = MAX(best, judgement.match);
        g_free(judgement.reason);
    }
    return best;
}

static void assert_all_match(const char *path)
{
    g_autoptr(json_t) entries = json_read_file(path, NULL);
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
            failure_reread(saved);
            /* A recipe names a suite in place of its runner, which the replay then fills in. */
            if (log->failures->len && saved->what.suite)
                saved->what.suite_runner = test_runner(&((Failure *)log->failures->pdata[0])->what);
            Likeness wanted = LIKENESS_NAME;
            if (saved->fault.signature)
                wanted = LIKENESS_SIGNATURE;
            if (saved->fault.kind != KIND_INFRASTRUCTURE && best_match(saved, log) < wanted)
                g_string_append_printf(lost, "%s: %s\n", text_or(json_text_at(entry, "log"), ""),
                                       text_or(saved->fault.signature, saved->fault.message));
        }
    }
    assert_text(lost->str, "");
}

TEST(every_saved_signature_still_matches)
{
    assert_all_match("tests/formats/failures-1.json");
    assert_all_match("tests/formats/failures-2.json");
}

#define ASSERTION "t.cpp:9: void f() [with T = int]: Assertion `Sum == CHECKSUM' failed."

TEST(a_signature_is_made_anew_only_from_its_own_message)
{
    const struct {
        const char *signature, *message, *loaded;
    } rows[] = {
        {"check: t.cpp: Assertion `Sum == CHECKSUM' failed.", ASSERTION,
         "assertion: Sum == CHECKSUM"},
        {"assertion: Sum != CHECKSUM", ASSERTION, "assertion: Sum != CHECKSUM"},
        {"assertion: Size == 4", ASSERTION, "assertion: Size == 4"},
        {"assertion: Size == 4", NULL, "assertion: Size == 4"},
        {NULL, ASSERTION, NULL},
        {"check: error: no kernel for gfx1031", "error: no kernel for gfx1031",
         "check: error: no kernel for DEVICE"},
        {"check: error: no kernel for", "error: no kernel for gf...",
         "check: error: no kernel for"},
    };
    EACH_CASE (row, rows) {
        g_autoptr(Failure) saved = failure_new();
        saved->fault.signature = g_strdup(row->signature);
        saved->fault.message = g_strdup(row->message);
        failure_reread(saved);
        assert_text(saved->fault.signature, row->loaded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_saved_signature_still_matches),
        cmocka_unit_test(a_signature_is_made_anew_only_from_its_own_message)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
