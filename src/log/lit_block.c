#include "log/lit_block.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/command.h"
#include "log/diagnose.h"
#include "log/filecheck.h"
#include "log/gtest.h"

typedef enum { FORMAT_UNKNOWN, FORMAT_CURRENT, FORMAT_OLD, FORMAT_EXTERNAL } Format;

typedef struct {
    Format format; /* fixed by the first marker, so a test cannot print another format's */
    bool in_script, in_stderr, expects_run_line;
    GPtrArray *script; /* old formats list every RUN line first */
    GPtrArray *ran;    /* the RUN lines that started */
    GArray *numbers;   /* and their line numbers */
    gint64 number;     /* in the latest marker */
    GString *executed; /* the programs of the last one; all there is when its text was cut off */
    bool in_filecheck;
    char *exit_code;
    char *program_code; /* of a program, FileCheck aside, that failed in the last RUN line */
    gint64 timeout;
    Excerpt *output; /* of the last RUN line */
    size_t shared;   /* bytes and lines of output that belong to no RUN line in particular */
    guint shared_lines;
} Block;

static void block_clear(Block *block)
{
    g_ptr_array_unref(block->script);
    g_ptr_array_unref(block->ran);
    g_array_unref(block->numbers);
    g_string_free(block->executed, TRUE);
    g_free(block->exit_code);
    g_free(block->program_code);
    excerpt_free(block->output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Block, block_clear)

static bool accept_format(Block *block, Format format)
{
    if (block->format == FORMAT_UNKNOWN)
        block->format = format;
    return block->format == format;
}

static void start_run_line(Block *block, const char *text)
{
    g_ptr_array_add(block->ran, g_strdup(text));
    g_array_append_val(block->numbers, block->number);
    g_string_truncate(block->executed, 0);
    g_clear_pointer(&block->program_code, g_free);
    g_string_truncate(block->output->text, block->shared);
    g_array_set_size(block->output->numbers, block->shared_lines);
}

static void start_scripted_line(Block *block)
{
    if (block->ran->len < block->script->len || !block->script->len)
        start_run_line(block, block->script->len ? block->script->pdata[block->ran->len] : "");
}

static void start_program(Block *block, const char *command)
{
    g_string_append_printf(block->executed, "%s%s", block->executed->len ? " | " : "", command);
    block->in_filecheck = pattern_match("^\\S*(?i:filecheck)", command, NULL);
}

static bool read_marker(Block *block, const char *text)
{
    Match match;
    const char *rest = strstr(text, "RUN: at line ");
    if (rest)
        block->number = g_ascii_strtoll(rest + strlen("RUN: at line "), NULL, 10);
    if (text_after(text, "# RUN: at line") && accept_format(block, FORMAT_CURRENT)) {
        start_run_line(block, "");
        block->expects_run_line = !strstr(text, "has no command");
    } else if ((rest = text_after(text, "# executed command: ")) &&
               accept_format(block, FORMAT_CURRENT)) {
        start_program(block, rest);
    } else if ((text_after(text, "$ \":\" \"RUN: at line") && accept_format(block, FORMAT_OLD)) ||
               (text_after(text, "+ : 'RUN: at line") && accept_format(block, FORMAT_EXTERNAL))) {
        start_scripted_line(block);
    } else if (text_after(text, "$ \"") && accept_format(block, FORMAT_OLD)) {
        start_program(block, text + 2);

    } else if (block->in_stderr && strstr(text, "RUN: at line") &&
               pattern_match("^(?|RUN: at line \\d+: (.*)|(.*) # RUN: at line \\d+$)", text,
                             &match) &&
               accept_format(block, FORMAT_EXTERNAL)) {
        g_autofree char *command = match_group(&match, 1);
        start_run_line(block, command);
    } else {
        return block->format == FORMAT_EXTERNAL && text_after(text, "+ ");
    }
    return true;
}

static bool read_status(Block *block, const char *text)
{
    const char *bare = text_or(text_after(text, "# "), text);
    const char *rest = NULL;
    if ((rest = text_after(text, "Exit Code: ")) && block->format == FORMAT_UNKNOWN) {
        text_set(&block->exit_code, rest);
    } else if ((rest = text_after(bare, "error: command failed with exit status: "))) {
        text_set_if_unknown(&block->exit_code, rest);
        if (!block->in_filecheck)
            text_set(&block->program_code, rest);
    } else if ((rest = text_after(text, "Timeout: Reached timeout of ")) ||
               (rest = text_after(text, "Reached timeout of "))) {
        block->timeout = g_ascii_strtoll(rest, NULL, 10);
    } else {
        return false;
    }
    return true;
}

static bool read_layout(Block *block, const char *text)
{
    Match match;
    if (text_equal(text, "Script:") && block->format == FORMAT_UNKNOWN) {
        block->in_script = true;
    } else if (text_after(text, "Command Output (")) {
        block->in_script = false;
        block->in_stderr = strstr(text, "stderr");
        if (block->format == FORMAT_UNKNOWN) {
            block->shared = block->output->text->len;
            block->shared_lines = block->output->numbers->len;
        }
    } else if (block->in_script && pattern_match("^: 'RUN: at line \\d+'; *", text, &match)) {
        g_ptr_array_add(block->script, g_strdup(match_rest(&match)));
    } else {
        return text_equal(text, "--") ||
               pattern_match(
                   "^(?:# )?(?:[.`]--|note: command had|error: command reached|command (?:output|stderr):)",
                   text, NULL);
    }
    return true;
}

static void read_line(const Line *line, void *data)
{
    Block *block = data;
    const char *text = line->text;
    const char *quoted = text_after(text, "# |");
    if (block->expects_run_line && *text) {
        block->expects_run_line = false;
        if (*text != '#') {
            text_set((char **)&block->ran->pdata[block->ran->len - 1], text);
            return;
        }
    }
    if (quoted)
        excerpt_add(block->output, quoted + strspn(quoted, " \t"), line->number);
    else if (!read_marker(block, text) && !read_status(block, text) && !read_layout(block, text))
        excerpt_add(block->output, text, line->number);
}

static Block block_parse(const Excerpt *text)
{
    Block block = {.script = g_ptr_array_new_with_free_func(g_free),
                   .ran = g_ptr_array_new_with_free_func(g_free),
                   .numbers = g_array_new(FALSE, FALSE, sizeof(gint64)),
                   .executed = g_string_new(NULL),
                   .output = excerpt_new()};
    excerpt_each(text, read_line, &block);
    /* An old external shell does not trace: only a pass, or a lone line, shows what ran. */
    if (!block.ran->len && (block.script->len == 1 || text_equal(block.exit_code, "0")))
        ARRAY_EACH (char, command, block.script)
            g_ptr_array_add(block.ran, g_strdup(command));
    return block;
}

/* A RUN line that is repeated for each device counts once. */
static GStrv command_keys(const Block *block)
{
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    g_autoptr(GHashTable) counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < block->ran->len; i++) {
        g_autofree char *key = command_key(block->ran->pdata[i]);
        gint64 number = i < block->numbers->len ? g_array_index(block->numbers, gint64, i) : i;
        if (key &&
            g_hash_table_add(counted, g_strdup_printf("%" G_GINT64_FORMAT " %s", number, key)))
            g_strv_builder_add(keys, key);
    }
    return g_strv_builder_end(keys);
}

