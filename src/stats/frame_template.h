// A run's frame lines differ only in their numbers. Once a JSON parser has read one, the next can be read by matching
// the text between the numbers, which is ten times faster and works for any spacing and order of keys.
#pragma once

#include "stats/counters.h"

#include <stddef.h>

// What a value in a line is for: a CounterId, or one of these.
typedef int FrameSlot;
enum { SLOT_FRAME = COUNTER_COUNT, SLOT_HASH, SLOT_UNUSED };

typedef struct {
    size_t start, length; // of the fixed text before the value
    FrameSlot slot;
} TemplateField;

// Zeroed, it matches nothing.
typedef struct {
    char *line;
    TemplateField *fields; // stb_ds
    const char *ending;    // in `line`
} FrameTemplate;

// `line` is valid JSON, and `slots` has an entry for each of its numbers and for its depth hash, in order.
void frame_template_learn(FrameTemplate *template, const char *line, const FrameSlot *slots, size_t slot_count);
// Sets all but the mark, which is that of the line that was learnt. A false result may leave `frame` half written.
bool frame_template_match(const FrameTemplate *template, const char *line, size_t length, FrameStats *frame);
void frame_template_free(FrameTemplate *template);
