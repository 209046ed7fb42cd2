#include "toolchain/overlay_script.h"

#include "base/shell.h"
#include "base/text.h"
#include "toolchain/ninja_prune.h"

/* It takes the build directory, the new toolchain, the base, sed's program, a pattern of the
 * targets, and the name of the copy of build.ninja. The plain components follow those. */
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

char *overlay_script(const Context *context, const BuildTree *tree, const OverlayBase *base,
                     const char *directory)
{
    g_auto(GStrv) targets = NULL;
    g_auto(GStrv) components = NULL;
    ARRAY_EACH (OverlayPart, part, base->need->parts) {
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
    return g_strconcat("\n# overlay\n", line, NULL);
}
