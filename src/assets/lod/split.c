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

// False if they have too many vertices.
static bool add_draft(Splitter *splitter, const PlacedBox *boxes, uint32_t count) {
    const Patch *patch = splitter->patch;
    uint32_t vertices[3 * CLUSTER_TRIANGLES];
    uint32_t numbers[3 * CLUSTER_TRIANGLES];
    for (size_t i = 0; i < count; i++)
        memcpy(&vertices[3 * i], patch->triangles[boxes[i].id].vertices, sizeof(uint32_t[3]));
    uint32_t vertex_count = number_corners(vertices, (size_t)3 * count, numbers);
    if (vertex_count > CLUSTER_VERTICES)
        return false;
    Draft draft = {
        .patch = {.triangles = NEW_ARRAY(Triangle, count), .triangle_count = count, .shares = patch->shares},
        .vertices = NEW_ARRAY(uint32_t, vertex_count),
        .triangles = NEW_ARRAY(uint32_t, count),
        .positions = NEW_ARRAY(vec3, vertex_count),
        .vertex_count = vertex_count,
        .triangle_count = count,
        .material = patch->triangles[boxes[0].id].material,
    };
    for (uint32_t i = 0; i < count; i++) {
        const Triangle *triangle = &patch->triangles[boxes[i].id];
        const uint32_t *corners = &numbers[(size_t)3 * i];
        draft.patch.triangles[i] = *triangle;
        draft.triangles[i] = corners[0] | corners[1] << 8 | corners[2] << 16;
        draft.areas[triangle->layer] += vec3_length(triangle_normal(splitter->welded, triangle));
        for (int k = 0; k < 3; k++)
            draft.vertices[corners[k]] = triangle->vertices[k];
        splitter->homes[boxes[i].id] = (Home){(uint32_t)arrlenu(*splitter->drafts), i};
    }
    for (uint32_t i = 0; i < vertex_count; i++)
        draft.positions[i] = splitter->welded->positions[draft.vertices[i]];
    draft.box = box_of_points(draft.positions, vertex_count);
    arrput(*splitter->drafts, draft);
    return true;
}

// Runs with too many vertices are gathered and cut again, shorter. The last length always fits.
static void split_material(Splitter *splitter, PlacedBox *boxes, size_t count) {
    static const size_t runs[] = {CLUSTER_TRIANGLES, CLUSTER_VERTICES * 7 / 16, CLUSTER_VERTICES / 3};
    for (size_t attempt = 0; attempt < COUNT_OF(runs) && count > 0; attempt++) {
        partition_boxes(boxes, count, runs[attempt]);
        size_t left_over = 0;
        for (size_t start = 0; start < count; start += runs[attempt]) {
            size_t length = MIN(runs[attempt], count - start);
            if (!add_draft(splitter, boxes + start, (uint32_t)length)) {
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
        boxes[--starts[patch->triangles[i].material]] = triangle_box(welded, patch, i);

    Splitter splitter = {welded, patch, drafts, NEW_ARRAY(Home, patch->triangle_count)};
    size_t first_draft = arrlenu(*drafts);
    for (uint32_t i = 0; i < mesh->material_count; i++)
        split_material(&splitter, boxes + starts[i], starts[i + 1] - starts[i]);
    hand_out_witnesses(&splitter, first_draft);
    free(splitter.homes);
    free(boxes);
    free(starts);
}
