#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void error_set(Error *error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...) {
    Error cause = *error;
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, cause.status, "%s: %s", context, cause.message);
}

static void print_line(const char *kind, const char *text) {
    char *safe = text_escape(text, ESCAPE_TERMINAL);
    const char *erase_progress_bar = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    fprintf(stderr, "%svsmsim: %s%s\n", erase_progress_bar, kind, safe);
    free(safe);
}

__attribute__((format(printf, 1, 0))) static void print_warning(const char *format, va_list arguments) {
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    print_line("warning: ", text);
}

void warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_warning(format, arguments);
    va_end(arguments);
}

bool warning_is_due(unsigned *count, const char *closing_format, ...) {
    if (++*count == MAX_WARNINGS + 1) {
        va_list arguments;
        va_start(arguments, closing_format);
        print_warning(closing_format, arguments);
        va_end(arguments);
    }
    return *count <= MAX_WARNINGS;
}

void error_print(const Error *error) {
    print_line("", error->message);
}
