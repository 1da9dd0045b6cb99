#include "vsm/gpu_scene.h"

#include "base/memory.h"
#include "vsm/units.h"

#include <float.h>

#define FOREVER_CM 1e15 // a wind's disable distance that means none
#define LEAST_DISTANCE_CM 0.01
// World.time and GpuInstance.wind_frequency are in 1/65536 s and Hz. Their product, in 32 bits, is a phase.
#define WIND_UNITS 65536.0

// One frame's upload, as it is filled.
typedef struct {
    InstanceUpdate *at;
    uint32_t count;
} Updates;

GpuScene gpu_scene_create(Gpu *gpu, uint32_t stream_count) {
    return (GpuScene){.gpu = gpu, .geometry = geometry_create(gpu, stream_count), .chunks = {.gpu = gpu, stream_count}};
}

void gpu_scene_free(GpuScene *gpu_scene) {
    geometry_free(&gpu_scene->geometry);
    poses_free(&gpu_scene->poses);
    chunks_free(&gpu_scene->chunks);
    for (Stream stream = 0; stream < MAX_STREAMS; stream++) {
        gpu_buffer_free(gpu_scene->gpu, &gpu_scene->instances[stream]);
        gpu_buffer_free(gpu_scene->gpu, &gpu_scene->before[stream]);
    }
    arrfree(gpu_scene->tracked);
    arrfree(gpu_scene->recent);
    arrfree(gpu_scene->always);
    arrfree(gpu_scene->new_states);
    arrfree(gpu_scene->invalidations);
}

// A bound on the largest singular value, which is exact without shear.
static double largest_stretch(const Affine *transform) {
    const Vec3 *axis = transform->axis;
    double xy = fabs(vec3_dot(axis[0], axis[1])), xz = fabs(vec3_dot(axis[0], axis[2]));
    double yz = fabs(vec3_dot(axis[1], axis[2]));
    double x = vec3_dot(axis[0], axis[0]) + xy + xz, y = vec3_dot(axis[1], axis[1]) + xy + yz;
    double z = vec3_dot(axis[2], axis[2]) + xz + yz;
    return sqrt(MAX(x, MAX(y, z)));
}

static void set_wind(GpuInstance *state, const Wind *wind) {
    double distance = MIN(wind->disable_distance * CM_PER_METRE, FOREVER_CM);
    state->wind_amplitude = device_float(wind->amplitude * CM_PER_METRE);
    state->wind_bounds = device_float(wind->bounds * CM_PER_METRE);
    state->wind_distance = device_float(distance);
    state->wind_frequency = (uint32_t)(wind->frequency * WIND_UNITS + 0.5);
    state->flags |= (uint32_t)ilogb(MAX(distance, 1)) << INSTANCE_WIND_LEVEL_SHIFT |
                    flag_if(wind->always_evaluate || distance == FOREVER_CM, INSTANCE_WIND_EVERYWHERE);
}

static Box bounds_in_clip(const Mesh *mesh, uint32_t clip) {
    return clip == NONE ? mesh->bounds : mesh->rig->clips[clip].bounds;
}

