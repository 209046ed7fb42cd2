#include "job/intel_llvm.h"

#include "base/pattern.h"
#include "base/text.h"

/* argparse also takes the start of an option's name. */
bool intel_llvm_option_is_directory(const char *word)
{
    return pattern_match("^(?:-[wso]|--(?:builder|src|obj)[\\w-]*(?:=|$))", word, NULL);
}

const char *intel_llvm_uploaded_toolchain(const Log *log)
{
    const char *last = NULL;
    STRV_EACH (upload, log->uploads)
        if (text_after(*upload, "sycl_linux_"))
            last = *upload;
    return last;
}
