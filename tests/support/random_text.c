#include "support/random_text.h"

#include "base/memory.h"

#include <stdarg.h>
#include <string.h>

uint32_t below(RandomText *text, size_t limit) {
    text->state = text->state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)((text->state >> 32) * limit >> 32);
}

bool one_in(RandomText *text, uint32_t odds) {
    return below(text, odds) == 0;
}

// The '|', '!' or '>' after the choice that starts here.
static const char *end_of_choice(const char *next) {
    for (int depth = 0; depth > 0 || !strchr("|!>", *next); next++)
        depth += (*next == '<') - (*next == '>');
    return next;
}

// Replaces lists and ranges, up to the end of the pattern or of the choice that it starts in.
static void roll(RandomText *text, const char *next, FILE *stream) {
    for (; !strchr("|!>", *next); next++) {
        if (*next == '<') {
            const char *chosen = next + 1;
            size_t count = 0;
            for (bool usable = true; *next != '>'; next = end_of_choice(next + 1)) {
                usable &= *next != '!' || !text->exact;
                count += usable;
            }
            for (uint32_t skipped = below(text, count); skipped > 0; skipped--)
                chosen = end_of_choice(chosen) + 1;
            roll(text, chosen, stream);
        } else if (*next == '(') {
            char *end;
            double low = strtod(next + 1, &end), high = strtod(end, &end);
            fprintf(stream, "%.3f", low + (high - low) * below(text, 1000) / 1000);
            next = end;
        } else {
            fputc(*next, stream);
        }
    }
}

static void put_in_space(const RandomText *text, const char *next, const char *end) {
    bool unreal = text->space == SPACE_UNREAL;
    while (next < end) {
        if (*next == ';') {
            const char *y = next + 1, *z = strchr(y, ';') + 1;
            next = strchr(z, ']');
            const char *parts[2][2] = {{y, z - 1}, {z, next}};
            for (size_t i = 0; i < 2; i++) {
                fputc(',', text->stream);
                put_in_space(text, parts[i ^ unreal][0], parts[i ^ unreal][1]);
            }
        } else if (*next == '@') {
            char *rest;
            fprintf(text->stream, "%.3f", text->middle + strtod(next + 1, &rest));
            next = rest;
        } else if (*next++ != '#') {
            fputc(next[-1], text->stream);
        } else if (unreal) {
            fputs("e2", text->stream);
        }
    }
}

void put(RandomText *text, const char *format, ...) {
    char pattern[2048], *rolled;
    va_list values;
    va_start(values, format);
    vsnprintf(pattern, sizeof pattern, format, values);
    va_end(values);
    size_t length;
    FILE *stream = open_text_stream(&rolled, &length);
    roll(text, pattern, stream);
    fclose(stream);
    put_in_space(text, rolled, rolled + length);
    free(rolled);
}
