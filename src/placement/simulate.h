/* Serves --simulate, and sees to a simulation that the user's own variables ask for.
 * device/simulation.h says what a simulated GPU is. */
#pragma once

#include "placement/lister.h"
#include "placement/placement_value.h"

/* Fails if the user's shell or options would make the GPU driver open a socket. A build can load
 * the driver too, so this comes before it. */
bool simulate_refuse_sockets(const Context *context, GError **error);

/* Adds to the placement's variables those that set the simulation up, if there is to be one. */
void simulate_add_variables(const Task *task, Placement *placement);

/* Under --simulate, finds the driver's mode in which the runtime lists the GPU that was asked for,
 * and leaves its variables in the placement. */
bool simulate_confirm_device(const Lister *lister, Placement *placement, GError **error);

/* Fails if a correct SYCL program cannot launch a kernel on the placement's simulated GPU. */
bool simulate_confirm_launch(const Context *context, const Build *build, const Batch *batch,
                             const Placement *placement, GError **error);
