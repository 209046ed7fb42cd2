/* ctest's command line: the options that a replay repeats, and those that it can do without. */
#include "log/script.h"

#define CONFIGURATION "--build-config"

typedef enum { KEPT, KEPT_FLAG, IGNORED, IGNORED_FLAG } Treatment;

static const struct {
    const char *name, *letters;
    Treatment treatment;
} options[] = {
    {"--tests-regex", "-R", KEPT},
    {"--exclude-regex", "-E", KEPT},
    {"--label-exclude", "-LE", KEPT},
    {"--label-regex", "-L", KEPT},
    {"--tests-information", "-I", KEPT},
    {CONFIGURATION, "-C", KEPT},
    {"--parallel", "-j", KEPT},
    {"--repeat", NULL, KEPT},
    {"--timeout", NULL, KEPT},
    {"--schedule-random", NULL, KEPT_FLAG},
    {"--test-dir", NULL, IGNORED},
    {"--output-log", "-O", IGNORED},
    {"--output-junit", NULL, IGNORED},
    {"--no-tests", NULL, IGNORED},
    {"--max-width", NULL, IGNORED},
    {"--test-load", NULL, IGNORED},
    {"--test-output-size-passed", NULL, IGNORED},
    {"--test-output-size-failed", NULL, IGNORED},
    {"--test-output-truncation", NULL, IGNORED},
    {"--extra-verbose", "-VV", IGNORED_FLAG},
    {"--verbose", "-V", IGNORED_FLAG},
    {"--quiet", "-Q", IGNORED_FLAG},
    {"--output-on-failure", NULL, IGNORED_FLAG},
    {"--stop-on-failure", NULL, IGNORED_FLAG},
    {"--rerun-failed", NULL, IGNORED_FLAG},
    {"--progress", NULL, IGNORED_FLAG},
    {"--debug", NULL, IGNORED_FLAG},
    {"--no-compress-output", NULL, IGNORED_FLAG},
    {"--no-label-summary", NULL, IGNORED_FLAG},
    {"--force-new-ctest-process", NULL, IGNORED_FLAG},
};

/* Returns what follows the option's name in the word, or NULL if the word is another option. */
static const char *after_name(size_t row, const char *word)
{
    const char *rest = text_after(word, options[row].name);
    if (rest && (!*rest || *rest == '='))
        return rest + (*rest == '=');
    if (!options[row].letters)
        return NULL;
    return text_after(word, options[row].letters);
}

static void keep(TestStep *step, const char *name, const char *value)
{
    /* The number of jobs is missing when it was $(nproc), and 0 stands for that. */
    if (text_equal(name, "--parallel") && !pattern_match("^\\d{1,4}$", value, NULL))
        value = "0";
    g_autofree char *option = g_strconcat(name, "=", value, NULL);
    if (pattern_match(CTEST_OPTION, option, NULL))
        strv_add(&step->ctest, option);
    else
        strv_addf(&step->doubts, "the value of ctest's %s is not replayed", name);
}

static void read_unknown(char *const *word, TestStep *step)
{
    g_autofree char *name = entry_name(*word);
    bool is_dashboard = strv_has(WORDS("-T", "--test-action"), name);
    if (text_equal(name, "--preset")) {
        strv_add_once(&step->doubts, "CI ran ctest with a preset");
    } else if (text_equal(name, "--repeat-until-fail") && word[1]) {
        g_autofree char *mode = g_strconcat("until-fail:", word[1], NULL);
        keep(step, "--repeat", mode);
    } else if (!is_dashboard || !pattern_match("(?i)^(?:test|coverage)$", word[1], NULL)) {
        strv_addf(&step->doubts, "CI gave ctest %.40s, which is not replayed", name);
    }
}

/* Returns how many of the next words are the option's value. */
static int read_option(char *const *word, TestStep *step)
{
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const char *value = after_name(i, *word);
        Treatment treatment = options[i].treatment;
        if (!value)
            continue;
        if (treatment == KEPT_FLAG)
            strv_add(&step->ctest, options[i].name);
        if (treatment == KEPT_FLAG || treatment == IGNORED_FLAG)
            return 0;
        bool in_next_word = !*value && word[1] && *word[1] != '-';
        if (treatment == KEPT)
            keep(step, options[i].name, in_next_word ? word[1] : value);
        return in_next_word;
    }
    read_unknown(word, step);
    return 0;
}

void ctest_command_read(char *const *arguments, TestStep *step)
{
    STRV_EACH (word, arguments)
        if (**word == '-')
            word += read_option(word, step);
}

/* Where the generator has several configurations, a command that names none cannot have run. */
void ctest_commands_end(Scanner *scanner, guint first)
{
    Log *log = scanner->log;
    if (!build_has_configurations(log))
        return;
    TestStep *last = log_last_step(log);
    for (guint i = first; i < log->steps->len; i++) {
        const char *name = map_get(((const TestStep *)log->steps->pdata[i])->ctest, CONFIGURATION);
        if (!name)
            continue;
        strv_add(&scanner->configurations, name);
        if (!text_equal(name, *scanner->configurations))
            strv_add_once(&last->doubts,
                          "CI's step tested several configurations, and one is replayed");
    }
    build_record_configuration(log, map_get(last->ctest, CONFIGURATION));
}

/* ctest does not print its configuration, so its runs are counted until one fails. The line is
 * left to the reader of its output. */
static bool feed(void *state, const Line *line)
{
    Scanner *scanner = state;
    Log *log = scanner->log;
    if (!text_after(line->text, "Test project ") || !strv_count(scanner->configurations) ||
        !log->steps->len || log->failures->len)
        return false;
    map_set(&log_last_step(log)->ctest, CONFIGURATION, *scanner->configurations);
    build_record_configuration(log, *scanner->configurations);
    strv_replace(&scanner->configurations, g_strdupv(scanner->configurations + 1));
    return false;
}

const Reader ctest_run_reader = {.first_bytes = "T", .feed = {[FEED_LINE] = feed}};
