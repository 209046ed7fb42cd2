#include "result/overlay.h"

static const Field overlay_fields[] = {
    {FIELD(Overlay, parts, FIELD_WORDS)},
    {FIELD(Overlay, targets, FIELD_WORDS)},
    {FIELD(Overlay, libraries, FIELD_WORDS)},
    {FIELD(Overlay, loaded, FIELD_WORDS)},
    {FIELD(Overlay, base, FIELD_TEXT)},
    {FIELD(Overlay, base_commit, FIELD_TEXT)},
    {FIELD(Overlay, other_compiler, FIELD_BOOL)},
    {FIELD(Overlay, differs, FIELD_WORDS)},
    {FIELD(Overlay, steps, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Overlay, whole_steps, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Overlay, whole_seconds, FIELD_REAL)},
    {0},
};
SCHEMA_DEFINE(Overlay, overlay, overlay_fields, 0);
