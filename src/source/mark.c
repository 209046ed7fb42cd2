#include "source/mark.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

bool mark_is(const char *directory, const char *name, const char *value)
{
    g_autofree char *path = path_join(directory, name);
    g_autofree char *text = file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
    return text && text_equal(text, value);
}

bool mark_write(const char *directory, const char *name, const char *value, GError **error)
{
    g_autofree char *path = path_join(directory, name);
    return file_write(path, value, error);
}

bool mark_remove(const char *directory, const char *name, GError **error)
{
    g_autofree char *path = path_join(directory, name);
    return tree_remove(path, error);
}
