/* This file reads lit's stream: its result lines, the blocks of output between them, and its notes.
 */
#include "log/scanner.h"

#include "output/lit_block.h"

#define STARS "********************"
#define MOST_NOTES 64

static void add_failures_of_block(Scanner *scanner)
{
    LitState *lit = &scanner->lit;
    if (lit->muted || scanner_seen_before(scanner, lit->test, lit->block))
        return;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    lit_block_read(lit->block, lit->code, lit->test, lit->line, found);
    ARRAY_EACH (Failure, failure, found)
        scanner_add(scanner, failure);

    /* The summary may name the shard, whose cases are known now. */
    const GPtrArray *failures = scanner->log->failures;
    if (found->len && failures->len && test_id(lit->test).shards &&
        !g_hash_table_contains(scanner->by_name, lit->test))
        g_hash_table_insert(scanner->by_name, g_strdup(lit->test),
                            failures->pdata[failures->len - 1]);
}

void lit_end_block(Scanner *scanner)
{
    LitState *lit = &scanner->lit;
    if (lit->in_block)
        add_failures_of_block(scanner);
    else if (lit->code)
        scanner_add(scanner, lit_failure_from_name(lit->code, lit->test, lit->line));
    lit->in_block = false;
    g_clear_pointer(&lit->code, g_free);
    g_clear_pointer(&lit->test, g_free);
    excerpt_clear(lit->block);
}

static bool is_passing_result(const char *text)
{
    return text_after(text, "PASS: ") || text_after(text, "UNSUPPORTED: ") ||
           text_after(text, "XFAIL: ") || text_after(text, "SKIPPED: ") ||
           text_after(text, "FLAKYPASS: ");
}

static bool is_failing_result(const char *text, Match *match)
{
    return strchr("FTUX", *text) &&
           pattern_match(
               "^(FAIL|TIMEOUT|XPASS|UNRESOLVED): (.+ :: .+?)( \\(\\d+ of \\d+[^)]*\\).*)?$", text,
               match);
}

static bool is_header(const char *text, Match *match)
{
    return *text == '*' && pattern_match("^\\*+ TEST '(.+)' FAILED \\*+$", text, match);
}

/* A block that was cut off ends at whatever clearly comes after it. */
static bool follows_block(const char *text)
{
    if (is_passing_result(text))
        return pattern_match(" :: .* of \\d+\\)$", text, NULL);
    return text_after(text, "```") || text_after(text, "##[error]") ||
           text_after(text, "Failed Tests (") || is_failing_result(text, NULL) ||
           is_header(text, NULL);
}

bool lit_feed_block(Scanner *scanner, const Line *line)
{
    LitState *lit = &scanner->lit;
    const char *text = line->text;
    if (!lit->in_block)
        return false;
    if (follows_block(text)) {
        lit_end_block(scanner);
        return false;
    }
    /* Without headers, only lit's closing dashes part one pasted block from the next. */
    lit->command_failed |= text_has(text, "error: command failed");
    bool ends_headless_block = !lit->code && lit->command_failed && text_equal(text, "--");
    if (text_equal(text, STARS) || ends_headless_block)
        lit_end_block(scanner);
    else
        excerpt_add(lit->block, text, line->number);
    return true;
}

static void start_block(Scanner *scanner, const Line *line)
{
    LitState *lit = &scanner->lit;
    lit->in_block = scanner->testing = true;
    lit->muted = lit->command_failed = false;
    if (!lit->code)
        lit->line = line->number;
}

static bool starts_headless_block(const char *text)
{
    return text_after(text, "# RUN: at line") || text_after(text, "# executed command: ") ||
           text_after(text, "# .---command") || text_after(text, "# | ") ||
           text_after(text, "Exit Code: ") || text_after(text, "Command Output (std") ||
           text_equal(text, "Script:") || text_equal(text, "Script(shard):") ||
           text_after(text, "$ \":\" \"RUN") || text_after(text, "$ \"env\" ") ||
           text_after(text, ": 'RUN: at line");
}

