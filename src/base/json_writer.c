#include "base/json_writer.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

static void start_line(const JsonWriter *json) {
    if (json->indented)
        fprintf(json->stream, "\n%*s", 2 * json->depth, "");
}

static void begin_value(JsonWriter *json, const char *key) {
    if (json->depth > 0) {
        if (json->has_members)
            fputc(',', json->stream);
        start_line(json);
    }
    if (key) {
        text_write(json->stream, key, ESCAPE_JSON);
        fputs(json->indented ? ": " : ":", json->stream);
    }
    json->has_members = true;
}

static void begin_container(JsonWriter *json, const char *key, char bracket) {
    begin_value(json, key);
    fputc(bracket, json->stream);
    json->depth++;
    json->has_members = false;
}

static void end_container(JsonWriter *json, char bracket) {
    json->depth--;
    if (json->has_members)
        start_line(json);
    fputc(bracket, json->stream);
    json->has_members = true;
    if (json->depth == 0)
        fputc('\n', json->stream);
}

void json_begin_object(JsonWriter *json, const char *key) {
    begin_container(json, key, '{');
}

void json_end_object(JsonWriter *json) {
    end_container(json, '}');
}

void json_begin_array(JsonWriter *json, const char *key) {
    begin_container(json, key, '[');
}

void json_end_array(JsonWriter *json) {
    end_container(json, ']');
}

void json_write_raw(JsonWriter *json, const char *key, const char *valid_json) {
    begin_value(json, key);
    fputs(valid_json, json->stream);
}

void json_write_text(JsonWriter *json, const char *key, const char *text) {
    json_write_raw(json, key, text ? "" : "null");
    if (text)
        text_write(json->stream, text, ESCAPE_JSON);
}

void json_write_integer(JsonWriter *json, const char *key, int64_t value) {
    begin_value(json, key);
    fprintf(json->stream, "%" PRId64, value);
}

void json_write_number(JsonWriter *json, const char *key, double value) {
    json_write_raw(json, key, isfinite(value) ? number_text(value).text : "null");
}

void json_write_bool(JsonWriter *json, const char *key, bool value) {
    json_write_raw(json, key, value ? "true" : "false");
}

void json_write_colour(JsonWriter *json, const char *key, uint32_t rgb) {
    begin_value(json, key);
    fprintf(json->stream, "\"#%06" PRIx32 "\"", rgb);
}

void json_write_hash(JsonWriter *json, const char *key, uint64_t hash) {
    begin_value(json, key);
    fprintf(json->stream, "\"%016" PRIx64 "\"", hash);
}
