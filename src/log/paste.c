/* Command lines outside a step's script: pasted from a terminal or a comment, or traced by a shell.
 */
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
    g_autofree char *script =
        pattern_match("\\^\\n|%\\w+%|\\\\configure\\.py|^set ", straight, NULL)
            ? shell_from_cmd(straight, scanner->pasted_variables)
            : g_strdup(straight);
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

/* Markdown's `code`. Within a sentence only these count, since tools advise other commands so. */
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

bool paste_feed(Scanner *scanner, const Line *line)
{
    const char *text = line->text;
    if (scanner->pasted->len)
        return add_line(scanner, text, line->number);
    /* Between the steps of a real log, only a shell's trace is a command. */
    if (scanner->from_runner ? *text != '+' || scanner->log->configure.tool != TOOL_UNKNOWN
                             : !strchr("+epscmnutCLR./b", *text) && !strpbrk(text, "$#>`"))
        return false;
    Match match;
    const char *command = pattern_match(prompt, text, &match) ? match_rest(&match) : text;
    if (*command != '`' && pattern_match(command_start, command, NULL))
        return add_line(scanner, command, line->number);
    return !scanner->from_runner && read_code_spans(scanner, line);
}
