#include "features/error/error_meter.h"

#include "base/memory.h"
#include "features/error/comparisons.h"
#include "features/error/instance_trees.h"
#include "features/error/mesh_trees.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

// Lights in one dispatch that lists pairs. With more, lavapipe could end its loop early (docs/drivers.md).
#define BATCH_LIGHTS 4096
#define LIKELY_PAIRS_PER_POINT 2

typedef struct {
    TruthPlan truth;
    ComparisonJob *comparisons[MAX_CONFIGURATIONS]; // stb_ds arrays
    uint64_t fingerprint;
    TruthPlace place;
    const TruePoint *points; // these two are read back for the log
    const TruePair *pairs;
} MeterFrame;

typedef struct {
    Feature feature;
    Gpu *gpu;
    const Projector *painter;
    TruthLog *log;
    bool traces;         // rather than read the log
    uint64_t log_offset; // of the next frame to read
    MeshTrees meshes;
    InstanceTrees instances;
    GpuBuffer points;
    MeterFrame frames[FRAMES_IN_FLIGHT];
    struct {
        Resource trees, mesh_trees, points;
    } resources;
    uint32_t pairs;    // the queue, among the cameras'
    uint32_t uniforms; // the handle of those without a view, in the frame being recorded
} ErrorMeter;

static bool plan_trees(ErrorMeter *self, Frame *frame, const Scene *scene, Error *error) {
    GpuScene *gpu_scene = &frame->pipeline->gpu_scene;
    bool settles = instance_trees_follow(&self->instances, scene, gpu_scene);
    if ((settles || mesh_trees_need_idle(&self->meshes, scene, gpu_scene)) && !pipeline_drain(frame->pipeline, error))
        return false;
    if (settles)
        instance_trees_settle(&self->instances, scene, gpu_scene);
    mesh_trees_plan(&self->meshes, scene, gpu_scene, frame->batch,
                    &self->frames[frame->ring_index].truth.uniforms.world);
    return true;
}

static bool plan(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    ErrorMeter *self = (ErrorMeter *)feature;
    MeterFrame *planned = &self->frames[frame->ring_index];
    Cache *const *caches = frame->pipeline->caches;
    const PictureRequest *picture = self->painter ? &self->painter->options.picture : NULL;
    truth_plan_clear(&planned->truth);
    if (self->traces && !plan_trees(self, frame, scene, error))
        return false;
    if (picture && !picture_is_wanted(picture, scene->frame))
        return true;
    truth_plan(&planned->truth, scene, picture ? UINT32_MAX : camera_rules(&caches[0]->settings).error_samples,
               picture ? picture->light : NULL, frame->batch);
    for (size_t i = 0; i < arrlenu(caches); i++)
        comparisons_plan(&planned->comparisons[i], &planned->truth, frame, i, scene);
    planned->fingerprint = truth_fingerprint(&planned->truth, scene);
    if (!self->traces)
        return truth_log_upload(self->log, &self->log_offset, planned->fingerprint, frame->batch, &planned->place,
                                error);
    planned->truth.uniforms.world.moving_instances = instance_trees_upload(&self->instances, frame->batch);
    uint64_t points = planned->truth.point_count;
    gpu_buffer_reserve(self->gpu, &self->points, points * sizeof(TruePoint), "the error's ray tracing");
    queues_want(&frame->pipeline->cameras.set->queues, self->pairs, points * LIKELY_PAIRS_PER_POINT);
    return true;
}

static const TruthPlan *truth_of(const Pass *pass, const Frame *frame) {
    return &((const ErrorMeter *)pass->context)->frames[frame->ring_index].truth;
}

static void bind(Feature *feature, Frame *frame) {
    ErrorMeter *self = (ErrorMeter *)feature;
    MeterFrame *planned = &self->frames[frame->ring_index];
    Truth *uniforms = &planned->truth.uniforms;
    uniforms->world.trees = self->meshes.trees.address;
    uniforms->world.mesh_trees = self->meshes.mesh_trees.address;
    uniforms->world.still_instances = self->instances.still.address;
    uniforms->points = self->points.address;
    self->uniforms = gpu_batch_uniforms(frame->batch, uniforms, sizeof *uniforms);
    // The pairs are in a queue of another target set, so a comparison covers all that it could hold.
    const UniformBlock *cameras = &frame->targets[CAMERA_SET].block;
    const Target *target = &cameras->configurations->target;
    planned->place = (TruthPlace){self->points.address, target->queue_items[self->pairs],
                                  target->control + offsetof(Control, queue_counts) + self->pairs * sizeof(uint),
                                  cameras->frame.queue_capacity[self->pairs]};
}

