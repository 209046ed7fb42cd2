/* This file reads the command lines outside a step's script. Those were pasted from a terminal or a
 * comment, or traced by a shell. */
#include "log/scanner.h"

#include "base/limits.h"
#include "base/shell.h"

static const char prompt[] =
    "^(?:(?:\\(\\S+\\) )?(?:\\S+@\\S+?[$#]|\\[\\S+@[^]]+\\][$#]|[~/]\\S*\\$|[$+]) +|[A-Z]:\\\\[^>]*> *|RUN )?(?:sudo (?:-E )?)?";

static const char command_start[] =
    "^(?:export |set \\w+=|unset |(?:CC|CXX|LIT_OPTS)=|"
    "(?:(?:cd|mkdir) [^&]+&& *)*(?:time |env |\\w+=\\S* )*"
    "(?:(?:\\S*python[\\d.]*(?:\\.exe)? +(?:-\\w +)*)?\\S*configure\\.py |(?:\\S*/)?(?:cmake|llvm-lit) |ctest |ninja |g?make |"
    "[\\w./-]*/[\\w-]+ .*--gtest_|\\./[\\w./-]*[Tt]est[\\w-]*(?: -|$)))";

void paste_end(Scanner *scanner, gint64 line)
{
    if (!scanner->pasted->len)
        return;
    g_autofree char *straight = pattern_replace("\xE2\x80[\x9C\x9D]", scanner->pasted->str, "\"");
    g_autofree char *script = g_strdup(straight);
    bool is_for_windows = pattern_match("\\^\\n|%\\w+%|\\\\configure\\.py|^set ", straight, NULL);
    if (is_for_windows)
        text_take(&script, shell_from_cmd(straight, scanner->pasted_variables));
    g_string_truncate(scanner->pasted, 0);
    script_read(scanner, script, &scanner->pasted_variables, line);
}

static bool add_line(Scanner *scanner, const char *command, gint64 line)
{
    g_string_append_printf(scanner->pasted, "%s\n", command);
    bool continues = g_str_has_suffix(command, "\\") || g_str_has_suffix(command, "^");
    if (!continues || scanner->pasted->len > LIMIT_LINE_BYTES)
        paste_end(scanner, line);
    return true;
}

/* Reads Markdown's `code`. Within a sentence only a few commands count, because tools quote others
 * in the same way when they give advice. */
static bool read_code_spans(Scanner *scanner, const Line *line)
{
    bool found = false;
    Match span;
    for (const char *at = line->text; pattern_match("`(?:\\$ )?([^`]+)`", at, &span);
         at = match_rest(&span)) {
        g_autofree char *code = match_group(&span, 1);
        bool counts =
            *line->text == '`' || text_after(code, "export ") || strstr(code, "configure.py ");
        if (counts && pattern_match(command_start, code, NULL))
            found = add_line(scanner, code, line->number);
    }
    return found;
}

static bool may_be_command(const Scanner *scanner, const char *text)
{
    /* Between the steps of a real log, only a shell's trace is a command. */
    if (scanner->from_runner)
        return *text == '+' && scanner->log->configure.tool == TOOL_UNKNOWN;
    /* These bytes spare most lines the patterns: a command starts so, or follows a prompt. */
    return strchr("+epscmnutCLR./b", *text) || strpbrk(text, "$#>`");
}

bool paste_feed(Scanner *scanner, const Line *line)
{
    if (scanner->pasted->len)
        return add_line(scanner, line->text, line->number);
    if (!may_be_command(scanner, line->text))
        return false;
    const char *command = line->text;
    Match match;
    if (pattern_match(prompt, line->text, &match))
        command = match_rest(&match);
    if (*command != '`' && pattern_match(command_start, command, NULL))
        return add_line(scanner, command, line->number);
    if (scanner->from_runner)
        return false;
    return read_code_spans(scanner, line);
}
