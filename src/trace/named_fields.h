// The fields of instances and lights that a user can assign by name, outside a trace. Names, limits and meanings are
// those of trace/fields.def, and values are in metres and glTF's axes.
#pragma once

#include "base/arena.h"
#include "trace/event.h"

typedef enum { TARGET_INSTANCES, TARGET_LIGHTS, TARGET_COUNT } FieldTarget;

typedef enum { FORM_FLAG, FORM_NUMBER, FORM_VECTOR, FORM_TEXT, FORM_NULL } ValueForm;

typedef struct {
    FieldId id;
    bool in_wind;    // a member of `wpo`
    const char *key; // its name in a trace
    char name[48];   // the same, after "wpo." for a member of that
    ValueForm form;  // the usual one
} NamedField;

// Steps through a target's fields, the members of `wpo` last. Start with *index 0.
bool named_field_next(FieldTarget target, size_t *index, NamedField *field);
// Ignores case. `error` may be NULL.
bool named_field_find(FieldTarget target, const char *name, NamedField *field, Error *error);

typedef struct {
    NamedField field;
    // As a trace would have it.
    ValueForm form;
    double numbers[3]; // a flag is 0 or 1
    size_t number_count;
    const char *text;
    // As an Event holds it.
    _Alignas(double) char parsed[sizeof(Vec3)];
    size_t parsed_size;
} FieldValue;

// `arena` keeps the value's texts.
bool field_value_parse(const NamedField *field, const char *text, Arena *arena, FieldValue *value, Error *error);
// A member of `wpo` goes to `wind`, and the event then points there.
void field_value_assign(const FieldValue *value, Event *event, WindFields *wind);

// The group that the event gives. NULL if it gives none, or restores the default.
const char *event_group(FieldTarget target, const Event *event);
