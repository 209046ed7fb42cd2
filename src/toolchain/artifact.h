/* This module gives CI's artifact to the other origins that build on it. */
#pragma once

#include "toolchain/origin.h"

/* Downloads it if need be. It notes no row, since the caller knows what it is used for. */
Toolchain *artifact_open(const Context *context, const Sources *sources, GError **error);
