#include "placement/simulate.h"

#include "base/text.h"
#include "device/simulatable.h"
#include "device/simulation.h"
#include "result/verdict.h"

#define LAUNCH_SECONDS 300

static const char empty_kernel[] =
    "#if __has_include(<sycl/detail/core.hpp>)\n"
    "#include <sycl/detail/core.hpp>\n"
    "#else\n"
    "#include <sycl/sycl.hpp>\n"
    "#endif\n"
    "int main() {\n"
    "  sycl::queue{}.parallel_for(sycl::nd_range<1>(32, 32), [](sycl::nd_item<1>) {}).wait_and_throw();\n"
    "}\n";

bool simulate_refuse_sockets(const Context *context, GError **error)
{
    return simulation_refuse_sockets(exec_environment(context->exec), error) &&
           simulation_refuse_sockets(context->task->recipe->environment, error);
}

/* Settings of another simulation could outrank ours, or disguise the GPU. */
static void remove_settings(GStrv variables)
{
    g_auto(GStrv) settings = simulation_settings(variables);
    STRV_EACH (setting, settings)
        strv_remove(variables, *setting);
}

static void ask_for(const char *architecture, SimulationMode mode, Placement *placement)
{
    g_auto(GStrv) variables = simulation_variables(architecture, mode);
    remove_settings(placement->environment);
    remove_settings(placement->variables);
    map_merge(&placement->variables, variables);
}

/* A runner may hide the user's shell from the tests, which must see the device that we list. */
static void pass_on_own_settings(const Task *task, Placement *placement)
{
    g_auto(GStrv) all = g_strdupv(placement->environment);
    map_merge(&all, task->recipe->job_environment);
    map_merge(&all, placement->variables);
    if (!simulation_switch(all))
        return;
    g_auto(GStrv) settings = simulation_settings(all);
    map_merge(&placement->variables, WORDS(SIMULATION_LEAVES_NO_FILE));
    map_merge(&placement->variables, settings);
}

void simulate_add_variables(const Task *task, Placement *placement)
{
    if (!task->overrides->simulate) {
        pass_on_own_settings(task, placement);
        return;
    }
    g_autofree char *architecture = simulation_architecture(task->overrides->simulate);
    ask_for(architecture, SIMULATION_FILE, placement);
}

static bool lists_architecture(const GPtrArray *devices, const char *architecture)
{
    ARRAY_EACH (LocalDevice, local, devices) {
        const Device *device = &local->device;
        if (device->simulated && text_equal(device->architecture, architecture) &&
            !local->cannot_launch)
            return true;
    }
    return false;
}

static bool refuse_architecture(const Lister *lister, const char *architecture,
                                const GError *last_trouble, GError **error)
{
    const char *name = device_architecture_short(architecture);
    g_auto(GStrv) known = NULL;
    if (!lister->context->task->overrides->container)
        known = simulatable_list(lister->environment, exec_sandbox(lister->context->exec));
    g_autofree char *others = strv_join(", ", known);
    if (known && !strv_has(known, name))
        return fail(error, ERROR_UNANSWERED, "this driver cannot simulate %s; it can simulate %s",
                    name, others);
    if (last_trouble)
        return fail(error, ERROR_UNANSWERED, "with a simulated %s, %s", name,
                    last_trouble->message);
    if (known)
        return fail(error, ERROR_UNANSWERED,
                    "the driver simulates %s, but the toolchain's sycl-ls does not list it; "
                    "it may need a newer Level Zero loader",
                    name);
    return fail(error, ERROR_UNANSWERED, "no driver here simulates %s: " HOW_TO_GET_A_SIMULATOR,
                name);
}

