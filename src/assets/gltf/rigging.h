// Builds the Rig of a mesh that is being put together from a glTF's nodes.
#pragma once

#include "assets/gltf/model.h"
#include "assets/rig.h"

typedef struct {
    uint32_t key, value;
} IndexMap;

typedef struct {
    Model *model;
    Rig *rig;
    IndexMap *node_bones, *skin_joints; // stb_ds maps: to a node's bone, and to a skin's first joint
} Rigging;

// How one node's vertices hang in the rig.
typedef struct {
    uint32_t first_joint; // of the skin, or the one joint that carries the node
    uint32_t skin_size;   // 0 without a skin
    uint32_t first_target;
    bool mirrored; // by its joints, at rest
} Binding;

Rigging rigging_begin(Model *model);
// Both nodes are the file's. An unskinned mesh moves with `followed`, unless that is NONE.
Binding rigging_bind(Rigging *rigging, uint32_t node, uint32_t followed);
// `placement` is applied to the primitive before the rig is.
void rigging_add_vertices(Rigging *rigging, const Binding *binding, const Primitive *primitive,
                          const Affine *placement);
// Gives the mesh its rest positions and bounds and, if `keep` and some animation moves it, the rig. Always ends the
// rigging, after a fault too.
void rigging_finish(Rigging *rigging, Mesh *mesh, bool keep);
