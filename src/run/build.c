/* A source build of just what the failures need, in a workspace that later runs reuse. */
#include "base/shell.h"
#include "run/ctest_file.h"
#include "run/doctor.h"
#include "run/leftovers.h"
#include "run/step.h"
#include "run/undeclared.h"
#include "run/workspace.h"

bool build_has_target(const Run *run, const char *target)
{
    g_autofree char *path = path_join(run->build_directory, "build.ninja");
    g_autofree char *alone = g_strconcat("\nbuild ", target, ":", NULL);
    g_autofree char *with_others = g_strconcat("\nbuild ", target, " ", NULL);
    return run->plan || file_contains(path, alone) || file_contains(path, with_others);
}

static GStrv wanted_targets(const Run *run)
{
    GStrv targets = g_strdupv(run->recipe->targets);
    ARRAY_EACH (Batch, batch, run->batches) {
        const Suite *suite = batch->suite;
        STRV_EACH (target, (suite->standalone ? run->profile->toolchain_targets : suite->targets))
            strv_add_once(&targets, *target);
        if (suite->standalone || suite->targets ||
            (suite->runner == RUNNER_LIT && run->recipe->targets))
            continue;
        ARRAY_EACH (TestResult, test, batch->tests)
            strv_add_once(&targets, suite->runner == RUNNER_GTEST && test->expected.program
                                        ? test->expected.program
                                        : "all");
    }
    return targets;
}

static GStrv ctest_names(const Run *run)
{
    GStrv names = NULL;
    ARRAY_EACH (Batch, batch, run->batches)
        ARRAY_EACH (TestResult, test, batch->tests)
            if (batch->suite->runner == RUNNER_CTEST)
                strv_add(&names, test->test);
    return names;
}

/* What a failed step showed: its failure of the given target if it has one, or else its first. */
static Observation *observe_break(const StepOutput *output, Runner runner, const char *target,
                                  GError **error)
{
    if (text_has(output->text, "No space left on device")) {
        fail(error, ERROR_SYSTEM,
             "the disk is full; `cirepro cache prune --all` frees some. See %s", output->log_path);
        return NULL;
    }
    g_autoptr(Log) log = log_parse(output->text, strlen(output->text));
    const Failure *chosen = NULL;
    ARRAY_EACH (Failure, failure, log->failures)
        if (!chosen ||
            (target && text_equal(failure->test, target) && !text_equal(chosen->test, target)))
            chosen = failure;
    g_autofree char *last = text_last_lines(output->text, 1);
    if (!chosen)
        return observation_not_run(output->text, "the build broke here first: %.300s (see %s)",
                                   last, output->log_path);
    Failure *failure = failure_copy(chosen);
    failure->runner = runner;
    return observation_failed(failure, output->text);
}

static bool configure(Run *run, const Workspace *workspace, char *const *argv, GError **error)
{
    bool is_the_question = false;
    ARRAY_EACH (TestResult, test, run->build_failures)
        is_the_question |= test->expected.runner == RUNNER_CONFIGURE;
    g_autofree char *command = strv_join("\n", argv);
    g_autofree char *state = g_strconcat(run->source.id, "\n", command, NULL);
    if (!run->plan && !is_the_question && mark_is(run->build_directory, CONFIGURED_MARK, state))
        return true;
    g_autoptr(Reconfiguration) earlier = NULL;
    if (!run->plan &&
        !(mark_write(run->build_directory, CONFIGURED_MARK, NULL, error) &&
          undeclared_expire_outputs(run->build_directory, run->source_directory, error) &&
          (earlier = reconfiguration_begin(run->build_directory, error))))
        return false;

    g_auto(GStrv) variables = g_strdupv(run->recipe->configure.environment);
    map_set(&variables, "CC", run->cc);
    map_set(&variables, "CXX", run->cxx);
    g_autoptr(StepOutput) output = step_run(run,
                                            &(Step){.label = "configure",
                                                    .argv = argv,
                                                    .variables = variables,
                                                    .directory = workspace->directory},
                                            error);
    if (!output || run->plan)
        return output;
    if (!reconfiguration_end(earlier, error))
        return false;
    if (output->status)
        return (run->broken = observe_break(output, RUNNER_CONFIGURE, NULL, error));
    g_free(step_query(run, WORDS("ninja", "-C", run->build_directory, "-t", "cleandead")));
    return mark_write(run->build_directory, CONFIGURED_MARK, state, error);
}

/* Takes out what earlier tests wrote, and the build's copies of files that this commit lacks. */
static bool tidy(const Run *run, const Workspace *workspace, GError **error)
{
    if (!leftovers_remove_from_sources(workspace->sources, error) ||
        !leftovers_remove_from_build(run->build_directory, error))
        return false;
    g_auto(GStrv) leaving = workspace_files_not_in(workspace, &run->source);
    return undeclared_remove_copies(run->build_directory, leaving, error);
}

