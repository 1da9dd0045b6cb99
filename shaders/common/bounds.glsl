// Boxes on maps. Every test is made on a box's bounds in view space, so a box inside another is culled with it.

// Relative margins for rounding. A chunk's is wider than the sum of those inside it.
#define BOX_MARGIN (1.0 / 1048576.0)
#define CHUNK_MARGIN (1.0 / 32768.0)

struct Placement {
    vec3 origin; // a world position, in view space
    vec2 corner; // of the window
};

struct ViewBox {
    vec3 center;
    vec3 extent;
};

struct Footprint {
    ivec4 rect;    // texels of the window; empty if the box is outside the map
    float nearest; // depth
    bool inside;   // all of it is on the map
};

vec3 apply(vec4 rows[3], vec3 direction) {
    return vec3(dot3(rows[0].xyz, direction), dot3(rows[1].xyz, direction), dot3(rows[2].xyz, direction));
}

vec3 last_column(vec4 rows[3]) {
    return vec3(rows[0].w, rows[1].w, rows[2].w);
}

// A cell's exact place along one of a sun's axes.
int along_axis(ivec3 axis, ivec3 cell, out float fraction) {
    uvec2 sum = int64_sum(int64_sum(int64_product(axis.x, cell.x), int64_product(axis.y, cell.y)),
                          int64_product(axis.z, cell.z));
    fraction = float((sum.x >> 6) & 0xffffffu) * (1.0 / 16777216.0);
    return int(sum.y << 2 | sum.x >> 30);
}

// A sun's view space starts at the world-fixed page under the position, so nothing in it depends on the window.
Placement place(Map map, ivec3 cell, vec3 offset) {
    if (!has(map.flags, MAP_SUN)) {
        vec3 origin = apply(map.rows, vec3(cell - map.cell) + (offset - map.offset));
        return Placement(origin + vec3(0.0, 0.0, has(map.flags, MAP_PERSPECTIVE) ? 0.0 : 1.0), -map.center);
    }
    vec3 fraction;
    ivec3 whole = ivec3(along_axis(map.sun_axes[0], cell, fraction.x), along_axis(map.sun_axes[1], cell, fraction.y),
                        along_axis(map.sun_axes[2], cell, fraction.z));
    ivec2 page = whole.xy >> sun_page_shift(map.sun_level);
    vec3 rest = vec3(whole - ivec3(page << sun_page_shift(map.sun_level), map.sun_depth_center)) + fraction;
    vec3 origin = vec3(rest.xy * map.rows[0].w, 0.5 - rest.z * map.rows[2].w) + apply(map.rows, offset);
    return Placement(origin, vec2(map.window - page) * float(PAGE_SIZE));
}

// `rows` has its translation in w.
ViewBox view_box(vec4 rows[3], vec3 center, vec3 extent, vec3 growth, float margin) {
    vec4 spread[3] = vec4[](abs(rows[0]), abs(rows[1]), abs(rows[2]));
    vec3 padded = apply(spread, extent + (abs(center) + extent) * margin) + last_column(spread) * margin;
    return ViewBox(apply(rows, center) + last_column(rows), padded + growth * (1.0 + margin));
}

Footprint footprint_of(ViewBox box, vec2 corner, vec2 size, bool perspective, bool sun) {
    vec3 low = box.center - box.extent;
    vec3 high = box.center + box.extent;
    float nearest = high.z;
    bool outside = high.z < 0.0 || (!sun && low.z > 1.0);
    bool inside = low.z >= 0.0 && (sun || high.z <= 1.0);
    if (perspective) {
        outside = high.z < 1.0;
        inside = low.z >= 1.0;
        nearest = reciprocal(max(low.z, 1.0));
        float farthest = reciprocal(max(high.z, 1.0));
        low.xy = min(low.xy * nearest, low.xy * farthest);
        high.xy = max(high.xy * nearest, high.xy * farthest);
    }
    // Whole numbers first, so that the window's place cannot change the rounding.
    ivec4 rect = ivec4(clamp(floor(vec4(low.xy, high.xy)) - corner.xyxy, vec4(-1.0), size.xyxy));
    ivec4 kept = intersect(rect, ivec4(0, 0, size - 1.0));
    return Footprint(outside || is_empty(kept) ? EMPTY_RECT : kept, nearest * (1.0 + BOX_MARGIN),
                     inside && kept == rect);
}

// At mip 0, with a local light's range applied.
Footprint footprint_on(Map map, ViewBox box, vec2 corner) {
    Footprint footprint = footprint_of(box, corner, map.size, has(map.flags, MAP_PERSPECTIVE), has(map.flags, MAP_SUN));
    vec3 closest = max(abs(box.center) - box.extent, 0.0) * map.cm_per_unit;
    vec3 farthest = (abs(box.center) + box.extent) * map.cm_per_unit;
    if (map.range > 0.0 && dot3(closest, closest) > map.range * map.range)
        footprint.rect = EMPTY_RECT;
    if (map.range > 0.0 && dot3(farthest, farthest) > map.range * map.range)
        footprint.inside = false;
    return footprint;
}
