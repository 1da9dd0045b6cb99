#include "stats/pressure.h"

#define MEMBER "pool_pressure"

const CounterId pressure_counters[PRESSURE_COUNTERS] = {COUNTER_PAGES_POOL, COUNTER_PAGES_REQUESTED,
                                                        COUNTER_PAGES_OVERFLOW, COUNTER_RESOLUTION_GLOBAL_BIAS};

bool pressure_follows_from(const CounterSet *set) {
    for (size_t i = 0; i < PRESSURE_COUNTERS; i++)
        if (!set->has[pressure_counters[i]])
            return false;
    return true;
}

static void write_shortfall(const Shortfall *shortfall, JsonWriter *json, const char *key) {
    json_begin_object(json, key);
    json_write_integer(json, "frames", (int64_t)shortfall->frames);
    json_write_number(json, "total", shortfall->total);
    json_write_number(json, "max", shortfall->max);
    json_write_integer(json, "max_frame", shortfall->worst_frame);
    json_end_object(json);
}

void pressure_write_member(const Pressure *pressure, JsonWriter *json) {
    json_begin_object(json, MEMBER);
    json_write_integer(json, "frames", (int64_t)pressure->frames);
    json_write_number(json, "pool", pressure->pool);
    json_write_number(json, "peak_requests", pressure->peak_requests);
    write_shortfall(&pressure->overflow, json, "overflow");
    write_shortfall(&pressure->bias, json, "bias");
    json_end_object(json);
}

static double read_amount(const cJSON *object, const char *key, bool *sound) {
    double value = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
    *sound &= value >= 0 && value < 0x1p63;
    return *sound ? value : 0;
}

static Shortfall read_shortfall(const cJSON *pressure, const char *key, bool *sound) {
    const cJSON *object = cJSON_GetObjectItemCaseSensitive(pressure, key);
    Shortfall shortfall;
    shortfall.frames = (uint64_t)read_amount(object, "frames", sound);
    shortfall.total = read_amount(object, "total", sound);
    shortfall.max = read_amount(object, "max", sound);
    shortfall.worst_frame = (int64_t)read_amount(object, "max_frame", sound);
    return shortfall;
}

Pressure pressure_read_member(const cJSON *record) {
    const cJSON *object = cJSON_GetObjectItemCaseSensitive(record, MEMBER);
    bool sound = true;
    Pressure pressure;
    pressure.frames = (uint64_t)read_amount(object, "frames", &sound);
    pressure.pool = read_amount(object, "pool", &sound);
    pressure.peak_requests = read_amount(object, "peak_requests", &sound);
    pressure.overflow = read_shortfall(object, "overflow", &sound);
    pressure.bias = read_shortfall(object, "bias", &sound);
    return sound ? pressure : (Pressure){0};
}
