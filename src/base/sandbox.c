#include "base/sandbox.h"

#include "base/files.h"
#include "base/text.h"

#include <stdlib.h>

const char *const sandbox_names[SANDBOX_KINDS] = {"none", "bubblewrap", "landlock"};

static const Field sandbox_fields[] = {
    {FIELD(Sandbox, kind, FIELD_ENUM), FIELD_NAMES(sandbox_names)},
    {FIELD(Sandbox, readable, FIELD_WORDS)},
    {FIELD(Sandbox, writable, FIELD_WORDS)},
    {FIELD(Sandbox, devices, FIELD_WORDS)},
    {FIELD(Sandbox, mounts, FIELD_MAP)},
    {FIELD(Sandbox, offline, FIELD_BOOL)},
    {0},
};
SCHEMA_DEFINE(Sandbox, sandbox, sandbox_fields, 0);

void sandbox_allow(Sandbox *sandbox, const char *path, Sharing sharing)
{
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    strv_remove(sandbox->readable, plain);
    strv_remove(sandbox->writable, plain);
    strv_add(sharing == SHARE_WRITABLE ? &sandbox->writable : &sandbox->readable, plain);
}

bool sandbox_can_write(const Sandbox *sandbox, const char *path)
{
    return path_is_within_any(path, sandbox->writable) ||
           path_is_within_any(path, sandbox->devices);
}

bool sandbox_can_read(const Sandbox *sandbox, const char *path)
{
    return path_is_within_any(path, sandbox->readable) || sandbox_can_write(sandbox, path);
}

char *sandbox_resolve(const char *path)
{
    return path_check_links(path, NULL) ? realpath(path, NULL) : NULL;
}
