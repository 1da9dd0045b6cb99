// Errors travel up as a false or NULL result, with the cause in an Error that the caller owns.
#pragma once

#include <stdbool.h>

// The process's exit status.
typedef enum { STATUS_OK = 0, STATUS_CHECK_FAILED = 1, STATUS_BAD_INPUT = 2, STATUS_SYSTEM_FAILED = 3 } Status;

typedef struct {
    Status status;
    char message[1024];
} Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_set(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3);
// Puts "CONTEXT: " before the message.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// These are false, for `return fail_input(error, ...)`. As macros they let the analyzer see that.
#define fail_check(error, ...) (error_set(error, STATUS_CHECK_FAILED, __VA_ARGS__), false)
#define fail_input(error, ...) (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), false)
#define fail_system(error, ...) (error_set(error, STATUS_SYSTEM_FAILED, __VA_ARGS__), false)
#define fail_within(error, ...) (error_prefix(error, __VA_ARGS__), false)

// These print one line to standard error, with control characters escaped.
void warning(const char *format, ...) PRINTF_LIKE(1);
void error_print(const Error *error);

// Of a kind that one input can cause without end.
enum { MAX_WARNINGS = 10 };
// Counts such a warning, and says whether to give it. The first one too many is replaced by the text given here.
bool warning_is_due(unsigned *count, const char *closing_format, ...) PRINTF_LIKE(2);
