#include "study/launch.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/ui.h"
#include "base/yaml.h"

#include <unistd.h>

enum { STATUS_NO_COMMAND = 127, STATUS_SSH_FAILED = 255 };

static const Field place_fields[] = {
    {FIELD(Place, host, FIELD_TEXT)},
    {FIELD(Place, slurm, FIELD_BOOL)},
    {FIELD(Place, partition, FIELD_TEXT)},
    {FIELD(Place, constraint, FIELD_TEXT)},
    {FIELD(Place, gres, FIELD_TEXT)},
    {FIELD(Place, program, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Place, place, place_fields, 0);

static const Field cell_fields[] = {
    {FIELD(Cell, recipe, FIELD_TEXT), .required = true},
    {FIELD(Cell, overrides, FIELD_OBJECT), .schema = &overrides_schema},
    {FIELD(Cell, place, FIELD_OBJECT), .schema = &place_schema},
    {FIELD(Cell, factors, FIELD_MAP)},
    {0},
};
SCHEMA_DEFINE(Cell, cell, cell_fields, 1);

static bool serve(const Cell *cell, GError **error)
{
    g_autoptr(Recipe) recipe =
        yaml_parse(&recipe_schema, cell->recipe, strlen(cell->recipe), "the recipe", error);
    g_autoptr(Overrides) overrides = overrides_copy(&cell->overrides);
    /* The clone only saves a download, and another machine may not have it. */
    if (overrides->source && !file_exists(overrides->source))
        text_set(&overrides->source, NULL);
    g_autoptr(Result) result = recipe ? replay(recipe, overrides, error) : NULL;
    if (result)
        output_json(schema_to_json(&result_schema, result));
    return result;
}

bool launch_serve(GError **error)
{
    g_autoptr(Cell) cell = schema_load_json(&cell_schema, "-", error);
    interrupt_when_unread(STDOUT_FILENO);
    return cell && serve(cell, error);
}

/* A fork, unlike a new program, keeps the GitHub token. */
static int serve_in_fork(void *cell)
{
    g_autoptr(GError) error = NULL;
    ui_install(&(Ui){0});
    if (serve(cell, &error))
        return 0;
    output(stderr, "cirepro: %s\n", error->message);
    return error_exit_status(error);
}

static GStrv ssh_command(const Place *place, const char *arguments, GError **error)
{
    if (!pattern_match("^\\w[\\w.@:%/\\[\\]-]*$", place->host, NULL)) {
        fail(error, ERROR_USAGE, "'%s' is not a host; give it as you would to ssh", place->host);
        return NULL;
    }
    g_autofree char *program = shell_quote(text_or(place->program, "cirepro"));
    g_autofree char *remote = g_strconcat(program, " ", arguments, NULL);
    return g_strdupv(WORDS("ssh", "-T", "-o", "BatchMode=yes", "-o", "ServerAliveInterval=15", "-o",
                           "ConnectTimeout=30", "--", place->host, remote));
}

static Process *start_in_slurm(const Cell *cell, const char *stem, GError **error)
{
    const Place *place = &cell->place;
    g_autofree char *request = g_strconcat(stem, ".request", NULL);
    g_autofree char *answer = g_strconcat(stem, ".answer", NULL);
    g_autofree char *log = g_strconcat(stem, ".log", NULL);
    if (!schema_save_json(&cell_schema, cell, request, error) || !tree_remove(answer, error) ||
        !tree_remove(log, error))
        return NULL;
    g_autofree char *name = g_strdup_printf("cirepro-%08x%08x", g_random_int(), g_random_int());
    g_autofree char *self = program_path();
    g_autofree char *command = shell_join(WORDS(text_or(place->program, self), "cell"));
    g_autofree char *script = g_strconcat("#!/bin/sh\nexec ", command, "\n", NULL);
    g_auto(GStrv) argv =
        g_strdupv(WORDS("sbatch", "--wait", "--parsable", "--no-requeue", "--job-name", name));
    const char *const options[][2] = {{"input", request},
                                      {"output", answer},
                                      {"error", log},
                                      {"partition", place->partition},
                                      {"constraint", place->constraint},
                                      {"gres", place->gres}};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i][1])
            strv_addf(&argv, "--%s=%s", options[i][0], options[i][1]);
    return process_start(&(Command){.argv = argv,
                                    .input = script,
                                    .on_stop = WORDS("scancel", "--name", name),
                                    .data = (void *)cell},
                         error);
}

