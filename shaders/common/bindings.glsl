// What every shader starts with, whatever its stage.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require
#ifdef INT64_ATOMICS
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#endif

#include "common/exact.glsl"
#include "common/uniforms.h"

layout(constant_id = 0) const uint VARIANT = 0u;
const bool CAMERA = (VARIANT & VARIANT_CAMERA) != 0u;
const bool CPU = (VARIANT & VARIANT_CPU) != 0u;
const bool HARDWARE = (VARIANT & VARIANT_HARDWARE) != 0u;
const bool WIDE = (VARIANT & VARIANT_WIDE) != 0u;

layout(binding = 0, scalar) uniform UniformBlock {
    Uniforms u;
};

layout(push_constant, scalar) uniform ArgumentBlock {
    PassArguments arguments;
    layout(offset = 32) uvec2 heap_starts[4];
};

#include "old_lavapipe/fetch.glsl"

// lavapipe reads a uniform again at every use, so those that inner loops need are copied first.
uvec2 geometry_address = uvec2(u.world.geometry);
uvec2 tables_address = uvec2(u.target.tables);
uvec2 layer_addresses[2] = uvec2[](uvec2(u.target.dynamic_layer), uvec2(u.target.static_layer));
uint rule_flags = u.rules.flags;

#define CONTROL u.target.control.at[0]
// SwiftShader crashes on a direct cast from one kind of array to another, and on ?: between arrays.
#define AS(Array, array) Array(uvec2(array))
#define EITHER(Array, condition, a, b) Array((condition) ? uvec2(a) : uvec2(b))
#define GEOMETRY(Array) Array(geometry_address).at
#define ITEMS(Array, queue) AS(Array, u.target.queue_items[queue]).at

bool has(uint flags, uint wanted) {
    return (flags & wanted) != 0u;
}

bool rule(uint flag) {
    return has(rule_flags, flag);
}

uint flag_if(bool condition, uint flag) {
    return condition ? flag : 0u;
}

bool halted() {
    return u.halt.at[0] != 0u;
}

// The main or the late one of a pair of queues.
uint of_this_pass(uint queue) {
    return queue + arguments.post * QUEUES_PER_PASS;
}

// The carry takes a second turn of the loop, because lavapipe pays for every atomic in the code even when it is
// skipped.
void add_to_bank(uint bank, uint counter, uint amount) {
    for (uint word = 0u; amount != 0u; word++)
        amount = uint(atomicAdd(CONTROL.counters[bank][counter][word], amount) > ~amount && word == 0u);
}
