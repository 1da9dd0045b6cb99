#include "assets/cuts.h"
#include "base/parallel.h"
#include "support/gltf_files.h"

#include <stb/stb_image_write.h>

static Mesh *mesh_of(float *positions, uint32_t *indices, bool two_sided) {
    Error error;
    Mesh *mesh = mesh_from_arrays(positions, arrlenu(positions) / 3, indices, arrlenu(indices) / 3, two_sided, &error);
    assert_non_null(mesh);
    arrfree(positions);
    arrfree(indices);
    return mesh;
}

static void add_point(float **positions, Vec3 p) {
    arrput(*positions, (float)p.x);
    arrput(*positions, (float)p.y);
    arrput(*positions, (float)p.z);
}

static void add_quad(float **positions, uint32_t **indices, const Vec3 corners[4]) {
    static const uint32_t order[] = {0, 1, 2, 2, 1, 3};
    for (int i = 0; i < 6; i++)
        arrput(*indices, (uint32_t)arrlenu(*positions) / 3 + order[i]);
    for (int i = 0; i < 4; i++)
        add_point(positions, corners[i]);
}

// Closed, but no two quads share a vertex by index.
static Mesh *bumpy_torus(int around, int across) {
    float *positions = NULL;
    uint32_t *indices = NULL;
    for (int quad = 0; quad < around * across; quad++) {
        Vec3 corners[4];
        for (int i = 0; i < 4; i++) {
            double u = 2 * PI * ((quad % around + i % 2) % around) / around;
            double v = 2 * PI * ((quad / around + i / 2) % across) / across;
            double radius = 0.4 + 0.05 * sin(7 * u) * sin(5 * v);
            corners[i] = (Vec3){(1 + radius * cos(v)) * cos(u), (1 + radius * cos(v)) * sin(u), radius * sin(v)};
        }
        add_quad(&positions, &indices, corners);
    }
    return mesh_of(positions, indices, false);
}

static Vec3 random_point(double size) {
    return (Vec3){drand48() * size, drand48() * size, drand48() * size};
}

// Leaves and some long wires, far from the origin.
static Mesh *loose_cards(int count) {
    float *positions = NULL;
    uint32_t *indices = NULL;
    srand48(1);
    for (int i = 0; i < count; i++) {
        Vec3 at = vec3_add(random_point(2), (Vec3){1000, 0, 0});
        Vec3 u = random_point(i % 100 ? 0.1 : 2);
        Vec3 v = random_point(i % 100 ? 0.1 : 0.002);
        add_quad(&positions, &indices, (Vec3[]){at, vec3_add(at, u), vec3_add(at, v), vec3_add(at, vec3_add(u, v))});
    }
    return mesh_of(positions, indices, true);
}

static bool sphere_holds(vec3 center, float radius, vec3 inner, float inner_radius) {
    vec3 d = {center.x - inner.x, center.y - inner.y, center.z - inner.z};
    return sqrtf(d.x * d.x + d.y * d.y + d.z * d.z) + inner_radius <= radius;
}

static Box float_box(vec3 c, vec3 e) {
    return (Box){{c.x - e.x, c.y - e.y, c.z - e.z}, {c.x + e.x, c.y + e.y, c.z + e.z}};
}

static void check_cluster(const Mesh *mesh, const ClusterSet *set, const ClusterNode *node, const Cluster *cluster) {
    LodBound own = cluster->own;
    LodBound parent = cluster->parent;
    assert_in_range(cluster->triangle_count, 1, CLUSTER_TRIANGLES);
    assert_in_range(cluster->vertex_count, 1, CLUSTER_VERTICES);
    assert_true(cluster->material < mesh->material_count);
    assert_true(own.level == 0 ? own.error == 0 : isnormal(own.error));
    assert_true(parent.error >= own.error && parent.level > own.level);
    assert_true(node->min_error <= own.error && node->max_parent_error >= parent.error);
    assert_true(sphere_holds(parent.center, parent.radius, own.center, own.radius));
    assert_true(sphere_holds(node->lod_center, node->lod_radius, parent.center, parent.radius));
    Box box = float_box(cluster->center, cluster->extent);
    Box node_box = float_box(node->center, node->extent);
    assert_true(box_holds(node_box, box.min) && box_holds(node_box, box.max));
    for (uint32_t i = 0; i < cluster->vertex_count; i++) {
        vec3 position = set->positions[cluster->first_vertex + i];
        assert_true(box_holds(mesh->bounds, widen3(position)));
        assert_true(box_holds(box, widen3(position)) && sphere_holds(own.center, own.radius, position, 0));
    }
}

