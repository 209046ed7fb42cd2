#include "result/case_rows.h"

#include "base/text.h"
#include "output/inner_cases.h"

static const Field case_row_fields[] = {
    {FIELD(CaseRow, name, FIELD_TEXT), .required = true},
    {FIELD(CaseRow, verdict, FIELD_ENUM), FIELD_NAMES(verdict_names), .required = true},
    {0},
};
SCHEMA_DEFINE(CaseRow, case_row, case_row_fields, 0);

static void add_rows(GPtrArray *rows, char *const *names, Verdict verdict)
{
    STRV_EACH (name, names) {
        CaseRow *row = case_row_new();
        row->name = g_strdup(*name);
        row->verdict = verdict;
        g_ptr_array_add(rows, row);
    }
}

/* A case that does not fail here may have been skipped, or have come after one that died. */
static void add_cases_that_did_not_fail(GPtrArray *rows, char *const *names,
                                        const Observation *seen)
{
    if (seen->failure && failure_died(seen->failure)) {
        add_rows(rows, names, VERDICT_INCONCLUSIVE);
        return;
    }
    g_auto(GStrv) skipped = cases_skipped_in(seen->output);
    g_auto(CaseOverlap) overlap = cases_overlap(names, skipped);
    add_rows(rows, overlap.shared, VERDICT_INCONCLUSIVE);
    add_rows(rows, overlap.only_first, VERDICT_NOT_REPRODUCED);
}

void case_rows_fill(GPtrArray *rows, const Failure *ci, const Observation *seen, Verdict whole)
{
    g_ptr_array_set_size(rows, 0);
    if (!ci->cases || whole == VERDICT_INCONCLUSIVE)
        return;
    const Failure *here = seen->failure ? seen->failure : &(Failure){0};
    if (seen->failure && !here->cases)
        return;

    g_auto(CaseOverlap) overlap = cases_in_common(ci, here, seen->same_tree);
    /* Where the test as a whole failed in another way, so may the cases that fail on both sides. */
    add_rows(rows, overlap.shared, whole);
    add_rows(rows, overlap.only_second, VERDICT_DIFFERENT);
    add_cases_that_did_not_fail(rows, overlap.only_first, seen);
}
