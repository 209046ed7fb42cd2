/* A recipe and overrides in, a result out. Every command that builds or tests comes through here.
 */
#pragma once

#include "result/result.h"
#include "run/overrides.h"

/* Where a test has just run, for `cirepro shell`. All is borrowed. */
typedef struct {
    const Result *result;
    const char *directory;
    char *const *environment;
    char *const *wrapper; /* what starts a command in CI's image; NULL without --container */
    const char *command;  /* shell text: the test's failing or last command */
} Scene;

typedef struct {
    bool (*visit)(const Scene *scene, void *data, GError **error);
    void *data;
} Visitor;

/* The result is also saved, as result.json in its directory. */
Result *replay(const Recipe *recipe, const Overrides *overrides, GError **error);

/* Calls the visitor after the first tests have run, while their build and device are still held. */
Result *replay_and_visit(const Recipe *recipe, const Overrides *overrides, const Visitor *visitor,
                         GError **error);

/* The steps as a shell script. It runs nothing and uses no network. */
char *replay_plan(const Recipe *recipe, const Overrides *overrides, GError **error);

/* Asks now for the consent that replay would ask for. */
bool replay_consent(const Recipe *recipe, const Overrides *overrides, GError **error);

/* A result in which no test ran. */
Result *replay_unanswered(const Recipe *recipe, const char *reason);

/* The recipe's repository, or else its profile's; NULL if neither names one. */
char *replay_repository(const Recipe *recipe);
