#include "assets/floats.h"
#include "assets/lod/patch.h"
#include "base/memory.h"

#include <meshoptimizer.h>
#include <xxhash.h>

// The longest triangles get witnesses besides their corners: this many, or this share if that is more.
enum { SAMPLED_TRIANGLES = 65536, SAMPLED_SHARE = 16, LENGTH_SAMPLES = 4096 };

// For each vertex, the first one with the same bytes in all streams.
static uint32_t *first_equal_vertices(const struct meshopt_Stream *streams, size_t stream_count, uint32_t count) {
    uint32_t *result = NEW_ARRAY(uint32_t, count);
    size_t index_count = ((size_t)count + 2) / 3 * 3; // the library wants whole triangles
    uint32_t *indices = NEW_ARRAY(uint32_t, index_count);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i;
    size_t distinct = meshopt_generateVertexRemapMulti(result, indices, index_count, count, streams, stream_count);
    free(indices);
    uint32_t *firsts = NEW_ARRAY(uint32_t, distinct);
    for (uint32_t i = count; i-- > 0;)
        firsts[result[i]] = i;
    for (uint32_t i = 0; i < count; i++)
        result[i] = firsts[result[i]];
    free(firsts);
    return result;
}

static uint64_t hash_rig_vertex(const Rig *rig, const RigVertex *vertex) {
    uint64_t hash = XXH3_64bits(&vertex->bind_position, sizeof(vec3));
    hash = XXH3_64bits_withSeed(&rig->joint_weights[vertex->first_joint_weight],
                                vertex->joint_weight_count * sizeof(JointWeight), hash);
    if (vertex->morph_delta_count == 0)
        return hash;
    return XXH3_64bits_withSeed(&rig->morph_deltas[vertex->first_morph_delta],
                                vertex->morph_delta_count * sizeof(MorphDelta), hash);
}

static uint32_t *find_sites(const Mesh *mesh) {
    uint64_t *hashes = mesh->rig ? NEW_ARRAY(uint64_t, mesh->vertex_count) : NULL;
    for (uint32_t i = 0; hashes && i < mesh->vertex_count; i++)
        hashes[i] = hash_rig_vertex(mesh->rig, &mesh->rig->vertices[i]);
    struct meshopt_Stream streams[] = {{mesh->positions, sizeof(vec3), sizeof(vec3)},
                                       {hashes, sizeof *hashes, sizeof *hashes}};
    uint32_t *sites = first_equal_vertices(streams, hashes ? 2 : 1, mesh->vertex_count);
    free(hashes);
    return sites;
}

// Spread evenly over the clips, laid end to end.
static void sample_poses(WeldedMesh *welded) {
    const Rig *rig = welded->mesh->rig;
    Affine *joints = NEW_ARRAY(Affine, rig->joint_count);
    float *weights = NEW_ARRAY(float, rig->morph_target_count);
    for (; welded->pose_count < MAX_SAMPLE_POSES; welded->pose_count++) {
        double place = (welded->pose_count + 0.5) * rig->clip_count / MAX_SAMPLE_POSES;
        uint32_t clip = (uint32_t)place;
        rig_pose(rig, clip, (place - clip) * rig->clips[clip].duration, joints, weights);
        vec3 *positions = NEW_ARRAY(vec3, welded->mesh->vertex_count);
        for (uint32_t i = 0; i < welded->mesh->vertex_count; i++)
            positions[i] = narrow3(rig_position(rig, i, joints, weights));
        welded->poses[welded->pose_count] = positions;
    }
    free(joints);
    free(weights);
}

WeldedMesh weld_mesh(const Mesh *mesh) {
    WeldedMesh welded = {.mesh = mesh, .sites = find_sites(mesh)};
    if (mesh->rig)
        sample_poses(&welded);
    return welded;
}

void welded_mesh_free(WeldedMesh *welded) {
    free(welded->sites);
    for (uint32_t i = 0; i < welded->pose_count; i++)
        free(welded->poses[i]);
}

