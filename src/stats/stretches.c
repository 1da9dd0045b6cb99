#include "stats/stretches.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"

void stretches_add(Stretches *stretches, const FrameStats *frame) {
    bool continues = stretches->items && text_equal(arrlast(stretches->items).mark, frame->mark);
    stretches->cut_short |= !continues && arrlenu(stretches->items) == MAX_STRETCHES;
    if (stretches->cut_short)
        return;
    if (!continues)
        arrput(stretches->items,
               ((Stretch){.mark = frame->mark ? copy_text(frame->mark) : NULL, .first_frame = frame->frame}));
    Stretch *stretch = &arrlast(stretches->items);
    stretch->last_frame = frame->frame;
    stretch->frames++;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        double value = counter_value(frame, id);
        stretch->total[id] += value;
        stretch->max[id] = MAX(stretch->max[id], value);
    }
}

bool stretches_have_marks(const Stretches *stretches) {
    return arrlenu(stretches->items) > 1 || (stretches->items && stretches->items[0].mark);
}

void stretches_write_json(const Stretches *stretches, const CounterSet *set, JsonWriter *json, const char *key) {
    json_begin_array(json, key);
    for (size_t i = 0; i < arrlenu(stretches->items); i++) {
        const Stretch *stretch = &stretches->items[i];
        double mean[COUNTER_COUNT];
        for (CounterId id = 0; id < COUNTER_COUNT; id++)
            mean[id] = stretch->total[id] / (double)stretch->frames;
        json_begin_object(json, NULL);
        json_write_text(json, "mark", stretch->mark);
        json_write_integer(json, "first_frame", stretch->first_frame);
        json_write_integer(json, "last_frame", stretch->last_frame);
        json_write_integer(json, "frames", (int64_t)stretch->frames);
        counters_write_json(set, stretch->total, json, "total");
        counters_write_json(set, mean, json, "mean");
        counters_write_json(set, stretch->max, json, "max");
        json_end_object(json);
    }
    json_end_array(json);
}

void stretches_free(Stretches *stretches) {
    for (size_t i = 0; i < arrlenu(stretches->items); i++)
        free(stretches->items[i].mark);
    arrfree(stretches->items);
}
