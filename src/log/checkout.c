/* This file reads what actions/checkout and Jenkins print of the commit. A job has several
 * checkouts, and only some are of the code. */
#include "log/scanner.h"

static bool is_only_scripts(const Scanner *scanner)
{
    return pattern_match("^(?:devops|\\.github)", map_get(scanner->step.with, "sparse-checkout"),
                         NULL);
}

static void finish_checkout(Scanner *scanner, const char *commit, gint64 line)
{
    Log *log = scanner->log;
    Checkout *checkout = &scanner->checkout;
    Source found = checkout->source;
    found.commit = (char *)commit;
    if (!log->workflow.commit ||
        (is_only_scripts(scanner) && text_equal(commit, log->workflow.commit)))
        schema_assign(&source_schema, &log->workflow, &found);
    if (is_only_scripts(scanner))
        return;
    schema_assign(&source_schema, &log->source, &found);
    text_set(&log->checkout_directory, checkout->directory);
    scanner_note_line(scanner, "commit", line);
}

static void read_directory(Scanner *scanner, const char *quoted)
{
    char *directory = g_strndup(quoted, strcspn(quoted, "'"));
    const char *path = map_get(scanner->step.with, "path");
    text_take(&scanner->checkout.directory, directory);
    if (!path)
        text_set(&scanner->workspace, directory);
    else if (strlen(directory) > strlen(path) && g_str_has_suffix(directory, path))
        text_take(&scanner->workspace, g_strndup(directory, strlen(directory) - strlen(path) - 1));
}

static void read_repository(Checkout *checkout, const char *name)
{
    text_set(&checkout->source.repository, NULL);
    if (pattern_match(REPOSITORY_NAME, name, NULL))
        text_set(&checkout->source.repository, name);
    strv_replace(&checkout->source.parents, NULL);
}

static bool read_merge(Checkout *checkout, const char *text)
{
    Match match;
    if (!pattern_match(" Merge ([0-9a-f]{40}) into ([0-9a-f]{40})$", text, &match))
        return false;
    strv_replace(&checkout->source.parents, NULL);
    strv_take(&checkout->source.parents, match_group(&match, 2));
    strv_take(&checkout->source.parents, match_group(&match, 1));
    return true;
}

static bool read_commit(Scanner *scanner, const char *pattern, const Line *line)
{
    g_autofree char *commit = pattern_capture(pattern, line->text);
    if (!commit)
        return false;
    finish_checkout(scanner, commit, line->number);
    return true;
}

bool checkout_feed(Scanner *scanner, const Line *line)
{
    Checkout *checkout = &scanner->checkout;
    const char *text = line->text;
    if (!scanner_trusts(scanner, scanner->log->source.commit))
        return false;
    if (checkout->expects_commit) {
        checkout->expects_commit = false;
        return read_commit(scanner, "^'?([0-9a-f]{40})'?$", line);
    }
    const char *repository = text_after(text, "Syncing repository: ");
    if (repository) {
        read_repository(checkout, repository);
        return true;
    }
    const char *directory = text_after(text, "Working directory is '");
    if (directory) {
        read_directory(scanner, directory);
        return true;
    }
    /* The web page shows a command without its tag. */
    if (text_after(text, "[command]") ||
        (!scanner->from_runner && text_after(text, "/usr/bin/git "))) {
        checkout->expects_commit = strstr(text, " log -1 --format=");
        return true;
    }
    if (text_after(text, "HEAD is now at "))
        return read_merge(checkout, text);
    if (text_after(text, "Checking out Revision "))
        return read_commit(scanner, "^Checking out Revision ([0-9a-f]{40})", line);
    return false;
}
