#include "toolchain/overlay_parts.h"

#include "base/pattern.h"
#include "base/text.h"
#include "toolchain/dependents.h"
#include "toolchain/loaded.h"
#include "toolchain/ninja.h"
#include "toolchain/overlay_reach.h"

#include <sys/stat.h>
#include <unistd.h>

/* This builds and assembles an overlay in a plan. It takes the build directory, the new toolchain,
 * the base, sed's program, a pattern of the targets, and the name of the copy of build.ninja. The
 * plain components follow those. */
static const char program[] =
    "set -eu; cd \"$1\"; toolchain=$2 base=$3\n"
    "sed -E \"$4\" build.ninja >\"$6\"\n"
    "targets=$(ninja -t targets all | sed -n \"s/: phony$//p\" | grep -xE \"$5\")\n"
    "ninja -f \"$6\" $targets\n"
    "shift 6; rm -rf \"$toolchain\" rebuilt\n"
    "for component in $targets \"$@\"; do\n"
    "    cmake --install . --prefix \"$PWD/rebuilt\" --component \"$component\"\n"
    "done\n"
    "cp -a \"$base\" \"$toolchain\"\n"
    "cp -a --remove-destination rebuilt/. \"$toolchain\"";

/* Returns an extended regular expression for any of the names, in which * is a wildcard. */
static char *any_of(char *const *globs)
{
    g_auto(GStrv) patterns = NULL;
    STRV_EACH (glob, globs) {
        g_autofree char *escaped = g_regex_escape_string(*glob, -1);
        strv_take(&patterns, text_replace(escaped, "\\*", "[^./]*"));
    }
    return strv_join("|", patterns);
}

/* A script cannot follow the change through the tree, so it rebuilds every part. */
static void write_script(const Context *context, const BuildTree *tree, const OverlayBase *base,
                         const char *directory)
{
    g_auto(GStrv) targets = NULL;
    g_auto(GStrv) components = NULL;
    ARRAY_EACH (OverlayPart, part, context->task->profile->overlay.parts) {
        strv_extend(&targets, part->targets);
        STRV_EACH (component, part->components)
            if (!strv_has(part->targets, *component))
                strv_add(&components, *component);
    }
    g_autofree char *target_pattern = any_of(targets);
    g_autofree char *waits = any_of(context->task->profile->overlay.only_waited_for);
    g_autofree char *cut = g_strdup_printf(
        ":again; s#^(build .* \\|\\|.*) [^ ]*(%s)(\\.so)?( |$)#\\1\\4#; t again", waits);

    g_auto(GStrv) argv = g_strdupv(WORDS("sh", "-c", program, "overlay", tree->directory, directory,
                                         base->toolchain->root, cut, target_pattern, PRUNED_FILE));
    strv_extend(&argv, components);
    g_autofree char *line = exec_spell(context->exec, &(Step){.argv = argv});
    exec_script(context->exec, "\n# overlay\n%s", line);
    exec_leaves_open(context->exec, "whether those parts hold the whole change");
}

typedef struct {
    const Context *context;
    const BuildTree *tree;
    OverlayBase *base;
    const char *directory;
    Overlay *overlay;
} Assembly;

/* Takes those of the needed parts that this checkout has targets for, or refuses them. */
static void plan_parts(const Assembly *assembly, OverlayReach *reach)
{
    Overlay *overlay = assembly->overlay;
    strv_replace(&overlay->parts, NULL);
    strv_replace(&overlay->targets, NULL);
    ARRAY_EACH (OverlayPart, part, assembly->base->need->parts) {
        g_auto(GStrv) targets = graph_targets(reach->whole, part->targets);
        if (targets)
            strv_add(&overlay->parts, part->name);
        strv_extend_once(&overlay->targets, targets);
    }
    strv_replace(&reach->rebuilt, graph_outputs(reach->cut, overlay->targets));
    reach->is_built = false;
    overlay->steps = strv_count(reach->rebuilt);

    const char *compiler = assembly->context->task->profile->overlay.compiler_target;
    if (!overlay->targets)
        text_set(&assembly->base->refusal, "this commit has none of the overlay's targets");
    else if (compiler && graph_builds(reach->cut, overlay->targets, compiler))
        text_set(&assembly->base->refusal, "its targets need the compiler built");
}

