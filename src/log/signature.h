/* What stays of a failure's words when all that varies between runs and machines is gone. */
#pragma once

#include "log/failure.h"

#define SIGNATURE_FRAMES_MARK " @ "
#define SIGNATURE_FRAME_SEPARATOR " < "

/* "KIND: DETAIL @ FRAME < FRAME", or NULL with neither. Source text keeps its numbers. */
char *signature_make(Kind kind, const char *detail, bool is_source, char *const *frames);

/* The named frames, plumbing aside, of the first stack trace in text. */
GStrv signature_frames(const char *text);

/* A Unified Runtime case name with `*` for its platform and device, which differ elsewhere. */
char *signature_without_device(const char *text);

/* Whether it says only that something failed. */
bool signature_is_vague(const char *signature);
