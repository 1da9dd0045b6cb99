// The instance fields that a user can assign by name, and their checked values.
#pragma once

#include "base/error.h"
#include "recorder/vsmtrace.h"

enum { INSTANCE_FIELD_COUNT = 13 };

typedef enum { VALUE_FLAG, VALUE_NUMBER, VALUE_WHOLE, VALUE_TEXT, VALUE_CHOICE } ValueKind;

typedef struct {
    const char *name;    // with "wpo." before a member of that object
    const char *heading; // as csv_column() wants it
    ValueKind kind;
    double max;
    const char *const *choices;
} InstanceField;

extern const InstanceField instance_fields[INSTANCE_FIELD_COUNT];

typedef struct {
    double number; // also a flag, and a choice's index
    char *text;    // the caller frees it
} FieldValue;

// Ignores case. NULL if there is none, and then `error`, if given, says so.
const InstanceField *instance_field_named(const char *name, Error *error);
bool instance_field_parse(const InstanceField *field, const char *text, FieldValue *value, Error *error);
// Adds the values that are not NULL to the current event.
void instance_fields_write(const FieldValue *const values[INSTANCE_FIELD_COUNT], VsmTrace *trace);
