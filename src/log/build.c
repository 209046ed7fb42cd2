/* This file reads the targets that ninja or make failed to build. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/failure.h"
#include "failure/signature.h"
#include "log/scanner.h"

/* CMake downloads a dependency in a step of a build, even while it configures. When that step
 * fails, nothing was being compiled. */

/* The server answered, but does not have what the project asks for. */
static const char wrong_request[] =
    "(Failed to checkout tag.*|does not match expected value|returned error: 404)";

static const char network_complaint[] =
    "(fatal: unable to access .*|error: downloading .*|Failed to clone repository.*)";

/* If the failed target is such a step, this says from the output whether the network or the
 * project is at fault, and returns true. */
static bool download_explain(Failure *failure, const char *output)
{
    g_autofree char *name =
        pattern_capture("-stamp/(?:\\w+/)?([^/]+)-(?:download|update)$", failure->what.name);
    if (!name)
        return false;
    g_autofree char *dependency = pattern_replace("-populate$", name, "");
    g_autofree char *said = pattern_capture(wrong_request, output);
    failure->fault.kind = KIND_CONFIGURE;
    if (!said) {
        failure->fault.kind = KIND_INFRASTRUCTURE;
        said = pattern_capture(network_complaint, output);
    }
    g_autofree char *what = g_strdup_printf("the download of %s failed", dependency);
    text_take(&failure->fault.signature, signature_make(failure->fault.kind, what, false, NULL));
    text_take(&failure->fault.message, text_shorten(text_or(said, what), LIMIT_MESSAGE_CHARS));

    /* FetchContent's step is in a build of its own, which only configuring runs. */
    if (!text_equal(name, dependency)) {
        test_set_phase(&failure->what, PHASE_CONFIGURE);
        text_set(&failure->what.name, NULL);
    }
    return true;
}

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
    TestStep *step = log_last_step(scanner->log);
    g_autofree char *name = pattern_replace("^.*/|\\.util$", target, "");
    if (step && target_runs_tests(name) && !text_equal(name, "test"))
        text_set_if_unknown(&step->failed_target, name);
}

/* An error with no place in a source file does not say whether it compiled or linked. */
static bool diagnose_target(const Excerpt *output, size_t offset, OutputOrigin evidence,
                            Fault *fault)
{
    Kind guess = fault->kind;
    bool explained = diagnose(output, offset, evidence, fault);
    if ((fault->kind == KIND_COMPILE || fault->kind == KIND_CHECK) && !fault->place)
        fault->kind = guess;
    return explained;
}

static void add_ninja_failure(Scanner *scanner, Failure *failure)
{
    const BuildState *build = &scanner->build;
    g_autoptr(Failure) owned = failure;
    if (scanner_seen_before(scanner, failure->what.name, build->output))
        return;
    /* A step that has the terminal to itself prints its errors before ninja names it. */
    g_autofree char *printed =
        g_strconcat(scanner->loose->text->str, build->output->text->str, NULL);
    if (download_explain(failure, printed)) {
        scanner_add(scanner, g_steal_pointer(&owned));
        return;
    }
    /* Other programs print "FAILED:" too, so without a sign of ninja a clear error is needed. */
    if (build->saw_progress || is_object(failure->what.name))
        diagnose_target(build->output, 0, OUTPUT_OF_FAILURE, &failure->fault);
    else if (!diagnose_target(build->output, 0, OUTPUT_OF_ANYTHING, &failure->fault))
        return;
    scanner_add(scanner, g_steal_pointer(&owned));
}

void build_end_output(Scanner *scanner)
{
    BuildState *build = &scanner->build;
    if (!build->failed)
        return;
    add_ninja_failure(scanner, g_steal_pointer(&build->failed));
    excerpt_clear(build->output);
}

static bool read_ninja_failure(Scanner *scanner, const Line *line)
{
    g_autofree char *target = pattern_capture("^FAILED: (?:\\[code=-?\\d+\\] )?(\\S+)", line->text);
    if (!target)
        return false;
    scanner_end_output(scanner);
    scanner->build.expects_command = true;
    scanner->build.saw_progress |= text_has(line->text, "[code=");
    note_failed_check(scanner, target);
    if (is_explained_elsewhere(target))
        return true;
    Failure *failure = failure_create(RUNNER_UNKNOWN, target, line->number);
    test_set_phase(&failure->what, PHASE_BUILD);
    failure->fault.kind = KIND_COMPILE;
    failure->fault.message = text_shorten(line->text, LIMIT_MESSAGE_CHARS);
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
    if (!is_object(build->failed->what.name) &&
        pattern_match("^: && |vs_link|\\.o .* -o | -o .*\\.o\\b", line->text, NULL))
        build->failed->fault.kind = KIND_LINK;
    /* Its flags are not symptoms. In a paste the command may be missing. */
    return !strstr(line->text, "error: ") && !strstr(line->text, "undefined ");
}

