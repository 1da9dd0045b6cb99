// Results as JUnit XML, which CI servers display.
#pragma once

#include <stdio.h>

typedef struct {
    const char *name;
    const char *failure; // NULL if it passed
    char *details;       // lines of text
} JunitCase;

// One suite, named after the command and, unless it is NULL, its subject.
void junit_write(FILE *stream, const char *command, const char *subject, const JunitCase *cases, size_t count);