GStrv lit_block_commands(const Excerpt *text)
{
    g_auto(Block) block = block_parse(text);
    return command_keys(&block);
}

char *lit_block_last_command(const Excerpt *text)
{
    g_auto(Block) block = block_parse(text);
    return block.ran->len ? g_strdup(block.ran->pdata[block.ran->len - 1]) : NULL;
}

Failure *lit_failure_from_name(const char *code, const char *test, gint64 line)
{
    Failure *failure = failure_create(RUNNER_LIT, test, line);
    failure->message =
        g_strdup_printf("%s: %.500s", text_or(code, "FAIL"), text_or(failure->test, ""));
    if (text_equal(code, "XPASS"))
        failure->kind = KIND_UNEXPECTED_PASS;
    if (text_equal(code, "TIMEOUT")) {
        failure->kind = KIND_TIMEOUT;
        failure->status = g_strdup("timeout");
    }
    /* googletest cases are not files. lit writes Suite/Case for Suite.Case, and `?` matches both.
     */
    Match match;
    if (pattern_match("(?: :: |/)\\.?/([\\w-]+)(?:\\.exe)?/([\\w./]+)$", test, &match)) {
        failure->runner = RUNNER_GTEST;
        failure->program = match_group(&match, 1);
        g_autofree char *name = match_group(&match, 2);
        failure->test_case =
            pattern_match("^\\d+/\\d+$", name, NULL)
                ? NULL
                : g_strdup(strchr(name, '.') ? name : g_strdelimit(name, "/", '?'));
    }
    command_read_device_from_name(test, &failure->device);
    return failure;
}

