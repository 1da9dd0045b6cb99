// The fields of a model's instances and lights that glTF cannot carry, from nodes' extras, name patterns and tables.
#pragma once

#include "assets/gltf.h"
#include "recorder/vsmtrace.h"
#include "trace/field_rules.h"

typedef struct NodeFields NodeFields;

// Of what the calls below assign to a field, the latest wins. A node passes its fields on to its children.
// `scene_id` must outlive the result.
NodeFields *node_fields_create(const Gltf *gltf, const char *scene_id, FieldTarget target);
void node_fields_free(NodeFields *fields);

// For this node's instances or light alone, where nothing else sets these fields. `assignments` is a valid
// "FIELD=VALUE,...".
void node_fields_set_defaults(NodeFields *fields, uint32_t node, const char *assignments);
// Other programs use extras too, so a value that does not fit is only a warning.
void node_fields_read_extras(NodeFields *fields);
// Patterns match the names of nodes and meshes, the ids that the trace will have, and the groups assigned so far.
// `more`, unless it is NULL, is the id of one further instance or light. Warns of patterns that match nothing.
void node_fields_apply(NodeFields *fields, const FieldRules *rules, const char *more, const char *model);

// NULL if the node has none. Valid until the next assignment.
const FieldValue *node_field(const NodeFields *fields, uint32_t node, FieldId id);

// Writes an event for each instance or light that has fields, and returns how many.
uint64_t node_fields_write(const NodeFields *fields, VsmTrace *trace);
