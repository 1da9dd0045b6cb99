// Builds the LOD graph a level at a time: group the clusters that have no parent yet, simplify each group with the
// sites that it shares locked, and cut the result into the next level's clusters. Groups are independent and their
// results are joined in order, so the thread count does not show.
#include "assets/floats.h"
#include "assets/lod/patch.h"
#include "base/memory.h"
#include "base/parallel.h"

// A coarser level would save less than it costs to consider.
enum { FEWEST_TRIANGLES = 16 };
// Kept in hand, as shared sites stop a level from being quite halved.
enum { SPARE_LEVELS = 3 };

typedef struct {
    const WeldedMesh *welded;
    Draft *drafts;     // stb_ds array
    uint32_t *pending; // stb_ds array of those without a parent
    uint32_t level;    // being built
    bool hurried;
    Grouping grouping;
    Draft **results; // for each group an stb_ds array, NULL if it could not be simplified
} Graph;

static Patch join_patches(const Draft *drafts, const uint32_t *members, uint32_t count) {
    size_t triangle_count = 0;
    size_t witness_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        triangle_count += drafts[members[i]].patch.triangle_count;
        witness_count += drafts[members[i]].patch.witness_count;
    }
    Patch joined = {.triangles = NEW_ARRAY(Triangle, triangle_count), .witnesses = NEW_ARRAY(Witness, witness_count)};
    for (uint32_t i = 0; i < count; i++) {
        const Patch *patch = &drafts[members[i]].patch;
        for (uint32_t w = 0; w < patch->witness_count; w++)
            joined.witnesses[joined.witness_count++] =
                (Witness){patch->witnesses[w].position, joined.triangle_count + patch->witnesses[w].triangle};
        for (uint32_t t = 0; t < patch->triangle_count; t++)
            joined.triangles[joined.triangle_count++] = patch->triangles[t];
    }
    return joined;
}

static ShadowShares join_shares(const Draft *drafts, const uint32_t *members, uint32_t count) {
    float *parts = NEW_ARRAY(float, (size_t)count *SHADOW_VIEWS);
    double *areas = NEW_ARRAY(double, count);
    ShadowShares shares;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        for (size_t i = 0; i < count; i++) {
            const Patch *patch = &drafts[members[i]].patch;
            memcpy(&parts[i * SHADOW_VIEWS], patch->shares.of[layer], sizeof patch->shares.of[layer]);
            areas[i] = drafts[members[i]].areas[layer];
        }
        mix_shares(parts, areas, count, shares.of[layer]);
    }
    free(areas);
    free(parts);
    return shares;
}

static LodBound enclose_members(const Draft *drafts, const uint32_t *members, uint32_t count) {
    LodBound *bounds = NEW_ARRAY(LodBound, count);
    for (uint32_t i = 0; i < count; i++)
        bounds[i] = drafts[members[i]].own;
    LodBound bound = enclose_bounds(bounds, count);
    free(bounds);
    return bound;
}

// Pieces may have grown out of the members' spheres.
static LodBound enclose_growth(const Draft *results, LodBound bound) {
    double reach = 0;
    for (size_t i = 0; i < arrlenu(results); i++) {
        for (uint32_t k = 0; k < results[i].vertex_count; k++) {
            Vec3 away = vec3_sub(widen3(results[i].positions[k]), widen3(bound.center));
            reach = MAX(reach, vec3_dot(away, away));
        }
    }
    bound.radius = (float)fmax(bound.radius, sqrt(reach));
    LodBound padded = enclose_bounds(&bound, 1);
    padded.level = bound.level;
    return padded;
}

