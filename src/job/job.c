#include "job/job.h"

#include "base/pattern.h"
#include "base/text.h"
#include "job/writeup.h"

static const Field test_build_fields[] = {
    {FIELD(TestBuild, lit, FIELD_MAP), .pattern = "^\\w[\\w-]*$", .expected = "a parameter's name"},
    {FIELD(TestBuild, options, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(TestBuild, test_build, test_build_fields, 0);

static const Field job_fields[] = {
    {FIELD(Job, url, FIELD_TEXT)},
    {FIELD(Job, name, FIELD_TEXT)},
    {FIELD(Job, repository, FIELD_TEXT)},
    {FIELD(Job, commit, FIELD_TEXT)},
    {FIELD(Job, parents, FIELD_WORDS)},
    {FIELD(Job, tests, FIELD_OBJECT), .schema = &source_schema},
    {FIELD(Job, os, FIELD_TEXT)},
    {FIELD(Job, date, FIELD_TEXT)},
    {FIELD(Job, configure, FIELD_OBJECT), .schema = &configure_schema},
    {FIELD(Job, compiler, FIELD_OBJECT), .schema = &compiler_schema},
    {FIELD(Job, image, FIELD_TEXT)},
    {FIELD(Job, image_digest, FIELD_TEXT)},
    {FIELD(Job, device, FIELD_OBJECT), .schema = &device_schema},
    {FIELD(Job, environment, FIELD_MAP)},
    {FIELD(Job, lit, FIELD_MAP)},
    {FIELD(Job, artifact, FIELD_TEXT)},
    {FIELD(Job, binaries, FIELD_TEXT)},
    {FIELD(Job, test_build, FIELD_OBJECT), .schema = &test_build_schema},
    {FIELD(Job, run, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Job, attempt, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Job, failures, FIELD_LIST), .schema = &failure_schema},
    {FIELD(Job, last_lines, FIELD_WORDS)},
    {FIELD(Job, sources, FIELD_MAP)},
    {FIELD(Job, missing, FIELD_WORDS)},
    {0},
};
static const Schema job_schema = {"job", sizeof(Job), NULL, job_fields, 0};

void job_free(Job *job)
{
    log_free(job->log);
    log_free(job->build_log);
    schema_free(&job_schema, job);
}

const Log *job_configure_log(const Job *job)
{
    if (job->build_log && job->log->configure.tool == TOOL_UNKNOWN)
        return job->build_log;
    return job->log;
}

const TestStep *job_step_of(const Job *job, const Test *test)
{
    if (!test->step || test_phase(test) != PHASE_TEST)
        return NULL;
    return job->log->steps->pdata[test->step - 1];
}

const TestStep *test_build_step(const Log *builder, const Log *log)
{
    ARRAY_EACH (TestStep, step, builder->steps) {
        if (log->binaries_used && text_equal(step->upload, log->binaries_used))
            return step;
        if (builder == log && step->options)
            return step;
    }
    return NULL;
}

bool job_built_for(const Log *candidate, const Log *log)
{
    return candidate != log && candidate->configure.tool != TOOL_UNKNOWN &&
           strv_has(candidate->uploads, log->toolchain_used);
}

/* configure.py's options for CI's own directories. argparse also takes the start of a name. */
static bool is_directory_option(const char *word)
{
    return pattern_match("^(?:-[wso]|--(?:builder|src|obj)[\\w-]*(?:=|$))", word, NULL);
}

/* An MSVC flag such as /MD is no path. */
static bool is_host_path(const char *value)
{
    return pattern_match("^(?:/(?![A-Z]\\w*(?: |$))|~|\\.\\.?/|[A-Za-z]:[/\\\\])", value, NULL);
}

static bool value_is_next_word(char *const *arg)
{
    return arg[1] && *arg[1] != '-' && pattern_match("^(?:-[^=]|--[^=]*)$", *arg, NULL);
}

static GStrv without_host_paths(char *const *args)
{
    GStrv kept = NULL;
    STRV_EACH (arg, args) {
        bool names_directory = is_directory_option(*arg);
        const char *value = entry_value(text_or(text_after(*arg, "--cmake-opt="), *arg));
        if (value_is_next_word(arg) && (names_directory || is_host_path(arg[1])))
            arg++;
        else if (!names_directory && !is_host_path(value))
            strv_add(&kept, *arg);
    }
    return kept;
}

static const Source *source_of(const Log *log)
{
    if (log->source.commit)
        return &log->source;
    return &log->workflow;
}

static bool same_repository(const char *a, const char *b)
{
    return !a || !b || g_ascii_strcasecmp(a, b) == 0;
}

/* A test job may check out other tests than those of the commit that its toolchain was built from.
 */
static const Source *source_of_toolchain(const Job *job)
{
    const Log *log = job->log;
    if (job->build_log && source_of(job->build_log)->commit)
        return source_of(job->build_log);
    if (log->toolchain_used && log->workflow.commit)
        return &log->workflow;
    return source_of(log);
}

static void settle_source(Job *job, const Source *known)
{
    const Source *own = source_of(job->log);
    const Source *built = source_of_toolchain(job);
    const char *repository = text_or(built->repository, job->log->workflow.repository);
    job->repository = g_strdup(text_or(repository, known->repository));
    job->commit = g_strdup(text_or(built->commit, known->commit));

    const Source *stated = &job->log->stated;
    if (!job->commit && stated->commit && same_repository(stated->repository, job->repository)) {
        job->commit = g_strdup(stated->commit);
        text_set_if_unknown(&job->repository, stated->repository);
    }

    bool same_commit = text_equal(own->commit, job->commit);
    job->parents = g_strdupv(built->parents);
    if (!job->parents && same_commit)
        job->parents = g_strdupv(own->parents);
    if (own->commit && !(same_commit && same_repository(own->repository, job->repository)))
        schema_assign(&source_schema, &job->tests, own);
}

static void settle_machine(Job *job)
{
    const Log *log = job->log;
    job->os = g_strdup(log->os);
    if (job->build_log)
        text_set_if_unknown(&job->os, job->build_log->os);
    job->image = g_strdup(log->image);
    job->image_digest = g_strdup(log->image_digest);
    device_complete(&job->device, &log->device);
}

static const char *uploaded_linux_toolchain(const Log *log)
{
    const char *last = NULL;
    STRV_EACH (upload, log->uploads)
        if (text_after(*upload, "sycl_linux_"))
            last = *upload;
    return last;
}

/* CMake's variables are left out, since most are CI's own. A recipe picks them from the log. */
static void settle_build(Job *job)
{
    const Log *log = job->log;
    const Log *configured = job_configure_log(job);
    job->configure.tool = configured->configure.tool;
    job->configure.directory = g_strdup(configured->configure.directory);
    job->configure.args = without_host_paths(configured->configure.args);

    /* The only compiler that a test job names is the toolchain under test. */
    if (configured->configure.tool != TOOL_UNKNOWN || !log->toolchain_used)
        schema_assign(&compiler_schema, &job->compiler, &configured->compiler);
    job->artifact = g_strdup(text_or(log->toolchain_used, uploaded_linux_toolchain(log)));
}

static const Failure *first_failure(const Job *job)
{
    if (!job->failures->len)
        return NULL;
    return job->failures->pdata[0];
}

static void settle_failures(Job *job)
{
    g_ptr_array_unref(job->failures);
    job->failures = g_ptr_array_ref(job->log->failures);
    job->last_lines = g_strdupv(job->log->last_lines);
    const Failure *first = first_failure(job);
    if (!first)
        return;
    const TestStep *step = job_step_of(job, &first->what);
    if (!step)
        return;
    job->environment = g_strdupv(step->environment);
    job->lit = g_strdupv(step->lit);
}

static void note_sources(Job *job, const Log *log, const char *label)
{
    STRV_EACH (entry, log->lines) {
        g_autofree char *fact = entry_name(*entry);
        g_autofree char *place = g_strconcat(label, ":", entry_value(*entry), NULL);
        const Log *believed = job->log;
        if (strv_has(WORDS("configure", "compiler"), fact))
            believed = job_configure_log(job);
        if (log == believed)
            map_set(&job->sources, fact, place);
    }
}

static void add_missing_of_build(const Job *job, Supplied supplied, GStrv *missing)
{
    const Log *configured = job_configure_log(job);
    if (!job->commit && !supplied.commit)
        strv_add(missing, "the commit is not in this log; give it with --rev");
    if (job->configure.tool == TOOL_UNKNOWN)
        strv_add(missing, "the configure options are not in this log; give the build job's log "
                          "with --build-log");
    STRV_EACH (variable, configured->unresolved)
        strv_addf(missing,
                  "the configure line uses %s, whose value is not in this log; add its options "
                  "with --option",
                  *variable);
    if (configured->several_trees)
        strv_add(missing, "CI configured several build trees, and these options may be those of "
                          "another; check them");
    if (configured->merged_tip && !supplied.commit)
        strv_add(missing, "CI merged a moving branch into the commit, so no commit names what it "
                          "tested; choose one with --rev");
}

static void add_missing_of_failure(const Failure *failure, Supplied supplied, GStrv *missing)
{
    if (!failure->what.name && !fault_breaks_build(&failure->fault) && !supplied.test)
        strv_add(missing, "the failing test is not named in this log; give it with --test");
    if (test_runner(&failure->what) == RUNNER_LIT && !failure->fault.command &&
        failure->fault.kind == KIND_UNKNOWN)
        strv_add(missing, "the test's output is not in this log, so only its name can be matched; "
                          "give the whole log");
}

GStrv job_missing(const Job *job, Supplied supplied)
{
    GStrv missing = NULL;
    if (job->log->unexplained)
        strv_addf(&missing, "a step failed in a way that cirepro does not recognise: %s",
                  job->log->unexplained);
    const char *run = writeup_linked_run(job->log);
    if (run && !job->run)
        strv_addf(&missing, "the text links only to a run; pass that URL, %s, in place of the text",
                  run);
    const Failure *first = first_failure(job);
    if (!first || job->log->unexplained || first->fault.kind == KIND_INFRASTRUCTURE)
        return missing;
    add_missing_of_build(job, supplied, &missing);
    add_missing_of_failure(first, supplied, &missing);
    return missing;
}

Job *job_from_logs(Log *log, Log *build_log, const char *url, gint64 run, const Source *known)
{
    static const Source nothing_known;
    Job *job = schema_new(&job_schema);
    job->log = log;
    job->build_log = build_log;
    job->url = g_strdup(url);
    job->run = run;
    job->name = g_strdup(log->name);
    job->date = g_strdup(log->date);
    settle_source(job, known ? known : &nothing_known);
    settle_machine(job);
    settle_build(job);
    settle_failures(job);

    job_learn_test_build(job, log);
    note_sources(job, log, "log");
    if (build_log) {
        job_learn_test_build(job, build_log);
        note_sources(job, build_log, "build log");
    }
    job->missing = job_missing(job, (Supplied){0});
    return job;
}

json_t *job_to_json(const Job *job)
{
    json_t *json = schema_to_json(&job_schema, job);
    json_t *groups = json_array();
    g_autoptr(GPtrArray) grouped = failures_group(job->failures);
    ARRAY_EACH (GPtrArray, group, grouped) {
        const Failure *first = group->pdata[0];
        json_t *tests = json_array();
        ARRAY_EACH (Failure, failure, group)
            json_array_append_new(tests, json_text(failure->what.name));
        json_array_append_new(
            groups, json_pack("{s:o, s:o, s:o}", "kind", json_text(kind_names[first->fault.kind]),
                              "signature", json_text(first->fault.signature), "tests", tests));
    }
    json_object_set_new(json, "groups", groups);
    return json;
}

bool job_lacks_test_build(const Job *job)
{
    return job->binaries && !job->test_build.lit && !job->test_build.options;
}

/* A test that did not compile in the build job fails in this one for want of its binary. The build
 * job may have compiled it in several steps, and a log keeps one of any failures that are alike. */
static void learn_build_error(Failure *failure, const Log *builder, const TestStep *step)
{
    ARRAY_EACH (Failure, broken, builder->failures) {
        bool of_step = broken->what.step && builder->steps->pdata[broken->what.step - 1] == step;
        if (broken != failure && broken->fault.message &&
            text_equal(broken->what.name, failure->what.name) &&
            (of_step || !failure->fault.build_error))
            text_take(&failure->fault.build_error,
                      message_without_directories(broken->fault.message, ""));
    }
}

void job_learn_test_build(Job *job, const Log *builder)
{
    text_set(&job->binaries, job->log->binaries_used);
    const TestStep *step = test_build_step(builder, job->log);
    if (!step)
        return;
    ARRAY_EACH (Failure, failure, job->failures)
        if (fault_lacks_binary(&failure->fault))
            learn_build_error(failure, builder, step);
    strv_replace(&job->test_build.lit, g_strdupv(step->lit));
    strv_replace(&job->test_build.options, g_strdupv(step->options));
    /* A job that only runs such a suite never checks it out. */
    if (step->options && builder != job->log)
        schema_assign(&source_schema, &job->tests, &builder->source);
}
