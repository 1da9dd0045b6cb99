#include "features/project/projector.h"

#include "base/memory.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

#include <string.h>

static bool needs_every_pixel(const Feature *feature, int64_t frame) {
    const ProjectorOptions *options = &((const Projector *)feature)->options;
    return options->every_frame || picture_is_wanted(&options->picture, frame);
}

static bool plan(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    Projector *self = (Projector *)feature;
    const PictureRequest *picture =
        picture_is_wanted(&self->options.picture, scene->frame) ? &self->options.picture : NULL;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        if (!projection_plan(&self->projections[frame->ring_index][i], frame, i, scene, picture, self->options.blames,
                             error))
            return false;
        uint64_t texels = (uint64_t)pool_uniforms(frame, i)->target.slot_count * PAGE_TEXELS;
        if (picture && picture->mode == PICTURE_OVERDRAW)
            gpu_buffer_grow(self->gpu, &self->overdraw[i], texels * sizeof(uint), "overdraw");
    }
    return true;
}

// `view` may be NULL.
static ProjectionUniforms uniforms_for(const Projector *self, const Frame *frame, size_t configuration, Shading shading,
                                       LitPixels pixels, const ShadedView *view) {
    shading.overdraw = self->overdraw[configuration].address;
    if (view) {
        pixels.receivers = view->receivers;
        pixels.receivers.samples = camera_samples(frame);
        shading.sums = view->sums.address;
        shading.blames = view->blames.address;
        shading.errors = view->errors.address;
        shading.viewport = view->viewport;
    }
    return (ProjectionUniforms){pixels, shading};
}

// Returns their handle. Each configuration has the same views.
static uint32_t store_picture_uniforms(const Projector *self, Frame *frame, bool with_view, size_t view) {
    ProjectionUniforms uniforms[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const Projection *projection = &self->projections[frame->ring_index][i];
        uniforms[i] = uniforms_for(self, frame, i, projection->shading, (LitPixels){0},
                                   with_view ? &projection->views[view] : NULL);
    }
    return gpu_batch_uniforms(frame->batch, uniforms, arrlenu(frame->caches) * sizeof *uniforms);
}

static void bind(Feature *feature, Frame *frame) {
    Projector *self = (Projector *)feature;
    self->uniforms = store_picture_uniforms(self, frame, false, 0);
}

void projector_dispatch_lightings(const Projector *projector, const Pass *pass, Frame *frame, uint32_t variants,
                                  void *own_uniforms, size_t own_bytes) {
    size_t count = arrlenu(frame->caches);
    for (size_t n = 0, found = count; found; n++) {
        Dispatch each[MAX_CONFIGURATIONS];
        found = 0;
        for (size_t i = 0; i < count; i++) {
            const Projection *projection = &projector->projections[frame->ring_index][i];
            each[i] = (Dispatch){0};
            if (n >= arrlenu(projection->lightings))
                continue;
            const Lighting *lighting = &projection->lightings[n];
            found++;
            if (lighting->variant & VARIANT_UNSHADOWED & ~variants)
                continue;
            const ShadedView *view = &projection->views[lighting->view];
            ProjectionUniforms uniforms = uniforms_for(projector, frame, i, lighting->shading, lighting->pixels, view);
            memcpy((char *)own_uniforms + i * own_bytes, &uniforms, sizeof uniforms);
            each[i] = (Dispatch){groups_for(view->receivers.size.x, PIXEL_TILE),
                                 groups_for(view->receivers.size.y, PIXEL_TILE),
                                 lighting->variant & (variants | VARIANT_SUN_LEVELS), lighting->index,
                                 .after_barrier = lighting->variant & variants & VARIANT_SPLIT && lighting->index};
        }
        uint32_t handle = found ? gpu_batch_uniforms(frame->batch, own_uniforms, count * own_bytes) : 0;
        for (size_t i = 0; i < count; i++)
            each[i].own_uniforms = handle;
        dispatch_add_grouped(frame, pass, each);
    }
}

static void shade_each_lighting(const Pass *pass, Frame *frame) {
    ProjectionUniforms uniforms[MAX_CONFIGURATIONS];
    memset(uniforms, 0, arrlenu(frame->caches) * sizeof *uniforms);
    projector_dispatch_lightings(pass->context, pass, frame, NONE, uniforms, sizeof *uniforms);
}

static uint32_t mode_of(const Projector *self, const Frame *frame) {
    return self->projections[frame->ring_index]->shading.mode;
}

static bool has_picture(const Pass *pass, const Frame *frame) {
    return mode_of(pass->context, frame) != PICTURE_NONE;
}

// Where viewports overlap, the later view wins.
static void compose_each_view(const Pass *pass, Frame *frame) {
    const Projector *self = pass->context;
    const ShadedView *views = self->projections[frame->ring_index]->views;
    for (size_t view = 0; view < arrlenu(views); view++)
        dispatch_add(
            frame, pass,
            (Dispatch){groups_for(views[view].viewport.z, PIXEL_TILE), groups_for(views[view].viewport.w, PIXEL_TILE),
                       .own_uniforms = store_picture_uniforms(self, frame, true, view), .after_barrier = view > 0});
}

