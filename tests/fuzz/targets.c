#include "fuzz/targets.h"

#include "analysis/agreement.h"
#include "analysis/curve.h"
#include "analysis/diff_rules.h"
#include "assets/gltf.h"
#include "assets/lod/cache.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/replay_options.h"
#include "cli/runner_session.h"
#include "features/policy/file.h"
#include "import/camera_path.h"
#include "import/node_fields.h"
#include "run/sweep/grid.h"
#include "run/sweep/shards.h"
#include "scene/playback.h"
#include "settings/unreal_config.h"
#include "spirv/spirv.h"
#include "stats/blame.h"
#include "stats/budget.h"
#include "stats/engine_csv.h"
#include "stats/reader.h"
#include "trace/field_rules.h"

#include <assert.h>

enum { MAX_FRAMES = 64, MAX_INPUT_BYTES = 1 << 20 };

static bool is_within(Vec3 v, double limit) {
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

static bool is_unit(Vec3 v) {
    return fabs(vec3_length(v) - 1) < 1e-6;
}

// What the GPU code takes on trust.
static void check_instance(const Scene *scene, const Instance *instance) {
    const Mesh *mesh = scene->meshes[instance->mesh].mesh;
    assert(mesh && is_within(instance->transform.origin, MAX_DISTANCE));
    for (int i = 0; i < 3; i++)
        assert(is_within(instance->transform.axis[i], MAX_SCALE));
    assert(instance->clip == NO_CLIP || (uint32_t)instance->clip < mesh->rig->clip_count);
}

static void check_scene(const Scene *scene) {
    for (size_t i = 0; i < arrlenu(scene->instances); i++)
        if (scene->instances[i].alive)
            check_instance(scene, &scene->instances[i]);
    for (size_t i = 0; i < arrlenu(scene->lights); i++) {
        const Light *light = &scene->lights[i];
        assert(is_unit(light->direction) && is_within(light->position, MAX_DISTANCE));
        assert(light->range >= MIN_RANGE && light->range <= MAX_RANGE && light->cone > 0 && light->cone < PI / 2);
    }
    for (const Camera *camera = scene->cameras; camera < scene->cameras + MAX_VIEWS; camera++) {
        assert(is_unit(camera->right) && is_unit(camera->up) && is_unit(camera->forward));
        assert(is_within(camera->position, MAX_DISTANCE) && camera->fov > 0 && camera->near >= MIN_NEAR);
        for (int axis = 0; axis < 2; axis++)
            assert(camera->viewport[axis + 2] > 0 &&
                   camera->viewport[axis] + camera->viewport[axis + 2] <= scene->resolution[axis]);
    }
}

static void fuzz_trace(const char *path) {
    Error error;
    Playback *playback = playback_open(&(PlaybackOptions){.path = path, .without_clusters = true}, &error);
    SettingLayers layers = {0};
    for (int frame = 0; playback && frame < MAX_FRAMES && playback_next(playback, &error) == PLAYBACK_FRAME; frame++) {
        check_scene(playback_scene(playback));
        playback_assign_settings(playback, &layers, &error);
    }
    setting_layers_free(&layers);
    playback_close(playback);
}

static void check_mesh(Mesh *mesh) {
    if (!mesh)
        return;
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
        assert(mesh->indices[i] < mesh->vertex_count && mesh->triangle_materials[i / 3] < mesh->material_count);
    for (const vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++)
        assert(isfinite(p->x) && isfinite(p->y) && isfinite(p->z));
    for (uint32_t clip = 0; mesh->rig && clip < mesh->rig->clip_count; clip++) {
        Affine *joints = NEW_ARRAY(Affine, mesh->rig->joint_count);
        float *weights = NEW_ARRAY(float, mesh->rig->morph_target_count);
        rig_pose(mesh->rig, clip, 0.7, joints, weights);
        free(joints);
        free(weights);
    }
    mesh_free(mesh);
}

static void animate(const Gltf *gltf) {
    Affine *worlds = NEW_ARRAY(Affine, gltf->node_count);
    GltfSwitches *switches = NEW_ARRAY(GltfSwitches, gltf->node_count);
    GltfPlaying all = {0, gltf->animation_count};
    for (uint32_t i = 0; i < gltf->animation_count; i++)
        gltf_pose(gltf, i, 0.7, worlds);
    gltf_switch(gltf, all, 0.7, switches);
    for (uint32_t node = 0; node < gltf->node_count; node++)
        gltf_light_may_shine(gltf, node, all);
    free(worlds);
    free(switches);
}

static void fuzz_gltf(const char *path) {
    Error error;
    Gltf *gltf = gltf_open(path, &error);
    if (!gltf)
        return;
    GltfSummary summary;
    gltf_summarize(gltf, &summary, &error);
    for (uint32_t i = 0; i < gltf->mesh_count; i++)
        check_mesh(gltf_mesh(gltf, i, &error));
    gltf_declared_triangles(gltf, true);
    if (gltf_merged_lods(gltf))
        check_mesh(gltf_merged_lod(gltf, 1, &error));
    animate(gltf);
    NodeFields *fields = node_fields_create(gltf, "level", TARGET_INSTANCES);
    node_fields_read_extras(fields);
    node_fields_free(fields);
    gltf_close(gltf);
    check_mesh(mesh_from_gltf(path, &error));
}

static void read_stats(const char *path) {
    Error error;
    StatsReader *reader = stats_reader_open(path, &error);
    if (!reader)
        return;
    BlameTotals blame = {0};
    for (FrameStats frame; stats_reader_next(reader, &frame, &error) == READ_FRAME;)
        blame_totals_add(&blame, stats_reader_blame(reader), true, &error);
    blame_totals_free(&blame);
    stats_reader_close(reader);
    CostModel model = {.given = true, .weights = {[COUNTER_WORK_COST] = 1e-6}};
    stats_summarize_timed(path, &model, 1, &(Summary){0}, &error);
}

static void read_requests(const char *path) {
    Error error;
    RequestLog *log = request_log_create(3);
    if (request_log_read(log, path, MAX_FRAMES, &error)) {
        Curve curve = curve_compute(log, (CurveOptions){.warmup = 1, .optimal_limit = 16});
        assert(curve_at(curve.lru, curve.peak_requests) <= curve.requests);
        curve_free(&curve);
    }
    request_log_free(log);
}

static void read_index(const char *path) {
    SweepResults results;
    if (sweep_results_read(&results, path, &(Error){0}))
        for (size_t i = 0; i < arrlenu(results.runs); i++) {
            assert(results.runs[i].number < results.trace_count * results.configuration_count);
            free(configuration_file_name(results.runs[i].settings));
        }
    sweep_results_free(&results);
}

// What a run or a sweep leaves for other commands to read.
static void fuzz_stats(const char *path) {
    read_stats(path);
    read_requests(path);
    read_index(path);
}

static void fuzz_config(const char *path) {
    const char *profiles[] = {NULL, "Windows"};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        Error error;
        SettingLayers layers = {0};
        Settings settings;
        if (unreal_config_load(&layers, &path, 1, profiles[i], &error))
            setting_layers_resolve(&layers, &settings, &error);
        setting_layers_free(&layers);
    }
}

