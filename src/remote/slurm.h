/* Runs a cell as a Slurm job. The request, the answer and the log are files whose names start with
 * a stem, in a directory that the nodes share with this machine. */
#pragma once

#include "base/process.h"
#include "remote/cell.h"

/* The process ends when the job does, and stopping it cancels the job. Its data is the cell. */
Process *slurm_submit(const Cell *cell, const char *stem, GError **error);

/* What the job printed, or NULL if it never started. */
char *slurm_read_answer(const char *stem);

/* Sets the error to why an ended job left no answer. */
void slurm_explain(const char *stem, const Process *ended, GError **error);
