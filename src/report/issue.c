/* A bug report tells all that is known of one failure, in the fields of upstream's form. */
#include "base/limits.h"
#include "base/shell.h"
#include "base/text.h"
#include "failure/short_names.h"
#include "fetch/github.h"
#include "report/cause.h"
#include "report/intel_llvm_form.h"
#include "report/markdown.h"
#include "report/markdown_text.h"

/* GitHub refuses an address of about 8 KB, and a visit by way of its login page makes it longer. */
#define LONGEST_LINK 6000
#define LONGEST_TITLE 180 /* GitHub takes 256 */
#define LONGEST_NAME 300
#define MOST_OTHER_TESTS 10
#define FRAME_BYTES 1000 /* for the title and the headings */

/* A link takes each of these in turn if it still fits. A part is never cut, so neither is a fence.
 */
typedef enum {
    PART_HEADLINE,
    PART_COMMAND,
    PART_ENVIRONMENT,
    PART_MESSAGE,
    PART_BISECTION,
    PART_TRIAGE,
    PART_EXPLANATION,
    PART_RECIPE,
    PART_MATRIX,
    PART_RESULT,
    PART_COUNT,
} Part;

/* A set of parts has a bit for each. */
typedef guint Parts;
#define ALL_PARTS ((1U << PART_COUNT) - 1)

/* Where the parts go, in the order of reading. */
static const struct {
    FormField field;
    Part part;
} layout[PART_COUNT] = {
    {FORM_DESCRIPTION, PART_HEADLINE},    {FORM_DESCRIPTION, PART_MESSAGE},
    {FORM_REPRODUCE, PART_COMMAND},       {FORM_REPRODUCE, PART_RECIPE},
    {FORM_ENVIRONMENT, PART_ENVIRONMENT}, {FORM_CONTEXT, PART_TRIAGE},
    {FORM_CONTEXT, PART_BISECTION},       {FORM_CONTEXT, PART_EXPLANATION},
    {FORM_CONTEXT, PART_MATRIX},          {FORM_CONTEXT, PART_RESULT},
};

typedef struct {
    const Findings *findings;
    char *title;
    GString *parts[PART_COUNT];
} Draft;

static const char *subject_of(const Test *test)
{
    return text_or(test->name, "The job");
}

static const Device *device_of(const Findings *findings)
{
    const Device *own = &findings->failure->what.device;
    if (own->backend && device_differs(own, &findings->recipe->device))
        return own;
    return &findings->recipe->device;
}

static char *title_of(const Findings *findings)
{
    const Device *device = device_of(findings);
    const Failure *failure = findings->failure;
    g_autofree char *name = name_shorten(subject_of(&failure->what));
    g_autofree char *cases = names_of_cases(failure, failure->what.name);
    g_autoptr(GString) title = g_string_new(name);
    if (cases && strv_count(failure->fault.cases) == 1)
        g_string_append_printf(title, " (%s)", cases);
    g_string_append(title, " fails");
    if (device->backend)
        g_string_append_printf(title, " on %s", backend_names[device->backend]);
    if (device->backend && device->architecture)
        g_string_append_printf(title, " (%s)", device_architecture_short(device->architecture));
    g_autofree char *summary = cause_words(failure);
    g_string_append_printf(title, ": %s", summary);
    return g_strdelimit(text_shorten(title->str, LONGEST_TITLE), "\n", ' ');
}

static void write_headline(GString *out, const Findings *findings)
{
    const Failure *failure = findings->failure;
    g_autofree char *name = text_shorten(subject_of(&failure->what), LONGEST_NAME);
    g_autofree char *summary = cause_with_place(failure, name);
    markdown_code(out, name);
    g_string_append(out, " fails in CI with ");
    markdown_code(out, summary);
    g_string_append(out, ".\n\n");
    if (!findings->recipe->origin)
        return;
    g_string_append(out, "Job: ");
    markdown_link(out, findings->recipe->origin, findings->recipe->origin);
    g_string_append(out, "\n\n");
}