static Triangle *welded_triangles(const WeldedMesh *welded) {
    const Mesh *mesh = welded->mesh;
    struct meshopt_Stream streams[] = {{welded->sites, sizeof(uint32_t), sizeof(uint32_t)},
                                       {mesh->uvs, sizeof(vec2), sizeof(vec2)},
                                       {mesh->alphas, sizeof(float), sizeof(float)}};
    uint32_t *textured = mesh->uvs ? first_equal_vertices(streams, mesh->alphas ? 3 : 2, mesh->vertex_count) : NULL;
    Triangle *triangles = NEW_ARRAY(Triangle, mesh->triangle_count);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        triangles[i].material = mesh->triangle_materials[i];
        const uint32_t *weld = textured && mesh->materials[triangles[i].material].mask_bits ? textured : welded->sites;
        for (size_t corner = 0; corner < 3; corner++)
            triangles[i].vertices[corner] = weld[mesh->indices[3 * i + corner]];
    }
    free(textured);
    return triangles;
}

// Turned so that the longest edge runs from the first corner to the second. Returns its length.
static double longest_edge_first(const Mesh *mesh, const Triangle *triangle, Vec3 corners[3]) {
    double longest = -1;
    for (int turn = 0; turn < 3; turn++) {
        Vec3 from = widen3(mesh->positions[triangle->vertices[turn]]);
        double length = vec3_length(vec3_sub(widen3(mesh->positions[triangle->vertices[(turn + 1) % 3]]), from));
        for (int i = 0; length > longest && i < 3; i++)
            corners[i] = widen3(mesh->positions[triangle->vertices[(turn + i) % 3]]);
        longest = MAX(longest, length);
    }
    return longest;
}

static int by_falling_length(const void *a, const void *b) {
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static double sampled_length(const Mesh *mesh, const Triangle *triangles) {
    size_t count = mesh->triangle_count;
    if (count <= SAMPLED_TRIANGLES)
        return 0;
    double lengths[LENGTH_SAMPLES];
    Vec3 corners[3];
    for (size_t i = 0; i < LENGTH_SAMPLES; i++)
        lengths[i] = longest_edge_first(mesh, &triangles[i * count / LENGTH_SAMPLES], corners);
    qsort(lengths, LENGTH_SAMPLES, sizeof *lengths, by_falling_length);
    return lengths[MAX(SAMPLED_TRIANGLES, count / SAMPLED_SHARE) * LENGTH_SAMPLES / count];
}

static void add_witness(Patch *patch, Vec3 position, uint32_t triangle) {
    patch->witnesses[patch->witness_count++] = (Witness){narrow3(position), triangle};
}

static void add_witnesses(const WeldedMesh *welded, Patch *patch) {
    const Mesh *mesh = welded->mesh;
    double threshold = sampled_length(mesh, patch->triangles);
    bool *seen = NEW_ARRAY(bool, mesh->vertex_count);
    patch->witnesses = NEW_ARRAY(Witness, mesh->vertex_count + (size_t)2 * mesh->triangle_count);
    for (uint32_t i = 0; i < patch->triangle_count; i++) {
        const uint32_t *vertices = patch->triangles[i].vertices;
        uint32_t sites[3] = {welded->sites[vertices[0]], welded->sites[vertices[1]], welded->sites[vertices[2]]};
        if (sites[0] == sites[1] || sites[1] == sites[2] || sites[2] == sites[0])
            continue;
        for (int corner = 0; corner < 3; corner++) {
            if (!seen[sites[corner]])
                add_witness(patch, widen3(mesh->positions[sites[corner]]), i);
            seen[sites[corner]] = true;
        }
        Vec3 corners[3];
        if (longest_edge_first(mesh, &patch->triangles[i], corners) > threshold) {
            Vec3 edge_sum = vec3_add(corners[0], corners[1]);
            add_witness(patch, vec3_scale(edge_sum, 0.5), i);
            add_witness(patch, vec3_scale(vec3_add(edge_sum, corners[2]), 1.0 / 3), i);
        }
    }
    free(seen);
}

Patch full_patch(const WeldedMesh *welded) {
    Patch patch = {.triangles = welded_triangles(welded), .triangle_count = welded->mesh->triangle_count};
    for (int i = 0; i < LAYER_COUNT * SHADOW_VIEWS; i++)
        patch.shares.of[i / SHADOW_VIEWS][i % SHADOW_VIEWS] = 1;
    add_witnesses(welded, &patch);
    return patch;
}
