/* lit's stream: result lines, the blocks between them, notes and the closing lists. */
#include "log/scanner.h"

#include "log/lit_block.h"

#define STARS "********************"
#define MOST_NOTES 64

static const char *const lists[][2] = {
    {"Failed Tests (", "FAIL"},
    {"Failing Tests (", "FAIL"},
    {"Timed Out Tests (", "TIMEOUT"},
    {"Unresolved Tests (", "UNRESOLVED"},
    {"Unexpectedly Passed Tests (", "XPASS"},
    {"Unexpected Passing Tests (", "XPASS"},
};

static bool is_shard(const char *test)
{
    return pattern_match("/\\d+/\\d+$", test, NULL);
}

void lit_end_block(Scanner *scanner)
{
    LitState *lit = &scanner->lit;
    if (lit->in_block && !lit->muted && !scanner_seen_before(scanner, lit->test, lit->block)) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        lit_block_read(lit->block, lit->code, lit->test, lit->line, found);
        ARRAY_EACH (Failure, failure, found)
            scanner_add(scanner, failure);
        /* The summary may name the shard, whose cases we know now. */
        if (found->len && is_shard(lit->test) && scanner->log->failures->len &&
            !g_hash_table_contains(scanner->by_name, lit->test))
            g_hash_table_insert(scanner->by_name, g_strdup(lit->test),
                                scanner->log->failures->pdata[scanner->log->failures->len - 1]);
    } else if (!lit->in_block && lit->code) {
        scanner_add(scanner, lit_failure_from_name(lit->code, lit->test, lit->line));
    }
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
               "^(FAIL|TIMEOUT|XPASS|UNRESOLVED): (.+ :: .+?)(?: \\(\\d+ of \\d+[^)]*\\))?$", text,
               match);
}

static bool is_header(const char *text, Match *match)
{
    return *text == '*' && pattern_match("^\\*+ TEST '(.+)' FAILED \\*+$", text, match);
}

bool lit_feed_block(Scanner *scanner, const Line *line)
{
    LitState *lit = &scanner->lit;
    const char *text = line->text;
    if (!lit->in_block)
        return false;
    /* A block that was cut off ends at whatever clearly comes after it. */
    bool cut = text_after(text, "```") || text_after(text, "##[error]") ||
               is_failing_result(text, NULL) || is_header(text, NULL) ||
               text_after(text, "Failed Tests (") ||
               (is_passing_result(text) && pattern_match(" :: .* of \\d+\\)$", text, NULL));
    /* Without headers, only lit's closing dashes part one pasted block from the next. */
    lit->command_failed |= text_has(text, "error: command failed");
    if (cut || text_equal(text, STARS) ||
        (!lit->code && lit->command_failed && text_equal(text, "--")))
        lit_end_block(scanner);
    else
        excerpt_add(lit->block, text, line->number);
    return !cut;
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
    /* Unified Runtime's suites print their devices as sycl-ls does. */
    if (pattern_match("^[\\w.-]+: .*? note: +(?=\\[\\w+:)", line->text, &match))
        return scanner_trusts(scanner, scanner->sycl_ls->devices->len) &&
               sycl_ls_feed(scanner->sycl_ls, match_rest(&match));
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

static bool read_list(Scanner *scanner, const Line *line)
{
    LitState *lit = &scanner->lit;
    if (lit->listed_code && strstr(line->text, " :: ")) {
        if (!g_hash_table_contains(scanner->by_name, line->text))
            scanner_add(scanner, lit_failure_from_name(lit->listed_code, line->text, line->number));
        scanner->step_explained = true;
        return true;
    }
    lit->listed_code = NULL;
    lit->saw_heading |= text_after(line->text, "Testing Time: ") != NULL;
    if (!strchr("):", line->text[line->length - 1]))
        return false;
    lit->saw_heading |= text_has(line->text, " Tests (");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const char *heading = strstr(line->text, lists[i][0]);
        /* People put a label and a colon before it. */
        if (heading &&
            (heading == line->text || memchr(line->text, ':', (size_t)(heading - line->text)))) {
            lit_end_block(scanner);
            lit->listed_code = lists[i][1];
            return true;
        }
    }
    return false;
}

/* People paste the names from lit's list of failures without its heading. */
static bool read_lone_name(Scanner *scanner, const Line *line)
{
    LitState *lit = &scanner->lit;
    if (scanner->from_runner || scanner->testing || lit->saw_heading || !strstr(line->text, " :: "))
        return false;
    g_autofree char *name =
        pattern_capture("^(?:[-*] )?`?([A-Z][\\w -]* :: [\\w./+-]+[./][\\w+-]+)`?,?$", line->text);
    if (name)
        excerpt_add(lit->lone_names, name, line->number);
    return name;
}

static void add_lone_name(const Line *line, void *scanner)
{
    scanner_add(scanner, lit_failure_from_name(NULL, line->text, line->number));
}

void lit_end_log(Scanner *scanner)
{
    ARRAY_EACH (Failure, failure, scanner->log->failures)
        if (failure->test)
            return;
    if (!scanner->lit.saw_heading)
        excerpt_each(scanner->lit.lone_names, add_lone_name, scanner);
}

bool lit_feed(Scanner *scanner, const Line *line)
{
    LitState *lit = &scanner->lit;
    const char *text = line->text;
    bool after_pass = lit->after_pass;
    Match match;
    if (!line->length)
        return false;
    lit->after_pass = is_passing_result(text);
    if (lit->after_pass || text_after(text, "-- Testing: ")) {
        if (lit->code)
            lit_end_block(scanner);
        lit->listed_code = NULL;
        scanner->testing = true;
    } else if (is_failing_result(text, &match)) {
        lit_end_block(scanner);
        lit->listed_code = NULL;
        lit->code = match_group(&match, 1);
        lit->test = match_group(&match, 2);
        lit->line = line->number;
        scanner->testing = true;
    } else if (is_header(text, &match)) {
        g_autofree char *test = match_group(&match, 1);
        if (!text_equal(test, lit->test))
            lit_end_block(scanner);
        start_block(scanner, line);
        text_set(&lit->test, test);
        text_set_if_unknown(&lit->code, "FAIL");
    } else if (starts_headless_block(text)) {
        start_block(scanner, line);
        lit->muted = after_pass; /* lit -a shows passes and expected failures too */
        excerpt_add(lit->block, text, line->number);
    } else {
        return read_list(scanner, line) || read_note(scanner, line) ||
               read_lone_name(scanner, line);
    }
    return true;
}
