#include "steps/workflow.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#include <yaml.h>

#define WORKFLOW_FILE "^\\.github/workflows/[^/]+\\.ya?ml$|(?:^|/)action\\.ya?ml$"
#define EXPRESSION "(?s)\\$\\{\\{\\s*(.*?)\\s*\\}\\}"
#define OUTPUT_USE "(?:(\\w+): [\"']?)?\\$\\{\\{ ?(steps\\.[\\w-]+\\.outputs\\.([\\w-]+)) ?\\}\\}"
#define MOST_FILES 200
#define MOST_FILE_BYTES (512 * KIB)
#define MOST_TEMPLATES 10000

/* A `run` step as a file has it. */
typedef struct {
    guint job; /* counted from 1, or 0 in a composite action */
    GRegex *script;
    GStrv expressions; /* one for each group of that pattern */
    gsize weight;      /* the length of its fixed text */
    char *directory, *condition;
    bool may_fail;
    char *text; /* of the step, and of what its job and file set for it */
} Template;

static void template_free(void *data)
{
    Template *template = data;
    g_clear_pointer(&template->script, g_regex_unref);
    g_strfreev(template->expressions);
    g_free(template->directory);
    g_free(template->condition);
    g_free(template->text);
    g_free(template);
}

static void definition_free(void *data)
{
    StepDefinition *definition = data;
    g_free(definition->directory);
    g_free(definition->unknown);
    g_free(definition->gate);
    g_strfreev(definition->outputs);
    g_free(definition);
}

static void add_fixed_text(Template *template, GString *pattern, const char *text, gsize length)
{
    g_autofree char *fixed = g_strndup(text, length);
    g_auto(GStrv) words = g_strsplit_set(fixed, " \t\r\n", -1);
    STRV_EACH (word, words) {
        g_autofree char *escaped = g_regex_escape_string(*word, -1);
        g_string_append_printf(pattern, "%s%s", escaped, word[1] && **word ? "\\s*+" : "");
        if (word == words && !**word && word[1])
            g_string_append(pattern, "\\s*+");
        template->weight += strlen(*word);
    }
}