// The same for the same triangles in any order.
static uint64_t fingerprint(const Face *faces) {
    uint64_t sum = 0;
    for (size_t i = 0; i < arrlenu(faces); i++) {
        uint32_t words[9];
        memcpy(words, faces[i].places, sizeof words);
        uint64_t hash = 1;
        for (int k = 0; k < 9; k++)
            hash = (hash ^ hash >> 29 ^ words[k]) * 0x9e3779b97f4a7c15;
        sum += hash;
    }
    return sum;
}

static void check_structure(const Mesh *mesh, const ClusterSet *set) {
    uint32_t next_node = 0;
    uint32_t next_cluster = 0;
    for (uint32_t number = 0; number < set->level_count; number++) {
        LodLevel level = set->levels[number];
        assert_true(level.first_node == next_node && level.node_count > 0);
        for (; next_node < level.first_node + level.node_count; next_node++) {
            const ClusterNode *node = &set->nodes[next_node];
            assert_true(node->first_cluster == next_cluster && node->cluster_count <= NODE_CLUSTERS);
            assert_true(level.min_error <= node->min_error && level.max_parent_error >= node->max_parent_error);
            assert_true(sphere_holds(set->lod_center, set->lod_radius, node->lod_center, node->lod_radius));
            for (; next_cluster < node->first_cluster + node->cluster_count; next_cluster++) {
                assert_int_equal(set->clusters[next_cluster].own.level, number);
                check_cluster(mesh, set, node, &set->clusters[next_cluster]);
            }
        }
    }
    assert_true(next_node == set->node_count && next_cluster == set->cluster_count);
    Face *full = cut_faces(set, (View){0});
    Face *source = mesh_faces(mesh);
    assert_int_equal(fingerprint(full), fingerprint(source));
    arrfree(source);
    arrfree(full);
}

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Every edge is met by one that runs the other way.
static bool is_closed(const Face *faces, size_t count) {
    uint64_t *edges[2] = {NEW_ARRAY(uint64_t, 3 * count), NEW_ARRAY(uint64_t, 3 * count)};
    for (int way = 0; way < 2; way++) {
        for (size_t i = 0; i < 3 * count; i++)
            edges[way][i] =
                (uint64_t)faces[i / 3].corners[(i + way) % 3] << 32 | faces[i / 3].corners[(i + 1 - way) % 3];
        qsort(edges[way], 3 * count, sizeof(uint64_t), by_value);
    }
    bool closed = count > 0 && memcmp(edges[0], edges[1], 3 * count * sizeof(uint64_t)) == 0;
    free(edges[0]);
    free(edges[1]);
    return closed;
}

static void check_cuts_are_closed(const ClusterSet *set) {
    srand48(2);
    for (int i = 0; i < 60; i++) {
        Vec3 eye = vec3_sub(random_point(8), (Vec3){4, 4, 4});
        Face *faces = cut_faces(set, (View){1e-4 * pow(1.18, i), i % 3 ? &eye : NULL});
        assert_true(is_closed(faces, arrlenu(faces)));
        assert_false(is_closed(faces, arrlenu(faces) - 1));
        arrfree(faces);
    }
}

TEST(a_closed_mesh_has_no_crack_at_any_cut) {
    Mesh *mesh = bumpy_torus(160, 64);
    mesh->materials = reallocate(mesh->materials, 2 * sizeof(Material));
    mesh->materials[mesh->material_count++] = (Material){0};
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        mesh->triangle_materials[i] = mesh_corner(mesh, i, 0).x > 0.5;
    ClusterSet *set = built_afresh(mesh);
    check_structure(mesh, set);
    check_cuts_are_closed(set);
    assert_true(cut_size(set, 10) <= 16);
    assert_true(set->triangle_count > 100 * set->cluster_count);
    clusters_free(set);
    mesh_free(mesh);
}

