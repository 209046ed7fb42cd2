/* Scripts are split into words, and words are quoted, as a shell would. */
#include "base/shell.h"
#include "check.h"

static char *last_command(const char *script)
{
    g_autofree char *whole = g_strconcat("ARGS='--hip --cuda'\n", script, NULL);
    g_autoptr(GPtrArray) commands = shell_parse(whole);
    return strv_join("|", ((ShellCommand *)commands->pdata[commands->len - 1])->words);
}

TEST(scripts_are_split_as_a_shell_would)
{
    const char *const cases[][2] = {
        {"configure $ARGS \\\n  -t Release # why", "configure|--hip|--cuda|-t|Release"},
        {"configure \"$ARGS\" '$ARGS' a\\ b", "configure|--hip --cuda|$ARGS|a b"},
        {"export X=1\nCC=clang configure -D${X}=\"a;b\" > out 2>&1", "configure|-D1=a;b"},
    };
    EACH_CASE (row, cases) {
        g_autofree char *words = last_command((*row)[0]);
        assert_text(words, (*row)[1]);
    }
}

TEST(quoted_words_read_back)
{
    char **words = WORDS("run", "", "a b", "it's", "$(x) `y` \\ \"", "*", "#", "~", "a\nb");
    g_autofree char *line = shell_join(words);
    g_auto(GStrv) read = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &read, NULL));
    assert_true(g_strv_equal((const char *const *)read, (const char *const *)words));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_are_split_as_a_shell_would),
        cmocka_unit_test(quoted_words_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
