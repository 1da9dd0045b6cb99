#include "stats/frame_line.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char OPENING[] = "{\"type\":\"frame\",\"frame\":";
static const char BEFORE_HASH[] = "},\"hash\":{\"depth\":\"";

enum { MAX_FAST_DIGITS = 18, HASH_DIGITS = 16, FIXED_TEXT_ROOM = 128 };

void frame_layout_set_counters(FrameLayout *layout, const CounterSet *set) {
    layout->field_count = 0;
    layout->depth_hash = set->depth_hash;
    const char *group = NULL;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (!set->has[id])
            continue;
        const CounterInfo *info = &counter_table[id];
        FrameField *field = &layout->fields[layout->field_count++];
        if (group && strcmp(group, info->group) == 0)
            snprintf(field->before, sizeof field->before, ",\"%s\":", info->name);
        else
            snprintf(field->before, sizeof field->before, "%s,\"%s\":{\"%s\":", group ? "}" : "", info->group,
                     info->name);
        field->length = strlen(field->before);
        field->id = id;
        group = info->group;
    }
}

void frame_layout_set_mark(FrameLayout *layout, const char *mark) {
    if (text_equal(mark, layout->mark) && layout->line)
        return;
    frame_layout_free(layout);
    layout->mark = mark ? copy_text(mark) : NULL;
    char *quoted = mark ? text_escape(mark, ESCAPE_JSON) : copy_text("null");
    layout->mark_json = format_text(",\"mark\":%s", quoted);
    layout->line =
        reallocate(NULL, strlen(quoted) + FIXED_TEXT_ROOM + COUNTER_COUNT * (sizeof(FrameField) + MAX_VALUE_TEXT));
    free(quoted);
}

void frame_layout_free(FrameLayout *layout) {
    free(layout->mark);
    free(layout->mark_json);
    free(layout->line);
    layout->mark = layout->mark_json = layout->line = NULL;
}

char *counter_format(char *out, CounterId id, uint64_t stored) {
    if (counter_table[id].scale != 1 && stored != 0) {
        NumberText number = number_text((double)stored / counter_table[id].scale);
        return mempcpy(out, number.text, strlen(number.text));
    }
    char *end = out + 1;
    for (uint64_t rest = stored; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > out; stored /= 10)
        *--digit = (char)('0' + stored % 10);
    return end;
}

const char *frame_line_format(FrameLayout *layout, const FrameStats *frame, size_t *length) {
    frame_layout_set_mark(layout, frame->mark);
    char *out = layout->line;
    out += sprintf(out, "%s%" PRId64 "%s", OPENING, frame->frame, layout->mark_json);
    for (const FrameField *field = layout->fields; field < layout->fields + layout->field_count; field++)
        out = counter_format(mempcpy(out, field->before, field->length), field->id, frame->counters[field->id]);
    if (layout->depth_hash)
        out += sprintf(out, "%s%016" PRIx64 "\"", BEFORE_HASH, frame->depth_hash);
    *length = (size_t)(stpcpy(out, "}}\n") - layout->line);
    return layout->line;
}

// The line ends with a NUL at `end`.
typedef struct {
    const char *at, *end;
} Cursor;

static inline bool take_text(Cursor *cursor, const char *text, size_t length) {
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, text, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

static inline bool take_digits(Cursor *cursor, uint64_t *value) {
    const char *first = cursor->at;
    uint64_t number = 0;
    for (; *cursor->at >= '0' && *cursor->at <= '9'; cursor->at++)
        number = number * 10 + (uint64_t)(*cursor->at - '0');
    *value = number;
    return cursor->at > first && cursor->at - first <= MAX_FAST_DIGITS;
}

static bool take_scaled(Cursor *cursor, uint32_t scale, uint64_t *value) {
    const char *first = cursor->at;
    uint64_t fraction = 0;
    if (!take_digits(cursor, value) || *value > UINT32_MAX ||
        (take_text(cursor, ".", 1) && !take_digits(cursor, &fraction)))
        return false;
    *value = fraction ? (uint64_t)round(strtod(first, NULL) * scale) : *value * scale;
    return true;
}

static bool take_hash(Cursor *cursor, uint64_t *hash) {
    if (!take_text(cursor, BEFORE_HASH, strlen(BEFORE_HASH)) || strspn(cursor->at, "0123456789abcdef") != HASH_DIGITS)
        return false;
    *hash = strtoull(cursor->at, NULL, 16);
    cursor->at += HASH_DIGITS;
    return take_text(cursor, "\"", 1);
}

bool frame_line_parse(const FrameLayout *layout, const char *line, size_t length, FrameStats *frame) {
    Cursor cursor = {line, line + length};
    uint64_t number = 0;
    if (!layout->mark_json || !take_text(&cursor, OPENING, strlen(OPENING)) || !take_digits(&cursor, &number) ||
        !take_text(&cursor, layout->mark_json, strlen(layout->mark_json)))
        return false;
    frame->frame = (int64_t)number;
    frame->mark = layout->mark;
    for (const FrameField *field = layout->fields; field < layout->fields + layout->field_count; field++) {
        uint32_t scale = counter_table[field->id].scale;
        uint64_t *value = &frame->counters[field->id];
        if (!take_text(&cursor, field->before, field->length) ||
            !(scale == 1 ? take_digits(&cursor, value) : take_scaled(&cursor, scale, value)))
            return false;
    }
    return (!layout->depth_hash || take_hash(&cursor, &frame->depth_hash)) && take_text(&cursor, "}}", 2) &&
           cursor.at == cursor.end;
}