static Template *template_of(const char *script)
{
    Template *template = g_new0(Template, 1);
    g_autoptr(GString) pattern = g_string_new("^\\s*+");
    Match match;
    for (; pattern_match(EXPRESSION, script, &match); script = match_rest(&match)) {
        add_fixed_text(template, pattern, script, match.spans[0][0]);
        strv_take(&template->expressions, match_group(&match, 1));
        g_string_append(pattern, "(.*?)");
    }
    add_fixed_text(template, pattern, script, strlen(script));
    g_string_append(pattern, "\\s*+$");
    template->script = g_regex_new(pattern->str, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    return template;
}

/* Follows a list of keys down from a node, which may be NULL. */
static yaml_node_t *node_at(yaml_document_t *file, yaml_node_t *node, char *const *keys)
{
    if (!node || !*keys)
        return node;
    if (node->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(file, pair->key);
        if (key->type == YAML_SCALAR_NODE && text_equal((char *)key->data.scalar.value, *keys))
            return node_at(file, yaml_document_get_node(file, pair->value), keys + 1);
    }
    return NULL;
}

static const char *text_at(yaml_document_t *file, yaml_node_t *node, char *const *keys)
{
    node = node_at(file, node, keys);
    return node && node->type == YAML_SCALAR_NODE ? (char *)node->data.scalar.value : NULL;
}

/* libyaml counts in characters. */
static void add_source(GString *text, const char *source, const yaml_node_t *node)
{
    if (!node)
        return;
    g_autofree char *own =
        g_utf8_substring(source, (glong)node->start_mark.index, (glong)node->end_mark.index);
    g_autofree char *plain = pattern_replace("(?m)(?:^|\\s)(?:#|name: ).*", own, "");
    g_autofree char *words = pattern_replace("\\s+", plain, " ");
    g_string_append_printf(text, "%s\n", g_strstrip(words));
}

static char *text_of_step(yaml_document_t *file, const char *source, yaml_node_t *job,
                          const yaml_node_t *step)
{
    GString *text = g_string_new(NULL);
    add_source(text, source, step);
    STRV_EACH (key, WORDS("env", "defaults", "strategy", "container")) {
        add_source(text, source, node_at(file, job, WORDS(*key)));
        add_source(text, source, node_at(file, yaml_document_get_root_node(file), WORDS(*key)));
    }
    return g_string_free(text, FALSE);
}

static void read_job(yaml_document_t *file, const char *source, yaml_node_t *job, guint number,
                     GPtrArray *templates)
{
    const yaml_node_t *steps = node_at(file, job, WORDS("steps"));
    if (!steps || steps->type != YAML_SEQUENCE_NODE)
        return;
    char *const *usual = WORDS("defaults", "run", "working-directory");
    const char *directory =
        text_or(text_at(file, job, usual), text_at(file, yaml_document_get_root_node(file), usual));
    for (const yaml_node_item_t *item = steps->data.sequence.items.start;
         item < steps->data.sequence.items.top && templates->len < MOST_TEMPLATES; item++) {
        yaml_node_t *step = yaml_document_get_node(file, *item);
        const char *script = text_at(file, step, WORDS("run"));
        if (!script)
            continue;
        Template *template = template_of(script);
        template->job = number;
        template->text = text_of_step(file, source, job, step);
        template->condition = g_strdup(text_at(file, step, WORDS("if")));
        template->directory =
            g_strdup(text_or(text_at(file, step, WORDS("working-directory")), directory));
        /* A later step may fail the job for one that has an id. */
        template->may_fail = text_equal(text_at(file, step, WORDS("continue-on-error")), "true") &&
                             !text_at(file, step, WORDS("id"));
        g_ptr_array_add(templates, template);
    }
}

static void read_file(const char *text, guint *job_count, GPtrArray *templates)
{
    yaml_parser_t parser;
    yaml_document_t file;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    bool is_loaded = yaml_parser_load(&parser, &file);
    yaml_parser_delete(&parser);
    if (!is_loaded)
        return;
    yaml_node_t *root = yaml_document_get_root_node(&file);
    read_job(&file, text, node_at(&file, root, WORDS("runs")), 0, templates);
    const yaml_node_t *jobs = node_at(&file, root, WORDS("jobs"));
    if (jobs && jobs->type == YAML_MAPPING_NODE)
        for (const yaml_node_pair_t *pair = jobs->data.mapping.pairs.start;
             pair < jobs->data.mapping.pairs.top; pair++)
            read_job(&file, text, yaml_document_get_node(&file, pair->value), ++*job_count,
                     templates);
    yaml_document_delete(&file);
}

static GPtrArray *read_templates(Repository *repository, const char *tree, guint *job_count)
{
    GPtrArray *templates = g_ptr_array_new_with_free_func(template_free);
    GitCall call = {.arguments = WORDS("ls-tree", "-r", "-z", "--name-only", tree)};
    g_auto(GStrv) paths = repository_list(repository, &call, NULL);
    guint files = 0;
    STRV_EACH (path, paths) {
        if (!pattern_match(WORKFLOW_FILE, *path, NULL) || files++ >= MOST_FILES)
            continue;
        g_autofree char *text = repository_read_file(repository, tree, *path, NULL);
        if (text && strlen(text) <= MOST_FILE_BYTES && g_utf8_validate(text, -1, NULL))
            read_file(text, job_count, templates);
    }
    return templates;
}

/* Returns the template of that job, or of an action, that says most of the script. Of equal ones it
 * is the first from *next on, since a job may run one script in several directories. */
static const Template *find_template(const GPtrArray *templates, guint job, const char *script,
                                     guint *next)
{
    const Template *best = NULL;
    guint start = *next;
    for (guint i = 0; script && i < templates->len; i++) {
        guint index = (start + i) % templates->len;
        const Template *template = templates->pdata[index];
        if ((template->job && template->job != job) || (best && template->weight <= best->weight) ||
            !template->script || !g_regex_match(template->script, script, 0, NULL))
            continue;
        best = template;
        *next = template->job ? index + 1 : start;
    }
    return best;
}

static guint likeliest_job(const GPtrArray *templates, guint job_count, const JobSteps *steps)
{
    guint best = 0;
    gsize most = 0;
    for (guint job = 1; job <= job_count; job++) {
        gsize weight = 0;
        guint next = 0;
        ARRAY_EACH (JobStep, step, steps->list) {
            const Template *template = find_template(templates, job, step->run, &next);
            weight += template ? template->weight + 1 : 0;
        }
        if (weight > most)
            best = job;
        most = MAX(most, weight);
    }
    return best;
}

/* A script as it ran shows the values of its expressions. */
static void learn_values(const Template *template, const char *script, GHashTable *values)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(template->script, script, 0, &match);
    int group = 1;
    STRV_EACH (expression, template->expressions) {
        g_autofree char *value = g_match_info_fetch(match, group++);
        if (pattern_match("^\\S+$", value, NULL) && !g_hash_table_contains(values, *expression))
            g_hash_table_insert(values, g_strdup(*expression), g_steal_pointer(&value));
    }
}