static void read_back(Feature *feature, Frame *frame) {
    ErrorMeter *self = (ErrorMeter *)feature;
    MeterFrame *planned = &self->frames[frame->ring_index];
    planned->points =
        gpu_batch_read_back(frame->batch, gpu_place(&self->points, 0), planned->truth.point_count * sizeof(TruePoint));
    planned->pairs =
        gpu_batch_read_back(frame->batch, queues_slice(&frame->pipeline->cameras.set->queues, self->pairs, 0),
                            planned->place.most_pairs * sizeof(TruePair));
}

static void add_to_log(Feature *feature, const Frame *frame, size_t configuration, FrameResult *result) {
    (void)result;
    ErrorMeter *self = (ErrorMeter *)feature;
    const MeterFrame *planned = &self->frames[frame->ring_index];
    if (configuration == 0)
        truth_log_add(self->log, planned->fingerprint, planned->points, planned->truth.point_count, planned->pairs,
                      frame->targets[CAMERA_SET].results->queue_counts[self->pairs]);
}

static bool is_traced(const Pass *pass, const Frame *frame) {
    return arrlenu(truth_of(pass, frame)->lights) > 0;
}

static void set_each_tree(const Pass *pass, Frame *frame) {
    uint32_t changes = truth_of(pass, frame)->uniforms.world.tree_change_count;
    dispatch_add(frame, pass, (Dispatch){.columns = groups_for(changes, pass->threads), .rows = 1});
}

static void refit_each_pose(const Pass *pass, Frame *frame) {
    dispatch_add(frame, pass, (Dispatch){.columns = truth_of(pass, frame)->uniforms.world.refit_job_count, .rows = 1});
}

// Over a view's squares, in tiles of that width. It gets a batch of the view's lights, from `first_light` on.
static void dispatch_view(const Pass *pass, Frame *frame, uint32_t index, uint32_t tile_width, uint32_t first_light) {
    const TracedView *view = &truth_of(pass, frame)->views[index];
    Truth uniforms = truth_of(pass, frame)->uniforms;
    uniforms.view = index;
    uniforms.grid = view->grid;
    uniforms.first_light = view->first_light + first_light;
    uniforms.pixels =
        (LitPixels){view->receivers, .local_lights = uniforms.lights + uniforms.first_light * sizeof(LocalLight),
                    .local_light_count = MIN(view->light_count - first_light, BATCH_LIGHTS)};
    dispatch_add(frame, pass,
                 (Dispatch){groups_for(view->grid.size.x, tile_width),
                            groups_for(view->grid.size.y, pass->threads / tile_width),
                            .own_uniforms = gpu_batch_uniforms(frame->batch, &uniforms, sizeof uniforms)});
}

static void trace_each_view(const Pass *pass, Frame *frame) {
    for (uint32_t i = 0; i < arrlenu(truth_of(pass, frame)->views); i++)
        dispatch_view(pass, frame, i, RAY_TILE_WIDTH, 0);
}

static void pair_each_batch(const Pass *pass, Frame *frame) {
    const TracedView *views = truth_of(pass, frame)->views;
    for (uint32_t i = 0; i < arrlenu(views); i++)
        for (uint32_t first = 0; first < views[i].light_count; first += BATCH_LIGHTS)
            dispatch_view(pass, frame, i, PIXEL_TILE, first);
}

static void compare_each_job(const Pass *pass, Frame *frame) {
    const ErrorMeter *self = pass->context;
    ComparisonJob *const *jobs = self->frames[frame->ring_index].comparisons;
    const TruthPlace *truth = &self->frames[frame->ring_index].place;
    size_t count = arrlenu(frame->caches);
    for (size_t n = 0; truth->most_pairs && n < arrlenu(jobs[0]); n++) {
        Comparison uniforms[MAX_CONFIGURATIONS];
        for (size_t i = 0; i < count; i++) {
            uniforms[i] = jobs[i][n].uniforms;
            uniforms[i].pixels.receivers.samples = camera_samples(frame);
            uniforms[i].points = truth->points;
            uniforms[i].true_pairs = truth->pairs;
            uniforms[i].true_pair_count = truth->pair_count;
            if (self->painter)
                uniforms[i].shading.errors =
                    self->painter->projections[frame->ring_index][i].views[jobs[i][n].view].errors.address;
        }
        uint32_t handle = gpu_batch_uniforms(frame->batch, uniforms, count * sizeof *uniforms);
        Dispatch each[MAX_CONFIGURATIONS];
        for (size_t i = 0; i < count; i++)
            each[i] =
                (Dispatch){groups_for(truth->most_pairs, pass->threads), 1, jobs[i][n].variant, .own_uniforms = handle};
        dispatch_add_grouped(frame, pass, each);
    }
}

