#include "placement/intel_llvm_image.h"

#include "base/text.h"

static const char print_library_path[] = "for root in /runtimes /opt/runtimes; do\n"
                                         "  if [ -e \"$root/oneapi-tbb/env/vars.sh\" ]; then\n"
                                         "    . \"$root/oneapi-tbb/env/vars.sh\" > /dev/null\n"
                                         "    exec printenv LD_LIBRARY_PATH\n"
                                         "  fi\n"
                                         "done\n"
                                         "exit 1\n";

void intel_llvm_image_add_tbb(const Context *context, GStrv *environment)
{
    if (!context->task->overrides->container)
        return;
    Step step = {.argv = WORDS("bash", "-c", print_library_path), .environment = *environment};
    g_autofree char *path = exec_query(context->exec, &step);
    if (path)
        map_set(environment, "LD_LIBRARY_PATH", path);
}
