#include "job/job.h"

#include "base/pattern.h"
#include "base/text.h"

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
    {FIELD(Job, failures, FIELD_LIST), .schema = &failure_schema},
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
    return job->build_log && job->log->configure.tool == TOOL_UNKNOWN ? job->build_log : job->log;
}

const TestStep *job_step_of(const Job *job, const Failure *failure)
{
    bool ran_in_step =
        failure->step && failure->runner != RUNNER_BUILD && failure->runner != RUNNER_CONFIGURE;
    return ran_in_step ? job->log->steps->pdata[failure->step - 1] : NULL;
}

bool job_is_host_path(const char *value)
{
    return pattern_match("^(?:/(?![A-Z]\\w*(?: |$))|~|\\.\\.?/|[A-Za-z]:[/\\\\])", value, NULL);
}

/* configure.py's own directories go whatever their value; argparse also takes prefixes. */
static GStrv without_host_paths(char *const *args)
{
    GStrv kept = NULL;
    STRV_EACH (arg, args) {
        bool names_directory =
            pattern_match("^(?:-[wso]|--(?:builder|src|obj)[\\w-]*(?:=|$))", *arg, NULL);
        bool value_follows = arg[1] && **arg == '-' && !strchr(*arg, '=') &&
                             (strlen(*arg) == 2 || (*arg)[1] == '-') && *arg[1] != '-';
        const char *value = entry_value(text_or(text_after(*arg, "--cmake-opt="), *arg));
        if (value_follows && (names_directory || job_is_host_path(arg[1])))
            arg++;
        else if (!names_directory && !job_is_host_path(value))
            strv_add(&kept, *arg);
    }
    return kept;
}

static const Source *source_of(const Log *log)
{
    return log->source.commit ? &log->source : &log->workflow;
}

static bool same_repository(const char *a, const char *b)
{
    return !a || !b || g_ascii_strcasecmp(a, b) == 0;
}

static void settle_source(Job *job, const Source *known)
{
    const Log *log = job->log;
    const Source *own = source_of(log);
    const Source *built = own;
    if (job->build_log && source_of(job->build_log)->commit)
        built = source_of(job->build_log);
    else if (log->toolchain_used && log->workflow.commit)
        built = &log->workflow;

    job->repository =
        g_strdup(text_or(built->repository, text_or(log->workflow.repository, known->repository)));
    job->commit = g_strdup(text_or(built->commit, known->commit));
    job->parents = g_strdupv(
        !built->parents && text_equal(own->commit, job->commit) ? own->parents : built->parents);
    if (own->commit && !(text_equal(own->commit, job->commit) &&
                         same_repository(own->repository, job->repository)))
        schema_assign(&source_schema, &job->tests, own);
}

static void note_sources(Job *job, const Log *log, const char *label)
{
    STRV_EACH (entry, log->lines) {
        g_autofree char *fact = entry_name(*entry);
        g_autofree char *place = g_strconcat(label, ":", entry_value(*entry), NULL);
        bool from_build = strv_has(WORDS("configure", "compiler"), fact);
        if (from_build ? log == job_configure_log(job) : log == job->log)
            map_set(&job->sources, fact, place);
    }
}

GStrv job_missing(const Job *job, Supplied supplied)
{
    GStrv missing = NULL;
    const Log *configured = job_configure_log(job);
    const Failure *first = job->failures->len ? job->failures->pdata[0] : NULL;
    if (job->log->unexplained)
        strv_addf(&missing, "a step failed in a way that cirepro does not recognise: %s",
                  job->log->unexplained);
    if (!first || first->kind == KIND_INFRASTRUCTURE)
        return missing;
    if (!job->commit && !supplied.commit)
        strv_add(&missing, "the commit is not in this log; give it with --rev");
    if (job->configure.tool == TOOL_UNKNOWN)
        strv_add(
            &missing,
            "the configure options are not in this log; give the build job's log with --build-log");
    STRV_EACH (variable, configured->unresolved)
        strv_addf(
            &missing,
            "the configure line uses %s, whose value is not in this log; add its options with --option",
            *variable);
    if (configured->several_trees)
        strv_add(
            &missing,
            "CI configured several build trees, and these options may be those of another; check them");
    if (configured->merged_tip && !supplied.commit)
        strv_add(
            &missing,
            "CI merged a moving branch into the commit, so no commit names what it tested; choose one with --rev");
    if (!first->test && !failure_breaks_build(first) && !supplied.test)
        strv_add(&missing, "the failing test is not named in this log; give it with --test");
    if (first->runner == RUNNER_LIT && !first->command && first->kind == KIND_UNKNOWN)
        strv_add(
            &missing,
            "the test's output is not in this log, so only its name can be matched; give the whole log");
    return missing;
}

Job *job_from_logs(Log *log, Log *build_log, const char *url, gint64 run, const Source *known)
{
    Job *job = schema_new(&job_schema);
    job->log = log;
    job->build_log = build_log;
    job->url = g_strdup(url);
    job->run = run;
    job->name = g_strdup(log->name);
    job->os = g_strdup(text_or(log->os, build_log ? build_log->os : NULL));
    job->date = g_strdup(log->date);
    job->image = g_strdup(log->image);
    job->image_digest = g_strdup(log->image_digest);
    g_ptr_array_unref(job->failures);
    job->failures = g_ptr_array_ref(log->failures);
    device_complete(&job->device, &log->device);
    settle_source(job, known ? known : &(Source){0});

    const Log *configured = job_configure_log(job);
    schema_assign(&configure_schema, &job->configure, &configured->configure);
    strv_replace(&job->configure.environment,
                 NULL); /* mostly CI's own; a recipe picks from the log */
    strv_replace(&job->configure.args, without_host_paths(configured->configure.args));
    /* The only compiler that a test job names is the toolchain under test. */
    if (configured->configure.tool != TOOL_UNKNOWN || !log->toolchain_used)
        schema_assign(&compiler_schema, &job->compiler, &configured->compiler);
    job->artifact = g_strdup(log->toolchain_used);
    STRV_EACH (upload, log->uploads)
        if (!log->toolchain_used && text_after(*upload, "sycl_linux_"))
            text_set(&job->artifact, *upload);

    const TestStep *step = job->failures->len ? job_step_of(job, job->failures->pdata[0]) : NULL;
    job->environment = step ? g_strdupv(step->environment) : NULL;
    job->lit = step ? g_strdupv(step->lit) : NULL;
    job_learn_test_build(job, log);
    if (build_log)
        job_learn_test_build(job, build_log);
    note_sources(job, log, "log");
    if (build_log)
        note_sources(job, build_log, "build log");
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
            json_array_append_new(tests, json_text(failure->test));
        json_array_append_new(groups, json_pack("{s:o, s:o, s:o}", "kind",
                                                json_text(kind_names[first->kind]), "signature",
                                                json_text(first->signature), "tests", tests));
    }
    json_object_set_new(json, "groups", groups);
    return json;
}
