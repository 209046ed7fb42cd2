#include "recipe/recipe.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/yaml.h"
#include "log/found.h"
#include "recipe/from_markdown.h"

#define VARIABLES .pattern = VARIABLE_NAME, .expected = "a variable's name"

const char *const kernel_cache_names[] = {[CACHE_COLD] = "cold", [CACHE_WARM] = "warm"};

static const Field artifact_fields[] = {
    {FIELD(Artifact, name, FIELD_TEXT)},
    {FIELD(Artifact, run, FIELD_COUNT)},
    {FIELD(Artifact, attempt, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Artifact, built_from, FIELD_TEXT)},
    {0},
};
static const Schema artifact_schema = {"artifact", sizeof(Artifact), NULL, artifact_fields, 0};

static const Field recipe_fields[] = {
    {FIELD(Recipe, profile, FIELD_TEXT), .required = true, .pattern = "^\\w[\\w.-]*$",
     .expected = "a profile's name, such as intel-llvm"},
    {FIELD(Recipe, origin, FIELD_TEXT)},
    {FIELD(Recipe, date, FIELD_TEXT), .pattern = "^\\d{4}-\\d\\d-\\d\\d$",
     .expected = "a date, as YYYY-MM-DD"},
    {FIELD(Recipe, os, FIELD_TEXT), .pattern = "^(linux|windows|macos)$",
     .expected = "linux, windows or macos"},
    {FIELD(Recipe, source, FIELD_OBJECT), .schema = &source_schema},
    {FIELD(Recipe, tests, FIELD_OBJECT), .schema = &source_schema,
     .comment = "The tests came from here, not from the source above."},
    {FIELD(Recipe, configure, FIELD_OBJECT), .schema = &configure_schema,
     .comment = "How CI built it."},
    {FIELD(Recipe, options_unknown, FIELD_BOOL),
     .comment = "The log did not show all of CI's options."},
    {FIELD(Recipe, compiler, FIELD_OBJECT), .schema = &compiler_schema},
    {FIELD(Recipe, found, FIELD_MAP), .pattern = "^" PACKAGE_NAME "$",
     .expected = "a package's name",
     .comment = "What CMake found in CI. It is only compared with what it finds here."},
    {FIELD(Recipe, artifact, FIELD_OBJECT), .schema = &artifact_schema,
     .comment = "CI's own build. It is not used once the commit, options or compiler are edited."},
    {FIELD(Recipe, binaries, FIELD_OBJECT), .schema = &artifact_schema,
     .comment = "CI's own test binaries. They are used only with CI's own build."},
    {FIELD(Recipe, test_build, FIELD_OBJECT), .schema = &test_build_schema,
     .comment = "How CI built the tests, apart from running them."},
    {FIELD(Recipe, nightly, FIELD_TEXT), .pattern = "^" NIGHTLY_TAG "$",
     .expected = "a tag, as nightly-YYYY-MM-DD", .comment = "The release that CI built it with."},
    {FIELD(Recipe, image, FIELD_TEXT), .pattern = "^[a-z0-9][\\w.:/@-]*$",
     .expected = "a container image", .comment = "For --container."},
    {FIELD(Recipe, image_digest, FIELD_TEXT), .pattern = "^sha256:[0-9a-f]{64}$",
     .expected = "sha256: and 64 hex digits"},
    {FIELD(Recipe, device, FIELD_OBJECT), .schema = &device_schema,
     .comment = "The closest local device is used."},
    {FIELD(Recipe, devices, FIELD_WORDS), .pattern = LIT_DEVICE, .expected = "BACKEND:TYPE",
     .comment = "CI ran each test on all of these. A pass on fewer is inconclusive."},
    {FIELD(Recipe, visible_devices, FIELD_LIST), .schema = &device_schema,
     .comment = "CI's tests saw all of these."},
    {FIELD(Recipe, environment, FIELD_MAP), VARIABLES, .comment = "Variables that the tests see."},
    {FIELD(Recipe, job_environment, FIELD_MAP), VARIABLES,
     .comment = "Variables set around lit, which hides most of them from the tests."},
    {FIELD(Recipe, lit, FIELD_MAP), .pattern = "^\\w[\\w-]*$", .expected = "a parameter's name",
     .comment = "lit's parameters."},
    {FIELD(Recipe, targets, FIELD_WORDS), .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS,
     .comment = "Built before the tests run."},
    {FIELD(Recipe, checks, FIELD_WORDS), .pattern = "^(leaks|valgrind)$",
     .expected = "leaks or valgrind"},
    {FIELD(Recipe, emulate_devices, FIELD_COUNT)},
    {FIELD(Recipe, kernel_cache, FIELD_ENUM), FIELD_NAMES(kernel_cache_names)},
    {FIELD(Recipe, repeat, FIELD_COUNT)},
    {FIELD(Recipe, stress, FIELD_COUNT)},
    {FIELD(Recipe, conditions, FIELD_OBJECT), .schema = &conditions_schema,
     .comment = "The tests run with these neighbours and this noise."},
    {FIELD(Recipe, dropped, FIELD_WORDS),
     .comment = "CI had these too. They name places outside its trees, so they are not replayed."},
    {FIELD(Recipe, withheld, FIELD_WORDS), VARIABLES,
     .comment = "CI set these around lit too. They are not replayed, since lit hides most."},
    {FIELD(Recipe, doubts, FIELD_WORDS),
     .comment = "A pass is inconclusive until CI's failure has shown here in spite of these."},
    {FIELD(Recipe, obstacle, FIELD_TEXT), .comment = "Nothing is run while this is here."},
    {FIELD(Recipe, overrides, FIELD_WORDS), .pattern = "^--", .expected = "an option of cirepro's",
     .comment = "It was run with these options, and is again unless you give others."},
    {FIELD(Recipe, overrides_key, FIELD_TEXT)},
    {FIELD(Recipe, failures, FIELD_LIST), .schema = &failure_schema, .required = true,
     .comment = "What to expect. Only `test` is needed; the signature makes the verdict certain."},
    {FIELD(Recipe, order, FIELD_OBJECT), .schema = &run_order_schema,
     .comment = "CI ran the tests in this order. Only `cirepro provoke` uses it."},
    {FIELD(Recipe, steps, FIELD_OBJECT), .schema = &job_steps_schema,
     .comment = "CI's own steps, for --from steps. They never run without your consent."},
    {0},
};
SCHEMA_DEFINE(Recipe, recipe, recipe_fields, 1);

