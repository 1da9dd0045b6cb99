// Writes JSON to a stream. Unlike cJSON's printer it keeps every bit of a number and always gives valid UTF-8.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Start with {.stream = stdout, .indented = true}. A newline follows the outermost value.
typedef struct {
    FILE *stream;
    bool indented;
    int depth;
    bool has_members;
} JsonWriter;

// `key` is NULL for the outermost value and inside arrays.
void json_begin_object(JsonWriter *json, const char *key);
void json_end_object(JsonWriter *json);
void json_begin_array(JsonWriter *json, const char *key);
void json_end_array(JsonWriter *json);

void json_write_text(JsonWriter *json, const char *key, const char *text); // NULL gives null
void json_write_integer(JsonWriter *json, const char *key, int64_t value);
void json_write_number(JsonWriter *json, const char *key, double value); // null unless finite
void json_write_bool(JsonWriter *json, const char *key, bool value);
void json_write_hash(JsonWriter *json, const char *key, uint64_t hash);  // a string of 16 hex digits
void json_write_colour(JsonWriter *json, const char *key, uint32_t rgb); // "#rrggbb"
void json_write_raw(JsonWriter *json, const char *key, const char *valid_json);