/* make prints a target's errors first, mixed with those of other jobs. They start at the first
 * mention of its source file, or else after those that earlier targets took. */
static size_t start_of_errors(const Scanner *scanner, const char *target)
{
    const GString *loose = scanner->loose->text;
    size_t unclaimed = MIN(scanner->build.claimed, loose->len);
    g_autofree char *source = pattern_capture("([^/]+)\\.o(?:bj)?$", target);
    if (!source)
        return unclaimed;
    g_autofree char *mention = g_strconcat(source, ":", NULL);
    const char *start = strstr(loose->str, mention);
    if (!start)
        return unclaimed;
    while (start > loose->str && start[-1] != '\n')
        start--;
    return (size_t)(start - loose->str);
}

/* Any other target may be a name for running something, such as tests. */
static bool is_product(const Scanner *scanner, const char *target, const char *line)
{
    if (is_object(target))
        return true;
    if (scanner->testing)
        return false;
    return strstr(line, "/build.make:") || pattern_match("\\.[A-Za-z]\\w*$", target, NULL) ||
           (scanner->build.saw_percentage && strchr(target, '/'));
}

static bool read_make_failure(Scanner *scanner, const Line *line)
{
    g_autofree char *target = pattern_capture(
        "^(?:g|mingw32-)?make(?:\\.exe)?(?:\\[\\d+\\])?: \\*\\*\\* \\[(?:.*:\\d+: )?(\\S+)\\] "
        "(?:Error \\d+|Segmentation fault.*|Aborted.*)$",
        line->text);
    if (!target)
        return false;
    scanner_end_output(scanner);
    note_failed_check(scanner, target);
    if (is_explained_elsewhere(target) || pattern_match("(?:^|/)(?:all|rule)$", target, NULL))
        return true;

    g_autoptr(Failure) failure = failure_create(RUNNER_UNKNOWN, target, line->number);
    test_set_phase(&failure->what, PHASE_BUILD);
    failure->fault.kind = KIND_COMPILE;
    failure->fault.message = text_shorten(line->text, LIMIT_MESSAGE_CHARS);
    size_t start = start_of_errors(scanner, target);
    scanner->build.claimed = scanner->loose->text->len;
    if (download_explain(failure, scanner->loose->text->str + start)) {
        scanner_add(scanner, g_steal_pointer(&failure));
        return true;
    }
    bool explained = diagnose(scanner->loose, start, OUTPUT_OF_ANYTHING, &failure->fault);
    bool product = is_product(scanner, target, line->text);
    if (product && !explained)
        diagnose_target(scanner->loose, start, OUTPUT_OF_FAILURE, &failure->fault);
    if (product ||
        (explained && (failure->fault.kind == KIND_COMPILE || failure->fault.kind == KIND_LINK)))
        scanner_add(scanner, g_steal_pointer(&failure));
    return true;
}

/* ninja starts a line with "[12/3456]". */
static bool is_progress(const char *text)
{
    if (*text++ != '[' || !g_ascii_isdigit(*text))
        return false;
    while (g_ascii_isdigit(*text))
        text++;
    return *text == '/';
}

static void read_progress(Scanner *scanner)
{
    BuildState *build = &scanner->build;
    if (build->failed || scanner->gtest->running->len)
        scanner_end_output(scanner);
    build->saw_progress = true;
    build->expects_command = false;
}

/* What is tried after CMake has given up fails for that reason alone. */
static void follow_configure(BuildState *build, const char *text)
{
    if (text_after(text, "-- Configuring incomplete"))
        build->configure_failed = true;
    else if (text_after(text, "-- Configuring done") || text_after(text, "-- The C"))
        build->configure_failed = false;
}

bool build_feed(Scanner *scanner, const Line *line)
{
    BuildState *build = &scanner->build;
    const char *text = line->text;
    if (is_progress(text)) {
        read_progress(scanner);
        return true;
    }
    if (text_after(text, "ninja: build stopped")) {
        build->saw_progress = true;
        read_progress(scanner);
        return true;
    }
    /* A googletest case may print such a line, but then it names no path. */
    bool of_a_case = scanner->gtest->running->len && !strchr(text, '/');
    if (text_after(text, "FAILED: ") && !of_a_case)
        return read_ninja_failure(scanner, line);
    if (build->expects_command && read_ninja_command(scanner, line))
        return true;
    if (build->failed) {
        excerpt_add(build->output, text, line->number);
        return true;
    }
    follow_configure(build, text);
    if (text[0] == '[' && line->length > 5 && text[4] == '%')
        build->saw_percentage = true;
    if (text_after(text, "make") || text_after(text, "gmake") || text_after(text, "mingw32-make"))
        return read_make_failure(scanner, line);
    return false;
}
