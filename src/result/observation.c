#include "result/observation.h"

#include "base/text.h"

Observation *observation_new(Outcome outcome, const char *output)
{
    Observation *seen = g_new0(Observation, 1);
    seen->outcome = outcome;
    seen->output = g_strdup(text_or(output, ""));
    return seen;
}

Observation *observation_failed(Failure *failure, const char *output)
{
    Observation *seen = observation_new(OUTCOME_FAILED, output);
    seen->failure = failure;
    return seen;
}

Observation *observation_not_run(const char *output, const char *format, ...)
{
    Observation *seen = observation_new(OUTCOME_NOT_RUN, output);
    va_list arguments;
    va_start(arguments, format);
    seen->doubt = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return seen;
}

Observation *observation_skipped(const char *output, const char *runner, const char *why)
{
    Observation *seen = observation_not_run(output, "%s skipped it here%s%.300s", runner,
                                            why ? ": " : "", text_or(why, ""));
    seen->skip = text_shorten(text_or(why, "it gives no reason"), 300);
    return seen;
}

Observation *observation_not_found(const char *output, const char *why)
{
    Observation *seen = observation_not_run(output, "not found: %s", why);
    seen->absent = true;
    return seen;
}

void observation_free(void *observation)
{
    Observation *seen = observation;
    failure_free(seen->failure);
    g_free(seen->doubt);
    g_free(seen->skip);
    g_strfreev(seen->commands);
    g_free(seen->parameter);
    g_free(seen->output);
    g_free(seen->setup_fault);
    g_free(seen);
}
