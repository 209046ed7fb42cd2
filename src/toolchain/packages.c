#include "toolchain/packages.h"

#include "base/pattern.h"
#include "base/text.h"
#include "log/found.h"

/* These put nothing into a program, and differ between any two machines. */
#define BYSTANDER "(?i)^(?:Git|Subversion|PkgConfig|Doxygen|Sphinx|LATEX|Clang_?(?:Format|Tidy))$"

void packages_compare(const Context *context, char *const *here)
{
    STRV_EACH (entry, context->task->ci->found) {
        g_autofree char *name = entry_name(*entry);
        const char *theirs = entry_value(*entry);
        const char *ours = map_get(here, name);
        /* The code that is built could have written the record that this comes from. */
        if (!found_differs(theirs, ours) ||
            !pattern_match("^(?:" PACKAGE_VERSION "|" FOUND_NONE ")$", ours, NULL))
            continue;
        g_autofree char *row = g_strconcat("found.", name, NULL);
        notes_setting_differs(context->notes, row, theirs, ours);
        if (!pattern_match(BYSTANDER, name, NULL))
            notes_doubt(context->notes, NULL, "%s was %s in CI, and is %s here", name, theirs,
                        ours);
    }
}
