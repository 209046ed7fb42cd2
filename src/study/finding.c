/* Which attribute separates the cells that fail from those that pass. It does no I/O. */
#include "base/text.h"
#include "study/comparison.h"
#include "study/likeness.h"

#define MOST_CAUSES 3
#define CAUSE_CHARS 100

typedef struct {
    GPtrArray *failing, *passing; /* of each cell, a map from attribute to value */
    GStrv names;
    guint others, unanswered;
} Evidence;

/* From broad to narrow. These all describe the device, so they are not rivals of each other. */
static char *const device_attributes[] = {"architecture", "backend", "type", "device", NULL};

static GStrv attributes_of(const Result *cell, const GPtrArray *cells)
{
    GStrv attributes = g_strdupv(cell->factors);
    const Device *device = &cell->device;
    g_autofree char *described = device_describe(device);
    const char *const found[][2] = {
        {"architecture",
         device->architecture ? device_architecture_short(device->architecture) : NULL},
        {"backend", device->backend},
        {"type", device->type},
        {"device", described},
        {"driver", likeness_driver_name(cells, device->driver)},
        {"host", cell->host},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(found); i++)
        if (found[i][1] && !map_get(attributes, found[i][0]))
            map_set(&attributes, found[i][0], found[i][1]);
    /* Where a factor changes the compiler too, the compiler is a rival cause. */
    const Difference *compiler = result_row(cell->setup, "compiler");
    if (compiler && compiler->local && !map_get(attributes, "compiler"))
        map_set(&attributes, "compiler", compiler->local);
    if (!map_get(attributes, "toolchain"))
        map_set(&attributes, "toolchain", cell->prebuilt ? "prebuilt" : "built here");
    return attributes;
}

/* NULL when some cell does not say. */
static GStrv values_of(const GPtrArray *cells, const char *name)
{
    g_auto(GStrv) values = NULL;
    ARRAY_EACH (char *, cell, cells) {
        if (!map_get(cell, name))
            return NULL;
        strv_add_once(&values, map_get(cell, name));
    }
    return g_steal_pointer(&values);
}

static bool separates(const Evidence *evidence, const char *name)
{
    g_auto(GStrv) failing = values_of(evidence->failing, name);
    g_auto(GStrv) passing = values_of(evidence->passing, name);
    STRV_EACH (value, failing)
        if (strv_has(passing, *value))
            return false;
    return failing && passing;
}

/* A class of devices is named only if it is an architecture, or if unlike members of it fail. */
static const char *device_attribute(const Evidence *evidence)
{
    g_auto(GStrv) devices = values_of(evidence->failing, "device");
    STRV_EACH (name, device_attributes) {
        g_auto(GStrv) values = values_of(evidence->failing, *name);
        bool apt =
            text_equal(*name, "device") ||
            (strv_count(values) == 1 && text_equal(*name, "architecture")) ||
            (strv_count(values) == 1 && text_equal(*name, "backend") && strv_count(devices) > 1);
        if (apt && separates(evidence, *name))
            return *name;
    }
    return NULL;
}

static char *list_in_words(char *const *words, const char *conjunction)
{
    GString *text = g_string_new(NULL);
    STRV_EACH (word, words)
        g_string_append_printf(text, "%s%s",
                               word == words ? ""
                               : word[1]     ? ", "
                                             : conjunction,
                               *word);
    return g_string_free(text, FALSE);
}

static bool describe_single(const Evidence *evidence, GString *text)
{
    const char *of_device = device_attribute(evidence);
    const char *first = NULL;
    g_auto(GStrv) rivals = NULL;
    STRV_EACH (name, evidence->names) {
        bool is_device = strv_has(device_attributes, *name);
        if (is_device ? !of_device : !separates(evidence, *name))
            continue;
        strv_add_once(&rivals, is_device ? "device" : *name);
        first = text_or(first, is_device ? of_device : *name);
    }
    if (!first)
        return false;
    g_auto(GStrv) values = values_of(evidence->failing, first);
    g_autofree char *listed = list_in_words(values, first == of_device ? " and " : " or ");
    const char *that_ran =
        evidence->unanswered || evidence->others ? " that gave a clear answer" : "";
    if (first == of_device)
        g_string_printf(text, "Fails on every %s cell%s and on no other", listed, that_ran);
    else
        g_string_printf(text, "Fails on every cell%s where %s is %s, and on no other", that_ran,
                        first, listed);
    g_autofree char *together = list_in_words(rivals, " and ");
    if (rivals[1])
        g_string_append_printf(text, "; %s always change together here, so %s could be the cause",
                               together, rivals[2] ? "any of them" : "either");
    return true;
}

