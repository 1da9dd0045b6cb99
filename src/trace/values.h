// The readers that trace/fields.def names. Each parses one kind of value, checks it and converts it to glTF space.
#pragma once

#include "trace/parser.h"

typedef struct Field Field;
typedef bool FieldReader(Parser *parser, const Field *field, void *value);

struct Field {
    const char *name;
    FieldReader *read;
    size_t offset;
    double min, max;
    const char *const *choices; // ends with NULL
    bool nullable;              // null leaves the value zero
};

// From the tables in trace/parser.c.
const Field *trace_field(FieldId id);
FieldSet optional_fields(Op op);
FieldSet wind_fields(void);

FieldReader read_nothing, read_bool, read_number, read_integer, read_length, read_length_or_zero, read_angle;
FieldReader read_choice, read_label, read_path, read_id, read_clip, read_settings;
FieldReader read_position, read_direction, read_rotation, read_rotator, read_scale, read_matrix;
FieldReader read_size, read_resolution, read_viewport;
FieldReader read_ids, read_indices, read_positions, read_rotations;

// A string within MAX_TEXT_BYTES.
bool read_text(Json *json, const char **text, size_t *length);
// Fails with `unknown WHAT "NAME"`, and the nearest of `known` or else all of them.
void complain_of_name(Error *error, const char *what, const char *name, const char *const *known);
