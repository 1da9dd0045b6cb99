// Lets a long command end in good order on Ctrl-C, SIGTERM or SIGHUP.
#pragma once

#include <stdbool.h>

// From now on these signals only set a flag. One that comes over a second after the first ends the process at once.
void interrupt_catch(void);
bool interrupt_requested(void);
// Ends the process by the signal that was caught, if any, so that a calling shell stops too.
void interrupt_resume(void);
