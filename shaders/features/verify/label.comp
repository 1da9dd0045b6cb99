#version 460
// Stores the labels of the instances that changed.
#include "common/kernel.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

void main() {
    if (thread_index() >= unless_halted(OWN.change_count))
        return;
    Change change = OWN.changes.at[thread_index()];
    if (change.before == NONE)
        OWN.labels.at[change.handle] = change.label;
}
