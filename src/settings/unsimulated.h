// The engine's variables that bear on shadows, but change nothing that is simulated.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;    // in full; a final * stands for anything
    const char *initial; // the engine's default, at the epic tier; NULL if it is not known
} UnsimulatedVariable;

// Exact names before patterns. It ends with a NULL name.
extern const UnsimulatedVariable unsimulated_variables[];

bool unsimulated_is_pattern(const UnsimulatedVariable *variable);
// Numbers and truth words compare by value, so 1.0 and True are both 1.
bool unsimulated_is_default(const UnsimulatedVariable *variable, const char *value);
