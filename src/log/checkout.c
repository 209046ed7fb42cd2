/* What actions/checkout and Jenkins print of the commit. A job has several
 * checkouts, and only some are of the code. */
#include "log/scanner.h"

typedef struct {
    Scanner *scanner;
    Source source;
    char *directory;
    bool expects_commit;
} CheckoutReader;

static bool is_only_scripts(const Scanner *scanner)
{
    return pattern_match("^(?:devops|\\.github)", map_get(scanner->step.with, "sparse-checkout"),
                         NULL);
}

static void complete_step(const CheckoutReader *checkout, const Source *found)
{
    const Scanner *scanner = checkout->scanner;
    JobStep *step = actions_latest_step(scanner);
    if (!step || !step->uses || !found->repository)
        return;
    text_set(&step->uses, NULL);
    schema_assign(&source_schema, &step->checkout, found);
    text_set(&step->directory, map_get(scanner->step.with, "path"));
    step->with_history = !text_equal(text_or(map_get(scanner->step.with, "fetch-depth"), "1"), "1");
}

/* A runner's workspace has the name of the job's repository. */
static bool is_the_jobs_own(const Scanner *scanner, const char *repository)
{
    const char *name = text_basename(text_or(scanner->workspace, ""));
    return repository && g_ascii_strcasecmp(text_basename(repository), name) == 0;
}

/* A job that tests another job's toolchain may take its tests from any repository. Not every
 * artifact is one. */
static bool is_only_a_dependency(const Scanner *scanner, const Source *found, const Source *other)
{
    return !pattern_match("(?i)sycl|toolchain", scanner->log->toolchain_used, NULL) &&
           found->repository && !is_the_jobs_own(scanner, found->repository) &&
           is_the_jobs_own(scanner, other->repository);
}

static void note_dependency(Scanner *scanner, const Source *dependency, const char *directory)
{
    Log *log = scanner->log;
    configure_command_ignore(scanner, directory);
    g_autofree char *doubt =
        g_strdup_printf("CI checked out %s too, which is not replayed", dependency->repository);
    if (strv_count(log->doubts) < MOST_JOB_STEPS)
        strv_add_once(&log->doubts, doubt);
}

static void finish_checkout(CheckoutReader *checkout, const char *commit, gint64 line)
{
    Scanner *scanner = checkout->scanner;
    Log *log = scanner->log;
    Source found = checkout->source;
    found.commit = (char *)commit;
    complete_step(checkout, &found);
    if (!log->workflow.commit ||
        (is_only_scripts(scanner) && text_equal(commit, log->workflow.commit)))
        schema_assign(&source_schema, &log->workflow, &found);
    if (is_only_scripts(scanner))
        return;
    if (is_only_a_dependency(scanner, &found, &log->source)) {
        note_dependency(scanner, &found, checkout->directory);
        return;
    }
    if (is_only_a_dependency(scanner, &log->source, &found)) {
        note_dependency(scanner, &log->source, log->checkout_directory);
        if (text_equal(log->workflow.commit, log->source.commit))
            schema_assign(&source_schema, &log->workflow, &found);
    }
    schema_assign(&source_schema, &log->source, &found);
    text_set(&log->checkout_directory, checkout->directory);
    scanner_note_line(scanner, "commit", line);
}

/* A runner's workspace ends in the repository's name, twice. */
static char *workspace_above(const char *directory)
{
    char *workspace = pattern_capture("^(.*?/([^/]+)/\\2)(?:/|$)", directory);
    text_set_if_unknown(&workspace, directory);
    return workspace;
}

/* The action's `path` leads from the workspace to the directory, and may be spelled ./src/ or `.`.
 */
static void read_directory(CheckoutReader *checkout, const char *quoted)
{
    Scanner *scanner = checkout->scanner;
    char *directory = g_strndup(quoted, strcspn(quoted, "'"));
    if (*directory == '/')
        text_take(&directory, g_canonicalize_filename(directory, NULL));
    text_take(&checkout->directory, directory);
    const char *path = text_or(map_get(scanner->step.with, "path"), ".");
    if (g_path_is_absolute(path)) {
        text_take(&scanner->workspace, workspace_above(directory));
        return;
    }
    g_autofree char *ending = g_canonicalize_filename(path, "/");
    g_autofree char *with_slashes = g_strdelimit(g_strdup(directory), "\\", '/');
    if (text_equal(ending, "/"))
        text_set(&scanner->workspace, directory);
    else if (g_str_has_suffix(with_slashes, ending) && strlen(directory) > strlen(ending))
        text_take(&scanner->workspace, g_strndup(directory, strlen(directory) - strlen(ending)));
}

static void read_repository(CheckoutReader *checkout, const char *name)
{
    text_set(&checkout->source.repository, NULL);
    if (pattern_match(REPOSITORY_NAME, name, NULL))
        text_set(&checkout->source.repository, name);
    strv_replace(&checkout->source.parents, NULL);
}

static bool read_merge(CheckoutReader *checkout, const char *text)
{
    Match match;
    if (!pattern_match(" Merge ([0-9a-f]{40}) into ([0-9a-f]{40})$", text, &match))
        return false;
    strv_replace(&checkout->source.parents, NULL);
    strv_take(&checkout->source.parents, match_group(&match, 2));
    strv_take(&checkout->source.parents, match_group(&match, 1));
    return true;
}

static bool read_commit(CheckoutReader *checkout, const char *pattern, const Line *line)
{
    g_autofree char *commit = pattern_capture(pattern, line->text);
    if (!commit)
        return false;
    finish_checkout(checkout, commit, line->number);
    return true;
}

static bool feed(void *state, const Line *line)
{
    CheckoutReader *checkout = state;
    Scanner *scanner = checkout->scanner;
    const char *text = line->text;
    if (!scanner_trusts(scanner, scanner->log->source.commit))
        return false;
    if (checkout->expects_commit) {
        checkout->expects_commit = false;
        return read_commit(checkout, "^'?([0-9a-f]{40})'?$", line);
    }
    const char *repository = text_after(text, "Syncing repository: ");
    if (repository) {
        read_repository(checkout, repository);
        return true;
    }
    const char *directory = text_after(text, "Working directory is '");
    if (directory) {
        read_directory(checkout, directory);
        return true;
    }
    /* The web page shows a command without its tag. */
    if (text_after(text, "[command]") ||
        (scanner->reading->pasted && text_after(text, "/usr/bin/git "))) {
        checkout->expects_commit = strstr(text, " log -1 --format=");
        return true;
    }
    if (text_after(text, "HEAD is now at "))
        return read_merge(checkout, text);
    if (text_after(text, "Checking out Revision "))
        return read_commit(checkout, "^Checking out Revision ([0-9a-f]{40})", line);
    return false;
}

static ReaderMode mode(const void *state)
{
    return ((const CheckoutReader *)state)->expects_commit ? READER_IS_OPEN : READER_WAITS;
}

static void *start(void *scanner)
{
    return g_memdup2(&(CheckoutReader){scanner}, sizeof(CheckoutReader));
}

static void free_reader(void *state)
{
    CheckoutReader *checkout = state;
    g_free(checkout->source.repository);
    g_strfreev(checkout->source.parents);
    g_free(checkout->directory);
    g_free(checkout);
}

const Reader checkout_reader = {
    .first_bytes = "[CHSW",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
};
