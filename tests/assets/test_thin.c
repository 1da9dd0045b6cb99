// Coarse levels keep the shadows of thin parts. The right areas come from rays cast at the mesh as it was given.
#include "assets/cuts.h"
#include "assets/thin_shapes.h"

#define TOLERANCE 0.15
enum { RAYS = 20000 };

// Towards the sun. Only the first is one of those that the builder measures.
static const Vec3 SUNS[] = {{0, 1, 0}, {-0.1, 1, -1.5}, {0.8, 1, 0.3}, {-0.9, 0.3, 1}, {0.2, 1, 0.45}};

typedef struct {
    struct RTCIntersectContext context;
    const Mesh *mesh;
    const Face *faces;
} Caster;

// The only mask here passes the quarter of a card where u is least.
static void filter_hit(const struct RTCFilterFunctionNArguments *arguments) {
    const Caster *caster = (const Caster *)arguments->context;
    const struct RTCHit *hit = (const struct RTCHit *)arguments->hit;
    const struct RTCRay *ray = (const struct RTCRay *)arguments->ray;
    const uint32_t *corners = caster->faces[hit->primID].corners;
    const vec2 *uvs = caster->mesh->uvs;
    bool back = hit->Ng_x * ray->dir_x + hit->Ng_y * ray->dir_y + hit->Ng_z * ray->dir_z > 0;
    bool hole =
        uvs &&
        (1 - hit->u - hit->v) * uvs[corners[0]].x + hit->u * uvs[corners[1]].x + hit->v * uvs[corners[2]].x > 0.25;
    if (hole || caster->mesh->materials[caster->faces[hit->primID].material].glass ||
        (back && !caster->mesh->materials[0].two_sided))
        arguments->valid[0] = 0;
}

// Rays are aimed at points spread through `box`, and end below it. Returns the share of them that is stopped.
static double stopped_share(Caster *caster, RTCScene scene, Box box, Vec3 sun) {
    Vec3 size = vec3_sub(box.max, box.min);
    double reach = 2 * vec3_length(size);
    int stopped = 0;
    sun = vec3_normalize(sun);
    for (int i = 0; i < RAYS; i++) {
        Vec3 aim = {size.x * fmod(i * 0.8191725134, 1), size.y * fmod(i * 0.6710436067, 1),
                    size.z * fmod(i * 0.5497004779, 1)};
        vec3 from = narrow3(vec3_add(vec3_add(box.min, aim), vec3_scale(sun, reach)));
        vec3 along = narrow3(vec3_scale(sun, -1));
        float end = (float)(reach + (aim.y + 0.01) / sun.y);
        struct RTCRay ray = {from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, end, ~0U, 0, 0};
        rtcOccluded1(scene, &caster->context, &ray);
        stopped += ray.tfar < 0;
    }
    return (double)stopped / RAYS;
}

static void measure_shadows(const Mesh *mesh, Face *faces, Box box, double *shares) {
    Caster caster = {.mesh = mesh, .faces = faces};
    rtcInitIntersectContext(&caster.context);
    caster.context.filter = filter_hit;
    RTCScene scene = scene_of_faces(faces);
    for (size_t i = 0; i < COUNT_OF(SUNS); i++)
        shares[i] = stopped_share(&caster, scene, box, SUNS[i]);
    rtcReleaseScene(scene);
    arrfree(faces);
}

// For texels from 1 cm to 32 cm, of the parts in `box`. Returns the share of the triangles that the last one draws.
static double check_shadows_in(Mesh *mesh, Box box) {
    ClusterSet *set = built_afresh(mesh);
    double full[COUNT_OF(SUNS)];
    measure_shadows(mesh, mesh_faces(mesh), box, full);
    for (int step = 0; step <= 5; step++) {
        double cut[COUNT_OF(SUNS)];
        measure_shadows(mesh, cut_faces(set, (View){.tolerance = 0.01 * (1 << step)}), box, cut);
        for (size_t i = 0; i < COUNT_OF(SUNS); i++)
            assert_near(cut[i] / full[i], 1, TOLERANCE);
    }
    for (uint32_t i = 0; i < set->vertex_count; i++)
        assert_true(box_holds(mesh->bounds, widen3(set->positions[i])));
    assert_true(cut_size(set, 4 * vec3_length(box_extent(mesh->bounds))) <= 16);
    double share = cut_size(set, 0.32) / mesh->triangle_count;
    clusters_free(set);
    mesh_free(mesh);
    return share;
}

static double check_shadows(Mesh *mesh) {
    return check_shadows_in(mesh, mesh->bounds);
}

TEST(slats_and_planks_keep_their_shadow) {
    check_shadows(thin_mesh(make_slats));
    check_shadows(thin_mesh(make_fence));
}

TEST(foliage_keeps_its_shadow_with_far_fewer_triangles) {
    assert_true(check_shadows(thin_mesh(make_leaves)) < 0.15);
    assert_true(check_shadows(thin_mesh(make_grass)) < 0.25);
    assert_true(check_shadows(thin_mesh(make_twigs)) < 0.3);
}

