#include "cli/cli.h"

int command_compare(const Options *options, GError **error)
{
    g_autoptr(Comparison) comparison = comparison_load(options->arguments, error);
    return comparison ? cli_show_comparison(options, comparison, error) : FAILED;
}