static void draw_each_page(const Pass *pass, Frame *frame) {
    const Projector *self = pass->context;
    Dispatch each[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        each[i] = (Dispatch){pool_uniforms(frame, i)->target.slot_count, 1,
                             .index = self->projections[frame->ring_index][i].atlas_page};
    dispatch_add_grouped(frame, pass, each);
}

static void add(Projector *self, PassList *list, Pass pass) {
    pass.stage = "project";
    pass.own_uniforms = &self->uniforms;
    pass.context = self;
    pass_add(list, list->sets[POOL_SET], pass);
}

static void add_overdraw(Projector *self, PassList *list) {
    add(self, list,
        (Pass){"features/project/clear_overdraw.comp", .threads = group_threads(list->gpu, 256),
               .has_work = has_picture, .size = GROUP_EACH(OF_CONFIGURATION(target.slot_count)),
               .uses = {.reads = {R_PAGES}, .clears = {self->resources.overdraw}}});
    for (uint32_t round = 0; round < ROUND_COUNT; round++)
        add(self, list,
            (Pass){"features/project/overdraw.comp", .threads = 128, .round = round, .has_work = has_picture,
                   .size = ITEMS_OF(QUEUE_RASTER_JOBS + round * QUEUES_PER_ROUND),
                   .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_GEOMETRY}, .adds = {self->resources.overdraw}}});
}

static void add_passes(Feature *feature, PassList *list, InsertionPoint point) {
    Projector *self = (Projector *)feature;
    Graph *graph = &list->graph;
    if (point == AT_START) {
        self->resources.sums = graph_add_resource(graph, "project", "sums", false);
        self->resources.lights_met = graph_add_resource(graph, "project", "lights_met", false);
        self->resources.overdraw = graph_add_resource(graph, "project", "overdraw", false);
        self->resources.blames = graph_add_resource(graph, "project", "blames", false);
        self->resources.errors = graph_add_resource(graph, "project", "errors", false);
        self->resources.image = graph_add_resource(graph, "project", "image", false);
    }
    if (point != AFTER_DRAWING)
        return;
    uint32_t mode = self->options.picture.mode;
    Resource samples = target_resource(list->sets[CAMERA_SET], R_DYNAMIC_LAYER);
    if (mode == PICTURE_OVERDRAW)
        add_overdraw(self, list);
    add(self, list,
        (Pass){"features/project/shade.comp", .add_dispatches = shade_each_lighting,
               .uses = {.reads = {samples, R_FEEDBACK, R_PAGE_TABLES, R_PAGES, R_REQUESTS, R_DYNAMIC_LAYER,
                                  self->resources.overdraw, self->resources.lights_met},
                        .writes = {self->resources.lights_met},
                        .adds = {self->resources.sums}},
               .counts = COUNTERS(COUNTER_SHADING_SHADOWED, COUNTER_SHADING_COARSER, COUNTER_SHADING_MISSING,
                                  COUNTER_SHADING_OVER_LIGHT_LIMIT, COUNTER_SHADING_TAPS, COUNTER_SHADING_RAYS)});
    if (mode == PICTURE_POOL)
        add(self, list,
            (Pass){"features/project/atlas.comp", .has_work = has_picture, .add_dispatches = draw_each_page,
                   .uses = {.reads = {R_PAGES, R_REQUESTS, R_DYNAMIC_LAYER}, .writes = {self->resources.image}}});
    else
        add(self, list,
            (Pass){"features/project/compose.comp", .has_work = has_picture, .add_dispatches = compose_each_view,
                   .uses = {.reads = {samples, self->resources.sums, self->resources.blames, self->resources.errors},
                            .writes = {self->resources.image}}});
    if (mode != PICTURE_NONE)
        pass_list_want(list, list->sets[POOL_SET], self->resources.image);
}

static void read_back(Feature *feature, Frame *frame) {
    Projector *self = (Projector *)feature;
    for (size_t i = 0; i < arrlenu(frame->caches) && mode_of(self, frame) != PICTURE_NONE; i++) {
        Projection *projection = &self->projections[frame->ring_index][i];
        size_t pixels = (size_t)projection->image_size[0] * projection->image_size[1];
        projection->read_image = gpu_batch_read_back(frame->batch, projection->image, pixels * sizeof(uint));
    }
}

static void collect(Feature *feature, const Frame *frame, size_t configuration, FrameResult *result) {
    Projector *self = (Projector *)feature;
    const Projection *projection = &self->projections[frame->ring_index][configuration];
    if (projection->shading.mode == PICTURE_NONE)
        return;
    self->picture.width = projection->image_size[0];
    self->picture.height = projection->image_size[1];
    picture_unpack(&self->picture, projection->shading.mode, projection->read_image);
    *(result->picture ? &result->second_picture : &result->picture) = &self->picture;
}

static void free_feature(Feature *feature) {
    Projector *self = (Projector *)feature;
    for (size_t i = 0; i < MAX_CONFIGURATIONS; i++) {
        for (size_t ring_index = 0; ring_index < FRAMES_IN_FLIGHT; ring_index++)
            projection_free(&self->projections[ring_index][i]);
        gpu_buffer_free(self->gpu, &self->overdraw[i]);
    }
    free(self->picture.bytes);
    free(self);
}

Projector *projector_create(Gpu *gpu, ProjectorOptions options) {
    Projector *self = NEW(Projector);
    self->feature = (Feature){.add_passes = add_passes,
                              .needs_every_pixel = needs_every_pixel,
                              .plan = plan,
                              .bind = bind,
                              .read_back = read_back,
                              .collect = collect,
                              .free = free_feature};
    self->gpu = gpu;
    self->options = options;
    return self;
}
