#include "output/build.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "failure/signature.h"
#include "output/reading.h"

typedef struct {
    Reading *reading;
    Failure *failed; /* ninja's target, whose command and output follow */
    Excerpt *output;
    bool expects_command;
    bool saw_percentage; /* as CMake's makefiles print */
    enum { CMAKE_ERROR_UNSEEN, CMAKE_ERROR_LATE, CMAKE_ERROR_SEEN } cmake_error;
    size_t claimed; /* the length of the unclaimed lines that make's targets have explained */
} BuildReader;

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
    fault_set_message(&failure->fault, text_or(said, what));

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
static void note_failed_check(const BuildReader *build, const char *target)
{
    g_autofree char *name = pattern_replace("^.*/|\\.util$", target, "");
    if (target_runs_tests(name) && !text_equal(name, "test"))
        text_set_if_unknown(&build->reading->failed_target, name);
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

static bool explain_ninja_failure(const BuildReader *build, Failure *failure)
{
    /* A step that has the terminal to itself prints its errors before ninja names it. */
    g_autofree char *printed =
        g_strconcat(build->reading->unclaimed->text->str, build->output->text->str, NULL);
    if (download_explain(failure, printed))
        return true;
    const Excerpt *before = build->reading->unclaimed;
    const char *cmake_error = strstr(before->text->str, "CMake Error");
    if (cmake_error && build->reading->configure_failed && !is_object(failure->what.name) &&
        !pattern_match("\\S", build->output->text->str, NULL))
        return diagnose(before, (size_t)(cmake_error - before->text->str), OUTPUT_OF_FAILURE,
                        &failure->fault);
    /* Other programs print "FAILED:" too, so without a sign of ninja a clear error is needed. */
    bool is_ninja = build->reading->under_ninja || is_object(failure->what.name);
    return diagnose_target(build->output, 0, is_ninja ? OUTPUT_OF_FAILURE : OUTPUT_OF_ANYTHING,
                           &failure->fault) ||
           is_ninja;
}

static void end_output(void *state)
{
    BuildReader *build = state;
    g_autoptr(Failure) failure = g_steal_pointer(&build->failed);
    if (failure && !reading_repeats(build->reading, failure->what.name, build->output) &&
        explain_ninja_failure(build, failure))
        reading_add(build->reading, g_steal_pointer(&failure));
    excerpt_clear(build->output);
}

static Failure *failure_of_target(const char *target, const Line *line)
{
    Failure *failure = failure_create(RUNNER_UNKNOWN, target, line->number);
    test_set_phase(&failure->what, PHASE_BUILD);
    failure->fault.kind = KIND_COMPILE;
    fault_set_message(&failure->fault, line->text);
    return failure;
}

static bool read_ninja_failure(BuildReader *build, const Line *line)
{
    g_autofree char *target = pattern_capture("^FAILED: (?:\\[code=-?\\d+\\] )?(\\S+)", line->text);
    if (!target)
        return false;
    reading_end(build->reading, END_OF_OUTPUT);
    build->expects_command = true;
    build->reading->under_ninja |= text_has(line->text, "[code=");
    note_failed_check(build, target);
    if (!is_explained_elsewhere(target))
        build->failed = failure_of_target(target, line);
    return true;
}

static bool read_ninja_command(BuildReader *build, const Line *line)
{
    build->expects_command = false;
    if (!build->failed) {
        text_take(&build->reading->program,
                  pattern_capture("-E env .*[/\\\\](\\w[\\w.+-]*?)(?:\\.exe)?\"?$", line->text));
        return build->reading->program;
    }
    if (!is_object(build->failed->what.name) &&
        pattern_match("^: && |vs_link|\\.o .* -o | -o .*\\.o\\b", line->text, NULL))
        build->failed->fault.kind = KIND_LINK;
    /* Its flags are not symptoms. In a paste the command may be missing. */
    return !strstr(line->text, "error: ") && !strstr(line->text, "undefined ");
}

/* make prints a target's errors first, mixed with those of other jobs. They start at the first
 * mention of its source file, or else after those that earlier targets took. */
static size_t start_of_errors(const BuildReader *build, const char *target)
{
    const GString *text = build->reading->unclaimed->text;
    size_t unclaimed = MIN(build->claimed, text->len);
    g_autofree char *source = pattern_capture("([^/]+)\\.o(?:bj)?$", target);
    if (!source)
        return unclaimed;
    g_autofree char *mention = g_strconcat(source, ":", NULL);
    const char *found = strstr(text->str, mention);
    return found ? (size_t)(text_line_start(text->str, found) - text->str) : unclaimed;
}

/* Any other target may be a name for running something, such as tests. */
static bool is_product(const BuildReader *build, const char *target, const char *line)
{
    if (is_object(target))
        return true;
    if (build->reading->testing)
        return false;
    return strstr(line, "/build.make:") || pattern_match("\\.[A-Za-z]\\w*$", target, NULL) ||
           (build->saw_percentage && strchr(target, '/'));
}

static bool read_make_failure(BuildReader *build, const Line *line)
{
    g_autofree char *target = pattern_capture(
        "^(?:g|mingw32-)?make(?:\\.exe)?(?:\\[\\d+\\])?: \\*\\*\\* \\[(?:.*:\\d+: )?(\\S+)\\] "
        "(?:Error \\d+|Segmentation fault.*|Aborted.*)$",
        line->text);
    if (!target)
        return false;
    reading_end(build->reading, END_OF_OUTPUT);
    note_failed_check(build, target);
    if (is_explained_elsewhere(target) || pattern_match("(?:^|/)(?:all|rule)$", target, NULL))
        return true;

    g_autoptr(Failure) failure = failure_of_target(target, line);
    size_t offset = start_of_errors(build, target);
    build->claimed = build->reading->unclaimed->text->len;
    if (download_explain(failure, build->reading->unclaimed->text->str + offset)) {
        reading_add(build->reading, g_steal_pointer(&failure));
        return true;
    }
    bool explained =
        diagnose(build->reading->unclaimed, offset, OUTPUT_OF_ANYTHING, &failure->fault);
    bool product = is_product(build, target, line->text);
    if (product && !explained)
        diagnose_target(build->reading->unclaimed, offset, OUTPUT_OF_FAILURE, &failure->fault);
    if (product ||
        (explained && (failure->fault.kind == KIND_COMPILE || failure->fault.kind == KIND_LINK)))
        reading_add(build->reading, g_steal_pointer(&failure));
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

/* What is tried after CMake has given up fails for that reason alone. But CMake gives its error on
 * another stream than its verdict, so that paragraph may come second. */
static void follow_configure(BuildReader *build, const char *text)
{
    bool *failed = &build->reading->configure_failed;
    if (text_after(text, "-- Configuring incomplete")) {
        *failed = true;
    } else if (text_after(text, "-- Configuring done") || text_after(text, "-- The C")) {
        *failed = false;
        build->cmake_error = CMAKE_ERROR_UNSEEN;
    } else if (text_after(text, "CMake Error") && build->cmake_error == CMAKE_ERROR_UNSEEN) {
        build->cmake_error = *failed ? CMAKE_ERROR_LATE : CMAKE_ERROR_SEEN;
        *failed = false;
    } else if (!*text && build->cmake_error == CMAKE_ERROR_LATE) {
        build->cmake_error = CMAKE_ERROR_SEEN;
        *failed = true;
    }
}

static bool feed(void *state, const Line *line)
{
    BuildReader *build = state;
    const char *text = line->text;
    bool is_stop = text_after(text, "ninja: build stopped");
    if (is_stop || is_progress(text)) {
        build->reading->under_ninja |= is_stop;
        if (build->failed || build->reading->in_test)
            reading_end(build->reading, END_OF_OUTPUT);
        build->reading->under_ninja = true;
        build->expects_command = false;
        return true;
    }
    /* A googletest case may print such a line, but then it names no path. */
    bool of_a_case = build->reading->in_test && !strchr(text, '/');
    if (text_after(text, "FAILED: ") && !of_a_case)
        return read_ninja_failure(build, line);
    if (build->expects_command && read_ninja_command(build, line))
        return true;
    if (build->failed) {
        excerpt_add(build->output, text, line->number);
        return true;
    }
    follow_configure(build, text);
    if (text[0] == '[' && line->length > 5 && text[4] == '%')
        build->saw_percentage = true;
    if (text_after(text, "make") || text_after(text, "gmake") || text_after(text, "mingw32-make"))
        return read_make_failure(build, line);
    return false;
}

static void end_step(void *state)
{
    BuildReader *build = state;
    build->claimed = 0;
    build->cmake_error = CMAKE_ERROR_UNSEEN;
}

static ReaderMode mode(const void *state)
{
    const BuildReader *build = state;
    return build->failed || build->expects_command ? READER_IS_OPEN : READER_WAITS;
}

static void *start(void *reading)
{
    return g_memdup2(&(BuildReader){reading, .output = excerpt_new()}, sizeof(BuildReader));
}

static void free_reader(void *state)
{
    excerpt_free(((BuildReader *)state)->output);
    g_free(state);
}

const Reader build_reader = {
    .first_bytes = "[-CFgmn",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
    .end = {[END_OF_OUTPUT] = end_output, [END_OF_STEP] = end_step},
};
