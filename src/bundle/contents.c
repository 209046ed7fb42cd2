#include "bundle/contents.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "bundle/readme.h"
#include "bundle/rehearsal.h"
#include "bundle/script.h"

static GStrv files_of(const char *directory)
{
    g_auto(GStrv) paths = directory_find(directory, "*");
    GStrv files = NULL;
    STRV_EACH (path, paths)
        strv_add(&files, *path + strlen(directory) + 1);
    return files;
}

static bool check_privacy(const Specimen *specimen, const char *directory, GError **error)
{
    g_auto(GStrv) files = files_of(directory);
    STRV_EACH (file, files) {
        g_autofree char *path = path_join(directory, *file);
        if (scrubber_finds_in_file(specimen->scrubber, path))
            return fail(
                error, ERROR_UNANSWERED,
                "the test cannot stand alone: %s would hold a secret, or a path of this machine",
                *file);
    }
    return true;
}

/* The runtime writes out each kernel image that it is about to compile, if it is asked to. */
static Rehearsal *rehearse(const Specimen *specimen, const char *directory, GError **error)
{
    g_auto(GStrv) environment = rehearsal_environment(specimen);
    map_set(&environment, "SYCL_DUMP_IMAGES", "1");
    ui_note("running the bundle from another directory");
    return rehearsal_run(specimen, directory, specimen->toolchain, environment, error);
}

static bool add_spirv(const Specimen *specimen, const Rehearsal *rehearsal, const char *directory,
                      GError **error)
{
    g_auto(GStrv) images = directory_glob(rehearsal->work, "sycl_*.spv");
    STRV_EACH (image, images) {
        g_autofree char *copy = path_join(directory, "spirv", text_basename(*image));
        if (scrubber_finds_in_file(specimen->scrubber, *image))
            ui_note("%s is left out, since it holds a path of this machine", text_basename(*image));
        else if (!file_copy(*image, copy, error))
            return false;
    }
    return true;
}

static bool add_readme(const Specimen *specimen, const Rehearsal *rehearsal, const char *directory,
                       GError **error)
{
    g_auto(GStrv) files = files_of(directory);
    scrubber_hide_directory(specimen->scrubber, rehearsal->work, "$work");
    scrubber_hide_directory(specimen->scrubber, specimen->toolchain, "$toolchain");
    g_autofree char *whole = readme_write(specimen, files, rehearsal->output);
    g_autofree char *text = scrubber_text(specimen->scrubber, whole);
    g_autofree char *path = path_join(directory, "README.md");
    return file_write(path, text, error);
}

/* Replaces *rehearsal with that of the reduced test, if that still fails in the same way. */
static bool reduce(const Specimen *specimen, const BundleOrder *order, const char *directory,
                   const char *test, Rehearsal **rehearsal, Bundle *bundle, GError **error)
{
    g_autofree char *path = path_join(directory, "src", test);
    bundle->original_bytes = tree_size(path);
    if (!reduction_run(specimen, &order->terms, directory, test, (*rehearsal)->seconds, error))
        return false;
    g_autoptr(Rehearsal) reduced = rehearse(specimen, directory, error);
    if (!reduced)
        return false;

    g_autofree char *place_of_original = g_strconcat(path, ".orig", NULL);
    if (rehearsal_shows_failure(reduced, specimen)) {
        rehearsal_free(*rehearsal);
        *rehearsal = g_steal_pointer(&reduced);
        bundle->reduced_bytes = tree_size(path);
    } else {
        ui_note(
            "the reduced test does not fail with the same signature, so the whole test is kept");
        text_set(&place_of_original, path);
        bundle->reduced_bytes = bundle->original_bytes;
    }
    return file_copy(specimen->test_file, place_of_original, error);
}

static bool write_test(const Specimen *specimen, const Inputs *inputs, const char *directory,
                       GError **error)
{
    g_autofree char *src = path_join(directory, "src");
    if (!inputs_copy(inputs, src, error))
        return false;
    g_autofree char *script = script_write(specimen, inputs);
    g_autofree char *path = path_join(directory, "run.sh");
    if (!file_write_script(path, script, error))
        return false;
    return check_privacy(specimen, directory, error);
}

static bool confirm(const Rehearsal *rehearsal, const Specimen *specimen, GError **error)
{
    if (rehearsal_shows_failure(rehearsal, specimen))
        return true;
    g_autofree char *ending = text_last_lines(rehearsal->output, 3);
    return fail(
        error, ERROR_UNANSWERED,
        "the test cannot stand alone: outside lit and its checkout, it does not fail in the "
        "same way.\nrun.sh said: %s\n%.600s",
        rehearsal->conclusion, ending);
}

Bundle *contents_write(const Specimen *specimen, const BundleOrder *order, const char *directory,
                       GError **error)
{
    g_autoptr(Inputs) inputs = inputs_find(specimen, error);
    if (!inputs || !write_test(specimen, inputs, directory, error))
        return NULL;
    g_autoptr(Rehearsal) rehearsal = rehearse(specimen, directory, error);
    if (!rehearsal || !confirm(rehearsal, specimen, error))
        return NULL;

    g_autoptr(Bundle) bundle = bundle_new();
    const char *test = inputs->files[0];
    if (order->reduce && !reduce(specimen, order, directory, test, &rehearsal, bundle, error))
        return NULL;
    if (!add_spirv(specimen, rehearsal, directory, error))
        return NULL;
    if (!add_readme(specimen, rehearsal, directory, error))
        return NULL;

    bundle->directory = g_strdup(order->directory);
    bundle->test = g_strdup(specimen->test->test);
    bundle->signature = g_strdup(specimen->test->observed.signature);
    bundle->files = files_of(directory);
    return g_steal_pointer(&bundle);
}
