#include "import/instance_fields.h"

#include "base/csv.h"
#include "base/memory.h"
#include "base/text.h"
#include "trace/event.h"

#include <string.h>

#define WIND_PREFIX "wpo."

// The members of wpo come last.
const InstanceField instance_fields[INSTANCE_FIELD_COUNT] = {
    {"nanite", "nanite", .kind = VALUE_FLAG},
    {"cast_shadow", "castshadow|castshadows", .kind = VALUE_FLAG},
    {"visible", "visible", .kind = VALUE_FLAG},
    {"deforming", "deforming", .kind = VALUE_FLAG},
    {"group", "group", .kind = VALUE_TEXT},
    {"invalidation", "invalidation", VALUE_CHOICE, .choices = INVALIDATION_NAMES},
    {"surface", "surface", VALUE_CHOICE, .choices = SURFACE_NAMES},
    {"resident_lod", "residentlod", VALUE_WHOLE, .max = UINT8_MAX},
    {"wpo.amplitude", "wpoamplitude", VALUE_NUMBER, .max = MAX_WIND_REACH},
    {"wpo.frequency", "wpofrequency", VALUE_NUMBER, .max = MAX_WIND_FREQUENCY},
    {"wpo.disable_distance", "wpodisabledistance", VALUE_NUMBER, .max = MAX_DISTANCE},
    {"wpo.bounds", "wpobounds", VALUE_NUMBER, .max = MAX_WIND_REACH},
    {"wpo.always_evaluate", "wpoalwaysevaluate", .kind = VALUE_FLAG},
};

const InstanceField *instance_field_named(const char *name, Error *error) {
    Nearest nearest = {.wanted = name};
    for (const InstanceField *field = instance_fields; field < instance_fields + INSTANCE_FIELD_COUNT; field++) {
        if (strcasecmp(field->name, name) == 0)
            return field;
        if (error)
            nearest_offer(&nearest, field->name);
    }
    if (error)
        error_set(error, STATUS_BAD_INPUT, "there is no instance field '%s'%s", name, suggestion(nearest.best).text);
    return NULL;
}

static bool parse_choice(const InstanceField *field, const char *text, FieldValue *value, Error *error) {
    char list[128] = "";
    for (size_t i = 0; field->choices[i]; i++) {
        value->number = (double)i;
        if (strcasecmp(field->choices[i], text) == 0)
            return true;
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? ", " : "", field->choices[i]);
    }
    return fail_input(error, "%s takes one of %s, not '%s'", field->name, list, text);
}

bool instance_field_parse(const InstanceField *field, const char *text, FieldValue *value, Error *error) {
    *value = (FieldValue){0};
    bool flag = false;
    switch (field->kind) {
    case VALUE_FLAG:
        if (!text_to_bool(text, &flag))
            return fail_input(error, "%s takes true or false, not '%s'", field->name, text);
        value->number = flag;
        return true;
    case VALUE_CHOICE:
        return parse_choice(field, text, value, error);
    case VALUE_TEXT:
        if (!*text || strlen(text) > MAX_TEXT_BYTES || !text_is_utf8(text))
            return fail_input(error, "%s takes UTF-8 text of 1 to %d bytes", field->name, MAX_TEXT_BYTES);
        value->text = copy_text(text);
        return true;
    default:
        return (text_to_number(text, &value->number) && value->number >= 0 && value->number <= field->max &&
                (field->kind == VALUE_NUMBER || value->number == floor(value->number))) ||
               fail_input(error, "%s takes a %snumber from 0 to %.0f, not '%s'", field->name,
                          field->kind == VALUE_WHOLE ? "whole " : "", field->max, text);
    }
}

static void write_value(const InstanceField *field, const char *name, const FieldValue *value, VsmTrace *trace) {
    if (field->kind == VALUE_FLAG)
        vsmtrace_flag(trace, name, value->number != 0);
    else if (field->kind == VALUE_CHOICE)
        vsmtrace_text(trace, name, field->choices[(size_t)value->number]);
    else if (field->kind == VALUE_TEXT)
        vsmtrace_text(trace, name, value->text);
    else
        vsmtrace_number(trace, name, value->number);
}

void instance_fields_write(const FieldValue *const values[INSTANCE_FIELD_COUNT], VsmTrace *trace) {
    bool in_wind = false;
    for (size_t i = 0; i < INSTANCE_FIELD_COUNT; i++) {
        const InstanceField *field = &instance_fields[i];
        if (!values[i])
            continue;
        if (!in_wind && text_starts_with(field->name, WIND_PREFIX)) {
            vsmtrace_begin_object(trace, "wpo");
            in_wind = true;
        }
        write_value(field, field->name + (in_wind ? strlen(WIND_PREFIX) : 0), values[i], trace);
    }
    vsmtrace_end_object(trace);
}
