/* A sandbox says what a command may read and write. It is a plain value: the stages of a replay
 * add to it, and sandbox.h or landlock.h enforces it each time that a command starts. */
#pragma once

#include "base/schema.h"

typedef enum { SANDBOX_NONE, SANDBOX_BUBBLEWRAP, SANDBOX_LANDLOCK, SANDBOX_KINDS } SandboxKind;
extern const char *const sandbox_names[SANDBOX_KINDS];

typedef enum { SHARE_READ_ONLY, SHARE_WRITABLE } Sharing;

/* Each path is absolute, and covers all that is below it. One that does not exist is passed over.
 * Landlock can only allow, so a readable path below a writable one is writable too. */
typedef struct {
    SandboxKind kind;
    GStrv readable;
    GStrv writable;
    GStrv devices;

    /* Landlock can give neither of these. */
    GStrv mounts; /* PLACE=DIRECTORY: the command finds a writable directory at another place. */
    bool offline; /* The command has a loopback interface of its own, and no other. */
} Sandbox;
SCHEMA_DECLARE(Sandbox, sandbox)

/* Replaces what was said of the same path before. */
void sandbox_allow(Sandbox *sandbox, const char *path, Sharing sharing);

/* These go by a path's name, and follow no link. */
bool sandbox_can_read(const Sandbox *sandbox, const char *path);
bool sandbox_can_write(const Sandbox *sandbox, const char *path);

/* Returns where one of its paths leads, or NULL if that must be passed over. */
char *sandbox_resolve(const char *path);

/* Returns bubblewrap's words before a command, which then runs as process 1 of the sandbox. */
GStrv bubblewrap_wrapper(const Sandbox *sandbox);