static void set_state(GpuInstance *state, const Instance *instance, const StoredMesh *stored) {
    const Mesh *mesh = stored->parts->mesh;
    bool has_lods = !instance->nanite && (stored->has_own_lods || (instance->auto_lods && stored->has_auto_lods));
    Box bounds = bounds_in_clip(mesh, (uint32_t)instance->clip);
    bool has_glass = mesh->glass_triangle_count > 0;
    // One box holds every LOD, so that an invalidation reaches whichever a page has.
    for (const MeshPart *part = stored->parts + 1; has_lods && part < arrend(stored->parts); part++) {
        bounds = box_union(bounds,
                           bounds_in_clip(part->mesh, mesh_matching_clip(part->mesh, mesh, (uint32_t)instance->clip)));
        has_glass |= part->mesh->glass_triangle_count > 0;
    }
    state->mesh = stored->index;
    for (int i = 0; i < 3; i++)
        state->axis[i] = device_vector(in_cm(instance->transform.axis[i]));
    split_position(instance->transform.origin, &state->cell, &state->offset);
    state->center = device_vector(box_center(bounds));
    state->extent = device_vector(box_extent(bounds));
    state->scale = device_float(largest_stretch(&instance->transform) * CM_PER_METRE);
    bool casts = instance->cast_shadow && mesh->glass_triangle_count < mesh->triangle_count;
    uint32_t drawn = flag_if(instance->visible, INSTANCE_VISIBLE) | flag_if(casts, INSTANCE_CASTS);
    bool has_distance = isfinite(instance->draw_distance);
    state->draw_distance = has_distance ? (float)MAX(instance->draw_distance * CM_PER_METRE, LEAST_DISTANCE_CM) : 0;
    state->flags = drawn | drawn << INSTANCE_IN_RANGE_SHIFT | flag_if(has_lods, INSTANCE_HAS_LODS) |
                   flag_if(drawn && (has_lods || has_distance), INSTANCE_BY_DISTANCE) |
                   flag_if(has_glass, INSTANCE_HAS_GLASS) | flag_if(instance->nanite, INSTANCE_NANITE) |
                   flag_if(affine_determinant(&instance->transform) < 0, INSTANCE_MIRRORED) |
                   flag_if(instance->deforming || instance->clip != NO_CLIP, INSTANCE_DEFORMING) |
                   flag_if(instance->invalidation >= INVALIDATION_RIGID, INSTANCE_RIGID) |
                   (uint32_t)instance->surface << INSTANCE_SURFACE_SHIFT |
                   MIN(instance->resident_lod, MAX_LOD_LEVELS - 1) << INSTANCE_RESIDENT_LOD_SHIFT;
    state->wind_amplitude = state->wind_bounds = state->wind_distance = 0;
    state->wind_frequency = 0;
    if (instance->wind.amplitude > 0)
        set_wind(state, &instance->wind);
}

// `sign` is 1 to add the instance, and -1 to take it out.
static void count_in(SceneTotals *totals, const Tracked *tracked, int64_t sign) {
    if (!(tracked->flags & INSTANCE_DRAWN))
        return;
    totals->triangles += sign * tracked->triangles;
    if (tracked->flags & INSTANCE_BY_DISTANCE)
        totals->by_distance += sign;
    if (tracked->flags & INSTANCE_CASTS)
        *(tracked->flags & INSTANCE_NANITE ? &totals->nanite_casters : &totals->non_nanite_casters) += sign;
    if (!(tracked->flags & INSTANCE_VISIBLE))
        return;
    totals->surfaces[tracked->flags >> INSTANCE_SURFACE_SHIFT & 7] += sign;
    if (tracked->flags & INSTANCE_HAS_GLASS)
        totals->surfaces[SURFACE_TRANSLUCENT] += sign;
}

static void invalidate(GpuScene *gpu_scene, uint32_t handle, uint32_t before, uint32_t flags) {
    arrput(gpu_scene->invalidations, ((Invalidation){handle, before, flags}));
}

