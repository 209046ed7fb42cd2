#include "remote/launch.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/output.h"
#include "base/text.h"
#include "base/ui.h"
#include "exec/access.h"
#include "remote/slurm.h"
#include "remote/ssh.h"
#include "toolchain/cost.h"

#include <unistd.h>

/* The far side answers with this code when it cannot read the request. */
#define INCOMPATIBLE "incompatible"

static bool refuse_request(GError **error)
{
    output_json_error(INCOMPATIBLE, *error);
    return false;
}

static bool serve(const Cell *cell, GError **error)
{
    g_autoptr(Recipe) recipe = cell_recipe(cell, error);
    if (!recipe)
        return refuse_request(error);

    Overrides overrides = cell->overrides;
    /* Another machine may lack the clone, which only saves a download unless it is what is tested.
     */
    if (overrides.source && !overrides.working_tree && !file_exists(overrides.source))
        overrides.source = NULL;
    g_autoptr(Result) result = replay(recipe, &overrides, error);
    if (!result) {
        /* Whoever interrupted us knows better why: Slurm, for one, names the limit in its log. */
        if (!interrupt_pending())
            output_json_error(error_name(*error), *error);
        return false;
    }
    output_json(schema_to_json(&result_schema, result));
    return true;
}

bool launch_serve(GError **error)
{
    g_autoptr(json_t) request = json_read_file("-", error);
    if (!request)
        return false;
    /* Earlier releases sent these too, and never set them. */
    STRV_EACH (key, WORDS("nightly", "own_build", "list_earlier", "exploring", "visited",
                          "debug_info", "compiled"))
        json_object_del(json_object_get(request, "overrides"), *key);
    /* The reading is strict, since a replay that ignored an override would give a wrong verdict. */
    g_autoptr(Cell) cell = schema_from_json(&cell_schema, request, true, NULL, error);
    if (!cell)
        return refuse_request(error);
    /* The user may have consented to a sandbox that this machine lacks. Only --yes covers that. */
    SandboxKind kind = SANDBOX_NONE;
    Overrides *overrides = &cell->overrides;
    if (!overrides->no_sandbox && !overrides->container && access_choose_sandbox(&kind, NULL) &&
        kind == SANDBOX_NONE)
        overrides->yes = overrides->mode.yes_typed;
    overrides->no_sandbox |= access_is_switched_off();
    interrupt_when_unread(STDOUT_FILENO);
    return serve(cell, error);
}

/* A fork, unlike a new program, keeps the GitHub token. */
static int serve_in_fork(void *cell)
{
    g_autoptr(GError) error = NULL;
    ui_install(&(Ui){0});
    cost_leave_to_parent();
    if (!serve(cell, &error))
        return error_exit_status(error);
    return 0;
}

Process *launch_start(const Cell *cell, const char *stem, GError **error)
{
    if (cell->machine.slurm)
        return slurm_submit(cell, stem, error);
    if (cell->machine.host)
        return ssh_start_cell(cell, error);

    /* The cells on this machine share what they compile, for as long as the matrix lasts. */
    Cell sharing = *cell;
    g_autofree char *directory = g_path_get_dirname(stem);
    g_autofree char *compiled = path_join(directory, "compiled");
    sharing.overrides.mode.compiled = compiled;
    Process *process =
        process_start(&(Command){.function = serve_in_fork, .data = &sharing}, error);
    if (process)
        process->data = (void *)cell;
    return process;
}

/* Finds cirepro's JSON, which has the key or is an error. A login script may print anything around
 * it, even on its first line. Only an outermost object has its keys indented by two spaces. */
static json_t *find_answer(const char *text, const char *key)
{
    static const char opening[] = "{\n  \"";
    for (const char *at = strstr(text, opening); at; at = strstr(at + 1, opening)) {
        g_autoptr(json_t) json = json_loads(at, JSON_DISABLE_EOF_CHECK, NULL);
        if (json_object_get(json, key) || json_object_get(json, "error"))
            return g_steal_pointer(&json);
    }
    return NULL;
}

/* Turns an answer that is an error into our own. */
static bool check_answer(const CellHost *machine, const json_t *answer, GError **error)
{
    const json_t *trouble = json_object_get(answer, "error");
    if (!trouble)
        return true;
    const char *message = text_or(json_text_at(trouble, "message"), "it gave no reason");
    bool is_costly = text_equal(json_text_at(trouble, "code"), "costly");
    if (!machine->host && !machine->slurm)
        return fail(error, is_costly ? ERROR_COSTLY : ERROR_SYSTEM, "%s", message);

    const char *name = text_or(machine->host, "Slurm's node");
    if (text_equal(json_text_at(trouble, "code"), INCOMPATIBLE))
        return fail(error, ERROR_SYSTEM,
                    "the cirepro on %s is incompatible; install version %s there. It said: %s",
                    name, VERSION, message);
    return fail(error, ERROR_SYSTEM, "on %s: %s", name, message);
}

Result *launch_collect(const Cell *cell, const char *stem, const Process *ended, GError **error)
{
    g_autofree char *from_node = NULL;
    if (cell->machine.slurm)
        from_node = slurm_read_answer(stem);
    g_autoptr(json_t) answer = find_answer(text_or(from_node, ended->out->str), "verdict");
    g_autofree char *last = text_last_lines(ended->errors->str, 3);
    if (!answer && cell->machine.slurm)
        slurm_explain(stem, ended, error);
    else if (!answer && cell->machine.host)
        ssh_explain(&cell->machine, ended, error);
    else if (!answer)
        fail(error, ERROR_SYSTEM, "%s", *last ? last : "its process was killed");
    if (!answer || !check_answer(&cell->machine, answer, error))
        return NULL;
    const char *sender = text_or(cell->machine.host, "the cell's answer");
    return schema_read_json(&result_schema, answer, sender, error);
}

json_t *launch_list_devices(const CellHost *machine, GError **error)
{
    g_autoptr(Process) ssh = ssh_run(machine, WORDS("devices", "--json"), error);
    if (!ssh)
        return NULL;
    g_autoptr(json_t) answer = find_answer(ssh->out->str, "devices");
    if (!answer)
        ssh_explain(machine, ssh, error);
    if (!answer || !check_answer(machine, answer, error))
        return NULL;
    return g_steal_pointer(&answer);
}
