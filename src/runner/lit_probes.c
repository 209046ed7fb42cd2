#include "runner/lit_probes.h"

#include "base/text.h"
#include "runner/lit_extras.h"

#include <utime.h>

static const unsigned char script_text[] = {
#include "runner/lit_probes.py.inc"
    0};

GStrv lit_probes_python(const Bench *bench, Lock **in_use, GError **error)
{
    Executor *exec = bench->context->exec;
    if (!bench->suite->standalone || exec_is_dry(exec))
        return g_strdupv(WORDS("python3"));

    const char *compiler = bench->build->toolchain->compiler;
    g_autofree char *identity =
        g_strjoin("\n", compiler, exec_identity(exec), g_get_host_name(), NULL);
    g_autofree char *digest = text_digest(identity);
    g_autofree char *store = exec_cache_path(exec, "probes", digest);
    g_autofree char *script = exec_path(exec, "lit_probes.py");
    if (!exec_lock(exec, store, LOCK_SHARED, in_use, error) || !directory_make(store, error) ||
        !lit_extras_write_compiled(exec, error) ||
        !exec_write_own_file(exec, script, (const char *)script_text, error))
        return NULL;
    utime(store, NULL); /* The cache is pruned by this time. */
    exec_share(exec, store, SHARE_WRITABLE);
    return g_strdupv(WORDS("python3", script, store, compiler));
}
