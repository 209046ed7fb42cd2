/* The command `compare` shows results that were made anywhere as one table. */
#include "cli/cli.h"

int command_compare(const Options *options, GError **error)
{
    g_autoptr(Comparison) comparison = comparison_load(options->arguments, error);
    if (!comparison)
        return FAILED;
    return cli_show_comparison(options, comparison, error);
}
