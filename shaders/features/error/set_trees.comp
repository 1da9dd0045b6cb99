#version 460
// Notes the trees of the instances whose mesh or pose is new.
#include "common/kernel.glsl"
#include "features/error/truth.h"

OWN_UNIFORMS(Truth);

void main() {
    if (thread_index() >= unless_halted(OWN.world.tree_change_count))
        return;
    TreeChange change = OWN.world.tree_changes.at[thread_index()];
    OWN.world.mesh_trees.at[change.handle] = change.tree;
}