static void diagnose_output(const Block *block, Failure *failure)
{
    const char *text = block->output->text->str;
    bool died = failure_is_signal(failure->status);
    if (!strstr(text, "Check file: ") && !strstr(text, "FileCheck error: ")) {
        bool surely_failed = failure->status || strstr(text, "Exception during script execution");
        diagnose(block->output, 0, surely_failed ? EVIDENCE_TEST : EVIDENCE_LOOSE, failure);
        return;
    }
    /* Where the program failed too, FileCheck's complaint is only a consequence. */
    g_autoptr(Excerpt) own = filecheck_unquote(block->output);
    bool own_fault = died || block->program_code || strstr(text, "FileCheck error: ");
    if ((own_fault && diagnose(own, 0, died ? EVIDENCE_TEST : EVIDENCE_LOOSE, failure)) || died)
        return;
    diagnose(block->output, 0, EVIDENCE_FILECHECK, failure);
    if (own_fault)
        diagnose_complaint(own->text->str, failure);
}

/* A RUN line may start a googletest binary, which passes too when it skips its cases. */
static void read_wrapped_case(const Block *block, Failure *failure)
{
    g_autoptr(GtestReader) cases = gtest_read(block->output, NULL);
    const Failure *first = cases->failures->len ? cases->failures->pdata[0] : NULL;
    if (!first || failure->runner != RUNNER_LIT || failure->kind == KIND_TIMEOUT)
        return;
    text_set(&failure->test_case, first->test_case);
    if (!failure->device.backend)
        device_complete(&failure->device, &first->device);
}

static void read_shell_test(const Block *block, Failure *failure)
{
    const char *last = block->ran->len ? block->ran->pdata[block->ran->len - 1] : "";
    const char *command = *last ? last : block->executed->str;
    command_read_device(command, &failure->device);
    failure->path = pattern_capture(
        "([^\\s\"']*[/\\\\]Output[/\\\\][^\\s\"']*|[^\\s\"']*/(?:test|test-e2e)/[^\\s\"']*)",
        command);
    if (failure->kind == KIND_UNEXPECTED_PASS)
        return;
    failure->command = command_key(command);
    g_auto(GStrv) keys = command_keys(block);
    gint64 alike = 0;
    STRV_EACH (key, keys)
        alike += text_equal(*key, failure->command);
    failure->occurrence = alike > 1 ? alike : 0;
    if (block->timeout || failure->kind == KIND_TIMEOUT) {
        failure->kind = KIND_TIMEOUT;
        failure->timeout = block->timeout;
        text_set(&failure->status, "timeout");
        if (block->timeout)
            text_take(&failure->message,
                      g_strdup_printf("Timeout: Reached timeout of %" G_GINT64_FORMAT " seconds",
                                      block->timeout));
        return;
    }

    const char *output = block->output->text->str;
    const char *code = text_or(block->program_code, block->exit_code);
    if (!block->program_code && pattern_match("line \\d+: +\\d+ Aborted", output, NULL))
        code = "-6";
    else if (!block->program_code &&
             pattern_match("line \\d+: +\\d+ Segmentation fault", output, NULL))
        code = "-11";
    if (code && !text_equal(code, "0")) {
        failure->status = failure_status(code);
        text_take(&failure->message,
                  g_strdup_printf("error: command failed with exit status: %.20s", code));
    }
    diagnose_output(block, failure);
    read_wrapped_case(block, failure);
}