static double segment_distance(Vec3 p, Vec3 a, Vec3 b) {
    Vec3 edge = vec3_sub(b, a);
    double along = fmin(fmax(vec3_dot(vec3_sub(p, a), edge) / vec3_dot(edge, edge), 0), 1);
    return vec3_length(vec3_sub(p, vec3_add(a, vec3_scale(edge, along))));
}

static double face_distance(Face face, Vec3 p) {
    Vec3 c[] = {widen3(face.places[0]), widen3(face.places[1]), widen3(face.places[2])};
    Vec3 normal = vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0]));
    double to_edges = INFINITY;
    bool inside = true;
    for (int i = 0; i < 3; i++) {
        to_edges = fmin(to_edges, segment_distance(p, c[i], c[(i + 1) % 3]));
        inside &= vec3_dot(vec3_cross(vec3_sub(c[(i + 1) % 3], c[i]), vec3_sub(p, c[i])), normal) > 0;
    }
    return inside ? fabs(vec3_dot(vec3_sub(p, c[0]), vec3_normalize(normal))) : to_edges;
}

static bool approach(struct RTCPointQueryFunctionArguments *arguments) {
    const Face *faces = arguments->userPtr;
    struct RTCPointQuery *query = arguments->query;
    double distance = face_distance(faces[arguments->primID], (Vec3){query->x, query->y, query->z});
    query->radius = fminf(query->radius, (float)distance);
    return true;
}

// From the corners of some faces, or from their middles, to the nearest of the others.
static double farthest(const Face *from, const Face *to, bool middles) {
    RTCScene scene = scene_of_faces(to);
    double worst = 0;
    for (size_t i = 0; i < arrlenu(from); i++) {
        Vec3 p = {0};
        for (size_t k = 0; k < 3; k++)
            p = vec3_add(p, vec3_scale(widen3(from[i].places[middles ? k : i % 3]), 1.0 / 3));
        struct RTCPointQuery query = {(float)p.x, (float)p.y, (float)p.z, 0, INFINITY};
        struct RTCPointQueryContext context;
        rtcInitPointQueryContext(&context);
        rtcPointQuery(scene, &query, &context, approach, (void *)to);
        worst = fmax(worst, query.radius);
    }
    rtcReleaseScene(scene);
    return worst;
}

// Each cut is as coarse as some cluster's error just allows, so the true distance must also come close to that.
// The largest errors may stand for lost shadow instead.
static void check_errors(const Mesh *mesh, const ClusterSet *set) {
    double shadow_errors = 2 * vec3_length(box_extent(mesh->bounds)) / 64;
    Face *full = cut_faces(set, (View){0});
    for (uint32_t level = 1; level < set->level_count; level += 2) {
        double error = set->levels[level].min_error;
        Face *cut = cut_faces(set, (View){.tolerance = error});
        double lost = farthest(full, cut, false);
        double inside = fmax(farthest(full, cut, true), farthest(cut, full, true));
        assert_true(lost <= 1.0001 * error);
        assert_true(inside <= 2 * error);
        assert_true(error > shadow_errors || fmax(lost, inside) >= 0.5 * error);
        arrfree(cut);
    }
    arrfree(full);
}

TEST(errors_are_true_distances_and_loose_pieces_get_coarse_levels) {
    Mesh *meshes[] = {bumpy_torus(64, 48), loose_cards(2000)};
    for (int i = 0; i < 2; i++) {
        ClusterSet *set = built_afresh(meshes[i]);
        check_structure(meshes[i], set);
        check_errors(meshes[i], set);
        assert_true(cut_size(set, 10) <= 16);
        clusters_free(set);
        mesh_free(meshes[i]);
    }
}

// Levels are steps, so one doubling may fall short or go over: this is the mean of several.
static double saving_per_doubling(const ClusterSet *set, double tolerance, int doublings) {
    double sum = 0;
    for (int i = 0; i < 8; i++) {
        double start = tolerance * exp2(i / 8.0);
        sum += log2(cut_size(set, start) / cut_size(set, start * exp2(doublings)));
    }
    return exp2(sum / 8 / doublings);
}

