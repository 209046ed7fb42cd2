/* Landlock refuses things that any test may expect and that bubblewrap gives it: a file in /tmp,
 * and on most kernels a local socket. A test may then fail or give up without a word, so the
 * guardian watches for such attempts. A filter's refusal would keep a call from being reported, so
 * the guardian refuses those sockets itself. */
#pragma once

#include "base/sandbox.h"

#define REFUSED_FILE "a file in /tmp"
#define REFUSED_SOCKET "a local socket"

typedef struct Refusals Refusals;

/* Has the kernel report the attempts of all that this process starts from now on. They will be
 * added to the file, in the words above. Returns NULL if they cannot be watched. */
Refusals *refusals_prepare(const Sandbox *sandbox, const char *path);

/* Starts the thread that lets those calls go on. It lives as long as the process. */
void refusals_watch(Refusals *refusals);
