#include "analysis/explain/patterns.h"

#include "base/maths.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>

// A shorter prefix would say little about what it picks.
enum { SHORTEST_PREFIX = 3 };

// Patterns ignore case.
static int compare_names(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    int order = strcasecmp(a, b);
    return order ? order : strcmp(a, b);
}

static size_t common_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && tolower((unsigned char)a[length]) == tolower((unsigned char)b[length]))
        length++;
    while (length && ((unsigned char)a[length] & 0xc0) == 0x80) // within a character
        length--;
    return length;
}

// What a rule cannot hold, or a shell's user could not paste, is left to a wildcard.
static char *pattern_of(const char *name, size_t length, bool is_prefix) {
    char *pattern = NULL;
    size_t size = 0;
    FILE *stream = open_text_stream(&pattern, &size);
    for (size_t i = 0; i < length; i++) {
        unsigned char letter = (unsigned char)name[i];
        bool at_edge = i == 0 || (i + 1 == length && !is_prefix);
        if (letter == '=' || letter == '\\' || iscntrl(letter) || (letter == ' ' && at_edge))
            fputc('?', stream);
        else
            fprintf(stream, strchr("*?[", letter) ? "[%c]" : "%c", letter);
    }
    fputs(is_prefix ? "*" : "", stream);
    fclose(stream);
    return pattern;
}

char **patterns_for(const char **wanted, const char **others) {
    size_t count = arrlenu(wanted), other_count = arrlenu(others), next_other = 0;
    if (wanted)
        qsort(wanted, count, sizeof *wanted, compare_names);
    if (others)
        qsort(others, other_count, sizeof *others, compare_names);
    char **patterns = NULL;
    for (size_t first = 0, end; first < count; first = end) {
        const char *name = wanted[first];
        while (next_other < other_count && compare_names(&others[next_other], &name) < 0)
            next_other++;
        // In sorted order, no other name shares more with this one than its two neighbours do.
        size_t least = MAX(next_other ? common_length(name, others[next_other - 1]) + 1 : 0,
                           next_other < other_count ? common_length(name, others[next_other]) + 1 : 0);
        size_t length = strlen(name);
        for (end = first + 1; end < count && common_length(name, wanted[end]) >= MAX(least, SHORTEST_PREFIX); end++)
            length = common_length(name, wanted[end]);
        arrput(patterns, pattern_of(name, length, end > first + 1));
    }
    return patterns;
}
