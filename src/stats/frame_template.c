#include "stats/frame_template.h"

#include "base/memory.h"
#include "stats/reader.h"

#include <string.h>

enum { MAX_EXACT_DIGITS = 15, HASH_DIGITS = 16 };

static const char NUMBER_CHARACTERS[] = "0123456789+-.eE";

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *string_end(const char *opening_quote) {
    const char *at = opening_quote + 1;
    while (*at && *at != '"')
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

// The next number outside a string, or the digits of the next string under the key "depth". NULL if there is none.
static const char *next_value(const char **position, bool want_hash) {
    bool after_depth = false;
    for (const char *at = *position; *at;) {
        if (is_digit(*at) || *at == '-') {
            *position = at + strspn(at, NUMBER_CHARACTERS);
            return want_hash ? NULL : at;
        }
        if (*at == '"' && want_hash && after_depth) {
            *position = string_end(at);
            return *position - at == HASH_DIGITS + 2 ? at : NULL;
        }
        after_depth |= strncmp(at, "\"depth\"", strlen("\"depth\"")) == 0;
        at = *at == '"' ? string_end(at) : at + 1;
    }
    return NULL;
}

void frame_template_learn(FrameTemplate *template, const char *line, const FrameSlot *slots, size_t slot_count) {
    free(template->line);
    arrclear(template->fields);
    template->line = copy_text(line);
    template->ending = NULL;
    const char *position = template->line;
    for (size_t i = 0; i < slot_count; i++) {
        const char *fixed = position;
        const char *value = next_value(&position, slots[i] == SLOT_HASH);
        if (!value)
            return;
        arrput(template->fields,
               ((TemplateField){(size_t)(fixed - template->line), (size_t)(value - fixed), slots[i]}));
    }
    const char *ending = position;
    if (!next_value(&position, false))
        template->ending = ending;
}

// These return the end of the value, or NULL.
static const char *take_hash(const char *at, FrameStats *frame) {
    if (*at != '"' || strspn(at + 1, "0123456789abcdef") != HASH_DIGITS || at[HASH_DIGITS + 1] != '"')
        return NULL;
    frame->depth_hash = strtoull(at + 1, NULL, 16);
    return at + HASH_DIGITS + 2;
}

static const char *take_real(const char *at, FrameSlot slot, FrameStats *frame) {
    char *end = NULL;
    double value = strtod(at, &end);
    Error unused;
    bool whole_token = end > at && end == at + strspn(at, NUMBER_CHARACTERS);
    bool stored =
        slot == SLOT_UNUSED || (slot < COUNTER_COUNT && counter_store(frame, (CounterId)slot, value, &unused));
    return whole_token && stored ? end : NULL;
}

static inline const char *take_value(const char *first, FrameSlot slot, FrameStats *frame) {
    if (slot == SLOT_HASH)
        return take_hash(first, frame);
    const char *at = first;
    uint64_t number = 0;
    for (; is_digit(*at); at++)
        number = number * 10 + (uint64_t)(*at - '0');
    if (at == first || at - first > MAX_EXACT_DIGITS || *at == '.' || *at == 'e' || *at == 'E')
        return take_real(first, slot, frame);
    if (slot < COUNTER_COUNT)
        frame->counters[slot] = number * counter_table[slot].scale;
    else if (slot == SLOT_FRAME)
        frame->frame = (int64_t)number;
    return at;
}

bool frame_template_match(const FrameTemplate *template, const char *line, size_t length, FrameStats *frame) {
    if (!template->ending)
        return false;
    const char *end = line + length;
    const TemplateField *last = template->fields + arrlenu(template->fields);
    for (const TemplateField *field = template->fields; line && field < last; field++) {
        if ((size_t)(end - line) < field->length || memcmp(line, template->line + field->start, field->length) != 0)
            return false;
        line = take_value(line + field->length, field->slot, frame);
    }
    return line && (size_t)(end - line) == strlen(template->ending) && strcmp(line, template->ending) == 0;
}

void frame_template_free(FrameTemplate *template) {
    free(template->line);
    arrfree(template->fields);
}
