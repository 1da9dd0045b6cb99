// Each target reads a file as the program would. It may refuse the file; it must not crash, leak or hang.
#pragma once

typedef void FuzzTarget(const char *path);

typedef struct {
    const char *name; // also of its folder in tests/fuzz/cases
    FuzzTarget *read;
} NamedTarget;

// Ends with {0}.
extern const NamedTarget FUZZ_TARGETS[];
