/* What a test's command line says: which command it is, and on which device it ran. */
#pragma once

#include "device/device.h"

/* The command without directories, device selection and compiler flags: the same text wherever
 * the same RUN line ran. The parts of a pipeline or list are joined by " | ". */
char *command_key(const char *line);

/* Whether key is a command that ran, or whole parts of it. */
bool command_key_within(const char *key, const char *ran);
gint64 command_key_count(const char *key, char *const *ran); /* A NULL key is within none. */
bool command_key_compiles(const char *key);

void command_read_device(const char *line, Device *device);

/* Adds each NAME=VALUE that lit's arguments give with --param. */
void command_read_lit_params(char *const *words, GStrv *params);