// Queues the invalidations of a change, and moves the instance between the layers. `tracked` is still the old state.
static void apply_rules(GpuScene *gpu_scene, const Instance *instance, uint32_t handle, uint32_t update,
                        uint32_t new_flags) {
    Tracked *tracked = &gpu_scene->tracked[handle];
    bool replaced = instance->changes & (CHANGE_ADDED | CHANGE_REMOVED);
    bool pinned = instance->invalidation == INVALIDATION_STATIC;
    bool always = instance->alive && instance->invalidation == INVALIDATION_ALWAYS;
    bool changed = always || instance->changes & (CHANGE_SHADOW | flag_if(!pinned, CHANGE_TRANSFORM));
    if ((replaced || changed) && tracked->flags & INSTANCE_CASTS)
        invalidate(gpu_scene, handle, update, DIRTY_BY_SCENE_UPDATE);
    if ((replaced || changed) && new_flags & INSTANCE_CASTS)
        invalidate(gpu_scene, handle, NONE, DIRTY_BY_SCENE_UPDATE);
    if (replaced || pinned)
        tracked->changed_tick = tracked->deformed_tick = 0;
    if (always || (changed && !replaced && !pinned))
        tracked->changed_tick = gpu_scene->tick;

    // Only the dynamic layer is redrawn, so an instance that starts to deform leaves its old shadow behind.
    if (!replaced && instance->changes & CHANGE_DEFORMATION && !(new_flags & INSTANCE_RIGID)) {
        invalidate(gpu_scene, handle, NONE, DIRTY_BY_DEFORMATION | INVALIDATE_DYNAMIC_ONLY);
        if (tracked->flags & ~new_flags & INSTANCE_DEFORMING)
            tracked->deformed_tick = gpu_scene->tick;
    }
    if (!tracked->listed_recent && MAX(tracked->changed_tick, tracked->deformed_tick) == gpu_scene->tick) {
        tracked->listed_recent = true;
        arrput(gpu_scene->recent, handle);
    }
    if (always && !tracked->listed_always) {
        tracked->listed_always = true;
        arrput(gpu_scene->always, handle);
    }
}

// Nearly all changes are moves, which alter nothing else that is tracked.
static bool only_moved(const Instance *instance) {
    return (instance->changes & ~CHANGE_RESENT) == CHANGE_TRANSFORM;
}

static void track(GpuScene *gpu_scene, const Scene *scene, const Instance *instance, Tracked *tracked, uint32_t flags) {
    tracked->pose_offset = poses_acquire(&gpu_scene->poses, &gpu_scene->geometry, scene, instance);
    poses_release(&gpu_scene->poses, &gpu_scene->geometry, tracked->pose);
    tracked->pose = pose_key(scene, instance);
    count_in(&gpu_scene->totals, tracked, -1);
    tracked->flags = flags;
    tracked->triangles = flags ? scene->meshes[instance->mesh].mesh->triangle_count : 0;
    count_in(&gpu_scene->totals, tracked, 1);
}

// Whether the device can make the new state from the old one and the position.
static bool only_slid(const Instance *instance, const Tracked *tracked) {
    return only_moved(instance) && !instance->turned && instance->invalidation != INVALIDATION_STATIC &&
           (tracked->flags & INSTANCE_DRAWN) && !(tracked->flags & INSTANCE_BY_DISTANCE);
}

static void send_state(GpuScene *gpu_scene, const Scene *scene, uint32_t handle, Updates *updates) {
    const Instance *instance = &scene->instances[handle];
    Tracked *tracked = &gpu_scene->tracked[handle];
    uint32_t number = (uint32_t)arrlenu(gpu_scene->new_states);
    GpuInstance *state = arraddnptr(gpu_scene->new_states, 1);
    if (instance_is_drawn(instance) && scene->meshes[instance->mesh].mesh->triangle_count)
        set_state(state, instance, &gpu_scene->geometry.meshes[instance->mesh]);
    else
        *state = (GpuInstance){0};
    uint32_t flags = state->flags & ~INSTANCE_MIRRORED;
    apply_rules(gpu_scene, instance, handle, updates->count, flags);
    if (!only_moved(instance))
        track(gpu_scene, scene, instance, tracked, flags);
    state->changed_tick = tracked->changed_tick;
    state->deformed_tick = tracked->deformed_tick;
    state->pose = tracked->pose_offset;
    updates->at[updates->count] = (InstanceUpdate){.handle = handle, .state = number};
}

