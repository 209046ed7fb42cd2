/* Writes a directive and its tracker into the text of a lit test, in the way that
 * intel/llvm's own checks demand: the tracker is on the line right after the directive. */
#pragma once

#include "base/error.h"

typedef enum { DIRECTIVE_XFAIL, DIRECTIVE_UNSUPPORTED, DIRECTIVE_COUNT } DirectiveKind;
extern const char *const directive_keywords[DIRECTIVE_COUNT];

typedef struct {
    DirectiveKind kind;
    char *const *terms;
    const char *tracker;
} Directive;

/* Returns the new text, which equals the old when the test's own directives cover every term. It is
 * an error when the text has no RUN line. */
char *lit_directive_add(const char *text, const Directive *directive, GError **error);