static void simplify_group(void *context, size_t group) {
    Graph *graph = context;
    const uint32_t *members = &graph->grouping.members[graph->grouping.starts[group]];
    uint32_t count = graph->grouping.starts[group + 1] - graph->grouping.starts[group];
    LodBound bound = enclose_members(graph->drafts, members, count);
    Patch patch = join_patches(graph->drafts, members, count);
    patch.error = bound.error;
    patch.hurried = graph->hurried;
    patch.shares = join_shares(graph->drafts, members, count);
    if (coarsen_patch(graph->welded, graph->grouping.locked, &patch)) {
        bound.error = nextafterf((float)fmax(patch.error, SMALLEST_FLOAT), INFINITY);
        bound.level = graph->level;
        split_patch(graph->welded, &patch, &graph->results[group]);
        bound = enclose_growth(graph->results[group], bound);
        for (size_t i = 0; i < arrlenu(graph->results[group]); i++)
            graph->results[group][i].own = bound;
        for (uint32_t i = 0; i < count; i++) {
            Draft *member = &graph->drafts[members[i]];
            member->parent = bound;
            patch_free(&member->patch);
        }
    }
    patch_free(&patch);
}

static void collect_results(Graph *graph) {
    const Grouping *grouping = &graph->grouping;
    arrclear(graph->pending);
    for (uint32_t group = 0; group < grouping->group_count; group++) {
        Draft *results = graph->results[group];
        for (uint32_t i = grouping->starts[group]; !results && i < grouping->starts[group + 1]; i++)
            arrput(graph->pending, grouping->members[i]);
        for (size_t i = 0; i < arrlenu(results); i++) {
            arrput(graph->pending, (uint32_t)arrlenu(graph->drafts));
            arrput(graph->drafts, results[i]);
        }
        arrfree(results);
    }
}

static size_t pending_triangles(const Graph *graph) {
    size_t count = 0;
    for (size_t i = 0; i < arrlenu(graph->pending); i++)
        count += graph->drafts[graph->pending[i]].patch.triangle_count;
    return count;
}

// Returns whether the level has any cluster.
static bool add_level(Graph *graph) {
    size_t count_before = arrlenu(graph->drafts);
    uint32_t levels_left = MAX_LOD_LEVELS - graph->level;
    graph->hurried = pending_triangles(graph) > ((uint64_t)FEWEST_TRIANGLES << levels_left >> SPARE_LEVELS);
    graph->grouping = group_drafts(graph->welded, graph->drafts, graph->pending, (uint32_t)arrlenu(graph->pending));
    graph->results = NEW_ARRAY(Draft *, graph->grouping.group_count);
    parallel_for(graph->grouping.group_count, simplify_group, graph);
    collect_results(graph);
    free(graph->results);
    grouping_free(&graph->grouping);
    return arrlenu(graph->drafts) > count_before;
}

static void add_full_mesh(Graph *graph) {
    Patch patch = full_patch(graph->welded);
    split_patch(graph->welded, &patch, &graph->drafts);
    patch_free(&patch);
    for (uint32_t i = 0; i < arrlenu(graph->drafts); i++) {
        graph->drafts[i].own = bound_of_box(graph->drafts[i].box);
        arrput(graph->pending, i);
    }
}

ClusterSet *build_lod_graph(WeldedMesh welded) {
    size_t size = welded.mesh->vertex_count * sizeof(vec3);
    welded.positions = memcpy(reallocate(NULL, size), welded.mesh->positions, size);
    Graph graph = {.welded = &welded, .level = 1};
    add_full_mesh(&graph);
    while (graph.level < MAX_LOD_LEVELS && pending_triangles(&graph) > FEWEST_TRIANGLES && add_level(&graph))
        graph.level++;
    for (size_t i = 0; i < arrlenu(graph.pending); i++) {
        Draft *root = &graph.drafts[graph.pending[i]];
        root->parent = (LodBound){root->own.center, root->own.radius, ROOT_ERROR, ROOT_LEVEL};
    }
    ClusterSet *set = pack_drafts(graph.drafts, (uint32_t)arrlenu(graph.drafts));
    for (size_t i = 0; i < arrlenu(graph.drafts); i++) {
        patch_free(&graph.drafts[i].patch);
        free(graph.drafts[i].vertices);
        free(graph.drafts[i].triangles);
        free(graph.drafts[i].positions);
    }
    free(welded.positions);
    arrfree(graph.drafts);
    arrfree(graph.pending);
    return set;
}
