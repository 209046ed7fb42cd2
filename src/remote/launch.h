/* Starts a cell in another process, and collects its result. The process is a fork on this machine,
 * or `cirepro cell` at the far end of ssh or in a Slurm job. */
#pragma once

#include "base/process.h"
#include "remote/cell.h"

/* The process's data is the cell. Slurm's nodes must be able to read and write files whose names
 * start with `stem`. */
Process *launch_start(const Cell *cell, const char *stem, GError **error);

/* The result of an ended process. Without one, the error says what became of it. */
Result *launch_collect(const Cell *cell, const char *stem, const Process *ended, GError **error);

/* The far side. It reads a Cell from standard input, and prints a Result or an error. */
bool launch_serve(GError **error);

/* What `cirepro devices --json` prints on a host. */
json_t *launch_list_devices(const CellHost *machine, GError **error);
