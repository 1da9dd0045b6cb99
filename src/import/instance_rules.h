// Instance fields that glTF cannot carry, from nodes' extras, name patterns and tables.
#pragma once

#include "assets/gltf.h"
#include "recorder/vsmtrace.h"

typedef struct InstanceRules InstanceRules;

// Of what the calls below assign to a field, the latest wins. A node passes its fields on to its children.
InstanceRules *instance_rules_create(const Gltf *gltf);
void instance_rules_free(InstanceRules *rules);

// Neither casts nor receives; its children are not affected. One that is `hidden` does not block the view either.
void instance_rules_mark_sky(InstanceRules *rules, uint32_t node, bool hidden);
// Other programs use extras too, so a value that does not fit is only a warning.
void instance_rules_read_extras(InstanceRules *rules);
// "PATTERN:FIELD=VALUE,...", or the path of a table.
bool instance_rules_add(InstanceRules *rules, const char *rule, Error *error);

// Writes an update for each instance of the scene that has fields, and returns how many.
uint64_t instance_rules_write(InstanceRules *rules, const char *scene_id, VsmTrace *trace);
