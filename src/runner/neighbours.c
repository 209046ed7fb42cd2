#include "runner/neighbours.h"

#include "base/interrupt.h"
#include "base/pattern.h"
#include "base/text.h"

#include <math.h>

#define HEAD_START_SECONDS 0.1
#define GOLDEN_FRACTION 0.618034

/* In both scripts, $0 is a file that the test keeps locked while it lives. Unlike a process id,
 * that can be seen from another container. The test first waits for $1 seconds. */
#define TEST_SCRIPT "exec 9>\"$0\"; flock 9; sleep \"$1\"; shift; exec \"$@\""
#define NEIGHBOUR_SCRIPT "while \"$@\"; flock -n -s -E 9 \"$0\" true; [ $? = 9 ]; do :; done"

static void review(Neighbours *neighbours, const StepOutput *output)
{
    if (!pattern_match(neighbours->sign_of_running, output->text, NULL))
        neighbours->any_absent = true;
}

static Step neighbour_step(const Neighbours *neighbours, char *const *argv)
{
    Step step = neighbours->like;
    step.label = "neighbour";
    step.doing = NULL;
    step.argv = argv;
    if (step.timeout <= 0)
        step.timeout = DEFAULT_TEST_SECONDS;
    return step;
}

bool neighbours_run_before(Neighbours *neighbours, GError **error)
{
    STRV_EACH (name, neighbours->repeats->after) {
        g_auto(GStrv) argv = neighbours->command_of(*name, neighbours->data);
        Step step = neighbour_step(neighbours, argv);
        g_autoptr(StepOutput) output = exec_run(neighbours->bench->context->exec, &step, error);
        if (!output)
            return false;
        review(neighbours, output);
    }
    return true;
}

/* Each round starts the test at another point of its neighbours' runs. Multiples of this fraction
 * spread those points evenly, however many rounds there are. */
static char *delay_of_round(const Neighbours *neighbours)
{
    double phase = fmod((double)neighbours->rounds * GOLDEN_FRACTION, 1);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.3f",
                                    HEAD_START_SECONDS + phase * neighbours->first_round_seconds));
}

GPtrArray *neighbours_run_with(Neighbours *neighbours, const Step *steps, guint count,
                               GError **error)
{
    Executor *exec = neighbours->bench->context->exec;
    if (!neighbours->repeats->beside)
        return exec_run_together(exec, steps, count, error);

    g_autofree char *lock = exec_report_path(exec, 0, "lock");
    g_autofree char *delay = delay_of_round(neighbours);
    g_auto(GStrv) delayed = g_strdupv(WORDS("sh", "-c", TEST_SCRIPT, lock, delay));
    strv_extend(&delayed, steps[0].argv);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Step));
    g_array_append_vals(all, steps, count);
    Step *test = &g_array_index(all, Step, 0);
    test->argv = delayed;
    if (test->timeout > 0)
        test->timeout += ceil(neighbours->first_round_seconds);

    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    STRV_EACH (name, neighbours->repeats->beside) {
        g_auto(GStrv) once = neighbours->command_of(*name, neighbours->data);
        GStrv looping = g_strdupv(WORDS("sh", "-c", NEIGHBOUR_SCRIPT, lock));
        strv_extend(&looping, once);
        g_ptr_array_add(lines, looping);
        Step step = neighbour_step(neighbours, looping);
        g_array_append_val(all, step);
    }

    double started = clock_seconds();
    GPtrArray *outputs = exec_run_together(exec, &g_array_index(all, Step, 0), all->len, error);
    if (!neighbours->rounds++)
        neighbours->first_round_seconds = clock_seconds() - started;
    for (guint i = count; outputs && i < outputs->len; i++)
        review(neighbours, outputs->pdata[i]);
    return outputs;
}
