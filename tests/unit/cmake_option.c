/* CMake's definitions, however they are spelled. */
#include "check.h"

#include "log/cmake_option.h"

TEST(a_definition_has_a_name_and_a_value)
{
    static const struct {
        const char *word, *name, *value;
    } cases[] = {
        {"-DA=1", "A", "1"},         {"-DA:BOOL=ON", "A", "ON"},
        {"-DA=b:c=d", "A", "b:c=d"}, {"--cmake-opt=-DA:STRING=", "A", ""},
        {"-DA", NULL, NULL},         {"--build-type=Debug", NULL, NULL},
    };
    EACH_CASE (row, cases) {
        g_auto(CmakeOption) option = cmake_option_parse(row->word);
        assert_text(option.name, row->name);
        assert_text(option.value, row->value);
    }
}

TEST(the_last_definition_wins)
{
    char **words = WORDS("-DA=ON", "-DAB=ON", "-DA:BOOL=off");
    assert_text(cmake_options_value(words, "A"), "off");
    assert_false(cmake_options_enable(words, "A"));
    assert_true(cmake_options_enable(words, "AB"));
    assert_false(cmake_options_enable(words, "B"));
}

TEST(a_type_or_another_word_for_true_changes_nothing)
{
    char **words = WORDS("-DA:BOOL=true", "-DN=2", "--flag");
    assert_true(cmake_options_include(words, "-DA=ON"));
    assert_true(cmake_options_include(words, "--flag"));
    assert_false(cmake_options_include(words, "-DA=OFF"));
    assert_false(cmake_options_include(words, "-DN=1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_definition_has_a_name_and_a_value),
        cmocka_unit_test(the_last_definition_wins),
        cmocka_unit_test(a_type_or_another_word_for_true_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
