// Soft shadows: percentage-closer filtering, and rays through the depth map (SMRT). Both give the lit share.

// A ray has met a caster once it is within this share of the caster's height.
#define HEIGHT_TOLERANCE (1.0 / 16.0)
// In 1/2^32: the golden ratio, and the two steps of the R2 sequence.
#define GOLDEN 0x9e3779b9u
#define R2 uvec2(0xc13fa9a9u, 0x91e10da5u)

uint taps_made = 0u, rays_traced = 0u;

// The latest vote in which a pixel of the tile saw a penumbra. Votes alternate, so that one barrier is enough.
shared uint penumbra_votes[2];
uint vote_number = 0u;

void start_votes() {
    if (LANE < 2u)
        penumbra_votes[LANE] = 0u;
    barrier();
}

// Not a subgroup vote, whose width would show in the result.
bool any_in_tile(bool saw) {
    vote_number++;
    if (saw)
        atomicMax(penumbra_votes[vote_number & 1u], vote_number);
    barrier();
    return penumbra_votes[vote_number & 1u] == vote_number;
}

void axes_across(Beam beam, out vec3 right, out vec3 up) {
    vec3 helper = abs(beam.to_light.y) > 0.9 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
    right = SUN ? sun_level(beam.level).axes[0] : unit(cross3(beam.to_light, helper));
    up = SUN ? sun_level(beam.level).axes[1] : cross3(beam.to_light, right);
}

float filter_texels(Receiver receiver, Beam beam, Tap center, bool wanted) {
    vec3 right, up;
    axes_across(beam, right, up);
    int radius = int(OWN.shading.pcf_radius);
    ivec4 square = ivec4(-radius, -radius, radius, radius);
    uint lit = 0u;
    for (uint n = 0u; n < area_of(square) && wanted; n++) {
        vec2 step = vec2(nth_of(square, n)) * center.size;
        vec3 offset = right * step.x + up * step.y;
        lit += uint(
            !finds_caster(tap_at(beam, receiver.position + offset, center.level, true), beam, receiver, offset, 0.0));
    }
    taps_made += wanted ? area_of(square) : 0;
    return float(lit) * reciprocal(float(area_of(square)));
}

vec2 fractions(uvec2 words) {
    return vec2(words >> 8) * (1.0 / 16777216.0);
}

// How far a ray strays from the light's centre for each centimetre that it climbs. The first ray is the outermost.
vec3 ray_slope(Beam beam, uint ray, uvec2 noise) {
    vec3 right, up;
    axes_across(beam, right, up);
    uint phase = noise.x + ray * GOLDEN;
    float share = (float(OWN.shading.rays - ray) - fractions(noise).y) * reciprocal(float(OWN.shading.rays));
    vec3 on_disk = unit(right * wave(phase) + up * wave(phase + 0x40000000u)) * share * inverse_root(max(share, 1e-9));
    if (SUN)
        return on_disk * OWN.shading.sun_spread;
    vec2 corner = fractions(noise + ray * R2) * 2.0 - 1.0;
    vec3 on_rect = beam.emitter.right * corner.x + beam.emitter.up * corner.y;
    vec3 target = beam.light.type == LOCAL_RECT ? on_rect : on_disk * beam.emitter.radius;
    return (target - beam.to_light * dot3(target, beam.to_light)) * reciprocal(max(beam.distance, 1.0));
}

// Past this height a ray is taken to run straight at the light.
float ray_length(Receiver receiver, Beam beam, vec3 slope) {
    if (SUN)
        return OWN.shading.ray_length * dot3(receiver.position, unit(receiver.position));
    float angle = OWN.shading.max_ray_angle;
    return beam.distance * min(angle * reciprocal(angle + dot3(slope, unit(slope)) + 1e-9), 0.99);
}

// Steps down the ray until it sees a caster, then moves to that caster's height to find whether the ray meets it. A
// ray that is then under a higher caster is blocked too, since the depth map cannot show that it is free.
bool is_blocked(Receiver receiver, Beam beam, Tap center, bool center_blocked, vec3 slope, float jitter, bool wanted) {
    float top = ray_length(receiver, beam, slope);
    float stride = reciprocal(float(OWN.shading.ray_steps));
    bool following = center_blocked;
    bool blocked = false;
    float height = center.gap;
    uint searches = OWN.shading.ray_steps;
    for (uint step = 0u; wanted && !blocked && (following || searches != 0u) && step <= 2u * OWN.shading.ray_steps;
         step++) {
        float share = (float(searches) - jitter) * stride;
        float climb = following ? min(height, top) : top * share * share;
        searches -= uint(!following);
        vec3 offset = (beam.to_light + slope) * climb;
        Tap tap = tap_at(beam, receiver.position + offset, center.level, true);
        taps_made++;
        bool found = finds_caster(tap, beam, receiver, offset, climb);
        blocked = found && tap.gap >= -climb * HEIGHT_TOLERANCE && (following || tap.gap <= climb * HEIGHT_TOLERANCE);
        following = found;
        height = climb + tap.gap;
    }
    return blocked;
}

// Every thread of the group calls. The noise depends on the pixel alone.
float trace_rays(Receiver receiver, Beam beam, Tap center, bool center_blocked, bool wanted) {
    uvec2 pixel = own_pixel();
    uvec2 noise = uvec2(pixel.x * R2.x + pixel.y * R2.y, scramble(pixel.x | pixel.y << 16));
    uint differing = 0u;
    uint rays = OWN.shading.rays;
    for (uint ray = 0u; ray < rays; ray++) {
        float jitter = fractions(uvec2(scramble(noise.y + ray))).x;
        bool blocked = is_blocked(receiver, beam, center, center_blocked, ray_slope(beam, ray, noise), jitter, wanted);
        rays_traced += uint(wanted);
        differing += uint(wanted && blocked != center_blocked);
        if (ray + 1u == OWN.shading.trial_rays)
            rays = any_in_tile(differing != 0u) ? rays : 0u;
    }
    float share = differing == OWN.shading.rays ? 1.0 : float(differing) * reciprocal(float(OWN.shading.rays));
    return center_blocked ? share : 1.0 - share;
}