/* failed_in_ci, which may be NULL, is the target whose failure is looked for. */
static Observation *build(Run *run, char *const *targets, const char *failed_in_ci, GError **error)
{
    g_auto(GStrv) argv = g_strdupv(WORDS("ninja", "-C", run->build_directory));
    strv_addf(&argv, "-j%" G_GINT64_FORMAT,
              run->overrides->jobs ? run->overrides->jobs : doctor_build_jobs(run->profile));
    strv_extend(&argv, targets);
    /* A check-* target builds a suite's tools and then runs it: lit is told to run nothing. */
    bool checks = false;
    STRV_EACH (target, targets)
        checks |= text_after(*target, "check") != NULL;
    char **no_tests = WORDS("LIT_FILTER=^$", "LIT_OPTS=--allow-empty-runs");

    /* Each build is sized to the whole machine, so they take turns. */
    g_autofree char *machine = g_strconcat("the processors of ", g_get_host_name(), NULL);
    g_autoptr(Lock) turn = run->plan ? NULL : lock_take(machine, LOCK_EXCLUSIVE, error);
    g_autoptr(StepOutput) output =
        turn || run->plan
            ? step_run(
                  run,
                  &(Step){.label = "build", .argv = argv, .variables = checks ? no_tests : NULL},
                  error)
            : NULL;
    if (!output)
        return NULL;
    return output->status ? observe_break(output, RUNNER_BUILD, failed_in_ci, error)
                          : observation_new(OUTCOME_PASSED, output->text);
}

static bool judge_build_failures(Run *run, GError **error)
{
    ARRAY_EACH (TestResult, test, run->build_failures) {
        g_autoptr(Observation) seen =
            test->expected.runner == RUNNER_CONFIGURE
                ? observation_new(OUTCOME_PASSED, NULL)
                : build(run, WORDS(text_or(test->test, "all")), test->test, error);
        if (!seen)
            return false;
        seen->other_compiler = run->other_compiler;
        run_cast_doubt(run, test, seen);
        test_result_add(test, seen);
    }
    return true;
}

/* A plan cannot know which of them this commit has. */
static void plan_other_targets(Run *run, char *const *targets)
{
    g_autofree char *names = shell_join(targets);
    g_autofree char *ninja = shell_join(WORDS("env", "LIT_FILTER=^$", "LIT_OPTS=--allow-empty-runs",
                                              "ninja", "-C", run->build_directory));
    if (run->image)
        plan_comment(run, "OPEN: also those that exist of %s", names);
    else
        g_string_append_printf(run->plan, "for target in %s; do %s \"$target\" || true; done\n",
                               names, ninja);
}

static bool build_for_tests(Run *run, char *const *wanted, GError **error)
{
    /* Eras differ in their targets. If the first one is not there, all is built. */
    g_auto(GStrv) targets = NULL;
    STRV_EACH (target, wanted)
        if (target == wanted || (!run->plan && build_has_target(run, *target)))
            strv_add_once(&targets, build_has_target(run, *target) ? *target : "all");
    g_autoptr(Observation) seen = build(run, targets, NULL, error);
    if (!seen)
        return false;
    if (run->plan && wanted[1])
        plan_other_targets(run, wanted + 1);
    if (seen->outcome != OUTCOME_PASSED)
        run->broken = g_steal_pointer(&seen);
    return true;
}

bool build_from_source(Run *run, GError **error)
{
    if (!run->cxx && !compiler_choose(run, error))
        return false;
    g_auto(GStrv) targets = wanted_targets(run);
    g_autofree char *options = strv_join("\n", run->recipe->configure.args);
    g_autofree char *variables = strv_join("\n", run->recipe->configure.environment);
    g_auto(GStrv) ctests = ctest_names(run);
    g_auto(GStrv) needs = g_strdupv(targets);
    strv_extend(&needs, ctests);
    g_autofree char *contents = run->build_failures->len ? NULL : strv_join(" ", needs);
    const Difference *image = run->image ? result_row(run->result->setup, "image") : NULL;
    g_autofree char *identity = g_strjoin(
        "\n", run->profile->name, text_or(run->recipe->configure.directory, ""), options, run->cxx,
        text_or(run->compiler_version, ""), run->other_compiler ? "substitute" : "",
        text_or(run->toolchain, ""), image ? image->local : "", variables, NULL);
    g_autoptr(Workspace) workspace =
        workspace_open(run, "builds", &run->source, identity, contents, error);
    if (!workspace)
        return false;
    run->source_directory = g_strdup(workspace->sources);
    run->build_directory = path_join(workspace->directory, "build");
    const Batch *first = run->batches->len ? run->batches->pdata[0] : NULL;
    if (!run->plan && !run->image && !file_exists(run->build_directory))
        doctor_warn_before_build(run->profile,
                                 first && first->suite->devices ? first->wanted : NULL);
    if (!workspace->shared && !((run->plan || tidy(run, workspace, error)) &&
                                workspace_check_out(run, workspace, &run->source, NULL, error)))
        return false;
    if (file_exists_in(run->source_directory, ".gitmodules"))
        run_note(run, "this commit has submodules, which cirepro does not check out");
    g_auto(GStrv) argv = configure_command(run, error);
    if (!argv || workspace->shared)
        return argv;

    if (!configure(run, workspace, argv, error))
        return false;
    if (!run->broken && !judge_build_failures(run, error))
        return false;
    if (!run->plan)
        ctest_file_add_targets(run->build_directory, ctests, &targets);
    if (!run->broken && targets && !build_for_tests(run, targets, error))
        return false;
    return (run->plan || (leftovers_mark(run->build_directory, error) &&
                          leftovers_mark(run->source_directory, error))) &&
           (run->broken || workspace_publish(run, workspace, error));
}