static bool build_parts(const Assembly *assembly, const Graph *cut, GError **error)
{
    Overlay *overlay = assembly->overlay;
    g_autofree char *parts = strv_join(", ", overlay->parts);
    notes_add(assembly->context->notes,
              "an overlay rebuilds %s on %s: at most %" G_GINT64_FORMAT
              " of the whole build's %" G_GINT64_FORMAT " steps",
              parts, assembly->base->name, overlay->steps, overlay->whole_steps);
    g_autoptr(Observation) seen =
        ninja_build_pruned(assembly->context, assembly->tree, cut, overlay->targets, error);
    if (!seen || !build_require_pass(seen, error))
        return false;

    overlay->whole_seconds =
        ninja_estimate_seconds(assembly->context->task, assembly->tree, overlay->whole_steps);
    return true;
}

/* Where a header goes is known only once the parts are built, and that may be into another. */
static bool build_all_reached(const Assembly *assembly, OverlayReach *reach, GError **error)
{
    plan_parts(assembly, reach);
    while (!assembly->base->refusal) {
        if (overlay_reach_widen(reach)) {
            plan_parts(assembly, reach);
            continue;
        }
        if (reach->is_built || assembly->base->refusal)
            break;
        if (!build_parts(assembly, reach->cut, error))
            return false;
        reach->is_built = true;
    }
    return true;
}

/* A component whose name is a glob stands for the targets of that name. */
static GStrv components_of(const OverlayPart *part, const Graph *graph)
{
    GStrv components = NULL;
    STRV_EACH (name, part->components) {
        g_auto(GStrv) matching = graph_targets(graph, WORDS(*name));
        if (strchr(*name, '*'))
            strv_extend(&components, matching);
        else
            strv_add(&components, *name);
    }
    return components;
}

static guint count_files(const char *directory)
{
    g_auto(GStrv) files = directory_find(directory, "*");
    return strv_count(files);
}

static bool holds_a_change(const Assembly *assembly, const OverlayPart *part)
{
    STRV_EACH (path, assembly->base->need->paths)
        if (strv_matches(part->paths, *path))
            return true;
    return false;
}

/* In some eras a part has no install rule, which matters only if the change is in that part. */
static bool install_part(const Assembly *assembly, const OverlayPart *part, const Graph *graph,
                         GError **error)
{
    guint files_before = count_files(assembly->directory);
    g_auto(GStrv) components = components_of(part, graph);
    STRV_EACH (component, components) {
        Step step = {.label = "install",
                     .argv = WORDS("cmake", "--install", assembly->tree->directory, "--prefix",
                                   assembly->directory, "--component", *component)};
        g_autoptr(StepOutput) output = exec_run(assembly->context->exec, &step, error);
        if (!output)
            return false;
        if (output->status != 0) {
            g_autofree char *complaint = step_complaint(output);
            assembly->base->refusal =
                g_strdup_printf("%s does not install: %s", *component, complaint);
            return true;
        }
    }
    if (count_files(assembly->directory) == files_before && holds_a_change(assembly, part))
        assembly->base->refusal = g_strdup_printf("its part '%s' installs nothing", part->name);
    return true;
}

/* Installing deletes nothing, so a header that the tree no longer has would stay. Eras differ in
 * how deep below include/ they put it. */
static GStrv files_left_out(const Assembly *assembly)
{
    GStrv globs = NULL;
    ARRAY_EACH (OverlayPart, part, assembly->base->need->parts)
        if (strv_has(assembly->overlay->parts, part->name))
            strv_extend(&globs, part->replaces);
    STRV_EACH (path, assembly->base->changed) {
        g_autofree char *header = pattern_capture("/include/(.+)", *path);
        if (!header || file_exists_in(assembly->tree->sources, *path))
            continue;
        if (!overlay_table_covers(&assembly->context->task->profile->overlay, *path))
            continue;
        strv_addf(&globs, "include/%s", header);
        strv_addf(&globs, "include/*/%s", header);
    }
    return globs;
}

