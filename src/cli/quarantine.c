/* `quarantine` prints a patch that disables tests where they fail. */
#include "quarantine/quarantine.h"

#include "base/ui.h"
#include "cli/deliver.h"

/* Returns whether every test was dealt with. */
static bool tell_outcomes(const Quarantine *quarantine)
{
    bool complete = quarantine->tests->len > 0;
    if (!complete)
        ui_note("these results name no test");
    ARRAY_EACH (QuarantinedTest, entry, quarantine->tests) {
        if (entry->refusal) {
            ui_note("no patch for %s: %s", entry->test, entry->refusal);
            complete = false;
            continue;
        }
        ui_note("%s: %s where %s", entry->test, entry->directive, entry->condition);
        STRV_EACH (note, entry->notes)
            ui_note("%s: %s", entry->test, *note);
    }
    return complete;
}

static bool deliver_patch(const Options *options, const Quarantine *quarantine, GError **error)
{
    bool to_file = deliver_file(options);
    if (to_file && *quarantine->patch && !file_write(options->output, quarantine->patch, error))
        return false;
    if (options->json)
        output_json(schema_to_json(&quarantine_schema, quarantine));
    else if (!to_file)
        output_patch(quarantine->patch);
    return true;
}

int command_quarantine(const Options *options, GError **error)
{
    if (!options->tracker) {
        fail(
            error, ERROR_USAGE,
            "upstream wants an issue for every disabled test; give it with --tracker, after filing "
            "the report that --issue writes");
        return FAILED;
    }
    g_autoptr(Comparison) results = comparison_load(options->arguments, error);
    if (!results)
        return FAILED;
    const Result *first = results->cells->pdata[0];
    g_autofree char *tracker = quarantine_tracker(options->tracker, first->repository, error);
    if (!tracker)
        return FAILED;
    g_autoptr(Quarantine) quarantine =
        quarantine_make(results, tracker, options->overrides.source, error);
    if (!quarantine)
        return FAILED;
    bool complete = tell_outcomes(quarantine);
    if (!deliver_patch(options, quarantine, error))
        return FAILED;
    return complete ? 0 : STATUS_UNANSWERED;
}
