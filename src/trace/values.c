#include "trace/values.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

Id id_from_text(const char *text, size_t length) {
    XXH128_hash_t hash = XXH3_128bits(text, length);
    return (Id){{hash.low64, hash.high64}, text};
}

void complain_of_name(Error *error, const char *what, const char *name, const char *const *known) {
    Nearest nearest = {.wanted = name};
    char list[400] = "";
    for (size_t length = 0; *known; known++, length = strlen(list)) {
        nearest_offer(&nearest, *known);
        snprintf(list + length, sizeof list - length, "%s%s", length ? ", " : "; the choices are ", *known);
    }
    error_set(error, STATUS_BAD_INPUT, "unknown %s \"%.100s\"%s", what, name,
              nearest.best ? suggestion(nearest.best).text : list);
}

// Numbers

// Stores the number in units of `divisor`.
static bool read_bounded(Json *json, const Field *field, double divisor, const char *unit, double *value) {
    const char *start = json->at;
    double written;
    if (!json_number(json, &written))
        return false;
    *value = written / divisor;
    if (*value >= field->min && *value <= field->max)
        return true;
    json->at = start;
    return fail_input(json->error, "%.15g is outside the limits of %.15g to %.15g%s", written, field->min * divisor,
                      field->max * divisor, unit);
}

bool read_nothing(Parser *parser, const Field *field, void *value) {
    (void)field, (void)value;
    return json_skip(&parser->json);
}

bool read_bool(Parser *parser, const Field *field, void *value) {
    (void)field;
    return json_bool(&parser->json, value);
}

bool read_number(Parser *parser, const Field *field, void *value) {
    return read_bounded(&parser->json, field, 1, "", value);
}

bool read_integer(Parser *parser, const Field *field, void *value) {
    double number;
    if (!read_number(parser, field, &number))
        return false;
    if (number != floor(number))
        return fail_input(parser->json.error, "%.15g is not a whole number", number);
    *(uint32_t *)value = (uint32_t)number;
    return true;
}

bool read_length(Parser *parser, const Field *field, void *value) {
    const char *unit = parser->space == SPACE_UNREAL ? " cm" : " m";
    return read_bounded(&parser->json, field, space_units_per_metre(parser->space), unit, value);
}

bool read_length_or_zero(Parser *parser, const Field *field, void *value) {
    Json start = parser->json;
    if (json_number(&parser->json, value) && *(double *)value == 0)
        return true;
    parser->json = start;
    return read_length(parser, field, value);
}

bool read_angle(Parser *parser, const Field *field, void *value) {
    if (!read_bounded(&parser->json, field, 1, " degrees", value))
        return false;
    *(double *)value *= PI / 180;
    return true;
}

// Text

bool read_text(Json *json, const char **text, size_t *length) {
    if (!json_string(json, text, length))
        return false;
    return *length <= MAX_TEXT_BYTES ||
           fail_input(json->error, "the text is longer than the limit of %d bytes", MAX_TEXT_BYTES);
}

static bool read_integer_as_text(Json *json, const char **text, size_t *length) {
    double number;
    if (!json_number(json, &number))
        return false;
    if (fabs(number) >= 0x1p53 || number != (double)(int64_t)number)
        return fail_input(json->error, "%.17g is not a whole number below 2^53; put it in quotes", number);
    char digits[20];
    char *end = digits + sizeof digits, *first = end;
    *--first = '\0';
    uint64_t rest = (uint64_t)fabs(number);
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    *text = arena_copy(json->arena, first, (size_t)(end - first));
    *length = (size_t)(end - first) - 1;
    return true;
}

static bool read_name(Json *json, const char **text, size_t *length) {
    if (json_peek(json) == '"')
        return read_text(json, text, length);
    return json_at_number(json) ? read_integer_as_text(json, text, length)
                                : json_expected(json, "a string or an integer");
}

bool read_label(Parser *parser, const Field *field, void *value) {
    (void)field;
    size_t length;
    return read_name(&parser->json, value, &length);
}

bool read_path(Parser *parser, const Field *field, void *value) {
    (void)field;
    const char **path = value;
    size_t length;
    if (!read_text(&parser->json, path, &length))
        return false;
    if (strstr(*path, "://"))
        return fail_input(parser->json.error, "addresses are never fetched; download the file and give its path");
    return length > 0 || fail_input(parser->json.error, "the path is empty");
}

bool read_id(Parser *parser, const Field *field, void *value) {
    (void)field;
    const char *text;
    size_t length;
    if (!read_name(&parser->json, &text, &length))
        return false;
    *(Id *)value = id_from_text(text, length);
    return length > 0 || fail_input(parser->json.error, "an id cannot be empty");
}

bool read_choice(Parser *parser, const Field *field, void *value) {
    Json *json = &parser->json;
    const char *start = json->at, *name;
    size_t length;
    if (!json_string(json, &name, &length))
        return false;
    for (uint32_t i = 0; field->choices[i]; i++)
        if (strcmp(name, field->choices[i]) == 0) {
            *(uint32_t *)value = i;
            return true;
        }
    json->at = start;
    parser->fault_names_field = true;
    complain_of_name(json->error, field->name, name, field->choices);
    return false;
}

bool read_clip(Parser *parser, const Field *field, void *value) {
    (void)field;
    Json *json = &parser->json;
    ClipChoice *clip = value;
    *clip = (ClipChoice){NULL, -1};
    size_t length;
    if (json_peek(json) == '"')
        return read_text(json, &clip->name, &length);
    if (json_at_number(json))
        return read_integer(parser, &(Field){.max = INT32_MAX}, &clip->index);
    return json_take_word(json, "null") || json_expected(json, "a clip's name, its index or null");
}
