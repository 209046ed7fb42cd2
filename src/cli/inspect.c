/* The command `inspect` says what CI did and what failed, and runs nothing. */
#include "cli/cli.h"
#include "job/load.h"

Job *cli_load_job(const Options *options, GError **error)
{
    return job_load(&(JobRequest){options->arguments[0], options->build_log, options->job}, error);
}

int command_inspect(const Options *options, GError **error)
{
    g_autoptr(Job) job = cli_load_job(options, error);
    if (!job)
        return FAILED;
    if (options->json)
        output_json(job_to_json(job));
    else
        report_job(job);
    return 0;
}