static bool copy_file(const char *from, const char *to, mode_t mode, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);
    if (!file)
        return false;
    const char *contents = text_or(g_mapped_file_get_contents(file), "");
    return g_file_set_contents_full(to, contents, (gssize)g_mapped_file_get_length(file),
                                    G_FILE_SET_CONTENTS_NONE, (int)(mode & ACCESSPERMS), error);
}

/* A link that leads elsewhere in the base must lead to the same place in the copy, and one that
 * leads out of the base must still get there. */
static bool copy_link(const char *from, const char *to, const char *base, GError **error)
{
    g_autofree char *written = g_file_read_link(from, error);
    if (!written)
        return false;
    g_autofree char *parent = g_path_get_dirname(from);
    g_autofree char *absolute = g_canonicalize_filename(written, parent);
    g_autofree char *root = g_strconcat(base, "/", NULL);
    const char *inside = text_after(absolute, root);

    g_autoptr(GString) target = g_string_new(NULL);
    if (inside) {
        for (const char *at = text_after(from, root); (at = strchr(at, '/')); at++)
            g_string_append(target, "../");
    }
    g_string_append(target, text_or(inside, absolute));
    if (symlink(target->str, to) != 0)
        return fail_errno(error, "cannot make '%s'", to);
    return true;
}

static bool add_entry(const char *from, const char *to, const char *base, GError **error)
{
    struct stat status;
    if (lstat(from, &status) != 0)
        return fail_errno(error, "cannot read '%s'", from);
    if (S_ISDIR(status.st_mode))
        return directory_make(to, error);
    if (lstat(to, &(struct stat){0}) == 0)
        return true;
    if (S_ISLNK(status.st_mode))
        return copy_link(from, to, base, error);
    /* A hard link cannot cross file systems, nor be made to another user's file. */
    if (link(from, to) == 0)
        return true;
    return copy_file(from, to, status.st_mode, error);
}

bool overlay_link_base(const char *directory, const char *base, char *const *left_out,
                       GError **error)
{
    g_autofree char *root = realpath(base, NULL);
    if (!root)
        return fail_errno(error, "cannot read '%s'", base);
    g_autoptr(GPtrArray) entries = tree_list(root);
    ARRAY_EACH (TreeEntry, entry, entries) {
        const char *inside = entry->path + strlen(root);
        inside += strspn(inside, "/");
        if (!entry->is_directory && strv_matches(left_out, inside))
            continue;
        g_autofree char *copy = path_join(directory, inside);
        if (!add_entry(entry->path, copy, root, error))
            return false;
    }
    return true;
}

char *overlay_find_other_version(const char *directory, const char *base)
{
    g_autoptr(GPtrArray) entries = tree_list(directory);
    ARRAY_EACH (TreeEntry, entry, entries) {
        const char *inside = entry->path + strlen(directory);
        g_autofree char *unversioned = pattern_capture("^(.*\\.so)\\.\\d+$", inside);
        if (unversioned && file_exists_in(base, unversioned) && !file_exists_in(base, inside))
            return g_strdup(text_basename(inside));
    }
    return NULL;
}

/* The base's copy of a file that holds the change would be tested in its place. */
static char *why_base_would_show(const Assembly *assembly, const OverlayReach *reach,
                                 char *const *left_out)
{
    const char *base = assembly->base->toolchain->root;
    g_autofree char *misfit = overlay_find_other_version(assembly->directory, base);
    if (misfit)
        return g_strdup_printf("%s has another major version of %s", assembly->base->name, misfit);
    g_auto(GStrv) products = overlay_reach_products(reach, assembly->base->need->paths);
    STRV_EACH (product, products)
        if (file_exists_in(base, *product) && !strv_matches(left_out, *product) &&
            !file_exists_in(assembly->directory, *product))
            return g_strdup_printf("the change goes into %s, which no part installs", *product);
    return NULL;
}

static GStrv names_of_libraries(char *const *paths)
{
    GStrv names = NULL;
    STRV_EACH (path, paths) {
        g_autofree char *name = library_unversioned_name(*path);
        if (name)
            strv_add_once(&names, name);
    }
    return names;
}

