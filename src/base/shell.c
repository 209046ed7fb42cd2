#include "base/shell.h"

#include "base/pattern.h"
#include "base/text.h"

#define MOST_WORDS 4096
#define MOST_WORD_BYTES 65536 /* `A=$A$A`, repeated, would otherwise eat the memory */
#define MOST_VARIABLES 1024

typedef struct {
    const char *at;
    GStrv *variables;
    ShellHandler handler;
    void *data;
    ShellCommand command;
    guint word_count;
    GString *word;
    bool in_word; /* set for "" too, which is a word */
    bool redirected;
    bool writes;    /* The redirection is of the output. */
    bool exporting; /* The command began with `export` or `declare -x`. */
    bool declaring; /* It began with a keyword that takes NAME=VALUE words. */
    int branch_depth;
    bool after_condition; /* An earlier test or `||` decides whether the command runs. */
    GStrv unknown_exports, unknown_settings;
} Lexer;

static void command_clear(ShellCommand *command)
{
    g_strfreev(command->words);
    g_strfreev(command->assignments);
    g_strfreev(command->unresolved);
    g_strfreev(command->unknown_exports);
    g_strfreev(command->unknown_settings);
    g_strfreev(command->outputs);
    *command = (ShellCommand){0};
}

static void command_free(gpointer command)
{
    command_clear(command);
    g_free(command);
}

static bool is_assignment(const char *word)
{
    return pattern_match("^[A-Za-z_]\\w*=", word, NULL);
}

static bool in_assignment(const Lexer *lexer)
{
    return !lexer->command.words && is_assignment(lexer->word->str);
}

static bool take_declaration(Lexer *lexer, const char *word)
{
    bool is_option = lexer->declaring && pattern_match("^-[xrg]+$", word, NULL);
    if (!is_option && !strv_has(WORDS("env", "export", "declare", "typeset", "readonly"), word))
        return false;
    lexer->declaring = true;
    lexer->exporting |= text_equal(word, "export") || (is_option && strchr(word, 'x'));
    return true;
}

/* Takes a word before the program that only steers the shell. */
static bool take_keyword(Lexer *lexer, const char *word)
{
    if (take_declaration(lexer, word))
        return true;
    if (text_equal(word, "if") || text_equal(word, "case"))
        lexer->branch_depth++;
    else if ((text_equal(word, "fi") || text_equal(word, "esac")) && lexer->branch_depth)
        lexer->branch_depth--;
    return strv_has(
        WORDS("if", "then", "elif", "else", "fi", "esac", "do", "done", "{", "}", "!", "time"),
        word);
}

static void end_word(Lexer *lexer)
{
    const char *word = lexer->word->str;
    if (!lexer->in_word)
        return;
    if (lexer->redirected && lexer->writes && strv_count(lexer->command.outputs) < MOST_VARIABLES)
        strv_add(&lexer->command.outputs, word);
    if (lexer->redirected || ++lexer->word_count > MOST_WORDS)
        lexer->redirected = false;
    else if (in_assignment(lexer))
        strv_add(&lexer->command.assignments, word);
    else if (lexer->command.words || !take_keyword(lexer, word))
        strv_add(&lexer->command.words, word);
    g_string_truncate(lexer->word, 0);
    lexer->in_word = false;
}

/* In `PATH=bin:$PATH` only the machine's own directories are unknown, and ours take their place. */
static bool value_is_known(const Lexer *lexer, const char *name)
{
    if (lexer->branch_depth || lexer->after_condition)
        return false;
    STRV_EACH (expansion, lexer->command.unresolved) {
        g_autofree char *used = pattern_capture("^\\$\\{?(\\w*PATH)\\b", *expansion);
        if (!text_equal(used, name))
            return false;
    }
    return true;
}

static void assign(Lexer *lexer)
{
    STRV_EACH (assignment, lexer->command.assignments) {
        g_autofree char *name = entry_name(*assignment);
        strv_remove(lexer->unknown_exports, name);
        if (value_is_known(lexer, name)) {
            if (strv_count(*lexer->variables) < MOST_VARIABLES)
                map_set(lexer->variables, name, entry_value(*assignment));
            continue;
        }
        if (lexer->exporting && strv_count(lexer->unknown_exports) < MOST_VARIABLES)
            strv_add(&lexer->unknown_exports, name);
        map_unset(lexer->variables, name);
    }
}

