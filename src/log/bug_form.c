/* The system, device and commit that a report states, in the fields of intel/llvm's form for a bug
 * or in its steps. Where it states two of a kind, neither is taken. */
#include "log/scanner.h"

#define SEVERAL "" /* in place of a fact that was stated in two ways */
#define WORD(spellings) "(?i)(?<![a-z\\d])(?:" spellings ")(?![a-z])"
#define COMMIT "(?<![\\w.-])((?=\\d*[a-f])(?=[a-f]*\\d)[0-9a-f]{7,40}|" NIGHTLY_TAG ")(?![\\w~^-])"
#define ON_GITHUB "github\\.com[:/]([\\w-]+/\\w[\\w.-]*?)(?:\\.git)?/?(?![\\w./-])"

typedef enum {
    FACT_OS,
    FACT_BACKEND,
    FACT_VENDORS_BACKEND,
    FACT_TYPE,
    FACT_VERSION,
    FACT_CHECKOUT,
    FACT_CLONE,
    FACT_CHANGE, /* to the tree, which no commit then names */
    FACT_COUNT
} Fact;

typedef enum { IN_NO_FIELD, IN_OS = 1, IN_DEVICE = 2, IN_VERSION = 4 } Fields;

static const struct {
    Fields fields;
    const char *label;
} labels[] = {
    {IN_OS, "(?i)^(?:OS|Operating system)$"},
    {IN_DEVICE, "(?i)^(?:Target device(?: and vendor)?|Device|Backend)$"},
    {IN_VERSION, "(?i)^(?:DPC\\+\\+ version|Commit)$"},
};

/* A row without a field holds on any line, and one without a value captures it. */
static const struct {
    Fields field;
    Fact fact;
    const char *pattern, *value;
} statements[] = {
    {IN_OS, FACT_OS, WORD("linux|ubuntu|debian|fedora|rhel|centos|(?:open)?suse|sles|wsl"),
     "linux"},
    {IN_OS, FACT_OS, WORD("win(?:dows)?"), "windows"},
    {IN_OS, FACT_OS, WORD("mac ?os"), "macos"},
    {IN_DEVICE, FACT_BACKEND, WORD("level[ _-]?zero|l0"), "level_zero"},
    {IN_DEVICE, FACT_BACKEND, WORD("opencl|ocl"), "opencl"},
    {IN_DEVICE, FACT_BACKEND, WORD("cuda"), "cuda"},
    {IN_DEVICE, FACT_BACKEND, WORD("hip|rocm"), "hip"},
    {IN_DEVICE, FACT_BACKEND, WORD("native[ _-]?cpu"), "native_cpu"},
    {IN_DEVICE, FACT_VENDORS_BACKEND, WORD("nvidia"), "cuda"},
    {IN_DEVICE, FACT_VENDORS_BACKEND, WORD("amd(?:gpu)?(?!.*(?:cpu|epyc|ryzen))|radeon"), "hip"},
    {IN_DEVICE, FACT_VENDORS_BACKEND, WORD("intel"), "*"},
    {IN_DEVICE, FACT_TYPE, WORD("[id]?gpus?|graphics|arc|gen\\d+|dg[12]|pvc|bmg|battlemage"),
     "gpu"},
    {IN_DEVICE, FACT_TYPE, WORD("cpus?"), "cpu"},
    {IN_DEVICE, FACT_TYPE, WORD("fpga"), "fpga"},
    {IN_VERSION, FACT_VERSION, COMMIT},
    {IN_NO_FIELD, FACT_VERSION, "clang version .*/intel/llvm(?:\\.git)?/? " COMMIT},
    /* A shell's trace is of a script, which may be fetching a dependency. */
    {IN_NO_FIELD, FACT_CHECKOUT,
     "^(?!\\++ ).*\\bgit (?:checkout|switch|reset)(?: -[\\w-]+)* " COMMIT "(?! -- )"},
    {IN_NO_FIELD, FACT_CHECKOUT, "^commit " COMMIT " \\(HEAD\\b"},
    {IN_NO_FIELD, FACT_CHANGE, "\\bgit (am|apply|cherry-pick|merge|rebase|revert)\\b"},
    {IN_NO_FIELD, FACT_CLONE, "\\bgit clone .*" ON_GITHUB},
};