static void fuzz_path(const char *path) {
    Error error;
    CameraPath poses = {0};
    if (camera_path_read(&poses, &(PathFileOptions){.file = path, .space = PATH_SPACE_DEFAULT, .fps = 60}, &error)) {
        PathSampler sampler = {.path = &poses, .fps = 60};
        for (uint64_t frame = 0; frame < MAX_FRAMES; frame++) {
            CameraPose pose = path_sample(&sampler, (double)frame);
            assert(isfinite(vec3_length(pose.position)) && isfinite(pose.rotation.w) && isfinite(pose.fov));
        }
    }
    camera_path_free(&poses);
}

static void fuzz_capture(const char *path) {
    fuzz_path(path);
    Error error;
    FrameTable table = {0};
    Agreement *agreements =
        engine_csv_read_table(path, &(EngineCsvOptions){0}, &table, &error) ? agreements_find(&table, &table) : NULL;
    for (size_t i = 0; i < arrlenu(agreements); i++)
        assert(agreements[i].lag == 0 && agreements[i].run_mean == agreements[i].capture_mean);
    arrfree(agreements);
    frame_table_free(&table);
}

static void fuzz_cost(const char *path) {
    Error error;
    CostModel model;
    if (!cost_model_read(&model, path, &error))
        return;
    FrameStats idle = {0}, busy = {0};
    memset(busy.counters, 0xff, sizeof busy.counters);
    assert(cost_model_timed(&model, &idle).counters[COUNTER_TIME_SHADOW_MS] <=
           cost_model_timed(&model, &busy).counters[COUNTER_TIME_SHADOW_MS]);
}

