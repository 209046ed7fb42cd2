/* Confines this process, and all that it starts, with the kernel's Landlock. What a kernel's
 * Landlock cannot refuse, a seccomp filter does. */
#pragma once

#include "base/sandbox.h"

/* Returns the version of this kernel's Landlock, or 0 if it has none. */
int landlock_version(void);

/* Whether it cannot tell one local socket from another, so that all must be refused. */
bool landlock_refuses_sockets(void);

/* Both set errno when they fail. `is_watched` says that refusals_prepare() has succeeded. */
bool landlock_enter(const Sandbox *sandbox, bool is_watched);

/* Closes what bubblewrap's namespaces leave open: the terminal's input, the kernel's keyrings and,
 * unless the sandbox is offline, the user's abstract sockets. */
bool landlock_seal_namespaces(bool offline);