static bool try_each_mode(const Lister *lister, Placement *placement, GError **error)
{
    g_autofree char *architecture =
        simulation_architecture(lister->context->task->overrides->simulate);
    g_autoptr(GError) trouble = NULL;
    for (SimulationMode mode = 0; mode < SIMULATION_MODES; mode++) {
        ask_for(architecture, mode, placement);
        /* A driver may crash in a mode that it does not have. */
        g_clear_error(&trouble);
        g_autoptr(GPtrArray) devices = lister_list(lister, placement->variables, &trouble);
        if (devices && lists_architecture(devices, architecture))
            return true;
        if (!devices && !error_is(trouble, ERROR_UNANSWERED))
            return fail_with(error, &trouble);
    }
    return refuse_architecture(lister, architecture, trouble, error);
}

bool simulate_confirm_device(const Lister *lister, Placement *placement, GError **error)
{
    if (!lister->context->task->overrides->simulate)
        return true;
    return exec_leaves_open(lister->context->exec,
                            "newer drivers simulate in another mode, which a real run finds") ||
           try_each_mode(lister, placement, error);
}

static StepOutput *run_launch_step(Executor *exec, const Placement *placement, const char *doing,
                                   char *const *argv, GError **error)
{
    g_auto(GStrv) variables = g_strdupv(placement->variables);
    g_autofree char *selector = device_kind(&placement->device);
    map_set(&variables, SELECTOR_VARIABLE, selector);
    g_autofree char *directory = exec_path(exec, ".");
    Step step = {.label = "empty-kernel",
                 .doing = doing,
                 .argv = argv,
                 .environment = placement->environment,
                 .variables = variables,
                 .directory = directory,
                 .timeout = LAUNCH_SECONDS};
    return exec_run(exec, &step, error);
}

static bool refuse_for_failed_launch(const Placement *placement, const StepOutput *output,
                                     GError **error)
{
    g_autofree char *complaint = step_complaint(output);
    const char *advice = "";
    if (placement->device.adapter == ADAPTER_V2)
        advice = "; an older driver needs --device level_zero_v1:gpu";
    return fail(error, ERROR_UNANSWERED, "even an empty kernel fails on this simulated GPU: %s%s",
                complaint, advice);
}

static bool launch_empty_kernel(const Context *context, const Toolchain *toolchain,
                                const Placement *placement, GError **error)
{
    Executor *exec = context->exec;
    g_autofree char *source = exec_path(exec, "empty-kernel.cpp");
    g_autofree char *program = exec_path(exec, "empty-kernel");
    if (!file_write(source, empty_kernel, error))
        return false;
    g_autoptr(StepOutput) compiled =
        run_launch_step(exec, placement, "trying an empty kernel on the simulated GPU",
                        WORDS(toolchain->compiler, "-fsycl", "-O0", source, "-o", program), error);
    if (!compiled)
        return false;
    if (compiled->status != 0) {
        notes_add(context->notes,
                  "an empty kernel does not compile, so the simulated GPU was not tried with one");
        return true;
    }

    g_autoptr(StepOutput) ran = run_launch_step(exec, placement, NULL, WORDS(program), error);
    tree_remove(program, NULL);
    if (!ran)
        return false;
    if (ran->status != 0 || ran->timed_out)
        return refuse_for_failed_launch(placement, ran, error);
    return true;
}

/* Under some adapters and architectures a driver's simulation makes every program throw, with an
 * error code that CI's failure may have too. */
static bool could_be_mistaken(const Task *task, const Batch *batch)
{
    ARRAY_EACH (Test, test, batch->tests) {
        const Fault *expected = task_expected(task, test);
        if (expected->kind == KIND_EXCEPTION && simulated_can_show(expected))
            return true;
    }
    return false;
}

bool simulate_confirm_launch(const Context *context, const Build *build, const Batch *batch,
                             const Placement *placement, GError **error)
{
    if (!placement->device.simulated || !build->toolchain_on_path ||
        !could_be_mistaken(context->task, batch))
        return true;
    return exec_is_dry(context->exec) ||
           launch_empty_kernel(context, build->toolchain, placement, error);
}
