// Reads the camera samples that ask for pages (3.5).

#define FROXEL_SAMPLES 4u
#define FROXEL_DEPTH_STEP 0x100000u // an eighth of an octave, in a float's bits

// This is OWN.pixels.receivers. Without MANY the index is 0, as z is, but the compiler must not know it: read at a
// constant offset, this struct makes old lavapipe compile the shader again for every dispatch (docs/drivers.md).
Receivers grid = own_uniforms[CPU && !MANY ? gl_WorkGroupID.z : configuration].pixels.receivers;

struct Receiver {
    vec3 position; // relative to the camera
    vec3 normal;   // towards the camera, of no particular length
    float depth;
    float pixel_size;
    uint surface;
    bool lit; // false where there is nothing, or nothing that shadows fall on
};

uvec2 sample_at(uint first_slot, uvec2 at) {
    uint slot = first_slot + (at.y >> PAGE_SHIFT) * grid.pages_in_row + (at.x >> PAGE_SHIFT);
    return PairArray(grid.samples).at[slot * PAGE_TEXELS + (at.y % PAGE_SIZE) * PAGE_SIZE + at.x % PAGE_SIZE];
}

// The inverse of camera_payload().
vec3 payload_normal(uint payload) {
    vec2 side = (vec2(payload & 0x3fffu, (payload >> 14) & 0x3fffu) - 8191.0) * (1.0 / 8191.0);
    float ahead = (1.0 - abs(side.x) - abs(side.y)) * (has(payload, 1u << 28) ? -1.0 : 1.0);
    return grid.axes[0] * side.x + grid.axes[1] * side.y + grid.axes[2] * ahead;
}

void locate(inout Receiver receiver, vec2 at, float depth) {
    bool perspective = grid.perspective != 0u;
    float stretch = perspective ? reciprocal(max(depth, 1e-20)) : 1.0;
    receiver.position = (grid.corner + grid.across * at.x + grid.down * at.y) * stretch + grid.ahead * (1.0 - depth);
    receiver.pixel_size = grid.pixel_size * stretch;
}

Receiver receiver_at(uvec2 at) {
    uvec2 kept = min(at, grid.size - 1u);
    uvec2 stored = sample_at(grid.first_slot, kept);
    uint behind = grid.behind_slot == NONE ? 0u : sample_at(grid.behind_slot, kept).y;
    Receiver receiver;
    receiver.depth = uintBitsToFloat(stored.y);
    receiver.surface = stored.x >> 29;
    receiver.normal = payload_normal(stored.x);
    receiver.lit = at == kept && stored.y > behind && receiver.surface != SURFACE_UNLIT;
    locate(receiver, vec2(at), receiver.depth);
    return receiver;
}

// Froxel marking knows only which cells of the frustum are occupied. Each sample also stands for one corner of its
// cell.
Receiver froxel_corner(Receiver receiver, uvec2 at) {
    uvec2 corner = (at / FROXEL_SAMPLES + (at & 1u)) * FROXEL_SAMPLES;
    uint depth = (floatBitsToUint(receiver.depth) / FROXEL_DEPTH_STEP + ((at.x >> 1) & 1u)) * FROXEL_DEPTH_STEP;
    locate(receiver, vec2(corner) - 0.5, grid.perspective != 0u ? uintBitsToFloat(depth) : receiver.depth);
    return receiver;
}

// Faces within about a degree of edge-on count as facing the light, so that rounding does not decide.
bool faces_away(Receiver receiver, vec3 to_light) {
    float cosine = dot3(receiver.normal, to_light);
    return cosine < 0.0 && cosine * cosine * 4096.0 > dot3(receiver.normal, receiver.normal) * dot3(to_light, to_light);
}

bool lets_light_through(uint surface) {
    return surface == SURFACE_SUBSURFACE || surface == SURFACE_HAIR;
}

bool needs_shadow(Receiver receiver, vec3 to_light) {
    bool one_sided = rule(RULE_CULL_BACK_FACES) && !rule(RULE_FROXELS) && !lets_light_through(receiver.surface);
    return receiver.lit && !(one_sided && faces_away(receiver, to_light));
}

// 2 to the power of the global, depth-of-field and first-person biases.
float dynamic_bias_factor(Receiver receiver, float global_factor) {
    float blur = grid.dof_blur * abs(1.0 - receiver.depth * grid.dof_focus);
    return global_factor * clamp(blur, 1.0, u.rules.max_dof_factor) *
           (receiver.surface == SURFACE_FIRST_PERSON ? u.rules.first_person_factor : 1.0);
}