static void write_message(GString *out, const Findings *findings)
{
    if (findings->failure->fault.message)
        markdown_block(out, "text", findings->failure->fault.message);
    guint others = 0;
    ARRAY_EACH (Failure, other, findings->recipe->failures) {
        if (!other->what.name || text_equal(other->what.name, findings->failure->what.name))
            continue;
        if (++others > MOST_OTHER_TESTS)
            continue;
        g_string_append(out, others == 1 ? "These failed in the same job: " : ", ");
        g_autofree char *name = name_shorten(other->what.name);
        markdown_code(out, name);
    }
    if (others > MOST_OTHER_TESTS)
        g_string_append_printf(out, ", and %u more", others - MOST_OTHER_TESTS);
    if (others)
        g_string_append(out, ".\n\n");
}

static void write_command(GString *out, const Findings *findings)
{
    if (!findings->recipe->origin)
        return;
    g_auto(GStrv) words = g_strdupv(WORDS("cirepro", "run", findings->recipe->origin));
    if (findings->failure->what.name)
        strv_extend(&words, WORDS("--test", findings->failure->what.name));
    g_autofree char *command = shell_join(words);
    g_string_append(out, "While GitHub keeps the job's log:\n\n");
    markdown_block(out, "sh", command);
}

static void write_environment(GString *out, const Findings *findings)
{
    const Recipe *recipe = findings->recipe;
    const Compiler *compiler = &recipe->compiler;
    g_autofree char *device = device_describe(device_of(findings));
    g_autofree char *options = shell_join(recipe->configure.args);
    g_autofree char *variables = shell_join(recipe->environment);
    g_autofree char *built_by =
        g_strjoin(" ", text_or(compiler->cxx, text_or(compiler->id, "")), compiler->version, NULL);
    const char *const facts[][2] = {
        {"OS", recipe->os},
        {"Target device and vendor", device},
        {"DPC++ version", recipe->source.commit},
        {"Dependencies version", device_of(findings)->driver},
        {"Built by", built_by},
        {"Configured with", options},
        {"Variables", variables},
        {"Image", recipe->image},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (*text_or(facts[i][1], ""))
            markdown_item(out, facts[i][0], facts[i][1]);
    g_string_append_c(out, '\n');
}

static GString *headed(Draft *draft, Part part, const char *heading)
{
    g_string_append_printf(draft->parts[part], "#### %s\n\n", heading);
    return draft->parts[part];
}

static void write_findings(Draft *draft)
{
    const Findings *findings = draft->findings;
    const Result *result = findings->result;
    if (findings->triaged)
        markdown_add_triage(headed(draft, PART_TRIAGE, "In earlier runs"), findings->triaged);
    if (findings->bisection)
        markdown_add_bisection(headed(draft, PART_BISECTION, "When it began"), findings->bisection);
    if (findings->explanation)
        markdown_add_explanation(headed(draft, PART_EXPLANATION, "What it needs"),
                                 findings->explanation);
    if (findings->matrix)
        markdown_add_matrix(headed(draft, PART_MATRIX, "Where it fails"), findings->matrix);
    if (!result)
        return;
    markdown_add_result(headed(draft, PART_RESULT, "Outside CI"), result);
    if (result_deciding_test(result))
        markdown_add_output(draft->parts[PART_RESULT], result_deciding_test(result));
}

static char *field_text(const Draft *draft, FormField field, Parts parts)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(layout); i++)
        if (layout[i].field == field && parts & (1U << layout[i].part))
            g_string_append(text, draft->parts[layout[i].part]->str);
    if (field == FORM_CONTEXT && parts != ALL_PARTS)
        g_string_append(text, "This report was shortened to fit a link.");
    return g_strchomp(g_string_free(text, FALSE));
}

