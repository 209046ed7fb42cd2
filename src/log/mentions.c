/* The tests that a person names, outside any tool's output. A name is known by its shape. */
#include "log/scanner.h"

#include "base/limits.h"
#include "output/intel_llvm.h"
#include "output/lit_block.h"
#include "output/lit_names.h"

#define TIMED_OUT "hang(?:s|ing)?\\b|hung|time[sd]?[ -]?out"

/* From the surest down. The first two add to what tools have named, and each of the others counts
 * only while no test has a name. */
typedef enum {
    AS_ITEM,     /* with a bullet or other markup */
    AS_LINE,     /* alone on its line */
    IN_SENTENCE, /* or in a command */
    AS_TAIL,     /* a path without its suite */
    AS_PLACE,    /* of an error, or as a test's temporary file */
    STANDING_COUNT
} Standing;

typedef struct {
    Scanner *scanner;
    GPtrArray *mentions[STANDING_COUNT]; /* Failures */
    bool lists_others;                   /* The list at hand is of tests that did not fail. */
    bool says_sycl, says_cts;
} MentionReader;

static bool speaks_only_of_success(const char *words)
{
    return pattern_match(
               "(?i)\\b(?:pass(?:es|ed|ing)?|works?|fine|green|fixed|unsupported|skipped)\\b",
               words, NULL) &&
           !pattern_match("(?i)\\b(?:fail|flak|crash|broke|red\\b|regress|segfault|abort|error|"
                          "assert|unexpected|not pass|n't pass|no longer pass|" TIMED_OUT ")",
                          words, NULL);
}

static void keep(MentionReader *reader, Standing standing, Failure *failure)
{
    if (reader->mentions[standing]->len < LIMIT_FAILURES)
        g_ptr_array_add(reader->mentions[standing], failure);
    else
        failure_free(failure);
}

static void read_lit_names(MentionReader *reader, const Line *line, const char *code)
{
    Standing standing = IN_SENTENCE;
    if (lit_name_starts_item(line->text))
        standing = pattern_match("^" ITEM_MARKS, line->text, NULL) ? AS_ITEM : AS_LINE;
    g_auto(GStrv) names = lit_names_in(line->text);
    STRV_EACH (name, names)
        keep(reader, standing, lit_failure_from_name(code, *name, line->number));
}

/* A binary is run whole. Its message says what it is, which may choose the profile. */
static Failure *failure_of_binary(const char *word, const char *code, gint64 line)
{
    Match match;
    if (!pattern_match(
            "(?:(?:^|(?i:cts|bin)/)(test_\\w+)|sycl/unittests/\\S*?([A-Z]\\w*Tests\\w*))(?:\\.exe)?[.:]?$",
            word, &match))
        return NULL;
    bool of_cts = match_has(&match, 1);
    g_autofree char *program = match_group(&match, of_cts ? 1 : 2);
    Failure *failure = failure_create(of_cts ? RUNNER_CATCH2 : RUNNER_GTEST, program, line);
    failure->what.program = g_strdup(program);
    failure->what.test_case = g_strdup(EVERY_CASE);
    failure->fault.message = g_strconcat(of_cts ? "SYCL-CTS " : "sycl/unittests/", program, NULL);
    if (code)
        failure_set_timeout(failure, 0);
    return failure;
}

static void read_word(MentionReader *reader, const char *word, const char *code, gint64 line)
{
    Failure *failure = failure_of_binary(word, code, line);
    if (failure) {
        keep(reader, IN_SENTENCE, failure);
        return;
    }
    Standing standing = pattern_match("\\w:\\d|\\.tmp", word, NULL) ? AS_PLACE : IN_SENTENCE;
    g_autofree char *path = g_strconcat("/", word, NULL);
    /* Most end-to-end directories have a capital and most tests none, unlike LLVM's own sources. */
    if (pattern_match("^[A-Z]\\w+/(?:[\\w-]+/)*[a-z][\\w-]*\\.cpp[.:]?$", word, NULL)) {
        text_take(&path, g_strconcat("/test-e2e/", word, NULL));
        standing = AS_TAIL;
    }
    g_autofree char *test = intel_llvm_test_of_path(path);
    if (!test)
        return;
    failure = lit_failure_from_name(code, test, line);
    failure->what.path = g_steal_pointer(&path);
    keep(reader, standing, failure);
}

static void read_words(MentionReader *reader, const Line *line, const char *code)
{
    g_autofree char *rest = pattern_replace(" :: \\S+", line->text, "");
    g_auto(GStrv) words = pattern_all("[\\w./\\\\:+-]+", rest, 0);
    STRV_EACH (word, words)
        if (strpbrk(*word, "/\\_"))
            read_word(reader, *word, code, line->number);
}

