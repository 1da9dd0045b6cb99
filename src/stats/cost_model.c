#include "stats/cost_model.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "stats/summary.h"

#include <cjson/cJSON.h>
#include <math.h>

#define FORMAT "vsmsim-cost-model"

enum { VERSION = 1, MAX_FILE_BYTES = 1 << 20 };
// The first bounds a weight. The second bounds a frame, so that its nanoseconds are exact in a double.
static const double MAX_WEIGHT_MS = 1e6, MAX_FRAME_MS = 1e9;

static bool read_milliseconds(const cJSON *item, const char *name, double *value, Error *error) {
    *value = cJSON_GetNumberValue(item);
    return (*value >= 0 && *value <= MAX_WEIGHT_MS) ||
           fail_input(error, "%s must be a number of milliseconds from 0 to %.0f", name, MAX_WEIGHT_MS);
}

static bool read_weights(CostModel *model, const cJSON *weights, Error *error) {
    if (!cJSON_IsObject(weights))
        return fail_input(error, "weights_ms must be an object, from counter to milliseconds");
    CounterSet seen = {0};
    for (const cJSON *item = weights->child; item; item = item->next) {
        CounterId id;
        if (!counter_parse(item->string, &id, error))
            return false;
        if (id == COUNTER_TIME_SHADOW_MS)
            return fail_input(error, "%s is the result, and cannot have a weight", item->string);
        if (seen.has[id])
            return fail_input(error, "%s has two weights", item->string);
        seen.has[id] = true;
        if (!read_milliseconds(item, item->string, &model->weights[id], error))
            return false;
    }
    return true;
}

static bool read_document(CostModel *model, const cJSON *document, Error *error) {
    if (!text_equal(cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(document, "format")), FORMAT))
        return fail_input(error, "not a JSON object of format " FORMAT ", as `vsmsim calibrate` writes");
    if (cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(document, "version")) != VERSION)
        return fail_input(error, "`version` must be the number %d, as this vsmsim reads cost models of no other",
                          VERSION);
    const cJSON *constant = cJSON_GetObjectItemCaseSensitive(document, "constant_ms");
    return read_milliseconds(constant, "constant_ms", &model->constant, error) &&
           read_weights(model, cJSON_GetObjectItemCaseSensitive(document, "weights_ms"), error);
}

bool cost_model_read(CostModel *model, const char *path, Error *error) {
    *model = (CostModel){0};
    Bytes bytes;
    if (!path)
        return true;
    if (!file_read(path, MAX_FILE_BYTES, &bytes, error))
        return false;
    const char *text = (const char *)bytes.data, *end = text;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    if (document)
        model->given = read_document(model, document, error) || fail_within(error, "%s", path);
    else
        error_set(error, STATUS_BAD_INPUT,
                  "%s:%zu: the JSON is broken or cut off here; `vsmsim calibrate` writes a cost model", path,
                  text_line_at(text, end));
    cJSON_Delete(document);
    free(bytes.data);
    return model->given;
}

void cost_model_write_members(const CostModel *model, JsonWriter *json) {
    json_write_text(json, "format", FORMAT);
    json_write_integer(json, "version", VERSION);
    json_write_number(json, "constant_ms", model->constant);
    json_begin_object(json, "weights_ms");
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (model->weights[id] > 0)
            json_write_number(json, counter_table[id].full_name, model->weights[id]);
    json_end_object(json);
}

bool cost_model_extend(const CostModel *model, CounterSet *set, Error *error) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (model->weights[id] > 0 && !measure_require((Measure){.counter = id}, set, error))
            return fail_within(error, "the cost model");
    set->has[COUNTER_TIME_SHADOW_MS] |= model->given;
    return true;
}

FrameStats cost_model_timed(const CostModel *model, const FrameStats *frame) {
    FrameStats timed = *frame;
    if (!model->given)
        return timed;
    double milliseconds = model->constant;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (model->weights[id] > 0)
            milliseconds += model->weights[id] * counter_value(frame, id);
    timed.counters[COUNTER_TIME_SHADOW_MS] =
        (uint64_t)round(fmin(milliseconds, MAX_FRAME_MS) * counter_table[COUNTER_TIME_SHADOW_MS].scale);
    return timed;
}
