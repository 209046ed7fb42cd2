/* Spells the options of `podman run` and `docker run`, which differ in small ways. */
#pragma once

#include "base/sandbox.h"

#include <sys/types.h>

typedef struct {
    bool is_podman;
    bool
        has_crun; /* Only that runtime can give a container the groups of a user who is not root. */
    bool has_nvidia_gpus;
    uid_t user;
    gid_t group;
} Engine;

/* Describes the program at this path, as the present user would run it. */
Engine engine_describe(const char *path);

/* Returns the options that run a command as the user and without privileges, with these device
 * nodes and with none of this machine's variables. */
GStrv engine_options(const Engine *engine, char *const *nodes);

/* Tells whether a device that only the user's groups may open is closed to the container. */
bool engine_loses_groups(const Engine *engine);

/* Adds the options that share a directory. `is_ours` says that cirepro made it. */
void engine_add_volume(GStrv *options, const char *directory, Sharing sharing, bool is_ours);

/* Returns the last words of the engine's command: the image, and what starts a program in it with
 * this environment. The program and its arguments go after them. The file `remarks` is written. */
GStrv engine_entry(const char *image, const char *remarks, char *const *environment);

/* Returns the program's exit code, or minus its signal, from the engine's and that file's text. */
int engine_true_status(int status, const char *remarks);
