#include "remote/slurm.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "remote/slurm_resources.h"

enum { STATUS_NO_COMMAND = 127 };

#define REQUEST ".request"
#define ANSWER ".answer"
#define LOG ".log"

/* sbatch reads a file's name as a pattern, in which % starts a field. A backslash anywhere turns
 * the fields off, and must then be doubled to stand for itself. */
static char *as_file_pattern(const char *path)
{
    if (strchr(path, '\\'))
        return text_replace(path, "\\", "\\\\");
    return text_replace(path, "%", "%%");
}

static void add_file(GStrv *argv, const char *option, const char *stem, const char *suffix)
{
    g_autofree char *pattern = as_file_pattern(stem);
    strv_addf(argv, "%s=%s%s", option, pattern, suffix);
}

static void add_place(GStrv *argv, const CellHost *place)
{
    if (place->partition)
        strv_addf(argv, "--partition=%s", place->partition);
    if (place->constraint)
        strv_addf(argv, "--constraint=%s", place->constraint);
    if (place->gres)
        strv_addf(argv, "--gres=%s", place->gres);
}

static bool user_has_set(char *const *variables)
{
    STRV_EACH (name, variables)
        if (g_getenv(*name))
            return true;
    return false;
}

/* An option would override sbatch's own variables, which are how the user asks for something else.
 */
static void add_resources(GStrv *argv, const SlurmResources *resources)
{
    if (!user_has_set(WORDS("SBATCH_CPUS_PER_GPU")))
        strv_addf(argv, "--cpus-per-task=%" G_GINT64_FORMAT, resources->cores);
    if (!user_has_set(WORDS("SBATCH_TIMELIMIT")))
        strv_addf(argv, "--time=%" G_GINT64_FORMAT, resources->minutes);
    if (user_has_set(WORDS("SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU")))
        return;
    if (resources->memory_mb)
        strv_addf(argv, "--mem=%" G_GINT64_FORMAT "M", resources->memory_mb);
}

static bool write_request(const Cell *cell, gint64 cores, const char *stem, GError **error)
{
    STRV_EACH (suffix, WORDS(ANSWER, LOG)) {
        g_autofree char *stale = g_strconcat(stem, *suffix, NULL);
        if (!tree_remove(stale, error))
            return false;
    }
    /* Left to itself, the build would size itself by the whole node. */
    g_autoptr(Cell) request = cell_copy(cell);
    request->overrides.jobs = cores;
    g_autofree char *path = g_strconcat(stem, REQUEST, NULL);
    return schema_save_json(&cell_schema, request, path, error);
}

Process *slurm_submit(const Cell *cell, const char *stem, GError **error)
{
    SlurmResources resources;
    if (!slurm_resources_for(cell, &resources, error))
        return NULL;
    if (!write_request(cell, resources.cores, stem, error))
        return NULL;

    g_autofree char *name = g_strdup_printf("cirepro-%08x%08x", g_random_int(), g_random_int());
    g_auto(GStrv) argv =
        g_strdupv(WORDS("sbatch", "--wait", "--parsable", "--no-requeue", "--job-name", name));
    add_file(&argv, "--input", stem, REQUEST);
    add_file(&argv, "--output", stem, ANSWER);
    add_file(&argv, "--error", stem, LOG);
    add_place(&argv, &cell->place);
    add_resources(&argv, &resources);

    g_autofree char *self = program_path();
    g_autofree char *program = cell_program_text(&cell->place, self);
    g_autofree char *script = g_strdup_printf("#!/bin/sh\nexec %s cell\n", program);
    Command sbatch = {.argv = argv,
                      .input = script,
                      .on_stop = WORDS("scancel", "--name", name),
                      .data = (void *)cell};
    return process_start(&sbatch, error);
}

char *slurm_read_answer(const char *stem)
{
    g_autofree char *path = g_strconcat(stem, ANSWER, NULL);
    return file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
}

void slurm_explain(const char *stem, const Process *ended, GError **error)
{
    g_autofree char *job = pattern_capture("(?m)^(\\d+)(?:;.*)?$", ended->out->str);
    if (!job) {
        g_autofree char *complaint = g_strstrip(g_strdup(ended->errors->str));
        fail(error, ERROR_SYSTEM, "Slurm refused the job: %s", complaint);
        return;
    }
    if (ended->status == STATUS_NO_COMMAND) {
        fail(error, ERROR_SYSTEM,
             "cirepro is not installed on the node of Slurm job %s; --remote-cirepro names it",
             job);
        return;
    }

    g_autofree char *path = g_strconcat(stem, LOG, NULL);
    g_autofree char *log = file_read(path, LIMIT_CAPTURE_BYTES, NULL, NULL);
    g_autofree char *last = text_last_lines(text_or(log, ended->errors->str), 2);
    if (!*last)
        text_set(&last, "it was killed");
    fail(error, ERROR_SYSTEM, "Slurm job %s ended without a result: %s", job, last);
}
