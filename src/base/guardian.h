/* A guardian is a small process between cirepro and each command. It adopts the command's orphans,
 * so it can end the whole tree however it regrouped, even after cirepro itself was killed. */
#pragma once

#include "base/command.h"

#include <sys/types.h>

/* This stands for a wait status when the command's sandbox did not start. */
#define GUARDIAN_NO_SANDBOX (-1)

/* Runs in a fresh fork whose standard streams are the command's. SIGTERM makes it stop the command.
 * When the tree is gone it writes the command's wait status, an int, to report_fd. */
_Noreturn void guardian_main(const Command *command, pid_t parent, int report_fd);

/* Becomes the command, in a fresh fork. If it has a sandbox, a wait status that is truer than the
 * fork's own may be left at the start of the file status_fd. */
_Noreturn void guardian_exec(const Command *command, int status_fd);
int guardian_true_status(int status_fd, int status);

/* Returns the most bytes of memory that one of these programs holds in a guardian's tree. */
gint64 guardian_most_memory(pid_t guardian, char *const *programs);

/* Puts our process group in the foreground of the terminal, if standard input is one. */
void guardian_take_terminal(void);

/* bubblewrap reports a signal as an exit status. So it starts cirepro with this first argument,
 * which hands the others to guardian_relay. That runs the command, and records how it ended. */
#define GUARDIAN_RELAY "--relay"
_Noreturn void guardian_relay(char *const *arguments);
