/* Finds the attribute that separates the cells that fail from those that pass. It does no I/O. */
#include "base/text.h"
#include "study/comparison.h"

#define MOST_CAUSES 3
#define CAUSE_CHARS 100

typedef struct {
    GPtrArray *failing, *passing; /* Each cell here is a map from attribute to value. */
    GStrv names;
    guint others, unanswered;
} CellGroups;

/* From broad to narrow. They all describe the device, so they are not rivals of each other. */
static char *const device_attributes[] = {"architecture", "backend", "type", "device", NULL};

static GStrv attributes_of(const Result *cell, const GPtrArray *cells)
{
    GStrv attributes = g_strdupv(cell->factors);
    const Device *device = &cell->device;
    g_autofree char *described = device_describe(device);
    const char *architecture = NULL;
    if (device->architecture)
        architecture = device_architecture_short(device->architecture);
    const char *const found[][2] = {
        {"architecture", architecture},
        {"backend", backend_names[device->backend]},
        {"type", device_type_names[device->type]},
        {"device", described},
        {"driver", cells_driver_name(cells, device->driver)},
        {"host", cell->host},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(found); i++)
        if (found[i][1] && !map_get(attributes, found[i][0]))
            map_set(&attributes, found[i][0], found[i][1]);
    /* Where a factor changes the compiler too, the compiler is a rival cause. */
    const char *compiler = result_local_value(cell, ROW_COMPILER);
    if (compiler && !map_get(attributes, "compiler"))
        map_set(&attributes, "compiler", compiler);
    if (!map_get(attributes, "toolchain"))
        map_set(&attributes, "toolchain", cell->prebuilt ? "prebuilt" : "built here");
    return attributes;
}

/* Returns NULL when some cell does not have the attribute. */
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

static bool separates(const CellGroups *groups, const char *name)
{
    g_auto(GStrv) failing = values_of(groups->failing, name);
    g_auto(GStrv) passing = values_of(groups->passing, name);
    STRV_EACH (value, failing)
        if (strv_has(passing, *value))
            return false;
    return failing && passing;
}

/* A class of devices is named only if it is an architecture, or if unlike members of it fail. */
static const char *device_attribute(const CellGroups *groups)
{
    g_auto(GStrv) devices = values_of(groups->failing, "device");
    STRV_EACH (name, device_attributes) {
        g_auto(GStrv) values = values_of(groups->failing, *name);
        bool apt =
            text_equal(*name, "device") ||
            (strv_count(values) == 1 && text_equal(*name, "architecture")) ||
            (strv_count(values) == 1 && text_equal(*name, "backend") && strv_count(devices) > 1);
        if (apt && separates(groups, *name))
            return *name;
    }
    return NULL;
}

/* Each attribute that alone separates the cells. `of_device` stands for all the device's. */
static GStrv separating_attributes(const CellGroups *groups, const char *of_device)
{
    GStrv names = NULL;
    STRV_EACH (name, groups->names) {
        bool is_device = strv_has(device_attributes, *name);
        if (is_device && of_device)
            strv_add_once(&names, of_device);
        else if (!is_device && separates(groups, *name))
            strv_add_once(&names, *name);
    }
    return names;
}

static void add_rivals(char *const *names, GString *text)
{
    g_auto(GStrv) rivals = NULL;
    STRV_EACH (name, names)
        strv_add(&rivals, strv_has(device_attributes, *name) ? "device" : *name);
    g_autofree char *together = strv_in_words(rivals, " and ");
    g_string_append_printf(text, "; %s always change together here, so %s could be the cause",
                           together, strv_count(rivals) > 2 ? "any of them" : "either");
}

static bool describe_single(const CellGroups *groups, GString *text)
{
    const char *of_device = device_attribute(groups);
    g_auto(GStrv) names = separating_attributes(groups, of_device);
    if (!names)
        return false;
    const char *that_ran = "";
    if (groups->unanswered || groups->others)
        that_ran = " that gave a clear answer";

    g_auto(GStrv) values = values_of(groups->failing, names[0]);
    if (text_equal(names[0], of_device)) {
        g_autofree char *listed = strv_in_words(values, " and ");
        g_string_printf(text, "Fails on every %s cell%s and on no other", listed, that_ran);
    } else {
        g_autofree char *listed = strv_in_words(values, " or ");
        g_string_printf(text, "Fails on every cell%s where %s is %s, and on no other", that_ran,
                        names[0], listed);
    }
    if (names[1])
        add_rivals(names, text);
    return true;
}

/* The value that every failing cell has for an attribute, or NULL. */
static const char *shared_value(const CellGroups *groups, const char *name)
{
    g_auto(GStrv) values = values_of(groups->failing, name);
    if (strv_count(values) != 1)
        return NULL;
    return map_get(groups->failing->pdata[0], name);
}

