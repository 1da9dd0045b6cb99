#include "base/memory.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// stb_ds shifts a key's bytes into an int's sign bit, which GCC and Clang define but their sanitizer reports.
// NOLINTNEXTLINE(readability-redundant-declaration): it adds the attribute.
__attribute__((no_sanitize("shift"))) size_t stbds_hash_bytes(void *p, size_t len, size_t seed);
__attribute__((no_sanitize("shift"))) static size_t stbds_siphash_bytes(void *p, size_t len, size_t seed);

#ifdef __clang__
// It indexes past a struct's last member, an array that stands for the rest of its block. ASan still checks it.
// NOLINTNEXTLINE(readability-redundant-declaration)
char *stbds_stralloc(stbds_string_arena *a, char *str) __attribute__((no_sanitize("array-bounds")));
#endif

// These two are wrapped below.
static void *unguarded_hmput_key(void *a, size_t elemsize, void *key, size_t keysize, int mode);
static void *unguarded_shmode_func(size_t elemsize, int mode);
#define stbds_hmput_key unguarded_hmput_key
#define stbds_shmode_func unguarded_shmode_func
#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>
#undef stbds_hmput_key
#undef stbds_shmode_func

// Making a map's table advances stb_ds's one global seed, so threads would race even with maps of their own.
static pthread_mutex_t seed_lock = PTHREAD_MUTEX_INITIALIZER;

void *stbds_hmput_key(void *a, size_t elemsize, void *key, size_t keysize, int mode) {
    bool makes_table = !a || !stbds_hash_table(STBDS_HASH_TO_ARR(a, elemsize));
    if (makes_table)
        pthread_mutex_lock(&seed_lock);
    a = unguarded_hmput_key(a, elemsize, key, keysize, mode);
    if (makes_table)
        pthread_mutex_unlock(&seed_lock);
    // shputs() takes the entry's key from here. For some keys that are already there, stb_ds leaves an older one.
    void *array = STBDS_HASH_TO_ARR(a, elemsize);
    if (mode == STBDS_HM_STRING)
        stbds_temp_key(array) = *(char **)((char *)a + elemsize * (size_t)stbds_temp(array));
    return a;
}

void *stbds_shmode_func(size_t elemsize, int mode) {
    pthread_mutex_lock(&seed_lock);
    void *a = unguarded_shmode_func(elemsize, mode);
    pthread_mutex_unlock(&seed_lock);
    return a;
}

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
