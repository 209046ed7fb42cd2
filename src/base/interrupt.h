/* Lets a command be interrupted cleanly. Ctrl-C, SIGTERM and SIGHUP only set a flag,
 * and every wait looks at that flag and unwinds. */
#pragma once

#include "base/error.h"

void interrupt_install(void);

/* Also counts as an interruption the loss of whoever reads fd, as when ssh drops. */
void interrupt_when_unread(int fd);

bool interrupt_pending(void);

/* While it is held, an interruption waits, so that the user's work can be saved first. */
void interrupt_hold(bool hold);

/* Both fail with ERROR_INTERRUPTED once an interruption is pending. */
bool interrupt_check(GError **error);
bool interrupt_sleep(double seconds, GError **error);

/* Reads a clock that never goes back. */
double clock_seconds(void);
