/* Runs cirepro on another host, through the user's ssh and its configuration. */
#pragma once

#include "base/process.h"
#include "remote/cell.h"

/* Starts `cirepro cell` on the cell's host. The process's data is the cell. */
Process *ssh_start_cell(const Cell *cell, GError **error);

/* Runs cirepro with these arguments on the machine, and waits for it. */
Process *ssh_run(const CellHost *machine, char *const *arguments, GError **error);

/* Sets the error to why an ended ssh brought no answer. */
void ssh_explain(const CellHost *machine, const Process *ended, GError **error);