Process *launch_start(const Cell *cell, const char *stem, GError **error)
{
    if (cell->place.slurm)
        return start_in_slurm(cell, stem, error);
    if (!cell->place.host)
        return process_start(&(Command){.function = serve_in_fork, .data = (void *)cell}, error);
    g_auto(GStrv) argv = ssh_command(&cell->place, "cell", error);
    g_autofree char *request = schema_dump_json(&cell_schema, cell);
    /* A master connection that ssh leaves behind is the user's. */
    return argv ? process_start(&(Command){.argv = argv,
                                           .input = request,
                                           .spare_daemons = true,
                                           .data = (void *)cell},
                                error)
                : NULL;
}

/* A login script may print before the answer. */
static json_t *find_json(const char *text)
{
    Match match;
    return pattern_match("(?m)^(?=\\{$)", text, &match)
               ? json_loads(match_rest(&match), JSON_DISABLE_EOF_CHECK, NULL)
               : NULL;
}

static void explain_ssh(const Place *place, const Process *ended, GError **error)
{
    g_autofree char *last = text_last_lines(ended->errors->str, 1);
    const char *host = place->host;
    if (ended->status == STATUS_SSH_FAILED || ended->status < 0)
        fail(error, ERROR_NETWORK, "the connection to %s failed or was lost: %s", host, last);
    else if (text_after(last, "cannot run 'ssh'"))
        fail(error, ERROR_SYSTEM, "ssh is not installed: apt install openssh-client");
    else if (ended->status == STATUS_NO_COMMAND)
        fail(error, ERROR_SYSTEM,
             "cirepro is not installed on %s, or not on its PATH; --remote-cirepro names it", host);
    else if (!text_after(last, "cirepro: ") || text_has(last, "version") ||
             text_has(last, "unknown command"))
        fail(error, ERROR_SYSTEM,
             "the cirepro on %s is incompatible; install version %s there. It said: %s", host,
             VERSION, last);
    else
        fail(error, ERROR_SYSTEM, "on %s: %s", host, text_after(last, "cirepro: "));
}

static void explain_slurm(const char *stem, const Process *ended, GError **error)
{
    g_autofree char *job = pattern_capture("^(\\d+)", ended->out->str);
    g_autofree char *path = g_strconcat(stem, ".log", NULL);
    g_autofree char *log = file_read(path, LIMIT_CAPTURE_BYTES, NULL, NULL);
    g_autofree char *last = text_last_lines(job && log ? log : ended->errors->str, 2);
    if (!job)
        fail(error, ERROR_SYSTEM, "Slurm refused the job: %s", last);
    else if (ended->status == STATUS_NO_COMMAND)
        fail(error, ERROR_SYSTEM,
             "cirepro is not installed on the node of Slurm job %s; --remote-cirepro names it",
             job);
    else
        fail(error, ERROR_SYSTEM, "Slurm job %s ended without a result: %s", job,
             *last ? last : "it was killed");
}

Result *launch_collect(const Cell *cell, const char *stem, const Process *ended, GError **error)
{
    g_autofree char *path = g_strconcat(stem, ".answer", NULL);
    g_autofree char *from_node =
        cell->place.slurm ? file_read(path, LIMIT_JSON_BYTES, NULL, NULL) : NULL;
    g_autoptr(json_t) json = find_json(cell->place.slurm ? from_node : ended->out->str);
    if (json)
        return schema_read_json(&result_schema, json,
                                text_or(cell->place.host, "the cell's answer"), error);
    g_autofree char *last = text_last_lines(ended->errors->str, 3);
    if (cell->place.slurm)
        explain_slurm(stem, ended, error);
    else if (cell->place.host)
        explain_ssh(&cell->place, ended, error);
    else
        fail(error, ERROR_SYSTEM, "%s",
             *last ? text_or(text_after(last, "cirepro: "), last) : "its process was killed");
    return NULL;
}

json_t *launch_list_devices(const Place *place, GError **error)
{
    g_auto(GStrv) argv = ssh_command(place, "devices --json", error);
    g_autoptr(Process) ssh =
        argv ? process_run(&(Command){.argv = argv, .spare_daemons = true}, error) : NULL;
    g_autoptr(json_t) json = ssh ? find_json(ssh->out->str) : NULL;
    if (json_is_array(json_object_get(json, "devices")))
        return g_steal_pointer(&json);
    if (ssh)
        explain_ssh(place, ssh, error);
    return NULL;
}
