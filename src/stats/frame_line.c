#include "stats/frame_line.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { FIXED_TEXT_ROOM = 128 };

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

static void set_mark(FrameLayout *layout, const char *mark) {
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
    set_mark(layout, frame->mark);
    char *out = layout->line;
    out += sprintf(out, "{\"type\":\"frame\",\"frame\":%" PRId64 "%s", frame->frame, layout->mark_json);
    for (const FrameField *field = layout->fields; field < layout->fields + layout->field_count; field++)
        out = counter_format(mempcpy(out, field->before, field->length), field->id, frame->counters[field->id]);
    if (layout->depth_hash)
        out += sprintf(out, "%s,\"hash\":{\"depth\":\"%016" PRIx64 "\"", layout->field_count ? "}" : "",
                       frame->depth_hash);
    *length = (size_t)(stpcpy(out, "}}\n") - layout->line);
    return layout->line;
}
