#include <stddef.h>

// stb_ds shifts a key's bytes into an int's sign bit, which GCC and Clang define but their sanitizer reports.
__attribute__((no_sanitize("shift"))) size_t stbds_hash_bytes(void *p, size_t len, size_t seed);
__attribute__((no_sanitize("shift"))) static size_t stbds_siphash_bytes(void *p, size_t len, size_t seed);

#define STB_DS_IMPLEMENTATION
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *require(void *block) {
    if (!block) {
        fputs("vsmsim: out of memory\n", stderr);
        _exit(STATUS_SYSTEM_FAILED);
    }
    return block;
}

void *allocate_zeroed(size_t count, size_t size) {
    return require(calloc(count ? count : 1, size ? size : 1));
}

void *reallocate(void *block, size_t bytes) {
    return require(realloc(block, bytes ? bytes : 1));
}

char *copy_text(const char *text) {
    return require(strdup(text));
}

char *format_text(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require(length < 0 ? NULL : text);
}

FILE *open_text_stream(char **text, size_t *length) {
    return require(open_memstream(text, length));
}

void texts_free(char **texts) {
    for (size_t i = 0; i < arrlenu(texts); i++)
        free(texts[i]);
    arrfree(texts);
}
