// What every shader starts with, whatever its stage. The includer defines LIST_ENTRY.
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
#include "counter_ids.glsl"

layout(constant_id = 0) const uint VARIANT = 0u;
const bool CAMERA = (VARIANT & VARIANT_CAMERA) != 0u;
const bool CPU = (VARIANT & VARIANT_CPU) != 0u;
const bool HARDWARE = (VARIANT & VARIANT_HARDWARE) != 0u;
const bool WIDE = (VARIANT & VARIANT_WIDE) != 0u;
const bool MANY = (VARIANT & VARIANT_MANY) != 0u;
const bool GUESSED = (VARIANT & VARIANT_GUESSED) != 0u;
// As queues_are_indirect().
const bool INDIRECT = CPU || MANY;
const bool QUEUED = (VARIANT & VARIANT_QUEUED) != 0u;

layout(binding = 0, scalar) uniform UniformBlock {
    FrameUniforms frame;
    Uniforms uniforms[MAX_CONFIGURATIONS];
};

// Declares the pass's own uniforms, which it then knows as OWN.
#define OWN_UNIFORMS(Type) \
    layout(binding = 2, scalar) uniform OwnBlock { \
        Type own_uniforms[MAX_CONFIGURATIONS]; \
    }

layout(push_constant, scalar) uniform ArgumentBlock {
    PassArguments arguments;
    layout(offset = 48) uvec2 heap_starts[4];
};

#include "old_lavapipe/fetch.glsl"

// Of PassArguments.configurations.
uint list_entry = MANY ? LIST_ENTRY : 0u;
uint configuration = list_entry % (1u << CONFIGURATION_ROW_SHIFT);
#define u uniforms[configuration]
#define OWN own_uniforms[configuration]

// lavapipe reads a uniform again at every use, so those that inner loops need are copied first.
uvec2 geometry_address = uvec2(frame.world.geometry);
uvec2 page_tables_address = uvec2(u.target.page_tables);
uvec2 pyramids_address = uvec2(u.target.flag_pyramids);
uvec2 layer_addresses[2] = uvec2[](uvec2(u.target.dynamic_layer), uvec2(u.target.static_layer));
uint rule_flags = u.rules.flags;

#define CONTROL u.target.control.at[0]
// SwiftShader crashes on a direct cast from one kind of array to another, and on ?: between arrays.
#define AS(Array, array) Array(uvec2(array))
#define EITHER(Array, condition, a, b) Array((condition) ? uvec2(a) : uvec2(b))
#define GEOMETRY(Array) Array(geometry_address).at
#define ITEMS(Array, queue) AS(Array, u.target.queue_items[queue]).at

// A position, or a u, v and alpha. Each is padded to a quad, so that one load takes it.
vec3 vertex_value(uint index) {
    return GEOMETRY(Vec4Array)[index].xyz;
}

bool has(uint flags, uint wanted) {
    return (flags & wanted) != 0u;
}

bool rule(uint flag) {
    return has(rule_flags, flag);
}

uint flag_if(bool condition, uint flag) {
    return condition ? flag : 0u;
}

// Whether a queue filled in an earlier step. The passes of that step itself all run to their end.
bool halted() {
    return is_after_halt(arguments.step, frame.halt.at[0]) || is_after_halt(arguments.step, frame.halt.at[1]);
}

// This round's queue, from the main round's.
uint of_this_pass(uint queue) {
    return queue + arguments.round * QUEUES_PER_ROUND;
}

// The configuration whose drawing stands for this one's. That is itself, unless they share it.
uint drawing_leader() {
    return MANY && CONTROL.drawn_by != 0u ? CONTROL.drawn_by - 1u : configuration;
}
