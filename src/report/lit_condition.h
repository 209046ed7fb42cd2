/* A condition says where a lit directive applies. It is a list of terms, of which one must hold,
 * and a term is features joined by &&. */
#pragma once

#include "base/schema.h"

/* This is what lit knows of one place where a test ran. */
typedef struct {
    GStrv features; /* These describe it as closely as possible. */
    GStrv implied;  /* It has these too, but they add nothing to the description. */
    GStrv lacking;  /* It surely has none of these, */
    GStrv possible; /* and it may have these. */
    char *name;     /* This says in words where it is. */
} LitSetting;
SCHEMA_DECLARE(LitSetting, lit_setting)

typedef struct {
    GStrv terms;                         /* This is NULL when no feature separates two settings, */
    const LitSetting *failing, *passing; /* and then these are the two. */
} LitCondition;

/* Finds the narrowest condition that holds in every failing LitSetting and in no passing one. */
LitCondition lit_condition_find(const GPtrArray *failing, const GPtrArray *passing);

/* Says whether an expression from a test surely holds wherever the term does. */
bool lit_condition_covers(const char *expression, const char *term);