GStrv conditions_neighbours(const Conditions *conditions)
{
    GStrv names = NULL;
    strv_extend(&names, conditions->after);
    strv_extend(&names, conditions->beside);
    return names;
}

static bool names_nothing(const Failure *failure)
{
    return !failure->what.name && failure->fault.kind == KIND_UNKNOWN &&
           !failure->what.runner_or_phase && !failure->what.suite;
}

static bool check_failures(const Recipe *recipe, const char *name, GError **error)
{
    if (!recipe->failures->len || recipe->failures->len > LIMIT_FAILURES)
        return fail(error, ERROR_INPUT,
                    "%s: 'failures' must list from 1 to the limit of %d failures", name,
                    LIMIT_FAILURES);
    for (guint i = 0; i < recipe->failures->len; i++)
        if (names_nothing(recipe->failures->pdata[i]))
            return fail(error, ERROR_INPUT,
                        "%s: failures[%u] names no test; add one, or get a fresh copy if the file "
                        "was cut",
                        name, i);
    return true;
}

Recipe *recipe_parse(const char *text, gsize length, const char *name, GError **error)
{
    /* Only the YAML reader can make sense of a text with NULs, such as one in UTF-16. */
    g_autofree char *yaml = NULL;
    if (strlen(text) == length) {
        yaml = recipe_from_markdown(text, name, error);
        if (!yaml)
            return NULL;
        text = yaml;
        length = strlen(yaml);
    }
    g_autoptr(Recipe) recipe = yaml_parse(&recipe_schema, text, length, name, error);
    if (!recipe || !check_failures(recipe, name, error))
        return NULL;
    return g_steal_pointer(&recipe);
}

Recipe *recipe_load(const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *text = file_read(path, LIMIT_YAML_BYTES, &length, error);
    if (!text)
        return NULL;
    return recipe_parse(text, length, path, error);
}

char *recipe_dump(const Recipe *recipe)
{
    g_autofree char *body = yaml_dump(&recipe_schema, recipe);
    return g_strconcat(
        "# Run this with `cirepro replay FILE`. cirepro-recipe(5) describes the format.\n", body,
        NULL);
}

/* Saved recipes hold this digest, so what goes into it must never change. */
char *recipe_build_digest(const Recipe *recipe)
{
    const Compiler *compiler = &recipe->compiler;
    g_autofree char *args = strv_join("\n", recipe->configure.args);
    g_autofree char *all =
        g_strjoin("\n", text_or(recipe->source.commit, ""), text_or(compiler->cc, ""),
                  text_or(compiler->cxx, ""), text_or(compiler->id, ""),
                  text_or(compiler->version, ""), args, NULL);
    return text_digest(all);
}

char *recipe_identity(const Recipe *recipe)
{
    g_autofree char *build = recipe_build_digest(recipe);
    g_autofree char *environment = strv_join("\n", recipe->environment);
    g_autofree char *lit = strv_join("\n", recipe->lit);
    g_autoptr(GString) all = g_string_new(NULL);
    g_string_printf(all, "%s\n%s\n%s", build, environment, lit);
    ARRAY_EACH (Failure, failure, recipe->failures)
        g_string_append_printf(all, "\n%s\n%s", text_or(failure->what.name, ""),
                               text_or(failure->fault.signature, ""));
    return text_digest(all->str);
}
