#include "fetch/link.h"

#include "base/pattern.h"
#include "base/text.h"

static const Field link_fields[] = {
    {FIELD(Link, repository, FIELD_TEXT)},
    {FIELD(Link, id, FIELD_TEXT)},
    {FIELD(Link, run, FIELD_TEXT)},
    {FIELD(Link, attempt, FIELD_TEXT)},
    {FIELD(Link, comment, FIELD_TEXT)},
    {FIELD(Link, url, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Link, link, link_fields, 0);

/* These follow OWNER/NAME/. Group 1 is the id, and group 2 the attempt. The
 * second number in runs/N/jobs/M is no job id, so that form names a run. */
static const struct {
    LinkKind kind;
    const char *pattern;
} github_paths[] = {
    {LINK_JOB, "^actions/runs/\\d+/job/(\\d+)"},
    {LINK_JOB, "[?&]check_run_id=(\\d+)"},
    {LINK_JOB, "^(?:actions/jobs|check-runs|runs|commit/\\w+/checks)/(\\d+)"},
    {LINK_RUN, "^actions/runs/(\\d+)(?:/attempts/(\\d+))?"},
    {LINK_COMMIT, "^(?:pull/\\d+/)?commits?/([0-9a-fA-F]{7,40})\\b"},
    {LINK_PULL, "^pulls?/(\\d+)"},
    {LINK_ISSUE, "^issues/(\\d+)"},
};

/* Each row has a page of Jenkins or Buildbot, and the address of its plain text. */
static const char *const plain_text_forms[][2] = {
    {"^(.*/job/[^/]+/\\d+)(?:/(?:console(?:Full)?|display/redirect)?)?(?:[?#].*)?$",
     "$1/consoleText"},
    {"^(.*?)/#/?(builders/\\d+/builds/\\d+/steps/\\d+/logs/[\\w-]+)$", "$1/api/v2/$2/raw"},
    {"^((?!.*/api/).*/builders/[^/]+/builds/\\d+/steps/[^/]+/logs/[\\w-]+)$", "$1/text"},
};

static const char *path_under(const char *url, const char *base, const char *infix)
{
    size_t length = strlen(base);
    if (g_ascii_strncasecmp(url, base, length) != 0)
        return NULL;
    return text_after(url + length, infix);
}

static bool read_github_path(const char *path, Link *link)
{
    Match repository;
    Match match;
    if (!pattern_match("^(\\w[\\w.-]*/(?!\\.\\.?/)[\\w.-]+)/", path, &repository))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(github_paths); i++) {
        if (!pattern_match(github_paths[i].pattern, match_rest(&repository), &match))
            continue;
        *link = (Link){.kind = github_paths[i].kind,
                       .repository = match_group(&repository, 1),
                       .id = match_group(&match, 1),
                       .run = pattern_capture("^actions/runs/(\\d+)/job/", match_rest(&repository)),
                       .attempt = match_group(&match, 2),
                       .comment = pattern_capture("#issuecomment-(\\d+)", path)};
        return true;
    }
    return false;
}

static char *classic_jenkins_url(const char *url)
{
    Match match;
    if (!pattern_match("^(.*)/blue/organizations/jenkins/([^/]+)/detail/([^/]+)/(\\d+)", url,
                       &match))
        return g_strdup(url);
    g_autofree char *root = match_group(&match, 1);
    g_autofree char *pipeline = match_group(&match, 2);
    g_autofree char *branch = match_group(&match, 3);
    g_autofree char *jobs = text_replace(pipeline, "%2F", "/job/");
    /* A pipeline without branches repeats its own name in the place of one. */
    if (!text_equal(text_basename(jobs), branch))
        text_take(&jobs, g_strconcat(jobs, "/job/", branch, NULL));
    return g_strdup_printf("%s/job/%s/%" G_GINT64_FORMAT, root, jobs, match_number(&match, 4));
}

Link *link_parse(const char *text, const char *server, const char *api)
{
    g_autofree char *bare = pattern_replace("^[\\s<]+|[\\s>]+$", text, "");
    g_autofree char *url =
        pattern_replace("(?i)^(?:https?://)?(?:www\\.)?(?=github\\.com/)", bare, "https://");
    if (!pattern_match("(?i)^https?://", url, NULL))
        return NULL;

    Link *link = link_new();
    const char *paths[] = {
        path_under(url, api, "/repos/"), path_under(url, "https://api.github.com", "/repos/"),
        path_under(url, server, "/"), path_under(url, "https://github.com", "/")};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (paths[i] && read_github_path(paths[i], link))
            return link;

    link->url = classic_jenkins_url(url);
    for (size_t i = 0; i < G_N_ELEMENTS(plain_text_forms) && !strstr(url, "/actions/runs/"); i++)
        text_take(&link->url,
                  pattern_replace(plain_text_forms[i][0], link->url, plain_text_forms[i][1]));
    return link;
}
