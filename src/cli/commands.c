/* Every command, grouped by the question that it answers, in the order of --help. */
#include "cli/cli.h"

#define READS_LOG (TAKES_LOG | TAKES_JOB)
#define ON_RECIPE (TAKES_RECIPE | READS_LOG | TAKES_PROFILE)
#define RECIPE_OR_LOG "[RECIPE|LOG]", 0, 1
#define SETUP (TAKES_SETUP | TAKES_CONDITIONS | TAKES_SOURCE | TAKES_RUNTIME)
#define REPEATS (TAKES_REPEATS | TAKES_BUDGET)
#define REPLAYS (TAKES_TEST | SETUP | TAKES_REV | TAKES_CHANGE | REPEATS)
#define REPORTS (TAKES_MARKDOWN | TAKES_REPORTS)

const CliCommand cli_commands[] = {
    {"triage", command_triage, "LOG", 1, 1,
     TAKES_JOB | TAKES_TEST | TAKES_TRIAGE | TAKES_BUDGET | TAKES_MARKDOWN,
     "Say whether each failure is new, old or flaky; build nothing",
     "  cirepro triage https://github.com/intel/llvm/pull/NUMBER\n"
     "  cirepro triage https://github.com/intel/llvm/actions/runs/RUN --markdown comment.md\n",
     .question = "What failed, and is it my change?", .usual = "job markdown issue"},
    {"inspect", command_inspect, "LOG", 1, 1, READS_LOG,
     "Say what CI did and what failed; run nothing",
     "  cirepro inspect https://github.com/intel/llvm/pull/NUMBER\n"
     "  gh run view RUN --log | cirepro inspect - --job 'Gen12'\n"},
    {"run", command_replay, "[LOG|RECIPE]", 0, 1,
     ON_RECIPE | REPLAYS | TAKES_VERDICT | TAKES_PLAN | SAVES_RESULT | REPORTS,
     "Reproduce a failed CI job here, and give a verdict",
     "  cirepro run https://github.com/intel/llvm/actions/runs/RUN/job/JOB --source ~/llvm\n"
     "  cirepro run e2e.log --build-log build.log --repeat 30 --baseline\n",
     .question = "Does it fail here too?", .usual = "source job test device repeat output yes"},
    {"recipe", command_recipe, "LOG", 1, 1,
     READS_LOG | TAKES_PROFILE | TAKES_TEST | TAKES_REV | SAVES_RECIPE,
     "Write the recipe for a failed job",
     "  cirepro recipe e2e.log --build-log build.log -o recipe.yaml\n"},
    {"replay", command_replay, RECIPE_OR_LOG,
     ON_RECIPE | REPLAYS | TAKES_VERDICT | TAKES_PLAN | SAVES_RESULT | REPORTS,
     "Run a recipe, and give a verdict",
     "  cirepro replay recipe.yaml --device opencl:cpu -o result.json\n"
     "  cirepro replay recipe.yaml --source ~/llvm --working-tree --expect not-reproduced\n",
     .usual = "source working-tree build patch rev device repeat output yes"},
    {"provoke", command_provoke, RECIPE_OR_LOG, ON_RECIPE | REPLAYS | SAVES_RECIPE,
     "Find neighbours or noise that make a hiding failure show",
     "  cirepro provoke recipe.yaml --budget 30m -o provoked.yaml\n",
     .usual = "budget output source device"},
    {"matrix", command_matrix, RECIPE_OR_LOG,
     ON_RECIPE | REPLAYS | TAKES_MATRIX | TAKES_HOST | TAKES_PLAN | SAVES_MATRIX | REPORTS,
     "Run a recipe on every device, or across the factors that you name",
     "  cirepro matrix recipe.yaml --host local --host gpu-box --html matrix.html\n"
     "  cirepro matrix recipe.yaml --vary compiler=gcc,clang --vary option.shared-libs=on,off\n",
     .question = "What causes it?", .usual = "vary host repeat source html output"},
    {"compare", command_compare, "RESULT...", 1, G_MAXUINT, SAVES_MATRIX | REPORTS,
     "Show results made anywhere as one table",
     "  cirepro compare mine.json theirs.json --markdown comment.md\n"},
    {"explain", command_explain, RECIPE_OR_LOG, ON_RECIPE | REPLAYS | SAVES_RECIPE | TAKES_MARKDOWN,
     "Find which factors the failure needs",
     "  cirepro explain recipe.yaml --budget 2h -o reduced.yaml\n",
     .usual = "budget output source markdown"},
    {"bisect", command_bisect, RECIPE_OR_LOG,
     ON_RECIPE | TAKES_TEST | SETUP | REPEATS | TAKES_BISECT | TAKES_MARKDOWN,
     "Find the first commit or toolchain with the failure",
     "  cirepro bisect https://github.com/intel/llvm/actions/runs/RUN/job/JOB\n"
     "  cirepro bisect recipe.yaml --good HEAD~200 --patch test.patch --nightlies\n"
     "  cirepro bisect recipe.yaml --toolchains dpcpp-6.0,dpcpp-6.1,dpcpp-6.2\n",
     .usual = "good bad patch source nightlies toolchains"},
    {"shell", command_shell, RECIPE_OR_LOG,
     ON_RECIPE | TAKES_TEST | SETUP | TAKES_REV | TAKES_CHANGE | TAKES_SHELL,
     "Open a shell where the test fails",
     "  cirepro shell recipe.yaml\n"
     "  cirepro shell recipe.yaml --gdb\n",
     .usual = "gdb test source working-tree build device"},
    {"quarantine", command_quarantine, "RESULT...", 1, G_MAXUINT, TAKES_QUARANTINE | TAKES_SOURCE,
     "Print a patch that disables the test where it fails",
     "  cirepro quarantine matrix.json --tracker https://github.com/intel/llvm/issues/NUMBER\n"
     "  cirepro quarantine a.json b.json --tracker NUMBER --source ~/llvm -o disable.patch\n",
     .question = "How do I hand it on?"},
    {"bundle", command_bundle, RECIPE_OR_LOG, ON_RECIPE | REPLAYS | TAKES_BUNDLE,
     "Write a reproducer that needs no cirepro",
     "  cirepro bundle recipe.yaml -o reproducer\n"
     "  cirepro bundle recipe.yaml -o reproducer --reduce --good-device opencl:cpu\n",
     .usual = "output test reduce simulate"},
    {"devices", command_devices, "", 0, 0, TAKES_HOST | TAKES_RUNTIME,
     "List the Level Zero and OpenCL devices",
     "  cirepro devices\n"
     "  cirepro devices --toolchain ~/dpcpp\n"
     "  cirepro devices --host gpu-box\n",
     .question = "Is this machine ready?"},
    {"doctor", command_doctor, RECIPE_OR_LOG, ON_RECIPE | TAKES_RUNTIME,
     "Check that this machine can build and test", "  cirepro doctor recipe.yaml\n"},
    {"cache", command_cache, "[list|prune]", 0, 1, TAKES_CACHE,
     "List or prune the builds, toolchains and logs that are kept",
     "  cirepro cache\n"
     "  cirepro cache prune --older-than 7\n"},
    {"cell", command_cell, "", 0, 0, 0, NULL, ""},
    {"probe", command_probe, "BACKEND", 1, 1, 0, NULL, ""},
    {0},
};
