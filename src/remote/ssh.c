#include "remote/ssh.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"

enum { STATUS_NO_COMMAND = 127, STATUS_SSH_FAILED = 255 };

#define MOST_LINES_QUOTED 40

/* The last three undo what people configure for their own logins, as scp does. */
static const char *const settings[] = {
    "BatchMode=yes",      "ServerAliveInterval=15", "ConnectTimeout=30",
    "RemoteCommand=none", "PermitLocalCommand=no",  "ClearAllForwardings=yes",
};

static GStrv ssh_command(const CellHost *machine, char *const *arguments, GError **error)
{
    if (!pattern_match("^\\w[\\w.@:%/\\[\\]-]*$", machine->host, NULL)) {
        fail(error, ERROR_USAGE, "'%s' is not a host; give it as you would to ssh", machine->host);
        return NULL;
    }
    GStrv argv = g_strdupv(WORDS("ssh", "-T"));
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        strv_extend(&argv, WORDS("-o", settings[i]));
    strv_extend(&argv, WORDS("--", machine->host));

    g_autofree char *program = cell_program_text(machine, "cirepro");
    g_autofree char *quoted = shell_join(arguments);
    strv_addf(&argv, "%s %s", program, quoted);
    return argv;
}

Process *ssh_start_cell(const Cell *cell, GError **error)
{
    g_auto(GStrv) argv = ssh_command(&cell->machine, WORDS("cell"), error);
    if (!argv)
        return NULL;
    g_autofree char *request = schema_dump_json(&cell_schema, cell);
    /* A master connection that ssh leaves behind is the user's. */
    Command ssh = {.argv = argv, .input = request, .spare_daemons = true, .data = (void *)cell};
    return process_start(&ssh, error);
}

Process *ssh_run(const CellHost *machine, char *const *arguments, GError **error)
{
    g_auto(GStrv) argv = ssh_command(machine, arguments, error);
    if (!argv)
        return NULL;
    return process_run(&(Command){.argv = argv, .spare_daemons = true}, error);
}

void ssh_explain(const CellHost *machine, const Process *ended, GError **error)
{
    const char *host = machine->host;
    g_autofree char *ssh = process_find_program("ssh", NULL);
    g_autofree char *last = text_last_lines(ended->errors->str, 1);
    g_autofree char *said = text_last_lines(ended->errors->str, MOST_LINES_QUOTED);
    if (!ssh)
        fail(error, ERROR_SYSTEM, "ssh is not installed: apt install openssh-client");
    else if (ended->status == STATUS_SSH_FAILED || ended->status < 0)
        fail(error, ERROR_NETWORK, "the connection to %s failed or was lost: %s", host, said);
    else if (ended->status == STATUS_NO_COMMAND)
        fail(error, ERROR_SYSTEM,
             "cirepro is not installed on %s, or not on its PATH; --remote-cirepro names it. %s",
             host, last);
    else
        fail(error, ERROR_SYSTEM, "the cirepro on %s ended with status %d and no answer: %s", host,
             ended->status, said);
}
