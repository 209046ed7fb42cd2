/* This file keeps, of CI's order of tests, the part around a recipe's failures. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "recipe/distil.h"

/* A recipe has one set of settings, so it has the order of one step. */
static const RunOrder *order_of_recipe(const Recipe *recipe, const Job *job)
{
    ARRAY_EACH (Failure, failure, job->failures) {
        const Failure *first = recipe->failures->pdata[0];
        if (!first->test || !text_equal(failure->test, first->test))
            continue;
        ARRAY_EACH (RunOrder, order, job->log->orders)
            if (order->step == failure->step && strv_has(order->tests, failure->test))
                return order;
    }
    return NULL;
}

/* Marks a test and those around it, and returns how many were not marked before. */
static guint mark_around(const RunOrder *order, const char *test, bool *kept)
{
    guint count = strv_count(order->tests);
    guint place = 0;
    while (place < count && !text_equal(order->tests[place], test))
        place++;
    if (place == count)
        return 0;

    /* A slow test that overlapped this one may have ended long after it. */
    guint later = 0;
    if (order->workers > 1)
        later = LIMIT_NEIGHBOURS;
    guint added = 0;
    for (guint i = place - MIN(place, LIMIT_NEIGHBOURS); i < count && i <= place + later; i++) {
        if (kept[i] || !order_same_suite(test, order->tests[i]))
            continue;
        kept[i] = true;
        added++;
    }
    return added;
}

void distil_order(Recipe *recipe, const Job *job)
{
    if (!recipe->failures->len)
        return;
    const RunOrder *order = order_of_recipe(recipe, job);
    if (!order)
        return;

    g_autofree bool *kept = g_new0(bool, strv_count(order->tests));
    guint total = 0;
    ARRAY_EACH (Failure, failure, recipe->failures)
        if (total < 2 * LIMIT_NEIGHBOURS)
            total += mark_around(order, failure->test, kept);
    if (total < 2)
        return;

    recipe->order.workers = order->workers;
    for (guint i = 0; order->tests[i]; i++)
        if (kept[i] && pattern_match(SAFE_NAME, order->tests[i], NULL))
            strv_add(&recipe->order.tests, order->tests[i]);
}
