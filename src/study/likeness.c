#include "study/likeness.h"

#include "base/text.h"

const char *likeness_driver_name(const GPtrArray *cells, const char *version)
{
    ARRAY_EACH (Result, cell, cells)
        if (device_same_driver(cell->device.driver, version))
            return cell->device.driver;
    return version;
}

/* What matched CI's signature has that for its cause, in whatever words it came here. */
static char *cause_of(const TestResult *test)
{
    if (test->verdict == VERDICT_REPRODUCED && test->expected.signature)
        return g_strdup(test->expected.signature);
    return failure_summary(&test->observed);
}

static GStrv causes_with_verdict(const GPtrArray *cells, Verdict verdict)
{
    GStrv causes = NULL;
    ARRAY_EACH (Result, cell, cells) {
        const TestResult *test = result_deciding_test(cell);
        if (!test || cell->verdict != verdict)
            continue;
        g_autofree char *cause = cause_of(test);
        strv_add_once(&causes, cause);
    }
    return causes;
}

GStrv likeness_hidden_causes(const GPtrArray *cells)
{
    g_auto(GStrv) causes = causes_with_verdict(cells, VERDICT_REPRODUCED);
    g_auto(GStrv) others = causes_with_verdict(cells, VERDICT_DIFFERENT);
    if (strv_count(causes) < 2 && strv_count(others) < 2)
        return NULL;
    STRV_EACH (other, others)
        strv_add_once(&causes, *other);
    return g_steal_pointer(&causes);
}