static void add(ErrorMeter *self, PassList *list, uint32_t set, Pass pass) {
    pass.stage = "error";
    pass.own_uniforms = &self->uniforms;
    pass.context = self;
    pass_add(list, list->sets[set], pass);
}

static void add_truth(ErrorMeter *self, PassList *list) {
    Resource trees = self->resources.trees, mesh_trees = self->resources.mesh_trees, points = self->resources.points;
    add(self, list, CAMERA_SET,
        (Pass){"features/error/set_trees.comp", .add_dispatches = set_each_tree, .uses = {.writes = {mesh_trees}}});
    add(self, list, CAMERA_SET,
        (Pass){"features/error/refit.comp", .threads = most_group_threads(list->gpu), .has_work = is_traced,
               .add_dispatches = refit_each_pose, .uses = {.reads = {R_GEOMETRY, trees}, .writes = {trees}}});
    add(self, list, CAMERA_SET,
        (Pass){"features/error/find_points.comp", .threads = RAY_THREADS, .follows_masks = true, .has_work = is_traced,
               .add_dispatches = trace_each_view,
               .uses = {.reads = {R_INSTANCES, R_GEOMETRY, trees, mesh_trees}, .writes = {points}}});
    add(self, list, CAMERA_SET,
        (Pass){"features/error/list_pairs.comp", .index = self->pairs, .add_dispatches = pair_each_batch,
               .uses = {.reads = {points}, .fills = {R_QUEUE(self->pairs)}}});
    add(self, list, CAMERA_SET,
        (Pass){
            "features/error/cast_shadows.comp", .threads = RAY_THREADS, .index = self->pairs, .follows_masks = true,
            .size = ITEMS_OF(self->pairs),
            .uses = {.reads = {R_INSTANCES, R_GEOMETRY, trees, mesh_trees, points}, .writes = {R_QUEUE(self->pairs)}}});
}

static void add_passes(Feature *feature, PassList *list, InsertionPoint point) {
    ErrorMeter *self = (ErrorMeter *)feature;
    TargetSet *cameras = list->sets[CAMERA_SET];
    if (point == AT_START && self->traces) {
        self->resources.trees = graph_add_resource(&list->graph, "error", "trees", true);
        self->resources.mesh_trees = graph_add_resource(&list->graph, "error", "mesh_trees", true);
        self->resources.points = graph_add_resource(&list->graph, "error", "points", false);
        self->pairs = queues_add(&cameras->queues, (QueueKind){sizeof(TruePair), RAY_THREADS});
    }
    if (point != AFTER_DRAWING)
        return;
    if (self->traces)
        add_truth(self, list);
    // From the log, the points and pairs are uploads, which no pass writes.
    Resource pairs = self->traces ? target_resource(cameras, R_QUEUE(self->pairs)) : R_NONE;
    add(self, list, POOL_SET,
        (Pass){"features/error/compare.comp", .variant = flag_if(self->painter, VARIANT_PAINT), .has_work = is_traced,
               .add_dispatches = compare_each_job,
               .uses = {.reads = {target_resource(cameras, R_DYNAMIC_LAYER), R_INSTANCES, R_GEOMETRY, R_FEEDBACK,
                                  R_PAGE_TABLES, R_PAGES, R_DYNAMIC_LAYER, pairs, self->resources.points},
                        .adds = {self->painter ? self->painter->resources.errors : R_NONE}},
               .counts = COUNTERS(COUNTER_ERROR_PAIRS, COUNTER_ERROR_WRONG)});
}

static void free_feature(Feature *feature) {
    ErrorMeter *self = (ErrorMeter *)feature;
    for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
        truth_plan_free(&self->frames[i].truth);
        for (size_t n = 0; n < MAX_CONFIGURATIONS; n++)
            arrfree(self->frames[i].comparisons[n]);
    }
    mesh_trees_free(&self->meshes);
    instance_trees_free(&self->instances);
    gpu_buffer_free(self->gpu, &self->points);
    free(self);
}

Feature *error_meter_create(Gpu *gpu, const Projector *painter, TruthLog *log) {
    ErrorMeter *self = NEW(ErrorMeter);
    self->log = log;
    self->traces = !log || !log->complete;
    bool logs = log && self->traces;
    self->feature = (Feature){.extends_cameras = self->traces,
                              .add_passes = add_passes,
                              .plan = plan,
                              .bind = self->traces ? bind : NULL,
                              .read_back = logs ? read_back : NULL,
                              .collect = logs ? add_to_log : NULL,
                              .free = free_feature};
    self->gpu = self->meshes.gpu = self->instances.gpu = gpu;
    self->painter = painter;
    return &self->feature;
}
