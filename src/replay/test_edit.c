#include "replay/test_edit.h"

#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "replay/climb.h"
#include "replay/failed_check.h"
#include "replay/failing_line.h"
#include "source/edit.h"

/* Between distant commits, only the files beside the test are read. */
#define MOST_FILES_READ 40

/* Each planted failure costs a build. Further tests are judged by their text. */
#define MOST_PLANTINGS 8

#define STEERS_A_STEP                                                                              \
    "(?i)(?:^|/)(?:(?:GNU)?makefile|CMakeLists\\.txt|meson\\.build|[^./]+)$|\\.(?:(?:ba)?sh|py|pl|mk|cmake)$"
#define DEFINES_CASES "\\b(?:TEST(?:_[FP]|_CASE\\w*)?|TYPED_TEST\\w*|SCENARIO) *\\("

typedef struct {
    const Recipe *recipe;
    const Overrides *overrides;
    Profile *profile;
    Sources *sources;
    GPtrArray *files; /* the EditedFiles that have been read */
    guint plantings;
} EditReview;

static void review_clear(EditReview *review)
{
    profile_free(review->profile);
    g_clear_pointer(&review->sources, sources_free);
    g_ptr_array_unref(review->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EditReview, review_clear)

static char *text_in(const EditReview *review, const char *tree, const char *path)
{
    char *text = repository_read_file(review->sources->source.repository, tree, path, NULL);
    return text ? text : g_strdup("");
}

static const EditedFile *read_file(const EditReview *review, const char *path)
{
    ARRAY_EACH (EditedFile, file, review->files)
        if (text_equal(file->path, path))
            return file;
    EditedFile *file = g_new(EditedFile, 1);
    *file = (EditedFile){g_strdup(path), text_in(review, review->sources->unchanged_tree, path),
                         text_in(review, review->sources->source.id, path)};
    g_ptr_array_add(review->files, file);
    return file;
}

/* The file and line at which a test failed before. The path is NULL if it is not in the tree. */
typedef struct {
    char *path;
    gint64 line;
} CheckPlace;

static CheckPlace place_of(const EditReview *review, const TestResult *test)
{
    const Fault at = {.place = test->proof.place};
    g_autofree char *printed = fault_file(&at);
    const Tree unchanged = {.repository = review->sources->source.repository,
                            .id = review->sources->unchanged_tree};
    const char *path = printed ? failing_line_path_in_tree(&unchanged, printed) : NULL;
    return (CheckPlace){g_strdup(path), fault_line_in_file(&at)};
}

static bool is_lit_file_of(const TestResult *test, const char *path)
{
    TestId id = test_id(test->test);
    g_autofree char *ending = g_strconcat("/", id.path, NULL);
    return id.under_lit && (g_str_has_suffix(path, ending) || text_equal(path, id.path));
}

static bool is_another_test(const TestResult *test, const EditedFile *file)
{
    const Test *expected = &test->expected.what;
    if (text_has(file->before, "RUN:"))
        return !is_lit_file_of(test, file->path);
    g_autofree char *name = pattern_capture("\\w\\.(\\w+)(?:/|$)", expected->test_case);
    return name && pattern_match(DEFINES_CASES, file->before, NULL) &&
           !text_has(file->before, name);
}

static bool holds_a_test(const EditReview *review, const EditedFile *file)
{
    return profile_is_test_path(review->profile, file->path) ||
           pattern_match("\\bmain *\\(|" DEFINES_CASES, file->before, NULL);
}

/* A script or a list of expectations is known by being named in a test's definition. */
static bool is_in_command_of_test(const EditReview *review, const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *joined = path_join(directory, "CMakeLists.txt");
    const char *lists = read_file(review, text_or(text_after(joined, "./"), joined))->before;
    Match match;
    for (const char *at = lists; pattern_match("(?i)\\badd_test *\\([^)]*", at, &match);
         at = match_rest(&match)) {
        g_autofree char *definition = match_group(&match, 0);
        if (text_has(definition, text_basename(path)))
            return true;
    }
    return false;
}

static bool is_named_as_test(const char *path)
{
    return pattern_match("(?i)test[^/]*$|(?:^|/)(?:tests?/|t_)", path, NULL);
}

/* Where no runner vouches for a pass, all that could decide its step's status is the test. */
static bool steers_step(const TestResult *test, const char *path)
{
    return pattern_match(STEERS_A_STEP, path, NULL) ||
           (test_phase(&test->expected.what) == PHASE_TEST && is_named_as_test(path) &&
            pattern_match("\\.(?:c|cc|cpp|cxx|h|hpp)$", path, NULL));
}

/* Code that is no test counts as one where its edit only keeps the failure from showing. */
static bool edits_test(const EditReview *review, const TestResult *test, const CheckPlace *place,
                       const char *path)
{
    if (test->status_only && steers_step(test, path))
        return true;
    if (test_phase(&test->expected.what) != PHASE_TEST)
        return false;
    const EditedFile *file = read_file(review, path);
    g_autofree char *silencer = edit_new_silencer(file);
    if (text_equal(path, place->path)) {
        g_autofree char *planted = NULL;
        CheckFate fate = failed_check_follow(file, place->line, &planted);
        return holds_a_test(review, file) || silencer || fate == CHECK_EMPTIED ||
               (fate == CHECK_REMOVED && edit_only_deletes(file));
    }
    if (profile_is_test_path(review->profile, path) || is_lit_file_of(test, path))
        return !is_another_test(test, file);
    if (pattern_match("(?:CMakeLists\\.txt|\\.cmake)$", path, NULL))
        return silencer || edit_checks_less(file);
    if (text_has(silencer, "NDEBUG") || is_in_command_of_test(review, path))
        return true;
    /* With no place to go by, a program's own file is the likeliest to hold its checks, unless lit
     * or ctest checks what it prints. */
    Criterion criterion = test->expected.fault.criterion;
    bool is_checked_outside = test_id(test->test).under_lit ||
                              criterion == CRITERION_FORBIDDEN_OUTPUT ||
                              criterion == CRITERION_MISSING_OUTPUT;
    return !place->path && (!is_checked_outside || is_named_as_test(path)) &&
           holds_a_test(review, file);
}

static bool is_near(const TestResult *test, const CheckPlace *place, const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *beside = g_path_get_dirname(text_or(place->path, ""));
    return is_lit_file_of(test, path) || (place->path && text_equal(directory, beside));
}

static GStrv edited_files_of(const EditReview *review, const TestResult *test)
{
    char *const *changed = review->sources->changed_paths;
    CheckPlace place = place_of(review, test);
    bool reads_all = strv_count(changed) <= MOST_FILES_READ;
    GStrv edited = NULL;
    STRV_EACH (path, changed)
        if ((reads_all || is_near(test, &place, *path)) && edits_test(review, test, &place, *path))
            strv_add(&edited, *path);
    g_free(place.path);
    return edited;
}

/* Takes over the id of the tree, and passes NULL on. */
static Result *run_tree(const EditReview *review, char *tree, bool once, GError **error)
{
    if (!tree)
        return NULL;
    g_autoptr(Overrides) overrides = overrides_copy(review->overrides);
    g_autofree char *id = tree;
    overrides->mode.tree = id;
    overrides->mode.purpose = PURPOSE_TRIAL;
    overrides->mode.enough = 1;
    if (once) {
        overrides->repeat = 1;
        overrides->mode.least_runs = 0;
    }
    return climb(review->recipe, overrides, error);
}

/* Sets *verdict to how the test does with a failure planted in its check. */
static bool try_planted(EditReview *review, guint index, const char *path, const char *planted,
                        Verdict *verdict, GError **error)
{
    *verdict = VERDICT_INCONCLUSIVE;
    if (!planted || review->plantings++ >= MOST_PLANTINGS)
        return true;
    ui_note("now with the check in %s made to fail, to see that it still counts", path);
    const Tree *source = &review->sources->source;
    char *tree = edit_with_file(source->repository, source->id, path, planted, error);
    g_autoptr(Result) result = run_tree(review, tree, true, error);
    if (!result)
        return false;
    const TestResult *test = result->tests->pdata[index];
    if (test->passed)
        *verdict = VERDICT_NOT_REPRODUCED;
    else if (test->verdict != VERDICT_INCONCLUSIVE)
        *verdict = VERDICT_DIFFERENT;
    return true;
}

static char *why_text_checks_less(const EditReview *review, const TestResult *test,
                                  const char *confirmed)
{
    /* A checker watches the whole program, so it goes on counting whatever is deleted. */
    bool is_watched =
        test->expected.fault.kind == KIND_LEAK || test->expected.fault.kind == KIND_SANITIZER;
    STRV_EACH (path, test->proof.edited_tests) {
        const EditedFile *file = read_file(review, *path);
        if (text_equal(*path, confirmed))
            continue;
        if (edit_checks_less(file))
            return g_strdup_printf("%s now checks less, or ends early", *path);
        if (!confirmed && !is_watched && edit_only_deletes(file))
            return g_strdup_printf("the edit only takes code out of %s", *path);
    }
    return NULL;
}

/* Sets *why if the check that failed no longer counts. */
static bool examine_check(EditReview *review, guint index, TestResult *test, char **why,
                          GError **error)
{
    char *const *edited = test->proof.edited_tests;
    STRV_EACH (path, edited) {
        g_autofree char *silencer = edit_new_silencer(read_file(review, *path));
        if (silencer && !*why)
            *why = g_strdup_printf("%s now has `%s`", *path, silencer);
    }
    STRV_EACH (path, edited)
        if (!*why && test->status_only && pattern_match(STEERS_A_STEP, *path, NULL))
            *why = g_strdup_printf(
                "%s decides its step's status, and nothing else shows that it ran", *path);
    /* What did not compile, or was marked to fail, had no check that failed. */
    if (fault_breaks_build(&test->expected.fault) ||
        test->expected.fault.kind == KIND_UNEXPECTED_PASS)
        return true;

    CheckPlace place = place_of(review, test);
    g_autofree char *path = place.path;
    g_autofree char *planted = NULL;
    CheckFate fate = CHECK_NOT_FOUND;
    if (path)
        fate = failed_check_follow(read_file(review, path), place.line, &planted);
    if (!*why && (fate == CHECK_REMOVED || fate == CHECK_EMPTIED))
        *why = g_strdup_printf("it was %s %s",
                               fate == CHECK_REMOVED ? "removed from" : "emptied in", path);
    if (*why)
        return true;

    /* A check in the code under test may stand where no sound run comes. */
    if (path && !holds_a_test(review, read_file(review, path)))
        text_set(&planted, NULL);
    Verdict with_failure = VERDICT_INCONCLUSIVE;
    if (!try_planted(review, index, path, planted, &with_failure, error))
        return false;
    bool confirmed = with_failure == VERDICT_DIFFERENT;
    if (with_failure == VERDICT_NOT_REPRODUCED)
        *why = g_strdup_printf("the test passes even when that check in %s is made to fail", path);
    else
        *why = why_text_checks_less(review, test, confirmed ? path : NULL);
    if (!*why && !confirmed && test->prints_fault)
        *why = g_strdup("it still prints what it printed when it failed");
    if (confirmed && !*why)
        test_result_weigh_doubts(test, WORDS(test->other_command));
    return true;
}

static void accept_cis_version(TestResult *test, const TestResult *cis)
{
    const char *as_edited = "the edited test passes too";
    if (test->verdict != VERDICT_NOT_REPRODUCED && !test->doubted_passes)
        as_edited = text_or(test->skip, test->reason);
    text_take(&test->reason,
              g_strdup_printf("CI's version of the test passes on the changed code; %s%s",
                              test->skip ? "the edited one skips: " : "", as_edited));
    test->verdict = VERDICT_NOT_REPRODUCED;
    test->runs = cis->runs;
    test->doubted_passes = 0;
    strv_replace(&test->doubts, NULL);
    strv_replace(&test->proof.edited_tests, NULL);
}

/* `cis` is how CI's version of the test did on the changed code, or NULL if no code changed. */
static bool judge_edit(EditReview *review, guint index, TestResult *test, const TestResult *cis,
                       GError **error)
{
    bool too_few_passes = cis && cis->runs < test->runs + test->doubted_passes &&
                          test->proof.reproductions < test->proof.runs;
    bool has_other_doubt = strv_count(test->doubts) > (test->other_command != NULL);
    if (cis && cis->verdict == VERDICT_NOT_REPRODUCED && !too_few_passes && !has_other_doubt) {
        accept_cis_version(test, cis);
        return true;
    }
    if (test->skip)
        return true;
    if (review->overrides->build && cis && cis->verdict == VERDICT_INCONCLUSIVE) {
        test_result_withdraw(test, "it passes, but the change edits the test, and your build gives "
                                   "no answer for CI's version of that; use --working-tree");
        return true;
    }
    g_autofree char *why = NULL;
    if (!examine_check(review, index, test, &why, error))
        return false;
    if (why) {
        test_result_withdraw(
            test,
            "it passes only by an edit after which the check that failed no longer counts: %s",
            why);
    } else if (test->verdict == VERDICT_NOT_REPRODUCED && cis &&
               cis->verdict == VERDICT_INCONCLUSIVE) {
        /* The two edits belong together, as when a function is renamed. */
        strv_replace(&test->proof.edited_tests, NULL);
        text_take(&test->reason,
                  g_strconcat("CI's version of the test gives no answer on the changed code: ",
                              cis->reason, NULL));
    }
    return true;
}

static bool is_proved_test(const TestResult *test)
{
    return test->proof.runs &&
           (test_phase(&test->expected.what) == PHASE_TEST || test->status_only);
}

/* A new source file stays, since a build file that is not restored may name it. */
static GStrv files_to_restore(const EditReview *review, Result *result)
{
    GStrv paths = NULL;
    ARRAY_EACH (TestResult, test, result->tests) {
        if (!is_proved_test(test))
            continue;
        test->proof.edited_tests = edited_files_of(review, test);
        STRV_EACH (path, test->proof.edited_tests)
            if (*read_file(review, *path)->before ||
                !pattern_match("\\.[ch](?:pp|c|xx)?$", *path, NULL))
                strv_add_once(&paths, *path);
    }
    return paths;
}

static bool any_is_proved(const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests)
        if (is_proved_test(test))
            return true;
    return false;
}