TEST(twice_as_far_needs_a_half_to_a_quarter_of_the_triangles) {
    Mesh *mesh = mesh_from_shape(SHAPE_SPHERE);
    ClusterSet *set = built_afresh(mesh);
    check_cuts_are_closed(set);
    assert_near(saving_per_doubling(set, 0.002, 5), 3, 1);
    clusters_free(set);
    mesh_free(mesh);
}

TEST(degenerate_meshes_build) {
    static const float points[] = {0, 0, 0, 1e7F, 0, 0, -1e7F, 0, 0, 0, 1e-14F, 0, 0, 0, 0};
    uint32_t indices[3 * 3000];
    Error error;
    srand48(3);
    for (uint32_t used = 1; used <= 5; used++) {
        for (size_t i = 0; i < COUNT_OF(indices); i++)
            indices[i] = (uint32_t)lrand48() % used;
        for (size_t count = 0; count <= 3000; count = count * 7 + 1) {
            Mesh *mesh = mesh_from_arrays(points, 5, indices, count, used % 2, &error);
            ClusterSet *set = built_afresh(mesh);
            check_structure(mesh, set);
            clusters_free(set);
            mesh_free(mesh);
        }
    }
}

// A flat strip along x whose halves have their own vertices at x = 20, where `attribute` jumps.
static Mesh *jointed_strip(const char *attribute, const char *members) {
    enum { COLUMNS = 42 };
    vec3 positions[2 * COLUMNS];
    vec2 uvs[2 * COLUMNS];
    vec3 lifts[2 * COLUMNS];
    uint16_t indices[6 * (COLUMNS - 2)];
    for (int i = 0, count = 0; i < 2 * COLUMNS; i++) {
        int half = i >= COLUMNS;
        int x = i / 2 - half;
        positions[i] = (vec3){(float)x, (float)(i % 2), 0};
        uvs[i] = (vec2){(float)(x + 100 * half), (float)(i % 2)};
        lifts[i] = (vec3){0, 0, half ? 1 + (float)(x > 30 ? x - 30 : 0) : 0};
        for (int k = 0; i % 2 == 0 && (i + 2) % COLUMNS && k < 6; k++)
            indices[count++] = (uint16_t)(i + "021123"[k] - '0');
    }
    GltfFile file = {0};
    gltf_add_floats(&file, "VEC3", 3, (const float *)positions, sizeof positions);
    gltf_add_floats(&file, "VEC2", 2, (const float *)uvs, sizeof uvs);
    gltf_add_floats(&file, "VEC3", 3, (const float *)lifts, sizeof lifts);
    gltf_add_indices(&file, indices, sizeof indices);
    ADD_SCALARS(&file, 0, 1);
    return loaded_mesh(gltf_write(&file, textf("'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},"
                                               "'indices':3,%s}]}],'nodes':[{'mesh':0}],%s",
                                               attribute, members)));
}

// Also, vertices of the two halves never meet in a triangle.
static bool strip_keeps_column(Mesh *mesh, float x) {
    ClusterSet *set = built_afresh(mesh);
    Face *faces = cut_faces(set, (View){.tolerance = 0.01});
    bool kept = false;
    assert_true(arrlenu(faces) <= 20);
    for (size_t i = 0; i < 3 * arrlenu(faces); i++) {
        const uint32_t *corners = faces[i / 3].corners;
        assert_int_equal(corners[i % 3] < 42, corners[0] < 42);
        kept |= mesh->positions[corners[i % 3]].x == x;
    }
    arrfree(faces);
    clusters_free(set);
    mesh_free(mesh);
    return kept;
}

TEST(seams_and_bends_survive_where_the_rest_pose_is_flat) {
    Mesh *morphed = jointed_strip("'targets':[{'POSITION':2}]",
                                  "'animations':[{'samplers':[{'input':4,'output':4}],"
                                  "'channels':[{'sampler':0,'target':{'node':0,'path':'weights'}}]}]");
    assert_true(strip_keeps_column(morphed, 30));
    stbi_write_png(scratch_path("half.png"), 2, 1, 2, (uint8_t[]){0, 0, 0, 255}, 0);
    Mesh *masked =
        jointed_strip("'material':0", "'images':[{'uri':'half.png'}],'textures':[{'source':0}],'materials':"
                                      "[{'alphaMode':'MASK','pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}]");
    assert_true(strip_keeps_column(masked, 20));
}

