#include "base/shell.h"
#include "failure/command_key.h"
#include "fuzz.h"

static void fuzz(const char *text, G_GNUC_UNUSED size_t length)
{
    g_ptr_array_unref(shell_parse(text));
    g_free(shell_from_cmd(text, WORDS("ARGS=\"a b\"")));
    g_free(command_key(text));

    g_autofree char *quoted = shell_join(WORDS("program", text));
    g_auto(GStrv) words = NULL;
    g_assert_true(g_shell_parse_argv(quoted, NULL, &words, NULL));
    g_assert_cmpstr(words[1], ==, text);
}
