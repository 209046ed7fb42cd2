/* A scrubber takes the user's paths, names and secrets out of what is meant for other people. It
 * works on values, before a report escapes or shortens them. */
#pragma once

#include "base/schema.h"

typedef struct Scrubber Scrubber;

/* It starts out knowing this user's directories and names, and the secrets in our environment. */
Scrubber *scrubber_new(void);
void scrubber_free(Scrubber *scrubber);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scrubber, scrubber_free)

/* Learns the secrets and the users that an object shows, since it may be of an earlier run or of
 * another machine. It also learns CI's words: a name among them is spared, so that recipes match.
 * The object may be NULL. */
void scrubber_learn(Scrubber *scrubber, const Schema *schema, const void *object);

/* Hides a directory too, by its name and by where its links lead. */
void scrubber_hide_directory(Scrubber *scrubber, const char *directory, const char *replacement);

char *scrubber_text(Scrubber *scrubber, const char *text);

/* Learns from the object, and returns a copy with every text scrubbed. NULL gives NULL. */
void *scrubber_copy(Scrubber *scrubber, const Schema *schema, const void *object);

/* Tells whether a file, which may be binary, holds one of the directories or long secrets. */
bool scrubber_finds_in_file(const Scrubber *scrubber, const char *path);

/* Tells whether NAME=VALUE is a secret, by its name or by the shape of its value. */
bool scrubber_is_secret(const char *setting);