static uint64_t built_hash(const Mesh *mesh) {
    ClusterSet *set = clusters_build(mesh);
    uint64_t hash = set->hash;
    check_structure(mesh, set);
    clusters_free(set);
    return hash;
}

TEST(the_thread_count_does_not_show) {
    Mesh *mesh = bumpy_torus(96, 48);
    setenv("XDG_CACHE_HOME", scratch_file("no-folder", ""), 1);
    parallel_set_thread_count(1);
    uint64_t alone = built_hash(mesh);
    parallel_set_thread_count(7);
    assert_int_equal(built_hash(mesh), alone);
    parallel_set_thread_count(0);
    mesh_free(mesh);
}

TEST(the_cache_is_used_and_never_changes_a_result) {
    static const char *const damages[] = {"truncate -s -1 $f",
                                          "truncate -s 9 $f",
                                          "echo >> $f",
                                          "cp $SCRATCH/other $f",
                                          "printf ABCD | dd of=$f bs=1 seek=8 conv=notrunc",
                                          "printf ABCD | dd of=$f bs=1 seek=2000 conv=notrunc"};
    Mesh *mesh = bumpy_torus(32, 16);
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    uint64_t other = built_hash(mesh);
    shell_ok("mv $SCRATCH/cache/vsmsim/* $SCRATCH/other");
    mesh->positions[5].x += 0.01F;
    uint64_t hash = built_hash(mesh);
    assert_int_not_equal(hash, other);
    const char *inode = shell_ok("cp $SCRATCH/cache/vsmsim/* $SCRATCH/sound; ls -i $SCRATCH/cache/vsmsim");
    assert_int_equal(built_hash(mesh), hash);
    assert_string_equal(shell_ok("ls -i $SCRATCH/cache/vsmsim"), inode);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        shell_ok("f=$(echo $SCRATCH/cache/vsmsim/*); %s", damages[i]);
        assert_int_equal(built_hash(mesh), hash);
        shell_ok("cmp $SCRATCH/cache/vsmsim/* $SCRATCH/sound");
    }
    setenv("XDG_CACHE_HOME", scratch_file("no-folder", ""), 1);
    assert_int_equal(built_hash(mesh), hash);
    mesh_free(mesh);
}

TEST(real_meshes_reach_coarse_levels) {
    // Half as many again as simplifying by distance alone needs, at 512, 128, 32 and 8 texels across.
    // At 32 the runner's limbs are thin parts, which distance alone would waste away.
    static const struct {
        const char *name;
        double most[4];
    } meshes[] = {{"tree", {778, 373, 373, 28}},
                  {"runner", {7195, 1383, 1383, 21}},
                  {"building", {56034, 5479, 574, 27}},
                  {"statue", {20095, 3993, 360, 25}}};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        Mesh *mesh = loaded_mesh(data_path(textf("bench/meshes/%s.glb", meshes[i].name)));
        ClusterSet *set = built_afresh(mesh);
        double diagonal = 2 * vec3_length(box_extent(mesh->bounds));
        check_structure(mesh, set);
        assert_true(cut_size(set, 100) <= 16);
        for (int size = 0; size < 4; size++)
            assert_in_range(cut_size(set, diagonal / (512 >> 2 * size)), 1, meshes[i].most[size]);
        clusters_free(set);
        mesh_free(mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_mesh_has_no_crack_at_any_cut),
        cmocka_unit_test(errors_are_true_distances_and_loose_pieces_get_coarse_levels),
        cmocka_unit_test(twice_as_far_needs_a_half_to_a_quarter_of_the_triangles),
        cmocka_unit_test(degenerate_meshes_build),
        cmocka_unit_test(seams_and_bends_survive_where_the_rest_pose_is_flat),
        cmocka_unit_test(the_thread_count_does_not_show),
        cmocka_unit_test(the_cache_is_used_and_never_changes_a_result),
        cmocka_unit_test(real_meshes_reach_coarse_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
