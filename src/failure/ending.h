/* How a test's command ended. Files and reports spell it as a status, such as "exit 1" or
 * "SIGSEGV", and code decides on this struct. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ENDING_UNKNOWN,
    ENDING_EXIT,    /* It returned a code other than 0. */
    ENDING_SIGNAL,  /* It died of a signal, or of a Windows exception. */
    ENDING_TIMEOUT, /* A time limit stopped it. */
    ENDING_NOT_RUN, /* Its runner never started it. */
} EndingType;

typedef struct {
    EndingType type;
    gint64 number; /* The code or signal, or 0 when the log does not show which. */
} TestEnding;

/* Reads an exit code as Python, a shell or Windows prints it: "-6", "134" or "0xc0000005". */
TestEnding ending_from_code(const char *code);

/* Reads how a process of ours ended: its exit code, or minus its signal. */
TestEnding ending_of_process(int status);

/* These two convert from and to a status. NULL stands for an unknown ending. */
TestEnding ending_from_status(const char *status);
char *ending_status(TestEnding ending);

/* Whether both are known, and cannot be the same. */
bool endings_conflict(TestEnding a, TestEnding b);

/* Whether the signal is one that programs get from outside, as when memory runs out. */
bool ending_is_imposed(TestEnding ending);