// On one thread: others would take the instances out of its cache, which costs more than they save.
static void update(GpuScene *gpu_scene, const Scene *scene, uint32_t handle, Updates *updates) {
    const Instance *instance = &scene->instances[handle];
    if (only_slid(instance, &gpu_scene->tracked[handle])) {
        InstanceUpdate *move = &updates->at[updates->count];
        *move = (InstanceUpdate){.handle = handle, .state = NONE};
        split_position(instance->transform.origin, &move->cell, &move->offset);
        apply_rules(gpu_scene, instance, handle, updates->count, gpu_scene->tracked[handle].flags);
    } else {
        send_state(gpu_scene, scene, handle, updates);
    }
    chunks_touch(&gpu_scene->chunks, handle, instance->changes);
    updates->count++;
}

static void update_always(GpuScene *gpu_scene, const Scene *scene, Updates *updates) {
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(gpu_scene->always); i++) {
        uint32_t handle = gpu_scene->always[i];
        const Instance *instance = &scene->instances[handle];
        gpu_scene->tracked[handle].listed_always = instance->alive && instance->invalidation == INVALIDATION_ALWAYS;
        if (!gpu_scene->tracked[handle].listed_always)
            continue;
        gpu_scene->always[kept++] = handle;
        if (!instance->changes)
            update(gpu_scene, scene, handle, updates);
    }
    arrsetlen(gpu_scene->always, kept);
}

static void forget_settled(GpuScene *gpu_scene) {
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(gpu_scene->recent); i++) {
        Tracked *tracked = &gpu_scene->tracked[gpu_scene->recent[i]];
        tracked->listed_recent =
            gpu_scene->tick - MAX(tracked->changed_tick, tracked->deformed_tick) <= gpu_scene->recent_frames;
        if (tracked->listed_recent)
            gpu_scene->recent[kept++] = gpu_scene->recent[i];
    }
    arrsetlen(gpu_scene->recent, kept);
}

// A higher threshold makes instances recent again.
static void remember_longer(GpuScene *gpu_scene, uint32_t frames) {
    gpu_scene->recent_frames = frames;
    for (uint32_t handle = 0; handle < arrlenu(gpu_scene->tracked); handle++) {
        Tracked *tracked = &gpu_scene->tracked[handle];
        if (tracked->listed_recent || !(tracked->changed_tick || tracked->deformed_tick))
            continue;
        tracked->listed_recent = true;
        arrput(gpu_scene->recent, handle);
    }
}

void gpu_scene_find_settled(GpuScene *gpu_scene, uint32_t threshold, bool deformation_counts,
                            Invalidation **invalidations) {
    if (threshold > gpu_scene->recent_frames)
        remember_longer(gpu_scene, threshold);
    for (size_t i = 0; i < arrlenu(gpu_scene->recent); i++) {
        const Tracked *tracked = &gpu_scene->tracked[gpu_scene->recent[i]];
        uint32_t last = MAX(tracked->changed_tick, deformation_counts ? tracked->deformed_tick : 0);
        if (last && gpu_scene->tick - last == threshold)
            arrput(*invalidations,
                   ((Invalidation){gpu_scene->recent[i], NONE, DIRTY_BY_LAYER_CHANGE | INVALIDATE_STATIC_ONLY}));
    }
}

bool gpu_scene_needs_idle(const GpuScene *gpu_scene, const Scene *scene) {
    return scene->meshes_changed || chunks_need_sort(&gpu_scene->chunks, scene);
}