static void end_command(Lexer *lexer)
{
    end_word(lexer);
    ShellCommand *command = &lexer->command;
    lexer->word_count = 0;
    lexer->redirected = false;
    if (command->words) {
        if (text_equal(*command->words, "unset"))
            STRV_EACH (name, command->words + 1)
                map_unset(lexer->variables, *name);
        command->unknown_exports = g_strdupv(lexer->unknown_exports);
        command->unknown_settings = g_strdupv(lexer->unknown_settings);
        lexer->after_condition |= strv_has(WORDS("[", "[[", "test", "grep"), *command->words);
        lexer->handler(command, lexer->data);
    } else {
        assign(lexer);
    }
    lexer->exporting = lexer->declaring = false;
    command_clear(command);
}

static void put(Lexer *lexer, char c)
{
    if (lexer->word->len < MOST_WORD_BYTES)
        g_string_append_c(lexer->word, c);
    lexer->in_word = true;
}

/* Returns the end of the expansion that starts at text, which is its `$` or backquote. */
static const char *expansion_end(const char *text)
{
    if (*text == '`') {
        const char *close = strchrnul(text + 1, '`');
        return close + (*close != '\0');
    }
    text++;
    if (*text == '@' || *text == '*')
        return text + 1;
    if (*text != '(' && *text != '{') {
        while (g_ascii_isalnum(*text) || *text == '_')
            text++;
        return text;
    }
    int depth = 0;
    do {
        depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
    } while (*++text && depth > 0);
    return text;
}

static char *evaluate(const Lexer *lexer, const char *expansion)
{
    Match match;
    if (text_equal(expansion, "$"))
        return g_strdup("$");
    if (strv_has(WORDS("$(pwd)", "`pwd`"), expansion))
        return g_strdup(map_get(*lexer->variables, "PWD"));
    if (pattern_match("^(?:\\$\\(|`)(?:which|command -v) ([\\w.+-]+)[)`]$", expansion, &match))
        return match_group(&match, 1);
    if (!pattern_match("^\\$(?|(\\w+)|\\{(\\w+)(?::?-([^$`}]*))?\\})$", expansion, &match))
        return NULL;
    g_autofree char *name = match_group(&match, 1);
    const char *value = map_get(*lexer->variables, name);
    bool takes_default = match_has(&match, 2) && !*text_or(value, "");
    if (takes_default)
        return match_group(&match, 2);
    return g_strdup(value);
}

static void expand(Lexer *lexer, bool quoted)
{
    const char *end = expansion_end(lexer->at);
    g_autofree char *expansion = g_strndup(lexer->at, (gsize)(end - lexer->at));
    g_autofree char *value = evaluate(lexer, expansion);
    lexer->at = end;
    if (!value && strv_count(lexer->command.unresolved) < MOST_VARIABLES)
        strv_add_once(&lexer->command.unresolved, expansion);
    lexer->command.unresolved_assignment |= !value && in_assignment(lexer);
    bool hides_settings = !value && lexer->declaring && !lexer->command.words && !lexer->in_word;
    if (hides_settings && strv_count(lexer->unknown_settings) < MOST_VARIABLES)
        strv_add_once(&lexer->unknown_settings, expansion);
    bool splits = !quoted && !in_assignment(lexer);
    for (const char *c = text_or(value, ""); *c; c++) {
        if (splits && g_ascii_isspace(*c))
            end_word(lexer);
        else
            put(lexer, *c);
    }
}

/* NAME+=VALUE reads as NAME=${NAME}VALUE. */
static void read_appending(Lexer *lexer)
{
    const char *rest = lexer->at + strlen("+=");
    g_autofree char *old_value = g_strdup_printf("${%s}", lexer->word->str);
    put(lexer, '=');
    lexer->at = old_value;
    expand(lexer, true);
    lexer->at = rest;
}

static bool at_appending(const Lexer *lexer)
{
    return text_after(lexer->at, "+=") && !lexer->command.words &&
           pattern_match("^[A-Za-z_]\\w{0,255}$", lexer->word->str, NULL);
}

static void read_separator(Lexer *lexer)
{
    const char *at = lexer->at++;
    end_word(lexer);
    bool ends_a_command = lexer->word_count > 0;
    end_command(lexer);
    if (text_after(at, "||"))
        lexer->after_condition = true;
    else if (ends_a_command && (*at == '\n' || *at == ';'))
        lexer->after_condition = false;
}

