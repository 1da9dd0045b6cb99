#include "trace/named_fields.h"

#include "base/json_writer.h"
#include "base/memory.h"
#include "base/text.h"
#include "trace/values.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    FieldReader *read;
    ValueForm form;
    size_t size; // of what the reader stores
} ValueKind;

static const ValueKind KINDS[] = {
    {read_bool, FORM_FLAG, sizeof(bool)},        {read_number, FORM_NUMBER, sizeof(double)},
    {read_length, FORM_NUMBER, sizeof(double)},  {read_length_or_zero, FORM_NUMBER, sizeof(double)},
    {read_angle, FORM_NUMBER, sizeof(double)},   {read_integer, FORM_NUMBER, sizeof(uint32_t)},
    {read_choice, FORM_TEXT, sizeof(uint32_t)},  {read_label, FORM_TEXT, sizeof(const char *)},
    {read_clip, FORM_TEXT, sizeof(ClipChoice)},  {read_size, FORM_VECTOR, sizeof(double[2])},
    {read_direction, FORM_VECTOR, sizeof(Vec3)}, {read_position, FORM_VECTOR, sizeof(Vec3)},
};

// NULL for a field that is not assigned by name, such as an id or a rotation.
static const ValueKind *kind_of(const Field *field) {
    for (const ValueKind *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++)
        if (kind->read == field->read)
            return kind;
    return NULL;
}

static FieldSet bit_of(FieldId id) {
    return (FieldSet)1 << id;
}

bool named_field_next(FieldTarget target, size_t *index, NamedField *field) {
    bool instances = target == TARGET_INSTANCES;
    FieldSet own = instances ? optional_fields(OP_ADD) & ~TRANSFORM_FIELDS : optional_fields(OP_LIGHT);
    while (*index < (size_t)(instances ? 2 : 1) * FIELD_COUNT) {
        bool in_wind = *index >= FIELD_COUNT;
        FieldId id = (FieldId)((*index)++ % FIELD_COUNT);
        const ValueKind *kind = (in_wind ? wind_fields() : own) & bit_of(id) ? kind_of(trace_field(id)) : NULL;
        if (kind) {
            *field = (NamedField){id, in_wind, trace_field(id)->name, .form = kind->form};
            snprintf(field->name, sizeof field->name, "%s%s", in_wind ? "wpo." : "", field->key);
            return true;
        }
    }
    return false;
}

bool named_field_find(FieldTarget target, const char *name, NamedField *field, Error *error) {
    NamedField all[FIELD_COUNT];
    const char *names[FIELD_COUNT + 1] = {0};
    for (size_t index = 0, count = 0; named_field_next(target, &index, &all[count]); count++) {
        names[count] = all[count].name;
        if (strcasecmp(all[count].name, name) == 0) {
            *field = all[count];
            return true;
        }
    }
    if (error)
        complain_of_name(error, target == TARGET_INSTANCES ? "instance field" : "light field", name, names);
    return false;
}

// Such as "1,-2,0.5", "[1, -2, 0.5]" or "1 -2 0.5".
static bool read_numbers(char *text, FieldValue *value) {
    for (char *word; (word = strsep(&text, "[], "));)
        if (*word && (value->number_count == COUNT_OF(value->numbers) ||
                      !text_to_number(word, &value->numbers[value->number_count++])))
            return false;
    value->form = value->number_count > 1 ? FORM_VECTOR : FORM_NUMBER;
    return value->number_count > 0;
}

static bool read_words(const Field *field, char *text, FieldValue *value, Error *error) {
    if (!*text || !text_is_utf8(text))
        return fail_input(error, "%s takes UTF-8 text that is not empty", value->field.name);
    for (char *letter = text; field->choices && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    value->text = text;
    if (field->read == read_clip && text_to_number(text, &value->numbers[0])) {
        value->form = FORM_NUMBER;
        value->number_count = 1;
    }
    return true;
}

// Options and spreadsheets are freer than JSON: TRUE and 1 are flags, and text has no quotes.
static bool read_form(const Field *field, const char *text, Arena *arena, FieldValue *value, Error *error) {
    const char *name = value->field.name;
    bool may_be_null = field->nullable || field->read == read_clip, flag = false;
    if (may_be_null &&
        (strcasecmp(text, "null") == 0 || (field->read != read_label && strcasecmp(text, "none") == 0))) {
        value->form = FORM_NULL;
        return true;
    }
    char *copy = arena_copy(arena, text, strlen(text) + 1);
    if (value->form == FORM_TEXT)
        return read_words(field, copy, value, error);
    if (value->form == FORM_NUMBER)
        return (read_numbers(copy, value) && value->number_count == 1) ||
               fail_input(error, "%s takes a number, not '%s'", name, text);
    if (value->form == FORM_VECTOR)
        return read_numbers(copy, value) ||
               fail_input(error, "%s takes numbers, such as 1,-2,0.5, not '%s'", name, text);
    if (!text_to_bool(text, &flag))
        return fail_input(error, "%s takes true or false, not '%s'", name, text);
    value->numbers[0] = flag;
    return true;
}

static void write_json(const FieldValue *value, JsonWriter *json) {
    if (value->form == FORM_FLAG) {
        json_write_bool(json, NULL, value->numbers[0] != 0);
    } else if (value->form == FORM_NUMBER) {
        json_write_number(json, NULL, value->numbers[0]);
    } else if (value->form == FORM_VECTOR) {
        json_begin_array(json, NULL);
        for (size_t i = 0; i < value->number_count; i++)
            json_write_number(json, NULL, value->numbers[i]);
        json_end_array(json);
    } else {
        json_write_text(json, NULL, value->form == FORM_TEXT ? value->text : NULL);
    }
}

// The trace's own reader checks and converts the value.
static bool read_as_in_a_trace(const Field *field, Arena *arena, FieldValue *value, Error *error) {
    char *text = NULL;
    size_t length = 0;
    JsonWriter json = {.stream = open_text_stream(&text, &length)};
    write_json(value, &json);
    fclose(json.stream);
    Parser parser = {SPACE_GLTF, .json = {text, text + length, arena, error}};
    bool ok = (field->nullable && value->form == FORM_NULL) || field->read(&parser, field, value->parsed);
    if (!ok && !parser.fault_names_field)
        error_prefix(error, "%s", value->field.name);
    parser_free(&parser);
    free(text);
    return ok;
}

bool field_value_parse(const NamedField *field, const char *text, Arena *arena, FieldValue *value, Error *error) {
    const Field *row = trace_field(field->id);
    *value = (FieldValue){*field, field->form, .parsed_size = kind_of(row)->size};
    return read_form(row, text, arena, value, error) && read_as_in_a_trace(row, arena, value, error);
}

void field_value_assign(const FieldValue *value, Event *event, WindFields *wind) {
    FieldId id = value->field.id;
    memcpy((value->field.in_wind ? (char *)wind : (char *)event) + trace_field(id)->offset, value->parsed,
           value->parsed_size);
    if (value->field.in_wind) {
        wind->given |= bit_of(id);
        event->given |= BIT(WPO);
        event->instance.wind = wind;
    } else {
        event->given |= bit_of(id);
    }
    if (id == FIELD_DIRECTION)
        event->given &= ~BIT(ROTATION);
}

const char *event_group(FieldTarget target, const Event *event) {
    if (target == TARGET_LIGHTS)
        return event->given & BIT(LIGHT_GROUP) ? event->light.group : NULL;
    return event->given & BIT(GROUP) ? event->instance.group : NULL;
}