static void plan_instances(GpuScene *gpu_scene, const Scene *scene, GpuBatch *batch, World *world) {
    while (arrlenu(gpu_scene->tracked) < arrlenu(scene->instances))
        arrput(gpu_scene->tracked, (Tracked){0});
    size_t most = arrlenu(scene->changed) + arrlenu(gpu_scene->always);
    GpuUpload list = gpu_batch_upload(batch, most * sizeof(InstanceUpdate));
    Updates updates = {.at = list.host};
    arrclear(gpu_scene->new_states);
    arrclear(gpu_scene->invalidations);
    forget_settled(gpu_scene);
    update_always(gpu_scene, scene, &updates);
    for (size_t i = 0; i < arrlenu(scene->changed); i++)
        update(gpu_scene, scene, scene->changed[i], &updates);
    for (Stream stream = 0; stream < gpu_scene->geometry.stream_count; stream++) {
        gpu_buffer_grow(gpu_scene->gpu, &gpu_scene->instances[stream], gpu_scene->chunks.capacity * sizeof(GpuInstance),
                        "instances");
        gpu_buffer_reserve(gpu_scene->gpu, &gpu_scene->before[stream], most * sizeof(GpuInstance), "instances");
    }
    world->updates = list.place.address;
    world->new_states =
        gpu_batch_copy(batch, gpu_scene->new_states, arrlenu(gpu_scene->new_states) * sizeof(GpuInstance));
    world->update_count = updates.count;
}

// Half of the viewport's shorter side: a slope with perspective, and centimetres without.
static double half_screen(const Camera *camera) {
    double half_width = camera->ortho_width > 0 ? camera->ortho_width * CM_PER_METRE / 2 : exact_tan(camera->fov / 2);
    return half_width * MIN(1, (double)camera->viewport[3] / camera->viewport[2]);
}

static void plan_eyes(const Scene *scene, DistanceScales scales, World *world) {
    float spreads[MAX_VIEWS] = {0}, areas[MAX_VIEWS] = {FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX};
    for (const Camera *camera = scene->cameras; camera < scene->cameras + MAX_VIEWS; camera++) {
        if (!camera->active)
            continue;
        Vec3 eye = in_cm(camera->position);
        double half = half_screen(camera) * scales.lod;
        spreads[world->eye_count] = camera->ortho_width > 0 ? 0 : device_float(half * half);
        areas[world->eye_count] = camera->ortho_width > 0 ? device_float(half * half) : 0;
        world->eyes[world->eye_count++] = (ivec4){(int32_t)eye.x, (int32_t)eye.y, (int32_t)eye.z, 0};
    }
    world->screen_spreads = (vec4){spreads[0], spreads[1], spreads[2], spreads[3]};
    world->screen_areas = (vec4){areas[0], areas[1], areas[2], areas[3]};
    world->draw_distance_scale = device_float(scales.draw);
}

World gpu_scene_plan(GpuScene *gpu_scene, const Scene *scene, DistanceScales scales, GpuBatch *batch) {
    // Time wraps after 65,536 seconds, which is a whole number of turns at any wind frequency.
    double turns = scene->time / WIND_UNITS;
    World world = {.tick = ++gpu_scene->tick,
                   .time = (uint32_t)(uint64_t)((turns - floor(turns)) * (WIND_UNITS * WIND_UNITS))};
    if (scene->meshes_changed)
        geometry_update(&gpu_scene->geometry, scene);
    if (chunks_need_sort(&gpu_scene->chunks, scene))
        chunks_sort(&gpu_scene->chunks, scene);
    plan_instances(gpu_scene, scene, batch, &world);
    chunks_plan(&gpu_scene->chunks, scene, batch, &world);
    poses_plan(&gpu_scene->poses, &gpu_scene->geometry, scene, batch, &world);
    plan_eyes(scene, scales, &world);
    world.most_revealed = (uint32_t)gpu_scene->totals.by_distance;
    world.choice_count = world.most_revealed ? world.chunk_count * CHUNK_INSTANCES : 0;
    return world;
}

void gpu_scene_bind(const GpuScene *gpu_scene, Stream stream, World *world) {
    world->geometry = gpu_scene->geometry.buffers[stream].address;
    world->instances = gpu_scene->instances[stream].address;
    world->before = gpu_scene->before[stream].address;
    world->members = gpu_scene->chunks.members.address;
    world->chunks = gpu_scene->chunks.boxes[stream].address;
}