// Gives the text to each option that has a syntax of its own.
static void parse_as_options(const char *text) {
    Error error;
    Budgets budgets = {0};
    budgets_parse(&budgets, text, &error);
    budgets_free(&budgets);
    DiffRules rules = {0};
    if (diff_rules_add_tolerance(&rules, text, &error))
        diff_rules_finish(&rules, &error);
    selection_set_range(&rules.selection, text, &error);
    counter_set_add_list(&rules.ignored, text, &error);
    diff_rules_free(&rules);
    SettingGrid grid = {0};
    grid_add_axis(&grid, text, &error);
    grid_free(&grid);
    Shard shard;
    assert(!shard_parse(text, &shard, &error) || (shard.index >= 1 && shard.index <= shard.count));
    uint32_t resolution[2];
    assert(!parse_resolution(text, resolution, &error) || (resolution[0] >= 1 && resolution[1] >= 1));
}

// Each line is one word. Cuts `text` up.
static void parse_as_command_line(char *text) {
    char **words = NULL;
    while (text)
        arrput(words, strsep(&text, "\n"));
    Error error;
    Arguments arguments;
    uint64_t bytes = 1;
    if (arguments_parse(&arguments, &tune_command, words, arrlenu(words), &error))
        assert(!size_option_parse(&arguments, "memory", &bytes, &error) || bytes >= 1);
    arguments_free(&arguments);
    arrfree(words);
}

// The input as a table, as what follows the pattern in --instances or --lights, as the other options' value, as a
// policy's source and as a command line.
static void fuzz_rules(const char *path) {
    Error error;
    Bytes text = {0};
    bool has_text = file_read(path, MAX_INPUT_BYTES, &text, &error);
    for (FieldTarget target = 0; has_text && target < TARGET_COUNT; target++) {
        FieldRules rules = {.target = target};
        field_rules_read(&rules, path, &error);
        field_rules_add(&rules, "*", (const char *)text.data, &error);
        uint32_t *matched = NULL;
        field_rules_match(&rules, "Torch#1", 7, &matched);
        assert(arrlast(matched) == arrlenu(rules.rules) - 1);
        for (size_t i = 0; i < arrlenu(rules.values); i++)
            field_value_assign(&rules.values[i], &(Event){0}, &(WindFields){0});
        arrfree(matched);
        field_rules_free(&rules);
    }
    if (has_text) {
        parse_as_options((const char *)text.data);
        policy_source_judges_pages((const char *)text.data);
        parse_as_command_line((char *)text.data);
    }
    free(text.data);
}

// A compiled policy or an entry of the mesh cache, up to the checksum that guards whatever is read later.
static void fuzz_binary(const char *path) {
    Error error;
    Bytes bytes;
    if (!file_read(path, MAX_INPUT_BYTES, &bytes, &error))
        return;
    spirv_check_exact((Spirv){(const void *)bytes.data, bytes.size / sizeof(uint32_t)}, &error);
    clusters_free(cache_parse_entry(bytes, (XXH128_hash_t){0}));
    free(bytes.data);
}

const NamedTarget FUZZ_TARGETS[] = {
    {"trace", fuzz_trace},     {"gltf", fuzz_gltf}, {"stats", fuzz_stats}, {"config", fuzz_config}, {"path", fuzz_path},
    {"capture", fuzz_capture}, {"cost", fuzz_cost}, {"rules", fuzz_rules}, {"binary", fuzz_binary}, {0},
};
