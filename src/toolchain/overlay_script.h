/* This module writes the shell text that builds and assembles an overlay, for a plan. */
#pragma once

#include "toolchain/overlay_base.h"
#include "toolchain/tree.h"

char *overlay_script(const Context *context, const BuildTree *tree, const OverlayBase *base,
                     const char *directory);