/* Only code can be followed to its end, and a program that holds it may use any library. */
static GStrv libraries_edited(const Assembly *assembly, const OverlayReach *reach)
{
    const OverlayTable *table = &assembly->context->task->profile->overlay;
    GStrv all = assembly->overlay->libraries;
    STRV_EACH (path, assembly->base->edited)
        if (!overlay_table_ignores(table, *path) &&
            !(path_is_code(*path) && overlay_table_covers(table, *path)))
            return g_strdupv(all);
    g_auto(GStrv) products = overlay_reach_products(reach, assembly->base->edited);
    if (pattern_match_any("^bin/", products))
        return g_strdupv(all);
    g_auto(GStrv) names = names_of_libraries(products);
    GStrv edited = NULL;
    STRV_EACH (name, all)
        if (strv_has(names, *name))
            strv_add(&edited, *name);
    return edited;
}

/* A rebuilt file may link a library that the tree makes, that no part installs, and that the base
 * has inside its programs. What the machine lacks, such as a driver, a whole build lacks too. */
static bool check_links(const Assembly *assembly, const OverlayReach *reach, char *const *files,
                        GError **error)
{
    Executor *exec = assembly->context->exec;
    g_auto(GStrv) environment = g_strdupv((char **)exec_environment(exec));
    toolchain_add_to_paths(&(Toolchain){.root = (char *)assembly->directory}, &environment);
    g_auto(GStrv) argv = g_strdupv(WORDS("ldd"));
    strv_extend(&argv, files);
    Step step = {.label = "libraries", .argv = argv, .environment = environment};
    g_autoptr(StepOutput) output = exec_run(exec, &step, error);
    if (!output)
        return false;

    g_auto(GStrv) missing = pattern_all("(\\S+) => not found", output->text, 1);
    g_auto(GStrv) made = names_of_libraries(reach->rebuilt);
    STRV_EACH (library, missing) {
        g_autofree char *name = library_unversioned_name(*library);
        if (name && strv_has(made, name) && !assembly->base->refusal)
            assembly->base->refusal = g_strdup_printf("its parts link %s, which %s lacks", *library,
                                                      assembly->base->name);
    }
    return true;
}

static GStrv linked_files_in(const char *directory)
{
    g_autofree char *programs = path_join(directory, "bin");
    GStrv linked = directory_glob(programs, "*");
    g_auto(GStrv) files = directory_find(directory, "*.so*");
    STRV_EACH (file, files) {
        g_autofree char *name = library_unversioned_name(*file);
        if (name)
            strv_add(&linked, *file);
    }
    return linked;
}

static bool assemble(const Assembly *assembly, const OverlayReach *reach, GError **error)
{
    OverlayBase *base = assembly->base;
    Overlay *overlay = assembly->overlay;
    if (!tree_remove(assembly->directory, error))
        return false;
    ARRAY_EACH (OverlayPart, part, base->need->parts)
        if (!base->refusal && strv_has(overlay->parts, part->name) &&
            !install_part(assembly, part, reach->whole, error))
            return false;
    g_auto(GStrv) left_out = files_left_out(assembly);
    if (!base->refusal)
        base->refusal = why_base_would_show(assembly, reach, left_out);
    if (base->refusal)
        return true;

    g_auto(GStrv) linked = linked_files_in(assembly->directory);
    overlay->libraries = names_of_libraries(linked);
    overlay->edited = libraries_edited(assembly, reach);
    if (!overlay_link_base(assembly->directory, base->toolchain->root, left_out, error))
        return false;
    return !linked || check_links(assembly, reach, linked, error);
}

bool overlay_parts_make(const Context *context, const BuildTree *tree, OverlayBase *base,
                        const char *directory, Overlay *overlay, GError **error)
{
    if (exec_is_dry(context->exec)) {
        write_script(context, tree, base, directory);
        return true;
    }
    const Assembly *assembly = &(Assembly){context, tree, base, directory, overlay};
    const Profile *profile = context->task->profile;
    const Graph *whole = build_tree_graph(tree, error);
    if (!whole)
        return false;
    g_autoptr(Graph) cut = graph_without_waits(whole, profile->overlay.only_waited_for);
    overlay->whole_steps = graph_count_steps(whole, profile->toolchain_targets);

    OverlayReach reach = {context, tree, whole, cut, base};
    bool made = build_all_reached(assembly, &reach, error) &&
                (base->refusal || assemble(assembly, &reach, error));
    g_strfreev(reach.rebuilt);
    return made;
}
