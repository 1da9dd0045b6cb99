#include "assets/lod/patch.h"

#include "base/memory.h"

void patch_free(Patch *patch) {
    free(patch->triangles);
    free(patch->witnesses);
    *patch = (Patch){0};
}

Box patch_box(const WeldedMesh *welded, const Patch *patch) {
    Box box = BOX_EMPTY;
    for (uint32_t i = 0; i < patch->triangle_count; i++)
        box = box_union(box, triangle_bounds(welded, &patch->triangles[i]));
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