static void read_quoted(Lexer *lexer)
{
    char quote = *lexer->at++;
    lexer->in_word = true;
    while (*lexer->at && *lexer->at != quote) {
        const char *at = lexer->at;
        if (quote == '"' && (*at == '$' || *at == '`')) {
            expand(lexer, true);
        } else if (quote == '"' && *at == '\\' && at[1] && strchr("$`\"\\\n", at[1])) {
            if (at[1] != '\n')
                put(lexer, at[1]);
            lexer->at += 2;
        } else {
            put(lexer, *lexer->at++);
        }
    }
    lexer->at += *lexer->at != '\0';
}

static void read_redirection(Lexer *lexer)
{
    if (lexer->word->len == 1 && g_ascii_isdigit(lexer->word->str[0]))
        lexer->redirected = true; /* The word is the 2 of "2>". */
    end_word(lexer);
    lexer->writes = *lexer->at == '>';
    lexer->command.reads_input |=
        !lexer->writes && !pattern_match("^< */dev/null", lexer->at, NULL);
    lexer->at += strspn(lexer->at, "<>&");
    lexer->redirected = true;
}

static void read_escape(Lexer *lexer)
{
    /* A paste often has spaces after the backslash that continues a line. */
    const char *next = lexer->at + 1 + strspn(lexer->at + 1, " \t");
    if (*next == '\n' || !*next) {
        lexer->at = next + (*next != '\0');
    } else {
        put(lexer, lexer->at[1]);
        lexer->at += 2;
    }
}

void shell_each(const char *script, GStrv *variables, ShellHandler handler, void *data)
{
    g_autoptr(GString) word = g_string_new(NULL);
    Lexer lexer = {
        .at = script, .variables = variables, .word = word, .handler = handler, .data = data};
    for (char c = 0; (c = *lexer.at);) {
        if (c == '\'' || c == '"') {
            read_quoted(&lexer);
        } else if (c == '$' || c == '`') {
            expand(&lexer, false);
        } else if (c == '\\') {
            read_escape(&lexer);
        } else if (c == '<' || c == '>') {
            read_redirection(&lexer);
        } else if (c == '#' && !lexer.in_word) {
            lexer.at = strchrnul(lexer.at, '\n');
        } else if (strchr("\n;&|()", c)) {
            read_separator(&lexer);
        } else if (c == '+' && at_appending(&lexer)) {
            read_appending(&lexer);
        } else {
            if (g_ascii_isspace(c))
                end_word(&lexer);
            else
                put(&lexer, c);
            lexer.at++;
        }
    }
    end_command(&lexer);
    g_strfreev(lexer.unknown_exports);
    g_strfreev(lexer.unknown_settings);
}

static void collect(ShellCommand *command, void *commands)
{
    g_ptr_array_add(commands, g_memdup2(command, sizeof *command));
    *command = (ShellCommand){0};
}

GPtrArray *shell_parse(const char *script)
{
    GPtrArray *commands = g_ptr_array_new_with_free_func(command_free);
    g_auto(GStrv) variables = NULL;
    shell_each(script, &variables, collect, commands);
    return commands;
}

char *shell_from_cmd(const char *script, char *const *variables)
{
    g_autofree char *joined = pattern_replace("\\^[ \\t]*\\n", script, " ");
    /* cmd pastes a value in before it parses, so the quotes in it group words. */
    STRV_EACH (entry, variables) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *reference = g_strconcat("%", name, "%", NULL);
        char *use = strstr(joined, reference);
        if (use && strchr(*entry, '"') && strlen(joined) < MOST_WORD_BYTES) {
            *use = '\0';
            text_take(&joined,
                      g_strconcat(joined, entry_value(*entry), use + strlen(reference), NULL));
        }
    }
    g_autofree char *exported =
        pattern_replace("(?mi)^\\s*set \"?(\\w+)=([^\"\\n]*)\"?$", joined, "$1=\"$2\"");
    return g_strdelimit(pattern_replace("%(\\w+)%", exported, "$${$1}"), "\\", '/');
}

char *shell_quote(const char *word)
{
    if (pattern_match("^[\\w@%+=:,./-]+$", word, NULL))
        return g_strdup(word);
    return g_shell_quote(word);
}

char *shell_join(char *const *words)
{
    g_auto(GStrv) quoted = NULL;
    STRV_EACH (word, words)
        strv_take(&quoted, shell_quote(*word));
    return strv_join(" ", quoted);
}
