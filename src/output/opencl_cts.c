/* What the harness of Khronos's OpenCL conformance suite prints. It describes its
 * device, and then prints "NAME..." before each test and "NAME FAILED" after one that failed. */
#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "output/reading.h"

#define MOST_LINES_WITHOUT_BANNER 200

typedef struct {
    Reading *reading;
    Device *device; /* with a backend once the harness has shown itself */
    char *test;     /* that is running */
    Excerpt *output;
} OpenclCtsReader;

static bool read_device(OpenclCtsReader *cts, const char *text)
{
    Match match;
    if (pattern_match("^Requesting (\\w+) device based on ", text, &match)) {
        g_autofree char *type = g_ascii_strdown(text + match.spans[1][0], 3);
        cts->device->type = device_type_named(type);
    } else if (pattern_match("^Compute Device Name = (.+?), Compute Device Vendor", text, &match)) {
        text_take(&cts->device->name, match_group(&match, 1));
    } else {
        return false;
    }
    cts->device->backend = BACKEND_OPENCL;
    return true;
}

static void add_failure(OpenclCtsReader *cts, Failure *failure)
{
    device_complete(&failure->what.device, cts->device);
    failure->what.device.backend = BACKEND_OPENCL;
    cts->reading->testing = true;
    reading_add(cts->reading, failure);
}

static void end_test(OpenclCtsReader *cts)
{
    g_clear_pointer(&cts->test, g_free);
    excerpt_clear(cts->output);
}

static void end_output(void *state)
{
    OpenclCtsReader *cts = state;
    /* A test that never ended has failed only if its output shows a fault. */
    if (cts->test && cts->device->backend) {
        g_autoptr(Failure) failure = failure_create(RUNNER_UNKNOWN, cts->test, 0);
        if (diagnose(cts->output, 0, OUTPUT_OF_ANYTHING, &failure->fault))
            add_failure(cts, g_steal_pointer(&failure));
    }
    end_test(cts);
}

static bool read_result(OpenclCtsReader *cts, const Line *line)
{
    Match match;
    if (!pattern_match("^(\\w+) (?:(FAILED)|passed|test not supported)$", line->text, &match))
        return false;
    g_autofree char *test = match_group(&match, 1);
    bool is_running = text_equal(test, cts->test);
    if (!is_running && !cts->device->backend)
        return false;
    if (match_has(&match, 2)) {
        Failure *failure = failure_create(RUNNER_UNKNOWN, test, line->number);
        failure->fault.kind = KIND_CHECK;
        fault_set_message(&failure->fault, line->text);
        if (is_running)
            diagnose(cts->output, 0, OUTPUT_OF_FAILURE, &failure->fault);
        add_failure(cts, failure);
    }
    end_test(cts);
    return true;
}

static bool feed(void *state, const Line *line)
{
    OpenclCtsReader *cts = state;
    const char *text = line->text;
    if (line->length == 0)
        return false;
    if ((text_after(text, "Requesting ") || text_after(text, "Compute Device ")) &&
        read_device(cts, text))
        return true;
    /* Tests print such words as "Testing..." too, but the name of a test starts in lower case. */
    if (text[line->length - 1] == '.' && pattern_match("^[a-z]\\w*\\.\\.\\.$", text, NULL)) {
        end_test(cts);
        cts->test = g_strndup(text, line->length - strlen("..."));
        return false;
    }
    if (!cts->test && !cts->device->backend)
        return false;
    if (read_result(cts, line))
        return true;
    if (cts->test)
        excerpt_add(cts->output, text, line->number);
    /* Without the harness's banner, a start that no result soon follows was some other text. */
    if (!cts->device->backend && cts->output->numbers->len > MOST_LINES_WITHOUT_BANNER)
        end_test(cts);
    return false;
}

static ReaderMode mode(const void *state)
{
    return ((const OpenclCtsReader *)state)->test ? READER_IS_OPEN : READER_WAITS;
}

static void *start(void *reading)
{
    OpenclCtsReader cts = {reading, device_new(), .output = excerpt_new()};
    return g_memdup2(&cts, sizeof cts);
}

static void free_reader(void *state)
{
    OpenclCtsReader *cts = state;
    device_free(cts->device);
    excerpt_free(cts->output);
    g_free(cts);
}

const Reader opencl_cts_reader = {
    .first_bytes = "CR",
    .last_bytes = ".D",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
    .end = {[END_OF_OUTPUT] = end_output},
};
