/* Fetches the test binaries that CI built, for as long as GitHub keeps them. */
#pragma once

#include "runner/bench.h"
#include "toolchain/download.h"

/* Leaves the download's directory NULL when they are gone, or when this replay would not build
 * the same ones: with another toolchain, changed tests or other parameters. */
bool ci_binaries_fetch(const Bench *bench, Download *download, GError **error);

/* These put into the table of differences where the binaries came from. */
void ci_binaries_note_used(const Context *context);
void ci_binaries_note_rebuilt(const Context *context);
