/* A guardian is a small process between cirepro and each command. It adopts the command's orphans,
 * so it can end the whole tree however it regrouped, even after cirepro itself was killed. */
#pragma once

#include "base/command.h"

#include <sys/types.h>

/* Runs in a fresh fork whose standard streams are the command's. SIGTERM makes it stop the command.
 * When the tree is gone it writes the command's wait status, an int, to report_fd. */
_Noreturn void guardian_main(const Command *command, pid_t parent, int report_fd);

/* Becomes the command, in a fresh fork. */
_Noreturn void guardian_exec(const Command *command);
