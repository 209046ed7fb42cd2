/* Targets that ninja or make failed to build. */
#include "log/scanner.h"

#include "base/limits.h"

static bool is_object(const char *target)
{
    return pattern_match("\\.(?:o|obj)$", target, NULL);
}

bool target_runs_tests(const char *target)
{
    return pattern_match("(?:^|/)(?:check(?:-[\\w-]+)?|test|RUN_TESTS)(?:\\.util)?$", target, NULL);
}

/* Failed tests speak for themselves, and so does CMake when its trial build fails. */
static bool is_explained_elsewhere(const char *target)
{
    return target_runs_tests(target) || pattern_match("\\bcmTC_", target, NULL);
}

/* One check target may stand for several, each of which runs the tests in its own way. */
static void note_failed_check(const Scanner *scanner, const char *target)
{
    const GPtrArray *steps = scanner->log->steps;
    g_autofree char *name = pattern_capture("(?:^|/)(check-[\\w-]+)(?:\\.util)?$", target);
    if (!name || !steps->len)
        return;
    TestStep *step = steps->pdata[steps->len - 1];
    text_set_if_unknown(&step->failed_target, name);
}

void build_end_output(Scanner *scanner)
{
    BuildState *build = &scanner->build;
    g_autoptr(Failure) failure = g_steal_pointer(&build->failed);
    if (!failure)
        return;
    if (!scanner_seen_before(scanner, failure->test, build->output)) {
        Kind guess = failure->kind;
        bool certain = build->saw_progress || is_object(failure->test);
        if (diagnose(build->output, 0, certain ? EVIDENCE_TEST : EVIDENCE_LOOSE, failure) ||
            certain) {
            if ((failure->kind == KIND_COMPILE || failure->kind == KIND_CHECK) && !failure->place)
                failure->kind = guess;
            scanner_add(scanner, g_steal_pointer(&failure));
        }
    }
    excerpt_clear(build->output);
}

static bool read_ninja_failure(Scanner *scanner, const Line *line)
{
    g_autofree char *target = pattern_capture("^FAILED: (?:\\[code=-?\\d+\\] )?(\\S+)", line->text);
    if (!target)
        return false;
    scanner_end_output(scanner);
    scanner->build.expects_command = true;
    note_failed_check(scanner, target);
    if (is_explained_elsewhere(target))
        return true;
    Failure *failure = failure_create(RUNNER_BUILD, target, line->number);
    failure->kind = KIND_COMPILE;
    failure->message = text_shorten(line->text, LIMIT_MESSAGE_CHARS);
    scanner->build.failed = failure;
    return true;
}

static bool read_ninja_command(Scanner *scanner, const Line *line)
{
    BuildState *build = &scanner->build;
    build->expects_command = false;
    if (!build->failed) {
        text_take(&build->check_program,
                  pattern_capture("-E env .*[/\\\\](\\w[\\w.+-]*?)(?:\\.exe)?\"?$", line->text));
        return build->check_program;
    }
    if (!is_object(build->failed->test) &&
        pattern_match("^: && |vs_link|\\.o .* -o | -o .*\\.o\\b", line->text, NULL))
        build->failed->kind = KIND_LINK;
    /* Its flags are not symptoms. In a paste the command may be missing. */
    return !strstr(line->text, "error: ") && !strstr(line->text, "undefined ");
}

/* make prints a target's errors first, mixed with those of other jobs. */
static bool read_make_failure(Scanner *scanner, const Line *line)
{
    g_autofree char *target = pattern_capture(
        "^g?make(?:\\[\\d+\\])?: \\*\\*\\* \\[(?:.*:\\d+: )?(\\S+)\\] Error \\d+$", line->text);
    if (!target)
        return false;
    scanner_end_output(scanner);
    note_failed_check(scanner, target);
    if (is_explained_elsewhere(target) || pattern_match("(?:^|/)(?:all|rule)$", target, NULL))
        return true;

    const GString *loose = scanner->loose->text;
    g_autofree char *source = pattern_capture("([^/]+)\\.o(?:bj)?$", target);
    g_autofree char *mention = source ? g_strconcat(source, ":", NULL) : NULL;
    const char *named = mention ? strstr(loose->str, mention) : NULL;
    const char *newline = named ? memrchr(loose->str, '\n', (size_t)(named - loose->str)) : NULL;
    size_t from = !named    ? MIN(scanner->build.claimed, loose->len)
                  : newline ? (size_t)(newline + 1 - loose->str)
                            : 0;

    g_autoptr(Failure) failure = failure_create(RUNNER_BUILD, target, line->number);
    failure->kind = KIND_COMPILE;
    failure->message = text_shorten(line->text, LIMIT_MESSAGE_CHARS);
    bool explained = diagnose(scanner->loose, from, EVIDENCE_LOOSE, failure);
    scanner->build.claimed = loose->len;
    bool of_cmake = strstr(line->text, "/build.make:") && !scanner->testing;
    if (is_object(target) || of_cmake ||
        (explained && (failure->kind == KIND_COMPILE || failure->kind == KIND_LINK)))
        scanner_add(scanner, g_steal_pointer(&failure));
    return true;
}

static bool is_progress(const char *text)
{
    if (*text++ != '[' || !g_ascii_isdigit(*text))
        return false;
    while (g_ascii_isdigit(*text))
        text++;
    return *text == '/';
}

bool build_feed(Scanner *scanner, const Line *line)
{
    BuildState *build = &scanner->build;
    const char *text = line->text;
    bool stopped = text_after(text, "ninja: build stopped");
    if (stopped || is_progress(text)) {
        build->saw_progress |= stopped;
        if (build->failed || scanner->gtest->running->len)
            scanner_end_output(scanner);
        build->saw_progress = true;
        build->expects_command = false;
        return true;
    }
    if (text_after(text, "FAILED: ") && !(scanner->gtest->running->len && !strchr(text, '/')))
        return read_ninja_failure(scanner, line);
    if (build->expects_command && read_ninja_command(scanner, line))
        return true;
    if (build->failed) {
        excerpt_add(build->output, text, line->number);
        return true;
    }
    return (text_after(text, "make") || text_after(text, "gmake")) &&
           read_make_failure(scanner, line);
}