bool test_edit_review(const Recipe *recipe, const Overrides *overrides, Result *result,
                      GError **error)
{
    if (!any_is_proved(result))
        return true;
    g_auto(EditReview) review = {recipe, overrides};
    review.files = g_ptr_array_new_with_free_func(edited_file_free);
    review.profile = profile_load(recipe->profile, error);
    review.sources = review.profile ? sources_of(recipe, overrides, error) : NULL;
    if (!review.sources)
        return false;
    g_auto(GStrv) paths = files_to_restore(&review, result);
    if (!paths)
        return true;

    const Sources *sources = review.sources;
    g_autoptr(Result) cis = NULL;
    if (strv_count(paths) < strv_count(sources->changed_paths)) {
        ui_note("the change touches the test; now CI's version of it on the changed code");
        char *tree = edit_with_files_of(sources->source.repository, sources->source.id,
                                        sources->unchanged_tree, paths, error);
        cis = run_tree(&review, tree, false, error);
        if (!cis)
            return false;
    }
    for (guint i = 0; i < result->tests->len; i++) {
        TestResult *test = result->tests->pdata[i];
        if (test->proof.edited_tests &&
            !judge_edit(&review, i, test, cis ? cis->tests->pdata[i] : NULL, error))
            return false;
    }
    return true;
}
