/* Decides what of this machine the steps of untrusted code may reach, and tells when a failure
 * came of that. */
#pragma once

#include "exec/exec.h"

#define SANDBOX_SWITCH "CIREPRO_SANDBOX"

bool access_is_switched_off(void);

/* Finds the best sandbox that works here, or the one that SANDBOX_SWITCH asks for. */
bool access_choose_sandbox(SandboxKind *kind, GError **error);

/* Makes every later step untrusted: it has its own entries of the cache and, unless the kind is
 * SANDBOX_NONE, runs in a sandbox. That shows the system, what the user's variables name, and what
 * the stages share. */
bool access_distrust(Executor *exec, SandboxKind kind, GError **error);

/* Returns a sandbox that shows trusted code only the system and what its variables name. It has no
 * place to write yet. Its kind is SANDBOX_NONE where there is none to be had. */
Sandbox *access_plain_sandbox(char *const *environment);

/* Lets the steps read what the user named in an option or a setting. The text may hold several
 * paths, as `-DX=/a;/b` does. A program or library brings its installation along. */
void access_allow_named(Executor *exec, const char *text);

/* Returns what the sandbox refused, as a sentence, if a step's output shows that it did. */
char *access_find_refusal(const Executor *exec, const char *output);

/* The same for what a test was seen to try, whatever it printed. */
char *access_seen_refusal(const Executor *exec);
