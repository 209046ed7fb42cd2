/* This file reads what the harness of Khronos's OpenCL conformance suite prints. It describes its
 * device, and then prints "NAME..." before each test and "NAME FAILED" after one that failed. */
#include "log/scanner.h"

#include "base/limits.h"

#define MOST_LINES_WITHOUT_BANNER 200

static bool read_device(OpenclCtsState *cts, const char *text)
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

static void add_failure(Scanner *scanner, Failure *failure)
{
    device_complete(&failure->what.device, scanner->opencl_cts.device);
    failure->what.device.backend = BACKEND_OPENCL;
    scanner->testing = true;
    scanner_add(scanner, failure);
}

static void end_test(OpenclCtsState *cts)
{
    g_clear_pointer(&cts->test, g_free);
    excerpt_clear(cts->output);
}

void opencl_cts_end_output(Scanner *scanner)
{
    OpenclCtsState *cts = &scanner->opencl_cts;
    /* A test that never ended has failed only if its output shows a fault. */
    if (cts->test && cts->device->backend) {
        g_autoptr(Failure) failure = failure_create(RUNNER_UNKNOWN, cts->test, 0);
        if (diagnose(cts->output, 0, OUTPUT_OF_ANYTHING, &failure->fault))
            add_failure(scanner, g_steal_pointer(&failure));
    }
    end_test(cts);
}

static bool read_result(Scanner *scanner, const Line *line)
{
    OpenclCtsState *cts = &scanner->opencl_cts;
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
        failure->fault.message = text_shorten(line->text, LIMIT_MESSAGE_CHARS);
        if (is_running)
            diagnose(cts->output, 0, OUTPUT_OF_FAILURE, &failure->fault);
        add_failure(scanner, failure);
    }
    end_test(cts);
    return true;
}

bool opencl_cts_feed(Scanner *scanner, const Line *line)
{
    OpenclCtsState *cts = &scanner->opencl_cts;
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
    if (read_result(scanner, line))
        return true;
    if (cts->test)
        excerpt_add(cts->output, text, line->number);
    /* Without the harness's banner, a start that no result soon follows was some other text. */
    if (!cts->device->backend && cts->output->numbers->len > MOST_LINES_WITHOUT_BANNER)
        end_test(cts);
    return false;
}
