// Allocation that cannot fail: without memory the process exits with STATUS_SYSTEM_FAILED. Release with free().
// Growing arrays and hash maps are stb_ds's (arrput, arrlenu, shget and so on).
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

void *allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *block, size_t bytes) __attribute__((returns_nonnull));
char *copy_text(const char *text) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
// Frees an stb_ds array and the texts in it.
void texts_free(char **texts);
// A stream into memory. After fclose(), *text holds what was written.
FILE *open_text_stream(char **text, size_t *length) __attribute__((returns_nonnull));

#define NEW(Type) ((Type *)allocate_zeroed(1, sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)allocate_zeroed(count, sizeof(Type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#ifndef __cplusplus
#define typeof __typeof__ // stb_ds spells it the GNU way
#define STBDS_REALLOC(context, block, bytes) reallocate(block, bytes)
#define STBDS_FREE(context, block) free(block)
#include <stb/stb_ds.h>
// Empties an stb_ds array and keeps its memory.
#define arrclear(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)
// Just past its last item. An empty one may be NULL, to which C11 allows no addition, not even of 0.
#define arrend(array) ((array) ? (array) + stbds_header(array)->length : NULL)
#endif
