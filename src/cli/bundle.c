/* `cirepro bundle` writes a reproducer that stands alone. */
#include "bundle/bundle.h"

#include "base/shell.h"
#include "cli/cli.h"

static bool check_options(const Options *options, GError **error)
{
    if (!options->bundle_directory || text_equal(options->bundle_directory, "-"))
        return fail(error, ERROR_USAGE, "a bundle is a directory; name it with -o DIR");
    if (!options->reduce && (options->good_toolchain || options->good_device))
        return fail(error, ERROR_USAGE, "--good-toolchain and --good-device are for --reduce");
    return true;
}

static void print_bundle(const Bundle *bundle)
{
    output_styled(stdout, STYLE_GREEN, "BUNDLED");
    output(stdout, "  %s fails from another directory as it does in a replay\n", bundle->test);
    if (bundle->signature)
        output(stdout, "  with  %s\n", bundle->signature);
    if (bundle->commit)
        output(stdout, "  run.sh fetches and builds %.12s; it was tried on the replay's build\n",
               bundle->commit);
    if (bundle->original_bytes)
        output(stdout, "  reduced from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " bytes\n",
               bundle->original_bytes, bundle->reduced_bytes);
    output(stdout, "\n");
    STRV_EACH (file, bundle->files) {
        g_autofree char *path = path_join(bundle->directory, *file);
        output(stdout, "  %s\n", path);
    }
    g_autofree char *script = path_join(bundle->directory, "run.sh");
    g_autofree char *quoted = shell_quote(script);
    output(stdout, "\n  Next: read the README and send the directory. Its receiver runs `%s%s`.\n",
           quoted, bundle->needs_toolchain ? " TOOLCHAIN" : "");
}

int command_bundle(const Options *options, GError **error)
{
    if (!check_options(options, error))
        return FAILED;
    const Recipe *recipe = options->recipe;
    BundleRequest request = {.directory = options->bundle_directory,
                             .reduce = options->reduce,
                             .reduction = {.budget = options->overrides.budget,
                                           .jobs = options->overrides.jobs,
                                           .good_toolchain = options->good_toolchain,
                                           .good_device = options->good_device}};
    g_autoptr(Bundle) bundle = bundle_make(recipe, &options->overrides, &request, error);
    if (!bundle)
        return FAILED;
    if (options->json)
        output_json(schema_to_json(&bundle_schema, bundle));
    else
        print_bundle(bundle);
    return 0;
}