static bool describe_pair(const Evidence *evidence, GString *text)
{
    STRV_EACH (a, evidence->names) {
        STRV_EACH (b, a + 1) {
            g_auto(GStrv) values_a = values_of(evidence->failing, *a);
            g_auto(GStrv) values_b = values_of(evidence->failing, *b);
            bool fits = strv_count(values_a) == 1 && strv_count(values_b) == 1;
            ARRAY_EACH (char *, cell, evidence->passing)
                fits = fits && map_get(cell, *a) && map_get(cell, *b) &&
                       !(strv_has(values_a, map_get(cell, *a)) &&
                         strv_has(values_b, map_get(cell, *b)));
            if (!fits)
                continue;
            g_string_printf(text, "Fails only where %s is %s and %s is %s", *a, values_a[0], *b,
                            values_b[0]);
            return true;
        }
    }
    return false;
}

static void describe(const Evidence *evidence, GString *text)
{
    guint failing = evidence->failing->len;
    guint passing = evidence->passing->len;
    if (!failing && !passing)
        g_string_assign(text, "No cell passed, and none failed as CI did");
    else if (!passing)
        g_string_printf(text,
                        failing > 1 ? "Fails as CI did on all %u cells that gave a clear answer"
                                    : "Fails as CI did on the %u cell that gave a clear answer",
                        failing);
    else if (!failing)
        g_string_printf(text, "Fails as CI did on no cell; %u passed", passing);
    else if (!describe_single(evidence, text) && !describe_pair(evidence, text))
        g_string_printf(text,
                        "Fails on %u of %u cells, and no factor or pair of factors separates them",
                        failing, failing + passing);
}

static void add_causes(const GPtrArray *cells, GString *text)
{
    g_auto(GStrv) causes = likeness_hidden_causes(cells);
    if (!causes)
        return;
    g_auto(GStrv) shown = NULL;
    for (guint i = 0; causes[i] && i < MOST_CAUSES; i++) {
        g_autofree char *brief = text_shorten(causes[i], CAUSE_CHARS);
        strv_addf(&shown, "\"%s\"", brief);
    }
    if (strv_count(causes) > MOST_CAUSES)
        strv_add(&shown, "more");
    g_autofree char *listed = list_in_words(shown, " and ");
    g_string_append_printf(text, "; the cells fail for %u different causes: %s", strv_count(causes),
                           listed);
}

static void add_unanswered(const GPtrArray *cells, guint unanswered, GString *text)
{
    guint simulated = 0;
    ARRAY_EACH (Result, cell, cells)
        if (cell->verdict == VERDICT_INCONCLUSIVE && cell->device.simulated)
            simulated++;
    if (simulated)
        g_string_append_printf(text, "; %u simulated cell%s gave no verdict", simulated,
                               text_plural(simulated));
    if (unanswered > simulated)
        g_string_append_printf(text, "; %u cell%s could not run", unanswered - simulated,
                               text_plural(unanswered - simulated));
}

char *finding_of(const GPtrArray *cells)
{
    g_autoptr(GPtrArray) failing = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GPtrArray) passing = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    Evidence evidence = {.failing = failing, .passing = passing};
    bool flaky = false;
    bool unconfirmed = false;
    ARRAY_EACH (Result, cell, cells) {
        evidence.others += cell->verdict == VERDICT_DIFFERENT;
        evidence.unanswered += cell->verdict == VERDICT_INCONCLUSIVE;
        if (cell->verdict != VERDICT_REPRODUCED && cell->verdict != VERDICT_NOT_REPRODUCED)
            continue;
        flaky |= cell->reproductions && cell->reproductions < cell->runs;
        unconfirmed |= cell->verdict == VERDICT_REPRODUCED && cell->match != MATCH_SIGNATURE;
        GStrv attributes = attributes_of(cell, cells);
        STRV_EACH (entry, attributes) {
            g_autofree char *name = entry_name(*entry);
            strv_add_once(&evidence.names, name);
        }
        g_ptr_array_add(cell->verdict == VERDICT_REPRODUCED ? failing : passing,
                        attributes ? attributes : g_new0(char *, 1));
    }
    GString *text = g_string_new(NULL);
    describe(&evidence, text);
    if (flaky && passing->len)
        g_string_append(text, "; it is flaky, so a passing cell may be luck");
    if (unconfirmed)
        g_string_append(text, "; that the cause is CI's is unconfirmed");
    if (evidence.others)
        g_string_append_printf(text, "; %u cell%s failed in another way", evidence.others,
                               text_plural(evidence.others));
    add_unanswered(cells, evidence.unanswered, text);
    add_causes(cells, text);
    g_strfreev(evidence.names);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