static bool feed(void *state, const Line *line)
{
    MentionReader *reader = state;
    const char *text = line->text;
    if (!reader->scanner->reading->pasted || !line->length || line->length > LONGEST_LINE_OF_NAMES)
        return false;
    bool has_lit_name = strstr(text, " :: ");
    bool is_prose = scanner_may_be_prose(reader->scanner, line);
    if (!has_lit_name && !is_prose)
        return false;
    reader->says_sycl |= pattern_match("(?i)sycl|e2e|^### Describe the bug", text, NULL);
    reader->says_cts |= pattern_match("(?i)(?<![a-z])cts(?![a-z])", text, NULL);

    g_autofree char *remarks = pattern_replace(" :: \\S+|\\S*[/\\\\_]\\S*", text, "");
    bool is_of_others = speaks_only_of_success(remarks);
    bool is_item =
        lit_name_starts_item(text) || pattern_match("^" ITEM_MARKS "*+\\S+$", text, NULL);
    if (!is_item)
        reader->lists_others =
            strstr(text, " Tests (") || (is_of_others && g_str_has_suffix(text, ":"));
    bool is_timing = pattern_match("^[\\d.]+s: ", text, NULL); /* of lit's slowest tests */
    if (is_of_others || reader->lists_others || is_timing)
        return false;

    const char *code = pattern_match("(?i)\\b(?:" TIMED_OUT ")", remarks, NULL) ? "TIMEOUT" : NULL;
    if (has_lit_name)
        read_lit_names(reader, line, code);
    if (is_prose)
        read_words(reader, line, code);
    return false;
}

static bool has_named_failure(const GPtrArray *failures)
{
    ARRAY_EACH (Failure, failure, failures)
        if (failure->what.name)
            return true;
    return false;
}

static bool counts(const MentionReader *reader, Standing standing)
{
    const Reading *reading = reader->scanner->reading;
    /* Beside lit's own summary, bare names are the end of a list whose heading was cut off. */
    if (standing <= AS_LINE)
        return standing == AS_ITEM || !reading->summarised;
    if (reading->summarised || reader->scanner->job_ended || has_named_failure(reading->failures))
        return false;
    /* The log of a build or of passing tests has such paths too. */
    if (reading->lines_with_text > MOST_PROSE_LINES ||
        (reading->passes->names->len && !reading->failures->len))
        return false;
    if (standing == AS_TAIL)
        return reader->says_sycl;
    return standing != AS_PLACE || reading->failures->len;
}

static void add_mention(const MentionReader *reader, const Failure *mention)
{
    Reading *reading = reader->scanner->reading;
    if (test_runner(&mention->what) == RUNNER_CATCH2 && !(reader->says_sycl && reader->says_cts))
        return;
    Failure *known = reading_find(reading, mention->what.name);
    if (!known)
        reading_add_listed(reading, failure_copy(mention));
    else if (known->fault.kind == KIND_UNKNOWN && mention->fault.kind == KIND_TIMEOUT)
        failure_set_timeout(known, 0);
}

static bool is_only_a_name(const Failure *failure)
{
    return failure->fault.kind == KIND_UNKNOWN && (test_id(failure->what.name).under_lit ||
                                                   text_equal(failure->what.test_case, EVERY_CASE));
}

static bool is_fault_without_name(const Failure *failure)
{
    return !failure->what.name && failure->fault.kind != KIND_INFRASTRUCTURE &&
           failure->fault.kind != KIND_CONFIGURE;
}

/* In a paste that has nothing else, one name and one fault are taken to belong together. */
static void join_name_and_fault(GPtrArray *failures)
{
    if (failures->len != 2)
        return;
    guint named_index = is_only_a_name(failures->pdata[1]);
    const Failure *named = failures->pdata[named_index];
    Failure *fault = failures->pdata[1 - named_index];
    if (!is_only_a_name(named) || !is_fault_without_name(fault))
        return;
    test_set_runner(&fault->what, test_runner(&named->what));
    text_set(&fault->what.name, named->what.name);
    text_set(&fault->what.program, named->what.program);
    text_set(&fault->what.test_case, named->what.test_case);
    text_set_if_unknown(&fault->what.path, named->what.path);
    device_complete(&fault->what.device, &named->what.device);
    g_ptr_array_remove_index(failures, named_index);
}

static void end_text(void *state)
{
    const MentionReader *reader = state;
    Reading *reading = reader->scanner->reading;
    for (Standing standing = 0; standing < STANDING_COUNT; standing++) {
        if (standing > AS_LINE && !reading->pasted)
            return;
        if (!counts(reader, standing))
            continue;
        ARRAY_EACH (Failure, mention, reader->mentions[standing])
            add_mention(reader, mention);
    }
    join_name_and_fault(reading->failures);
}

static void *start(void *scanner)
{
    MentionReader reader = {scanner};
    for (Standing standing = 0; standing < STANDING_COUNT; standing++)
        reader.mentions[standing] = g_ptr_array_new_with_free_func(failure_free);
    return g_memdup2(&reader, sizeof reader);
}

static void free_reader(void *state)
{
    MentionReader *reader = state;
    for (Standing standing = 0; standing < STANDING_COUNT; standing++)
        g_ptr_array_unref(reader->mentions[standing]);
    g_free(reader);
}

const Reader mention_reader = {
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .end = {[END_OF_TEXT] = end_text},
};
