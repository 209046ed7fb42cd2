#include "bundle/rehearsal.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "bundle/script.h"
#include "exec/access.h"
#include "failure/diagnose.h"
#include "output/gtest.h"

#include <stdlib.h>

GStrv rehearsal_environment(const FailedTest *failed)
{
    GStrv environment = g_strdupv((char **)failed->environment);
    g_auto(GStrv) in_script = script_variables(failed);
    STRV_EACH (entry, in_script)
        strv_remove(environment, *entry);
    STRV_EACH (entry, failed->asked) {
        g_autofree char *name = entry_name(*entry);
        if (!script_leaves_to_machine(*entry))
            map_unset(&environment, name);
    }
    g_auto(GStrv) paths = script_search_paths(failed);
    STRV_EACH (entry, paths) {
        g_autofree char *name = entry_name(*entry);
        g_auto(GStrv) kept = g_strsplit(text_or(map_get(environment, name), ""), ":", -1);
        g_auto(GStrv) added = g_strsplit(entry_value(*entry), ":", -1);
        STRV_EACH (directory, added)
            strv_remove(kept, *directory);
        g_autofree char *list = strv_join(":", kept);
        map_set(&environment, name, list);
    }
    STRV_EACH (name, WORDS("DEVICE", "RUNS", "WORK", "XDG_CACHE_HOME"))
        map_unset(&environment, *name);
    map_set(&environment, "CCACHE_DISABLE", "1");
    return environment;
}

/* Takes out the checkouts, the build trees and the results. */
static void hide_replays_files(GStrv paths)
{
    g_auto(GStrv) hidden = NULL;
    strv_take(&hidden, cache_path("tests"));
    strv_take(&hidden, cache_path("builds"));
    strv_take(&hidden, state_path("results"));
    g_auto(GStrv) listed = g_strdupv(paths);
    STRV_EACH (directory, hidden) {
        g_autofree char *real = realpath(*directory, NULL);
        STRV_EACH (path, listed)
            if (path_is_within_any(*path, WORDS(*directory, real)))
                strv_remove(paths, *path);
    }
}

Sandbox *rehearsal_sandbox(const FailedTest *failed, char *const *readable, const char *scratch,
                           GStrv *environment)
{
    g_autoptr(Sandbox) sandbox = NULL;
    if (failed->sandbox) {
        sandbox = sandbox_copy(failed->sandbox);
        sandbox->offline = true;
    } else if (!failed->no_sandbox) {
        g_auto(GStrv) named = g_strdupv(*environment);
        strv_extend(&named, failed->machine);
        strv_extend(&named, readable);
        sandbox = access_plain_sandbox(named);
    }
    map_set(environment, "HOME", scratch);
    map_set(environment, "TMPDIR", scratch);
    if (!sandbox || sandbox->kind == SANDBOX_NONE)
        return NULL;

    hide_replays_files(sandbox->readable);
    hide_replays_files(sandbox->writable);
    STRV_EACH (directory, readable)
        sandbox_allow(sandbox, *directory, SHARE_READ_ONLY);
    if (failed->pinned) {
        sandbox_allow(sandbox, failed->checkout, SHARE_READ_ONLY);
        sandbox_allow(sandbox, failed->pinned->tree->directory, SHARE_WRITABLE);
    }
    sandbox_allow(sandbox, scratch, SHARE_WRITABLE);
    g_autofree char *temporary = path_join(scratch, "tmp");
    if (!failed->sandbox && sandbox->kind == SANDBOX_BUBBLEWRAP && directory_make(temporary, NULL))
        map_set(&sandbox->mounts, "/tmp", temporary);
    return g_steal_pointer(&sandbox);
}

Rehearsal *rehearsal_run(const FailedTest *failed, const char *bundle, const char *toolchain,
                         char *const *environment, GError **error)
{
    g_autoptr(Rehearsal) rehearsal = g_new0(Rehearsal, 1);
    rehearsal->scratch = path_join(g_get_tmp_dir(), "bundle-XXXXXX" UNTRUSTED_SUFFIX);
    if (!g_mkdtemp(rehearsal->scratch)) {
        fail_errno(error, "cannot make '%s'", rehearsal->scratch);
        return NULL;
    }
    rehearsal->work = path_join(rehearsal->scratch, "work");
    g_auto(GStrv) variables = g_strdupv((char **)environment);
    map_set(&variables, "WORK", rehearsal->work);
    /* A second build could take hours, and would only repeat the replay's commands. */
    if (failed->pinned) {
        map_set(&variables, "BUILD", failed->pinned->tree->directory);
        map_set(&variables, "SRC", failed->checkout);
    }

    g_autofree char *script = path_join(bundle, "run.sh");
    g_autoptr(Sandbox) sandbox =
        rehearsal_sandbox(failed, WORDS(bundle, toolchain), rehearsal->scratch, &variables);
    Command command = {.argv = WORDS("bash", script, toolchain),
                       .environment = variables,
                       .directory = rehearsal->scratch,
                       .sandbox = sandbox};
    g_autoptr(Process) process = process_run(&command, error);
    if (!process)
        return NULL;
    g_autofree char *output = path_join(rehearsal->work, "output");
    g_autofree char *printed = file_read(output, LIMIT_CAPTURE_BYTES, NULL, NULL);
    /* bash reports a program's signal there too, which lit's shell does not. */
    rehearsal->output =
        pattern_replace("(?m)^\\w+: line \\d+: +\\d+ .*\\n", text_or(printed, ""), "");
    rehearsal->status = process->status;
    rehearsal->seconds = process->seconds;
    rehearsal->passed = file_exists_in(rehearsal->work, "passed");
    rehearsal->conclusion = text_last_lines(process->out->str, 1);
    return g_steal_pointer(&rehearsal);
}

static bool has_signature(const Fault *found, const Fault *wanted)
{
    return text_equal(found->signature, wanted->signature) ||
           strv_has(found->also, wanted->signature);
}

static bool reads_as(const Excerpt *output, OutputOrigin evidence, const Fault *wanted)
{
    g_autoptr(Failure) found = failure_new();
    found->fault.status = g_strdup(wanted->status);
    diagnose(output, 0, evidence, &found->fault);
    return has_signature(&found->fault, wanted);
}

static bool a_case_reads_as(const Excerpt *output, const Fault *wanted)
{
    g_autoptr(GtestCases) cases = gtest_read(output, fault_ending(wanted));
    ARRAY_EACH (Failure, found, cases->failures)
        if (has_signature(&found->fault, wanted))
            return true;
    return false;
}

bool rehearsal_shows_failure(const Rehearsal *rehearsal, const FailedTest *failed)
{
    const Fault *wanted = &failed->failure->fault;
    if (rehearsal->status != verdict_exit_status(VERDICT_REPRODUCED))
        return false;
    if (!wanted->signature)
        return true;
    g_autoptr(Excerpt) output = excerpt_from_text(rehearsal->output, strlen(rehearsal->output));
    return reads_as(output, OUTPUT_OF_FAILURE, wanted) ||
           reads_as(output, OUTPUT_OF_FILECHECK, wanted) || a_case_reads_as(output, wanted);
}

void rehearsal_free(Rehearsal *rehearsal)
{
    tree_remove(rehearsal->scratch, NULL);
    g_free(rehearsal->scratch);
    g_free(rehearsal->work);
    g_free(rehearsal->output);
    g_free(rehearsal->conclusion);
    g_free(rehearsal);
}
