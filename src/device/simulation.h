/* Intel's GPU driver can write its commands to a file instead of sending them to a GPU. Programs
 * then see a GPU that compiles kernels, refuses invalid launches and counts handles, but runs
 * nothing. This module knows the variables that switch that on, and does no I/O. */
#pragma once

#include "device/device.h"

/* Without this variable, a simulation leaves megabytes in the directory of each program. */
#define SIMULATION_LEAVES_NO_FILE "AUBDumpCaptureFileName=/dev/null"

/* Drivers differ in the mode that works, and only trying tells which. Neither opens a socket. */
typedef enum { SIMULATION_NULL_FILE, SIMULATION_FILE, SIMULATION_MODES } SimulationMode;

/* Returns sycl-ls's name for what the user typed after --simulate. A family such as dg2 stands for
 * its first member. Whether a driver knows the architecture is for that driver to say. */
char *simulation_architecture(const char *spelling);

/* Returns the variables that ask for a simulated GPU of an architecture. */
GStrv simulation_variables(const char *architecture, SimulationMode mode);

/* Returns the entry of an environment that keeps kernels from running, or NULL. */
const char *simulation_switch(char *const *environment);

/* Returns those entries of an environment that set a simulation up. */
GStrv simulation_settings(char *const *environment);

/* Says whether a device is one that these variables could simulate. */
bool simulation_applies_to(const Device *device);

/* Marks those LocalDevices that are simulated under an environment. */
void simulation_mark(GPtrArray *devices, char *const *environment);

/* Says whether an entry would choose a mode of the driver that is not known to be safe. Two modes
 * connect to a simulator over the network. */
bool simulation_may_open_socket(const char *entry);

/* Fails with ERROR_USAGE if any entry may. */
bool simulation_refuse_sockets(char *const *environment, GError **error);