static void add_case(const Failure *shard, Failure *failure, GPtrArray *failures)
{
    g_autofree char *binary = pattern_capture("^(.*)/\\d+/\\d+$", shard->test);
    g_autofree char *name = g_strdelimit(g_strdup(failure->test_case), ".", '/');
    text_take(&failure->test, binary ? g_strconcat(binary, "/", name, NULL)
                                     : g_strdup(text_or(shard->test, failure->test_case)));
    text_set_if_unknown(&failure->program, shard->program);
    command_read_device_from_name(failure->test_case, &failure->device);
    if (shard->kind == KIND_TIMEOUT && !failure->signature) {
        failure->kind = KIND_TIMEOUT;
        failure->timeout = shard->timeout;
        text_set(&failure->status, "timeout");
    }
    g_ptr_array_add(failures, failure);
}

/* A shard that ended reports each failed case under its own "Script:". */
static void read_reported_cases(const Excerpt *text, const Failure *shard, GPtrArray *failures)
{
    Match match;
    for (const char *at = text->text->str;
         pattern_match("([\\w.+-]+?)(?:\\.exe)? --gtest_filter=([\\w./]+)\\n", at, &match);) {
        at = match_rest(&match);
        const char *next = strstr(at, "\nScript:\n");
        g_autoptr(Excerpt) output = excerpt_from_text(at, next ? (size_t)(next - at) : strlen(at));
        Failure *failure = failure_create(RUNNER_GTEST, NULL, 0);
        failure->program = match_group(&match, 1);
        failure->test_case = match_group(&match, 2);
        diagnose(output, 0, EVIDENCE_TEST, failure);
        failure->line = excerpt_line_at(text, at) + MAX(failure->line - 1, 0);
        add_case(shard, failure, failures);
    }
}

static bool read_gtest_cases(const Excerpt *text, const Block *block, Failure *shard,
                             GPtrArray *failures)
{
    guint before = failures->len;
    shard->timeout = block->timeout;
    if (!shard->program)
        shard->program = pattern_capture(
            "(?:GTEST_SHARD_INDEX=\\d+|Script:\\n--\\n).*?([\\w.+-]+?)(?:\\.exe)?(?: --gtest|\\n)",
            text->text->str);
    g_autofree char *code = pattern_capture("\\nexit: (-?\\d+)\\n", text->text->str);
    g_autofree char *status = code ? failure_status(code) : NULL;
    g_autoptr(GtestReader) reader = gtest_read(block->output, status);
    while (reader->failures->len)
        add_case(shard, g_ptr_array_steal_index(reader->failures, 0), failures);
    if (failures->len == before)
        read_reported_cases(text, shard, failures);
    return failures->len > before;
}

/* The program's path gives a headless E2E block its name back. */
static char *name_from_path(const char *path)
{
    Match match;
    g_autofree char *unix_path = path ? g_strdelimit(g_strdup(path), "\\", '/') : NULL;
    if (!pattern_match(
            "/(?|build(?:-e2e|/SYCL)/(.*)Output/(.+?)\\.tmp|sycl/test-e2e/(.*/)?([^/]+\\.cpp)$)",
            unix_path, &match))
        return NULL;
    g_autofree char *directory = match_group(&match, 1);
    g_autofree char *file = match_group(&match, 2);
    return g_strconcat("SYCL :: ", text_or(directory, ""), file, NULL);
}

void lit_block_read(const Excerpt *text, const char *code, const char *test, gint64 line,
                    GPtrArray *failures)
{
    g_auto(Block) block = block_parse(text);
    g_autoptr(Failure) failure = lit_failure_from_name(code, test, line);
    bool is_gtest =
        !strstr(text->text->str, "RUN: at line") &&
        (strstr(text->text->str, "Script(shard):") || strstr(text->text->str, " --gtest_filter="));
    if (is_gtest && read_gtest_cases(text, &block, failure, failures))
        return;

    read_shell_test(&block, failure);
    if (!failure->test)
        failure->test = name_from_path(failure->path);
    if (code || failure->kind != KIND_UNKNOWN)
        g_ptr_array_add(failures, g_steal_pointer(&failure));
}
