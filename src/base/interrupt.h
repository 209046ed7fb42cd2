/* Ctrl-C, SIGTERM and SIGHUP only set a flag; every wait looks at it and unwinds. */
#pragma once

#include "base/error.h"

void interrupt_install(void);

/* Also counts as an interruption the loss of whoever reads fd, as when ssh drops. */
void interrupt_when_unread(int fd);

bool interrupt_pending(void);

/* Both fail with ERROR_INTERRUPTED once an interruption is pending. */
bool interrupt_check(GError **error);
bool interrupt_sleep(double seconds, GError **error);

double clock_seconds(void); /* monotonic */
