// Cuts a patch into full, compact clusters of one material each. Connectivity plays no part, so that a heap of small
// pieces packs as well as one smooth surface.
#include "assets/floats.h"
#include "assets/lod/partition.h"
#include "assets/lod/patch.h"
#include "base/memory.h"

#include <assert.h>

typedef struct {
    uint32_t draft, triangle;
} Home;

typedef struct {
    const WeldedMesh *welded;
    const Patch *patch;
    Draft **drafts;
    Home *homes; // for each of the patch's triangles
} Splitter;

static bool vertices_fit(const Patch *patch, const PlacedBox *boxes, size_t count) {
    uint32_t vertices[3 * CLUSTER_TRIANGLES];
    uint32_t numbers[3 * CLUSTER_TRIANGLES];
    for (size_t i = 0; i < 3 * count; i++)
        vertices[i] = patch->triangles[boxes[i / 3].id].vertices[i % 3];
    return number_corners(vertices, 3 * count, numbers) <= CLUSTER_VERTICES;
}

static void add_draft(Splitter *splitter, const PlacedBox *boxes, uint32_t count) {
    Draft draft = {
        .patch = {.triangles = NEW_ARRAY(Triangle, count), .triangle_count = count, .shares = splitter->patch->shares},
        .corners = NEW_ARRAY(vec3, (size_t)3 * count)};
    for (uint32_t i = 0; i < count; i++) {
        draft.patch.triangles[i] = splitter->patch->triangles[boxes[i].id];
        for (uint32_t corner = 0; corner < 3; corner++)
            draft.corners[3 * i + corner] = splitter->welded->positions[draft.patch.triangles[i].vertices[corner]];
        splitter->homes[boxes[i].id] = (Home){(uint32_t)arrlenu(*splitter->drafts), i};
    }
    draft.box = box_of_points(draft.corners, (size_t)3 * count);
    arrput(*splitter->drafts, draft);
}

// Runs with too many vertices are gathered and cut again, shorter. The last length always fits.
static void split_material(Splitter *splitter, PlacedBox *boxes, size_t count) {
    static const size_t runs[] = {CLUSTER_TRIANGLES, CLUSTER_VERTICES * 7 / 16, CLUSTER_VERTICES / 3};
    for (size_t attempt = 0; attempt < COUNT_OF(runs) && count > 0; attempt++) {
        partition_boxes(boxes, count, runs[attempt]);
        size_t left_over = 0;
        for (size_t start = 0; start < count; start += runs[attempt]) {
            size_t length = MIN(runs[attempt], count - start);
            if (vertices_fit(splitter->patch, boxes + start, length)) {
                add_draft(splitter, boxes + start, (uint32_t)length);
            } else {
                memmove(boxes + left_over, boxes + start, length * sizeof *boxes);
                left_over += length;
            }
        }
        count = left_over;
    }
}

static void hand_out_witnesses(const Splitter *splitter, size_t first_draft) {
    const Patch *patch = splitter->patch;
    Draft *drafts = *splitter->drafts;
    assert(drafts);
    for (uint32_t i = 0; i < patch->witness_count; i++)
        drafts[splitter->homes[patch->witnesses[i].triangle].draft].patch.witness_count++;
    for (size_t i = first_draft; i < arrlenu(drafts); i++) {
        drafts[i].patch.witnesses = NEW_ARRAY(Witness, drafts[i].patch.witness_count);
        drafts[i].patch.witness_count = 0;
    }
    for (uint32_t i = 0; i < patch->witness_count; i++) {
        Home home = splitter->homes[patch->witnesses[i].triangle];
        Patch *to = &drafts[home.draft].patch;
        to->witnesses[to->witness_count++] = (Witness){patch->witnesses[i].position, home.triangle};
    }
}

void split_patch(const WeldedMesh *welded, const Patch *patch, Draft **drafts) {
    const Mesh *mesh = welded->mesh;
    uint32_t *starts = NEW_ARRAY(uint32_t, mesh->material_count + 1);
    for (uint32_t i = 0; i < patch->triangle_count; i++)
        starts[patch->triangles[i].material]++;
    for (uint32_t i = 0; i < mesh->material_count; i++)
        starts[i + 1] += starts[i];
    PlacedBox *boxes = NEW_ARRAY(PlacedBox, patch->triangle_count);
    for (uint32_t i = patch->triangle_count; i-- > 0;)
        boxes[--starts[patch->triangles[i].material]] = placed_box(triangle_bounds(welded, &patch->triangles[i]), i);

    Splitter splitter = {welded, patch, drafts, NEW_ARRAY(Home, patch->triangle_count)};
    size_t first_draft = arrlenu(*drafts);
    for (uint32_t i = 0; i < mesh->material_count; i++)
        split_material(&splitter, boxes + starts[i], starts[i + 1] - starts[i]);
    hand_out_witnesses(&splitter, first_draft);
    free(splitter.homes);
    free(boxes);
    free(starts);
}
