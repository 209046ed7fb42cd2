/* Turns a whole log or paste into the lines that its tools printed. It holds back the
 * start of the text, learns from that what the lines are wrapped in, and then takes it off. */
#pragma once

#include "lines/lines.h"

typedef struct Unwrapper Unwrapper;

Unwrapper *unwrapper_new(LineHandler *handler, void *data);

/* The bytes are overwritten. */
void unwrapper_feed(Unwrapper *unwrapper, char *bytes, size_t length);

/* Hands over the last lines, and frees the unwrapper. Returns the addresses of jobs and runs that
 * the text holds, if it is short enough to be a paste. */
GStrv unwrapper_finish(Unwrapper *unwrapper);