static void work_out_directory(const char *text, const JobSteps *steps, const JobStep *step,
                               GHashTable *values, StepDefinition *definition)
{
    g_autoptr(GString) directory = g_string_new(NULL);
    Match match;
    for (; pattern_match(EXPRESSION, text, &match); text = match_rest(&match)) {
        g_autofree char *expression = match_group(&match, 1);
        const char *value = g_hash_table_lookup(values, expression);
        const char *name = text_after(expression, "env.");
        if (name)
            value = text_or(map_get(step->environment, name), map_get(steps->environment, name));
        if (!value)
            text_set_if_unknown(&definition->unknown, expression);
        g_string_append_printf(directory, "%.*s%s", (int)match.spans[0][0], text,
                               text_or(value, "*"));
    }
    definition->directory = g_strconcat(directory->str, text, NULL);
}

/* The script or a variable has the value that the output had in CI. */
static GStrv outputs_in(const Template *template, const JobStep *step, GHashTable *values)
{
    GStrv outputs = NULL;
    Match match;
    for (const char *at = template->text; pattern_match(OUTPUT_USE, at, &match);
         at = match_rest(&match)) {
        g_autofree char *variable = match_group(&match, 1);
        g_autofree char *expression = match_group(&match, 2);
        g_autofree char *name = match_group(&match, 3);
        const char *value = g_hash_table_lookup(values, expression);
        if (!value && variable)
            value = map_get(step->environment, variable);
        if (value)
            map_set(&outputs, name, value);
    }
    return outputs;
}

GPtrArray *workflow_define_steps(const JobSteps *steps, Repository *repository, const char *tree)
{
    guint job_count = 0;
    g_autoptr(GPtrArray) templates = read_templates(repository, tree, &job_count);
    guint job = likeliest_job(templates, job_count, steps);

    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(values, g_strdup("github.workspace"), g_strdup(steps->workspace));
    g_hash_table_insert(values, g_strdup("runner.workspace"), g_path_get_dirname(steps->workspace));
    g_hash_table_insert(values, g_strdup("runner.temp"),
                        g_canonicalize_filename("../../_temp", steps->workspace));
    g_autofree const Template **found = g_new0(const Template *, steps->list->len);
    for (guint i = 0, next = 0; i < steps->list->len; i++) {
        const JobStep *step = steps->list->pdata[i];
        found[i] = find_template(templates, job, step->run, &next);
        if (found[i])
            learn_values(found[i], step->run, values);
    }

    GPtrArray *definitions = g_ptr_array_new_with_free_func(definition_free);
    for (guint i = 0; i < steps->list->len; i++) {
        StepDefinition *definition = g_new0(StepDefinition, 1);
        g_ptr_array_add(definitions, definition);
        if (!found[i])
            continue;
        const JobStep *step = steps->list->pdata[i];
        definition->found = true;
        definition->may_fail = found[i]->may_fail;
        definition->outputs = outputs_in(found[i], step, values);
        if (pattern_match("\\b(?:steps|env)\\.|\\b(?:failure|hashFiles)\\(", found[i]->condition,
                          NULL))
            definition->gate = g_strdup(found[i]->condition);
        if (found[i]->directory)
            work_out_directory(found[i]->directory, steps, step, values, definition);
    }
    return definitions;
}

static bool has_text(const GPtrArray *templates, const char *text)
{
    ARRAY_EACH (Template, template, templates)
        if (text_equal(template->text, text))
            return true;
    return false;
}

const JobStep *workflow_edited_step(const JobSteps *steps, const Sources *sources)
{
    if (!steps->list->len || !sources->ci_tree ||
        !pattern_match_any(WORKFLOW_FILE, sources->changed_paths))
        return NULL;
    Repository *repository = sources->source.repository;
    guint job_count = 0, later_count = 0, next = 0;
    g_autoptr(GPtrArray) before = read_templates(repository, sources->ci_tree, &job_count);
    g_autoptr(GPtrArray) after = read_templates(repository, sources->source.id, &later_count);
    guint job = likeliest_job(before, job_count, steps);
    ARRAY_EACH (JobStep, step, steps->list) {
        const Template *template = find_template(before, job, step->run, &next);
        if (template && !has_text(after, template->text))
            return step;
    }
    return NULL;
}