static char *body_of(const Draft *draft, Parts parts)
{
    GString *body = g_string_new(NULL);
    for (FormField field = 0; field < FORM_FIELD_COUNT; field++) {
        g_autofree char *text = field_text(draft, field, parts);
        g_string_append_printf(body, "\n### %s\n\n%s\n", form_fields[field].label,
                               *text ? text : "_No response_");
    }
    return g_string_free(body, FALSE);
}

static void add_parameter(GString *link, const char *name, const char *value)
{
    g_string_append_printf(link, "%s=", name);
    g_string_append_uri_escaped(link, value, NULL, FALSE);
    g_string_append_c(link, '&');
}

static char *link_with_parts(const Draft *draft, const char *repository, Parts parts)
{
    GString *link = g_string_new(NULL);
    g_string_printf(link, "%s/%s/issues/new?", github_server(), repository);
    add_parameter(link, "title", draft->title);
    if (g_ascii_strcasecmp(repository, FORM_REPOSITORY) == 0) {
        add_parameter(link, "template", FORM_TEMPLATE);
        for (FormField field = 0; field < FORM_FIELD_COUNT; field++) {
            g_autofree char *text = field_text(draft, field, parts);
            add_parameter(link, form_fields[field].id, text);
        }
    } else {
        g_autofree char *body = body_of(draft, parts);
        add_parameter(link, "body", body);
    }
    return g_string_free(g_string_truncate(link, link->len - 1), FALSE);
}

static char *link_that_fits(const Draft *draft, const char *repository)
{
    Parts taken = 0;
    for (Part part = 0; part < PART_COUNT; part++) {
        g_autofree char *link = link_with_parts(draft, repository, taken | (1U << part));
        if (strlen(link) <= LONGEST_LINK)
            taken |= 1U << part;
    }
    return link_with_parts(draft, repository, taken);
}

static gsize bytes_of(const Draft *draft, gsize most_of_each)
{
    gsize bytes = FRAME_BYTES;
    for (Part part = 0; part < PART_COUNT; part++)
        bytes += MIN(draft->parts[part]->len, most_of_each);
    return bytes;
}

/* The recipe has the first claim on a post's room. Of the other parts, the longest are shortened.
 */
static void add_recipe_and_fit(const Draft *draft)
{
    g_autoptr(GString) recipe = g_string_new(NULL);
    markdown_add_recipe(recipe, draft->findings, NULL, bytes_of(draft, LIMIT_POST_BYTES));
    gsize most_of_each = LIMIT_POST_BYTES;
    while (bytes_of(draft, most_of_each) + recipe->len > LIMIT_POST_BYTES)
        most_of_each -= most_of_each / 8;
    for (Part part = 0; part < PART_COUNT; part++)
        markdown_shorten(draft->parts[part], most_of_each);
    g_string_assign(draft->parts[PART_RECIPE], recipe->str);
}

char *report_issue(const Findings *found, char **link)
{
    g_auto(ScrubbedFindings) scrubbed = findings_scrub(found);
    const Findings *findings = &scrubbed;
    g_autofree char *title = title_of(findings);
    Draft draft = {findings, title};
    for (Part part = 0; part < PART_COUNT; part++)
        draft.parts[part] = g_string_new(NULL);
    write_headline(draft.parts[PART_HEADLINE], findings);
    write_message(draft.parts[PART_MESSAGE], findings);
    write_command(draft.parts[PART_COMMAND], findings);
    write_environment(draft.parts[PART_ENVIRONMENT], findings);
    write_findings(&draft);
    add_recipe_and_fit(&draft);

    GString *text = g_string_new("# ");
    markdown_code(text, title);
    g_autofree char *body = body_of(&draft, ALL_PARTS);
    g_string_append_printf(text, "\n%s", body);
    if (findings->recipe->source.repository)
        *link = link_that_fits(&draft, findings->recipe->source.repository);
    for (Part part = 0; part < PART_COUNT; part++)
        g_string_free(draft.parts[part], TRUE);
    return g_string_free(text, FALSE);
}
