/* Says what a machine has for a build: its memory, and the SDKs of GPU backends. */
#pragma once

#include "exec/exec.h"
#include "recipe/profile.h"

gint64 machine_memory_mb(void);

/* Returns one build job for each core that has the profile's share of memory. */
gint64 machine_build_jobs(const Profile *profile);

/* Tells whether the place where the steps run has the SDK that a backend needs, if any. */
bool machine_has_sdk(Executor *exec, Backend backend);
