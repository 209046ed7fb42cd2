#include "exec/step.h"

#include "base/pattern.h"
#include "base/text.h"

#define COMPLAINT_CHARS 300

void step_output_free(void *output)
{
    StepOutput *step = output;
    if (!step)
        return;
    g_free(step->text);
    g_free(step->log_path);
    g_free(step);
}

/* Returns the lines in which the program most likely said what went wrong. */
static char *find_complaint(const char *text)
{
    /* CMake puts its message below a heading, and Python puts it after the traceback. */
    static const char *const patterns[] = {
        "(?m)^(CMake Error.*(?:\\n+ +\\S.*){0,3})",
        "(?ms)^Traceback .*^(\\w[\\w.]*(?:Error|Exception)\\b[^\\n]*)",
        "(?m)((?:fatal|error): .*)$",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        char *complaint = pattern_capture(patterns[i], text);
        if (complaint)
            return complaint;
    }
    return text_last_lines(text, 1);
}

char *step_complaint(const StepOutput *output)
{
    g_autofree char *lines = find_complaint(output->text);
    g_autofree char *one_line = pattern_replace("\\s+", lines, " ");
    g_autofree char *words = text_shorten(one_line, COMPLAINT_CHARS);
    if (!*words)
        text_set(&words, "it printed nothing");
    return g_strdup_printf("%s (see %s)", words, output->log_path);
}
