#include "toolchain/prepare.h"

#include "base/text.h"
#include "source/checkout.h"
#include "toolchain/leftovers.h"
#include "toolchain/ninja.h"
#include "toolchain/options.h"
#include "toolchain/undeclared.h"

char *prepare_identity(const Context *context, const HostCompiler *compiler, const Toolchain *tool)
{
    const Configure *configure = &context->task->recipe->configure;
    g_auto(GStrv) parts = g_strdupv(
        WORDS(context->task->profile->name, text_or(configure->directory, ""), compiler->cxx,
              text_or(compiler->banner, ""), exec_identity(context->exec)));
    if (tool)
        strv_add(&parts, tool->root);
    if (options_turn_werror_off(context->task, compiler))
        strv_add(&parts, "without -Werror");
    strv_extend(&parts, configure->args);
    strv_extend(&parts, configure->environment);
    return strv_join("\n", parts);
}

BuildTree *prepare_open(const Context *context, const Tree *source, const HostCompiler *compiler,
                        const Toolchain *tool, const char *contents, GError **error)
{
    g_autoptr(BuildTree) tree = g_new0(BuildTree, 1);
    tree->compiler = host_compiler_copy(compiler);
    if (tool)
        tree->tool_root = g_strdup(tool->root);
    g_autofree char *identity = prepare_identity(context, compiler, tool);
    tree->workspace = workspace_open(context, "builds", source, identity, contents, error);
    if (!tree->workspace)
        return NULL;
    tree->sources = tree->workspace->sources;
    tree->directory = path_join(tree->workspace->directory, "build");
    return g_steal_pointer(&tree);
}

/* Takes out what earlier tests wrote, and the build's copies of files that this commit lacks. */
static bool tidy(const BuildTree *tree, GError **error)
{
    if (!checkout_save_edits(tree->workspace, error))
        return false;
    if (!path_list_write(tree->directory, LAST_TARGETS, NULL, error))
        return false;
    if (!leftovers_remove(tree, error))
        return false;
    g_auto(GStrv) leaving = checkout_leaving_files(tree->workspace);
    return undeclared_remove_copies(tree->directory, leaving, error);
}

bool prepare_check_out(const Context *context, const BuildTree *tree, GError **error)
{
    if (!exec_is_dry(context->exec) && !tidy(tree, error))
        return false;
    return checkout_tree(context, tree->workspace, error);
}
