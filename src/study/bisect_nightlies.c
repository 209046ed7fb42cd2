#include "study/bisect_nightlies.h"

#include "base/text.h"
#include "base/ui.h"
#include "fetch/prebuilt.h"
#include "recipe/task.h"
#include "source/history.h"

static GPtrArray *list_nightlies(const Recipe *recipe, const Commit *oldest, GError **error)
{
    g_autoptr(Profile) profile = profile_load(recipe->profile, error);
    if (!profile)
        return NULL;
    g_autofree char *repository = recipe_repository(recipe);
    if (!profile->nightly_asset || !repository) {
        fail(error, ERROR_USAGE, "the %s profile knows no nightlies", profile->name);
        return NULL;
    }
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(oldest->time);
    g_autofree char *since = g_date_time_format(start, "%F");
    return prebuilt_list_nightlies(repository, profile->nightly_asset, since, error);
}

static CandidateList nightlies_on_line(const GPtrArray *nightlies, const GPtrArray *line)
{
    CandidateList candidates = {CANDIDATE_NIGHTLIES};
    ARRAY_EACH (Commit, commit, line) {
        ARRAY_EACH (Prebuilt, nightly, nightlies) {
            if (!text_equal(nightly->commit, commit->id))
                continue;
            strv_add(&candidates.names, nightly->name);
            strv_add(&candidates.commits, nightly->commit);
            break;
        }
    }
    return candidates;
}

static guint place_on_line(const GPtrArray *line, const char *id)
{
    guint place = 0;
    while (!text_equal(((const Commit *)line->pdata[place])->id, id))
        place++;
    return place;
}

/* Nightlies are built with other options, so one that passes proves nothing unless another fails.
 */
static void cut_line(GPtrArray *line, const CandidateList *candidates, const BoundarySearch *search)
{
    if (search_has_boundary(search)) {
        guint bad = place_on_line(line, candidates->commits[search->first_bad]);
        guint good = place_on_line(line, candidates->commits[search->last_good]);
        g_ptr_array_set_size(line, (int)bad + 1);
        g_ptr_array_remove_range(line, 0, good);
        return;
    }
    guint oldest = place_on_line(line, candidates->commits[0]);
    if (search->end == SEARCH_GOOD_END_FAILS && oldest > 0)
        g_ptr_array_set_size(line, (int)oldest + 1);
}

bool bisect_narrow_by_nightlies(const Bisector *bisector, GPtrArray *line, GError **error)
{
    g_autoptr(GPtrArray) nightlies = list_nightlies(bisector->recipe, line->pdata[0], error);
    if (!nightlies)
        return false;
    g_auto(CandidateList) candidates = nightlies_on_line(nightlies, line);
    if (strv_count(candidates.names) > 1) {
        BoundarySearch search;
        if (!bisector_search(bisector, &candidates, &search, error))
            return false;
        cut_line(line, &candidates, &search);
    }
    ui_note("after the nightlies, %u commit%s may be the first bad one", line->len - 1,
            text_plural(line->len - 1));
    return true;
}