TEST(round_bars_lose_sides_but_not_width) {
    assert_true(check_shadows(thin_mesh(make_railing)) < 0.2);
}

TEST(holes_that_close_add_no_shadow) {
    assert_true(check_shadows(thin_mesh(make_lattice)) < 0.1);
}

TEST(beams_still_shade_the_floor_of_their_own_mesh) {
    check_shadows_in(thin_mesh(make_pergola), (Box){{-6, 2.9, -6}, {6, 3.1, 6}});
}

// Solid cards like these would hide most of each other, so that many could go.
TEST(cards_do_not_hide_what_their_masks_show) {
    Mesh *mesh = thin_mesh(make_bush);
    mesh->uvs = NEW_ARRAY(vec2, mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->uvs[i] = (vec2){i % 4 % 3 != 0, i % 4 > 1};
    mesh->materials[0] = (Material){.two_sided = true, .mask_bits = NEW(uint32_t), .mask_width = 4, .mask_height = 1};
    mesh->materials[0].mask_bits[0] = 1;
    check_shadows(mesh);
}

TEST(glass_does_not_hide_the_bars_that_it_touches) {
    Mesh *mesh = thin_mesh(make_glazing);
    mesh->materials = reallocate(mesh->materials, 2 * sizeof(Material));
    mesh->materials[mesh->material_count++] = (Material){.glass = true};
    for (; mesh->glass_triangle_count < 12; mesh->glass_triangle_count++)
        mesh->triangle_materials[mesh->glass_triangle_count] = 1;
    check_shadows(mesh);
}

static const char *trace_of(const Mesh *mesh, bool nanite) {
    const char *path = scratch_path("thin.jsonl");
    FILE *file = fopen(path, "w");
    fputs("{\"format\":\"vsmsim-trace\",\"version\":1,\"resolution\":[240,136]}\n{\"frame\":0,\"events\":["
          "{\"op\":\"mesh\",\"id\":1,\"shape\":\"plane\"},{\"op\":\"add\",\"id\":1,\"mesh\":1,\"scale\":2000},"
          "{\"op\":\"light\",\"id\":3,\"type\":\"directional\",\"direction\":[0.1,-1,1.5]},"
          "{\"op\":\"mesh\",\"id\":2,\"positions\":[",
          file);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        fprintf(file, "%s%.4f,%.4f,%.4f", i ? "," : "", mesh->positions[i].x, mesh->positions[i].y,
                mesh->positions[i].z);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
        fprintf(file, "%s%u", i ? "," : "],\"indices\":[", mesh->indices[i]);
    fprintf(file, "],\"two_sided\":%s},{\"op\":\"add\",\"id\":2,\"mesh\":2,\"surface\":\"unlit\",\"nanite\":%s}]}\n",
            mesh->materials[0].two_sided ? "true" : "false", nanite ? "true" : "false");
    // From 15 m to 240 m, with the pixel size of 1920 pixels at 90 degrees.
    for (int frame = 0; frame < 5; frame++)
        fprintf(file,
                "{\"frame\":%d,\"events\":[{\"op\":\"camera\",\"position\":[0,%d,%d],\"look_at\":[0,0,6],"
                "\"fov\":14.25}]}\n",
                frame, 12 << frame, 6 + (9 << frame));
    fclose(file);
    return path;
}

static const cJSON *replayed_frames(const Mesh *mesh, bool nanite) {
    return parsed_json(textf("[%s]", shell_ok("vsmsim run %s --project -o - | grep '\"type\":\"frame\"' | paste -sd,",
                                              trace_of(mesh, nanite))));
}

TEST(a_replay_shades_as_many_pixels_as_at_full_detail) {
    void (*const shapes[])(Soup *) = {make_slats, make_fence, make_leaves};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        Mesh *mesh = thin_mesh(shapes[i]);
        const cJSON *cut = replayed_frames(mesh, true);
        const cJSON *full = replayed_frames(mesh, false);
        for (int frame = 0; frame < 5; frame++) {
            const char *counter = textf("%d.shading.shadowed", frame);
            assert_near(number_at(cut, counter) / number_at(full, counter), 1, TOLERANCE);
        }
        mesh_free(mesh);
    }
}

int main(void) {
    // The replays come first, while XDG_CACHE_HOME still leads to compiled shaders.
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_shades_as_many_pixels_as_at_full_detail),
        cmocka_unit_test(slats_and_planks_keep_their_shadow),
        cmocka_unit_test(foliage_keeps_its_shadow_with_far_fewer_triangles),
        cmocka_unit_test(round_bars_lose_sides_but_not_width),
        cmocka_unit_test(holes_that_close_add_no_shadow),
        cmocka_unit_test(beams_still_shade_the_floor_of_their_own_mesh),
        cmocka_unit_test(cards_do_not_hide_what_their_masks_show),
        cmocka_unit_test(glass_does_not_hide_the_bars_that_it_touches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