static bool read_note(Scanner *scanner, const Line *line)
{
    Match match;
    if (!text_after(line->text, "lit") && !text_after(line->text, "llvm-lit"))
        return false;
    /* Some suites print their devices as sycl-ls does. */
    if (pattern_match("^[\\w.-]+: .*? note: +(?=\\[\\w+:)", line->text, &match)) {
        /* Another suite of the job may have passed before this one began. */
        if (scanner->log->failures->len && !scanner_trusts(scanner, scanner->sycl_ls->devices->len))
            return false;
        return sycl_ls_feed(scanner->sycl_ls, match_rest(&match));
    }
    if (!pattern_match(
            "^[\\w.-]+: .*? note: (?:(Targeted devices|Backend)[^:]*|Architectures for (\\S+)): ",
            line->text, &match))
        return false;
    if (!scanner_trusts(scanner, scanner->targeted && match_has(&match, 1)))
        return true;
    g_autofree char *selector = match_group(&match, 2);
    if (!selector)
        text_set(&scanner->targeted, match_rest(&match));
    else if (!strchr(selector, '=') && strv_count(scanner->architectures) < MOST_NOTES)
        map_set(&scanner->architectures, selector, match_rest(&match));
    return true;
}

/* Some other result or run has begun, so no list of names is open. */
static void note_progress(Scanner *scanner)
{
    scanner->names.listed_code = NULL;
    scanner->testing = true;
}

static void note_pass(Scanner *scanner, const Line *line)
{
    const char *name = text_after(line->text, "PASS: ");
    if (!name)
        return;
    /* The line ends with a count, as in "(3 of 20)". */
    const char *count = memrchr(name, '(', line->length - strlen("PASS: "));
    if (count && count > name)
        passes_add(scanner->passes, name, (size_t)(count - 1 - name));
}

static void note_workers(Scanner *scanner, const char *text)
{
    Match match;
    if (pattern_match("^-- Testing: .*, (\\d{1,6}) (?:workers|threads)", text, &match))
        order_note_workers(scanner->order, match_number(&match, 1));
}

static void read_failing_result(Scanner *scanner, const Line *line, const Match *match)
{
    LitState *lit = &scanner->lit;
    lit_end_block(scanner);
    note_progress(scanner);
    lit->code = match_group(match, 1);
    lit->test = match_group(match, 2);
    lit->line = line->number;
    /* lit's own count shows where the name ends. Without it, a person's remark may follow. */
    if (!match_has(match, 3) && !scanner->from_runner)
        text_take(&lit->test, lit_name_without_remark(lit->test));
}

static void read_header(Scanner *scanner, const Line *line, const Match *match)
{
    LitState *lit = &scanner->lit;
    g_autofree char *test = match_group(match, 1);
    if (!text_equal(test, lit->test))
        lit_end_block(scanner);
    start_block(scanner, line);
    text_set(&lit->test, test);
    text_set_if_unknown(&lit->code, "FAIL");
}

bool lit_feed(Scanner *scanner, const Line *line)
{
    LitState *lit = &scanner->lit;
    const char *text = line->text;
    Match match;
    if (!line->length)
        return false;
    if (is_passing_result(text) || text_after(text, "-- Testing: ")) {
        if (lit->code)
            lit_end_block(scanner);
        note_progress(scanner);
        note_pass(scanner, line);
        if (*text == '-')
            note_workers(scanner, text);
        else
            lit->passed_line = scanner->lines_with_text;
    } else if (is_failing_result(text, &match)) {
        read_failing_result(scanner, line, &match);
    } else if (is_header(text, &match)) {
        read_header(scanner, line, &match);
    } else if (starts_headless_block(text)) {
        start_block(scanner, line);
        /* `lit -a` shows the output of passes and expected failures too. */
        lit->muted = lit->passed_line && lit->passed_line + 1 == scanner->lines_with_text;
        excerpt_add(lit->block, text, line->number);
    } else {
        return read_note(scanner, line);
    }
    return true;
}
