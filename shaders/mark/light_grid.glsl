// The light grid (3.3): a group finds the local lights that reach the box around its samples, as a bit for each.

#define MAX_GRID_LIGHTS 16384u // the most that a trace may have; the host sends far fewer at once

shared int cell_low[3];
shared int cell_high[3];
shared uint cell_lights[MAX_GRID_LIGHTS / 32u];

uint local_light_count = OWN.pixels.local_light_count;

uint light_words() {
    return (local_light_count + 31u) / 32u;
}

void include_receiver(Receiver receiver, inout vec3 low, inout vec3 high) {
    low = receiver.lit ? min(low, receiver.position) : low;
    high = receiver.lit ? max(high, receiver.position) : high;
}

// Every thread calls, with the box around its own lit samples.
void find_cell_lights(vec3 low, vec3 high) {
    if (LANE < 3u) {
        cell_low[LANE] = 0x7fffffff;
        cell_high[LANE] = -0x7fffffff;
    }
    for (uint i = LANE; i < light_words(); i += LANES)
        cell_lights[i] = 0u;
    barrier();
    [[unroll]] for (int i = 0; i < 3; i++) {
        atomicMin(cell_low[i], int(clamp(low[i], -2e9, 2e9)) - 1);
        atomicMax(cell_high[i], int(clamp(high[i], -2e9, 2e9)) + 1);
    }
    barrier();
    low = vec3(cell_low[0], cell_low[1], cell_low[2]);
    high = vec3(cell_high[0], cell_high[1], cell_high[2]);
    uint light_count = low.x <= high.x ? local_light_count : 0u;
    for (uint i = LANE; i < light_count; i += LANES) {
        vec3 position = OWN.pixels.local_lights.at[i].position;
        float range = OWN.pixels.local_lights.at[i].range * 1.001;
        vec3 gap = position - clamp(position, low, high);
        if (dot3(gap, gap) <= range * range)
            atomicOr(cell_lights[i / 32u], 1u << (i % 32u));
    }
    barrier();
}

// Steps through the cell's lights in order. Start with (0, 0). Even at the end `light` is a real one, because lavapipe
// goes through the caller's loop once more and loads that light.
bool next_cell_light(inout uvec2 cursor, out uint light) {
    while (cursor.y == 0u && cursor.x < light_words())
        cursor.y = cell_lights[cursor.x++];
    bool found = cursor.y != 0u;
    light = min((cursor.x - 1u) * 32u + uint(findLSB(cursor.y)), max(local_light_count, 1u) - 1u);
    cursor.y &= cursor.y - 1u;
    return found;
}
