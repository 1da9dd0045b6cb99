// Numbers as JSON text that reads back to the same bits, whatever the host program's locale.
#pragma once

#include <stdint.h>

#define DECIMAL_MAX_BYTES 32

// Each writes at most DECIMAL_MAX_BYTES without a terminator, and returns the end. `value` is finite.
char *vsmtrace_print_integer(char *text, uint64_t value);
char *vsmtrace_print_double(char *text, double value);
char *vsmtrace_print_float(char *text, float value);
