#include "cli/cli.h"

int command_quarantine(G_GNUC_UNUSED const Options *options, GError **error)
{
    fail(error, ERROR_USAGE, "this build has no quarantine command");
    return FAILED;
}
