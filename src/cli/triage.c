#include "cli/cli.h"

int command_triage(G_GNUC_UNUSED const Options *options, GError **error)
{
    fail(error, ERROR_USAGE, "this build has no triage command");
    return FAILED;
}