typedef struct {
    Scanner *scanner;
    Fields awaited; /* by a label or heading that has its value on the next line */
    char *facts[FACT_COUNT];
} FormReader;

static void note(FormReader *form, Fact fact, const char *value)
{
    char **known = &form->facts[fact];
    /* A commit may be given both short and whole. */
    if (!*known || (**known && text_after(value, *known)))
        text_set(known, value);
    else if (!text_after(*known, value))
        text_set(known, SEVERAL);
}

static void read_statements(FormReader *form, Fields fields, const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        if (statements[i].field && !(statements[i].field & fields))
            continue;
        const char *value = statements[i].value;
        g_auto(GStrv) found = pattern_all(statements[i].pattern, text, value ? 0 : 1);
        STRV_EACH (words, found)
            note(form, statements[i].fact, text_or(value, *words));
    }
}

static Fields fields_labelled(const char *label)
{
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (pattern_match(labels[i].label, label, NULL))
            return labels[i].fields;
    return IN_NO_FIELD;
}

static bool feed(void *state, const Line *line)
{
    FormReader *form = state;
    const char *value = line->text;
    if (!scanner_may_be_prose(form->scanner, line) || text_after(value, "```"))
        return false;
    Fields fields = form->awaited;
    form->awaited = IN_NO_FIELD;
    Match match;
    if (pattern_match("^[#*]+ ?Environment\\b", value, NULL)) {
        form->awaited = IN_OS | IN_DEVICE;
        return false;
    }
    if (pattern_match("^(?:[-*+] +)?\\**([A-Za-z][\\w +]{1,30})\\**:(?:\\*+|(?= |$)) *", value,
                      &match)) {
        g_autofree char *label = match_group(&match, 1);
        fields = fields_labelled(label);
        value = match_rest(&match);
    }
    if (!*value)
        form->awaited = fields;
    /* The form's own examples may have been left in. */
    else if (!text_after(value, "[e.g"))
        read_statements(form, fields, value);
    return false;
}

static const char *fact_of(const FormReader *form, Fact fact)
{
    return text_equal(form->facts[fact], SEVERAL) ? NULL : form->facts[fact];
}

static void end_text(void *state)
{
    const FormReader *form = state;
    Scanner *scanner = form->scanner;
    if (!scanner->reading->pasted)
        return;
    scanner->stated_os = g_intern_string(fact_of(form, FACT_OS));

    /* Two backends, or two vendors, leave open which of them the type goes with. */
    const char *backend =
        text_or(form->facts[FACT_BACKEND], text_or(form->facts[FACT_VENDORS_BACKEND], "*"));
    if (!text_equal(backend, SEVERAL))
        scanner->stated_device =
            g_strconcat(backend, ":", text_or(fact_of(form, FACT_TYPE), "*"), NULL);

    if (form->facts[FACT_CHANGE])
        return;
    Source *stated = &scanner->log->stated;
    if (form->facts[FACT_VERSION]) {
        text_set(&stated->commit, fact_of(form, FACT_VERSION));
    } else if (!text_equal(form->facts[FACT_CLONE], SEVERAL)) {
        text_set(&stated->commit, fact_of(form, FACT_CHECKOUT));
        text_set(&stated->repository, form->facts[FACT_CLONE]);
    }
}

static void *start(void *scanner)
{
    return g_memdup2(&(FormReader){scanner}, sizeof(FormReader));
}

static void free_reader(void *state)
{
    FormReader *form = state;
    for (Fact fact = 0; fact < FACT_COUNT; fact++)
        g_free(form->facts[fact]);
    g_free(form);
}

const Reader bug_form_reader = {
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .end = {[END_OF_TEXT] = end_text},
};
