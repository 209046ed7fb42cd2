/* A condition says where a lit directive applies. It is a list of terms, of which one must hold,
 * and a term is features joined by &&. */
#pragma once

#include "base/schema.h"

/* What lit knows of one place where a test ran. */
typedef struct {
    GStrv features; /* the closest description of it */
    GStrv implied;  /* features that it has too, but that add nothing */
    GStrv lacking;  /* features that it surely lacks */
    GStrv possible; /* features that it may have */
    char *name;     /* where it is, in words */
} LitSetting;
SCHEMA_DECLARE(LitSetting, lit_setting)

typedef struct {
    GStrv terms;                         /* NULL when no feature separates two settings */
    const LitSetting *failing, *passing; /* those two */
} LitCondition;

/* Finds the narrowest condition that holds in every failing LitSetting and in no passing one. */
LitCondition lit_condition_find(const GPtrArray *failing, const GPtrArray *passing);

/* Says whether an expression from a test surely holds wherever the term does. */
bool lit_condition_covers(const char *expression, const char *term);
