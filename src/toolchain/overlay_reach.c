#include "toolchain/overlay_reach.h"

#include "base/text.h"
#include "toolchain/dependents.h"
#include "toolchain/loaded.h"

static GHashTable *follow(const OverlayReach *reach, char *const *files)
{
    return dependents_find(reach->whole, reach->tree->directory,
                           reach->is_built ? reach->rebuilt : NULL, files);
}

static const char *header_on_path_of(const OverlayReach *reach, const char *object)
{
    g_auto(GStrv) directories = graph_include_path(reach->whole, object);
    STRV_EACH (directory, directories) {
        g_autofree char *absolute = g_canonicalize_filename(*directory, reach->tree->directory);
        if (!path_is_within(absolute, reach->tree->sources))
            continue;
        const char *inside = absolute + strlen(reach->tree->sources);
        STRV_EACH (file, reach->base->need->paths)
            if ((!*inside || path_is_within(*file, inside + 1)) && path_is_header(*file))
                return *file;
    }
    return NULL;
}

/* Returns a changed file that goes into the part, or may. Only compiling shows what an object
 * includes, so one that is not being compiled is taken to read all that is on its include path. */
static const char *file_in_part(const OverlayReach *reach, GHashTable *reached,
                                char *const *targets)
{
    STRV_EACH (target, targets)
        if (g_hash_table_contains(reached, *target))
            return g_hash_table_lookup(reached, *target);
    g_auto(GStrv) outputs = graph_outputs(reach->cut, targets);
    STRV_EACH (output, outputs) {
        const char *header = header_on_path_of(reach, *output);
        if (header && !strv_has(reach->rebuilt, *output))
            return header;
    }
    return NULL;
}

static bool needs_part(const OverlayReach *reach, GHashTable *reached, const OverlayPart *part)
{
    g_auto(GStrv) targets = graph_targets(reach->whole, part->targets);
    if (!targets)
        return false;
    /* What CMake reads can change how anything is compiled. */
    const char *file = g_hash_table_lookup(reached, "build.ninja");
    if (!file) {
        g_auto(GStrv) tests = task_test_names(reach->context->task);
        file = file_in_part(reach, reached, targets);
        if (file && !reach->base->refusal)
            reach->base->refusal = overlay_part_obstacle(part, file, tests);
    }
    if (file)
        notes_add(reach->context->notes, "%s also reaches the part '%s'", text_basename(file),
                  part->name);
    return file != NULL;
}

static char *why_parts_fall_short(const OverlayReach *reach, GHashTable *reached)
{
    g_auto(GStrv) outputs =
        graph_outputs(reach->whole, reach->context->task->profile->toolchain_targets);
    STRV_EACH (output, outputs) {
        const char *file = g_hash_table_lookup(reached, *output);
        if (file && !strv_has(reach->rebuilt, *output))
            return g_strdup_printf("%s also goes into %s", text_basename(file), *output);
    }
    return NULL;
}

bool overlay_reach_widen(const OverlayReach *reach)
{
    const OverlayTable *table = &reach->context->task->profile->overlay;
    OverlayNeed *need = reach->base->need;
    g_autoptr(GHashTable) reached = follow(reach, need->paths);
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (OverlayPart, part, table->parts)
        if (g_ptr_array_find(need->parts, part, NULL) || needs_part(reach, reached, part))
            strv_add(&names, part->name);
    if (strv_count(names) > need->parts->len) {
        overlay_need_parts(need, table, names);
        return true;
    }
    reach->base->refusal = why_parts_fall_short(reach, reached);
    return false;
}

GStrv overlay_reach_products(const OverlayReach *reach, char *const *files)
{
    g_autoptr(GHashTable) reached = follow(reach, files);
    GStrv products = NULL;
    STRV_EACH (output, reach->rebuilt) {
        g_autofree char *library = library_unversioned_name(*output);
        if (g_hash_table_contains(reached, *output) && (library || text_after(*output, "bin/")))
            strv_add(&products, *output);
    }
    return products;
}