static bool pair_separates(const CellGroups *groups, const char *a, const char *b)
{
    const char *failing_a = shared_value(groups, a);
    const char *failing_b = shared_value(groups, b);
    if (!failing_a || !failing_b)
        return false;
    ARRAY_EACH (char *, cell, groups->passing) {
        if (!map_get(cell, a) || !map_get(cell, b))
            return false;
        if (text_equal(map_get(cell, a), failing_a) && text_equal(map_get(cell, b), failing_b))
            return false;
    }
    return true;
}

static bool describe_pair(const CellGroups *groups, GString *text)
{
    STRV_EACH (a, groups->names) {
        STRV_EACH (b, a + 1) {
            if (!pair_separates(groups, *a, *b))
                continue;
            g_string_printf(text, "Fails only where %s is %s and %s is %s", *a,
                            shared_value(groups, *a), *b, shared_value(groups, *b));
            return true;
        }
    }
    return false;
}

static void describe(const CellGroups *groups, GString *text)
{
    guint failing = groups->failing->len;
    guint passing = groups->passing->len;
    if (!failing && !passing)
        g_string_assign(text, "No cell passed, and none failed as CI did");
    else if (!passing && failing == 1)
        g_string_assign(text, "Fails as CI did on the 1 cell that gave a clear answer");
    else if (!passing)
        g_string_printf(text, "Fails as CI did on all %u cells that gave a clear answer", failing);
    else if (!failing)
        g_string_printf(text, "Fails as CI did on no cell; %u passed", passing);
    else if (!describe_single(groups, text) && !describe_pair(groups, text))
        g_string_printf(text,
                        "Fails on %u of %u cells, and no factor or pair of factors separates them",
                        failing, failing + passing);
}

/* What matched CI's signature has that for its cause, in whatever words it came here. */
static char *cause_of(const TestResult *test)
{
    if (test->verdict == VERDICT_REPRODUCED && test->expected.fault.signature)
        return g_strdup(test->expected.fault.signature);
    return failure_summary(&test->observed);
}

static GStrv causes_with_verdict(const GPtrArray *cells, Verdict verdict)
{
    GStrv causes = NULL;
    ARRAY_EACH (Result, cell, cells) {
        const TestResult *test = result_deciding_test(cell);
        if (!test || cell->verdict != verdict)
            continue;
        g_autofree char *cause = cause_of(test);
        strv_add_once(&causes, cause);
    }
    return causes;
}

/* The causes for which the cells fail, if their verdicts alone would hide that there are several.
 */
static GStrv hidden_causes(const GPtrArray *cells)
{
    g_auto(GStrv) causes = causes_with_verdict(cells, VERDICT_REPRODUCED);
    g_auto(GStrv) others = causes_with_verdict(cells, VERDICT_DIFFERENT);
    if (strv_count(causes) < 2 && strv_count(others) < 2)
        return NULL;
    strv_extend_once(&causes, others);
    return g_steal_pointer(&causes);
}

static void add_causes(const GPtrArray *cells, GString *text)
{
    g_auto(GStrv) causes = hidden_causes(cells);
    if (!causes)
        return;
    g_auto(GStrv) shown = NULL;
    for (guint i = 0; causes[i] && i < MOST_CAUSES; i++) {
        g_autofree char *brief = text_shorten(causes[i], CAUSE_CHARS);
        strv_addf(&shown, "\"%s\"", brief);
    }
    if (strv_count(causes) > MOST_CAUSES)
        strv_add(&shown, "more");
    g_autofree char *listed = strv_in_words(shown, " and ");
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
    CellGroups groups = {.failing = failing, .passing = passing};
    bool flaky = false;
    bool unconfirmed = false;
    ARRAY_EACH (Result, cell, cells) {
        groups.others += cell->verdict == VERDICT_DIFFERENT;
        groups.unanswered += cell->verdict == VERDICT_INCONCLUSIVE;
        if (cell->verdict != VERDICT_REPRODUCED && cell->verdict != VERDICT_NOT_REPRODUCED)
            continue;
        flaky |= cell->reproductions && cell->reproductions < cell->runs;
        unconfirmed |= cell->verdict == VERDICT_REPRODUCED && cell->match != LIKENESS_SIGNATURE;
        GStrv attributes = attributes_of(cell, cells);
        STRV_EACH (entry, attributes) {
            g_autofree char *name = entry_name(*entry);
            strv_add_once(&groups.names, name);
        }
        if (cell->verdict == VERDICT_REPRODUCED)
            g_ptr_array_add(failing, attributes);
        else
            g_ptr_array_add(passing, attributes);
    }
    GString *text = g_string_new(NULL);
    describe(&groups, text);
    if (flaky && passing->len)
        g_string_append(text, "; it is flaky, so a passing cell may be luck");
    if (unconfirmed)
        g_string_append(text, "; that the cause is CI's is unconfirmed");
    if (groups.others)
        g_string_append_printf(text, "; %u cell%s failed in another way", groups.others,
                               text_plural(groups.others));
    add_unanswered(cells, groups.unanswered, text);
    add_causes(cells, text);
    g_strfreev(groups.names);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
