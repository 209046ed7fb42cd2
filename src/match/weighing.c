#include "match/weighing.h"

#include "base/text.h"

const char *const likeness_names[LIKENESS_COUNT] = {
    [LIKENESS_NAME] = "name", [LIKENESS_STATUS] = "status", [LIKENESS_SIGNATURE] = "signature"};

void weighing_lower(Weighing *weighing, Likeness likeness, const char *format, ...)
{
    if (likeness >= weighing->result.likeness)
        return;
    weighing->result.likeness = likeness;
    va_list arguments;
    va_start(arguments, format);
    text_take(&weighing->result.reason, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void weighing_reject(Weighing *weighing)
{
    if (weighing->result.likeness != LIKENESS_NONE)
        text_set(&weighing->result.reason, NULL);
    weighing->result.likeness = LIKENESS_NONE;
}
