// Lets a long command end at once, and in good order, on Ctrl-C, SIGTERM or SIGHUP.
#pragma once

#include "base/error.h"

// From now on these signals only set a flag. One that comes over a second after the first ends the process at once.
void interrupt_catch(void);
bool interrupt_requested(void);
// Ends the process by the signal that was caught, if any, so that a calling shell stops too.
void interrupt_resume(void);

// A driver or a loader cannot be told to stop, so long work runs on a thread that can be left behind. After a signal
// this fails as soon as the work is in a slow call, from which it never comes back. Otherwise it returns what the work
// does. Work may nest, and only one thread may start it.
typedef bool Interruptible(void *context, Error *error);
bool interruptible_run(Interruptible *work, void *context, Error *error);

// Put these around each slow call of such work. The call may outlive the caller of interruptible_run(), so nothing
// that it uses, except the work's Error, may be freed or read once interrupt_requested(). They do not nest.
void slow_call_begin(void);
void slow_call_end(void);
