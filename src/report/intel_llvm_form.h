/* intel/llvm's form for a bug, as .github/ISSUE_TEMPLATE/1-bug-report.yml defines it. */
#pragma once

#define FORM_REPOSITORY "intel/llvm"
#define FORM_TEMPLATE "1-bug-report.yml"

typedef enum {
    FORM_DESCRIPTION,
    FORM_REPRODUCE,
    FORM_ENVIRONMENT,
    FORM_CONTEXT,
    FORM_FIELD_COUNT
} FormField;

/* A link fills a field in by its id, and a filed issue shows its label as a heading. */
static const struct {
    const char *id, *label;
} form_fields[FORM_FIELD_COUNT] = {
    [FORM_DESCRIPTION] = {"description", "Describe the bug"},
    [FORM_REPRODUCE] = {"how-to-reproduce", "To reproduce"},
    [FORM_ENVIRONMENT] = {"environment", "Environment"},
    [FORM_CONTEXT] = {"additional", "Additional context"},
};
