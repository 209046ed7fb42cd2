/* Reads a failure again from the message that a file has kept of it. */
#pragma once

#include "failure/failure.h"

/* Returns what today's symptoms make of a message alone. */
Failure *failure_from_message(const char *message);

/* Brings a saved failure's evidence to today's form, and adds the facts that its message shows. A
 * signature stays as it is unless it was made of that message alone. */
void failure_reread(Failure *failure);

/* Whether all that one failure's signature rests on is in another's message, as when the first is
 * from a paste that was cut, or from a recipe that kept less of the report. */
bool fault_message_is_within(const Fault *part, const Fault *whole);
