/* Command lines outside a step's script: pasted from a terminal or a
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

/* A list of packages starts its rows with the same names. It has no options, and either columns or
 * what cannot be CMake's directory. */
static const char list_of_packages[] =
    "^(?!.*(?: --?[A-Za-z]|[\\\\^]$))(?:[\\w-]+(?: \\S+)?(?:  |\\t)|[\\w-]+ v?\\d+[.:]\\d|cmake (?![.~$\"]|\\S*[/\\\\]))";

struct PasteReader {
    Scanner *scanner;
    GString *command; /* one whose last line ended in a backslash */
    GStrv variables;  /* What a person exported earlier was meant for the tests too. */
};

void paste_end(PasteReader *paste, gint64 line)
{
    if (!paste->command->len)
        return;
    g_autofree char *straight = pattern_replace("\xE2\x80[\x9C\x9D]", paste->command->str, "\"");
    g_autofree char *script = g_strdup(straight);
    bool is_for_windows = pattern_match("\\^\\n|%\\w+%|\\\\configure\\.py|^set ", straight, NULL);
    if (is_for_windows)
        text_take(&script, shell_from_cmd(straight, paste->variables));
    g_string_truncate(paste->command, 0);
    script_read(paste->scanner, script, &paste->variables, NULL, line);
    scanner_follow_steps(paste->scanner);
}

static bool add_line(PasteReader *paste, const char *command, gint64 line)
{
    g_string_append_printf(paste->command, "%s\n", command);
    bool continues = g_str_has_suffix(command, "\\") || g_str_has_suffix(command, "^");
    if (!continues || paste->command->len > LIMIT_LINE_BYTES)
        paste_end(paste, line);
    return true;
}

/* Reads Markdown's `code`. Within a sentence only a few commands count, because tools quote others
 * in the same way when they give advice. */
static bool read_code_spans(PasteReader *paste, const Line *line)
{
    bool found = false;
    Match span;
    for (const char *at = line->text; pattern_match("`(?:\\$ )?([^`]+)`", at, &span);
         at = match_rest(&span)) {
        g_autofree char *code = match_group(&span, 1);
        bool counts =
            *line->text == '`' || text_after(code, "export ") || strstr(code, "configure.py ");
        if (counts && pattern_match(command_start, code, NULL))
            found = add_line(paste, code, line->number);
    }
    return found;
}

static bool may_be_command(const Scanner *scanner, const char *text)
{
    /* Between the steps of a real log, only a shell's trace is a command. */
    if (!scanner->reading->pasted)
        return *text == '+' && scanner->log->configure.tool == TOOL_UNKNOWN;
    /* These bytes spare most lines the patterns: a command starts so, or follows a prompt. */
    return strchr("+epscmnutCLR./b", *text) || strpbrk(text, "$#>`");
}

static bool feed(void *state, const Line *line)
{
    PasteReader *paste = state;
    if (paste->command->len)
        return add_line(paste, line->text, line->number);
    if (!may_be_command(paste->scanner, line->text))
        return false;
    const char *command = line->text;
    Match match;
    if (pattern_match(prompt, line->text, &match))
        command = match_rest(&match);
    if (command == line->text && pattern_match(list_of_packages, command, NULL))
        return false;
    if (*command != '`' && pattern_match(command_start, command, NULL))
        return add_line(paste, command, line->number);
    return paste->scanner->reading->pasted && read_code_spans(paste, line);
}

static ReaderMode mode(const void *state)
{
    return ((const PasteReader *)state)->command->len ? READER_IS_OPEN : READER_WAITS;
}

static void *start(void *scanner)
{
    return g_memdup2(&(PasteReader){scanner, g_string_new(NULL)}, sizeof(PasteReader));
}

static void free_reader(void *state)
{
    PasteReader *paste = state;
    g_string_free(paste->command, TRUE);
    g_strfreev(paste->variables);
    g_free(paste);
}

const Reader paste_reader = {
    .first_bytes = "+",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
};
