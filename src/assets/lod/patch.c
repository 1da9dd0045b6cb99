#include "assets/lod/patch.h"

#include "base/memory.h"

uint32_t number_corners(const uint32_t *values, size_t count, uint32_t *numbers) {
    int bits = 1;
    while ((size_t)1 << bits < 2 * count)
        bits++;
    uint32_t *firsts = NEW_ARRAY(uint32_t, (size_t)1 << bits); // a hash table of corners, counted from 1
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bucket = values[i] * 0x9e3779b9U >> (32 - bits);
        while (firsts[bucket] && values[firsts[bucket] - 1] != values[i])
            bucket = (bucket + 1) & ((1U << bits) - 1);
        numbers[i] = distinct;
        uint32_t first = firsts[bucket] ? firsts[bucket] : i + 1;
        firsts[bucket] = first;
        numbers[i] = numbers[first - 1];
        distinct += first == i + 1;
    }
    free(firsts);
    return distinct;
}

void patch_free(Patch *patch) {
    free(patch->triangles);
    free(patch->witnesses);
    *patch = (Patch){0};
}

Box patch_box(const WeldedMesh *welded, const Patch *patch) {
    Box box = BOX_EMPTY;
    for (uint32_t i = 0; i < patch->triangle_count; i++)
        box = box_union(box, triangle_bounds(welded, patch, i));
    return box;
}

// What adds up is the full mesh's area, which is the part's divided by its share.
void mix_shares(const float *parts, const double *areas, size_t count, float *mixed) {
    for (size_t view = 0; view < SHADOW_VIEWS; view++) {
        double area = 0;
        double full_area = 0;
        for (size_t i = 0; i < count; i++) {
            area += areas[i];
            full_area += areas[i] / parts[i * SHADOW_VIEWS + view];
        }
        mixed[view] = area > 0 ? (float)(area / full_area) : 1;
    }
}
