#include "vsm/mirror.h"

#include "base/memory.h"
#include "vsm/units.h"

#define FOREVER_CM 1e15

// One frame's uploads, as they are filled.
typedef struct {
    GpuInstance *states;
    uint32_t *slots;
    uint32_t count;
} Updates;

Mirror mirror_create(Gpu *gpu) {
    return (Mirror){.gpu = gpu, .geometry = geometry_create(gpu), .groups = {.gpu = gpu}};
}

void mirror_free(Mirror *mirror) {
    geometry_free(&mirror->geometry);
    poses_free(&mirror->poses);
    groups_free(&mirror->groups);
    gpu_buffer_free(mirror->gpu, &mirror->instances);
    gpu_buffer_free(mirror->gpu, &mirror->before);
    arrfree(mirror->tracked);
    arrfree(mirror->recent);
    arrfree(mirror->always);
    arrfree(mirror->invalidations);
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
    state->wind_frequency = (uint32_t)(wind->frequency * 65536 + 0.5);
    state->flags |= (uint32_t)ilogb(MAX(distance, 1)) << INSTANCE_WIND_LEVEL_SHIFT |
                    flag_if(wind->always_evaluate || distance == FOREVER_CM, INSTANCE_WIND_EVERYWHERE);
}

static void set_state(GpuInstance *state, const Instance *instance, const Mesh *mesh) {
    Box bounds = instance->clip == NO_CLIP ? mesh->bounds : mesh->rig->clips[instance->clip].bounds;
    for (int i = 0; i < 3; i++)
        state->axis[i] = device_vector(in_cm(instance->transform.axis[i]));
    split_position(instance->transform.origin, &state->cell, &state->offset);
    state->center = device_vector(box_center(bounds));
    state->extent = device_vector(box_extent(bounds));
    state->scale = device_float(largest_stretch(&instance->transform) * CM_PER_METRE);
    bool casts = instance->cast_shadow && mesh->glass_triangle_count < mesh->triangle_count;
    state->flags = INSTANCE_VISIBLE | flag_if(casts, INSTANCE_CASTS) |
                   flag_if(mesh->glass_triangle_count > 0, INSTANCE_HAS_GLASS) |
                   flag_if(instance->nanite, INSTANCE_NANITE) |
                   flag_if(affine_determinant(&instance->transform) < 0, INSTANCE_MIRRORED) |
                   flag_if(instance->deforming || instance->clip != NO_CLIP, INSTANCE_DEFORMING) |
                   flag_if(instance->invalidation >= INVALIDATION_RIGID, INSTANCE_RIGID) |
                   (uint32_t)instance->surface << INSTANCE_SURFACE_SHIFT |
                   MIN(instance->resident_lod, MAX_LOD_LEVELS - 1) << INSTANCE_RESIDENT_LOD_SHIFT;
    state->wind_amplitude = state->wind_bounds = state->wind_distance = 0;
    state->wind_frequency = state->padding = 0;
    if (instance->wind.amplitude > 0)
        set_wind(state, &instance->wind);
}

static void count_in(Census *census, const Tracked *tracked, int64_t sign) {
    if (!(tracked->flags & INSTANCE_VISIBLE))
        return;
    census->triangles += sign * tracked->triangles;
    census->surfaces[tracked->flags >> INSTANCE_SURFACE_SHIFT & 7] += sign;
    if (tracked->flags & INSTANCE_HAS_GLASS)
        census->surfaces[SURFACE_TRANSLUCENT] += sign;
    if (tracked->flags & INSTANCE_CASTS)
        *(tracked->flags & INSTANCE_NANITE ? &census->nanite_casters : &census->non_nanite_casters) += sign;
}

static void invalidate(Mirror *mirror, uint32_t slot, uint32_t before, uint32_t flags) {
    arrput(mirror->invalidations, ((Invalidation){slot, before, flags}));
}

// Queues the invalidations of a change, and moves the instance between the layers. `tracked` is still the old state.
static void apply_rules(Mirror *mirror, const Instance *instance, uint32_t slot, uint32_t update, uint32_t new_flags) {
    Tracked *tracked = &mirror->tracked[slot];
    bool replaced = instance->changes & (CHANGE_ADDED | CHANGE_REMOVED);
    bool pinned = instance->invalidation == INVALIDATION_STATIC;
    bool always = instance->alive && instance->invalidation == INVALIDATION_ALWAYS;
    bool changed = always || instance->changes & (CHANGE_SHADOW | flag_if(!pinned, CHANGE_TRANSFORM));
    if ((replaced || changed) && tracked->flags & INSTANCE_CASTS)
        invalidate(mirror, slot, update, MARK_BY_SCENE_UPDATE);
    if ((replaced || changed) && new_flags & INSTANCE_CASTS)
        invalidate(mirror, slot, NONE, MARK_BY_SCENE_UPDATE);
    if (replaced || pinned)
        tracked->changed_tick = tracked->deformed_tick = 0;
    if (always || (changed && !replaced && !pinned))
        tracked->changed_tick = mirror->tick;

    // Only the dynamic layer is redrawn, so an instance that starts to deform leaves its old shadow behind.
    if (!replaced && instance->changes & CHANGE_DEFORMATION && !(new_flags & INSTANCE_RIGID)) {
        invalidate(mirror, slot, NONE, MARK_BY_DEFORMATION | INVALIDATE_DYNAMIC_ONLY);
        if (tracked->flags & ~new_flags & INSTANCE_DEFORMING)
            tracked->deformed_tick = mirror->tick;
    }
    if (!tracked->listed_recent && MAX(tracked->changed_tick, tracked->deformed_tick) == mirror->tick) {
        tracked->listed_recent = true;
        arrput(mirror->recent, slot);
    }
    if (always && !tracked->listed_always) {
        tracked->listed_always = true;
        arrput(mirror->always, slot);
    }
}

// Nearly all changes are moves, which alter nothing else that is tracked.
static bool only_moved(const Instance *instance) {
    return (instance->changes & ~CHANGE_RESENT) == CHANGE_TRANSFORM;
}

static void track(Mirror *mirror, const Scene *scene, const Instance *instance, Tracked *tracked, uint32_t flags) {
    tracked->pose_offset = poses_acquire(&mirror->poses, &mirror->geometry, scene, instance);
    poses_release(&mirror->poses, &mirror->geometry, tracked->pose);
    tracked->pose = pose_key(scene, instance);
    count_in(&mirror->census, tracked, -1);
    tracked->flags = flags;
    tracked->triangles = flags ? scene->meshes[instance->mesh].mesh->triangle_count : 0;
    count_in(&mirror->census, tracked, 1);
}

static void update(Mirror *mirror, const Scene *scene, uint32_t slot, Updates *updates) {
    const Instance *instance = &scene->instances[slot];
    Tracked *tracked = &mirror->tracked[slot];
    const Mesh *mesh = instance->alive && instance->visible ? scene->meshes[instance->mesh].mesh : NULL;
    GpuInstance *state = &updates->states[updates->count];
    if (mesh && mesh->triangle_count) {
        set_state(state, instance, mesh);
        state->mesh = mirror->geometry.meshes[instance->mesh].index;
    } else {
        *state = (GpuInstance){0};
    }
    apply_rules(mirror, instance, slot, updates->count, state->flags);
    if (!only_moved(instance))
        track(mirror, scene, instance, tracked, state->flags);
    tracked->flags = state->flags;
    state->changed_tick = tracked->changed_tick;
    state->deformed_tick = tracked->deformed_tick;
    state->pose = tracked->pose_offset;
    groups_touch(&mirror->groups, slot, instance->changes);
    updates->slots[updates->count++] = slot;
}

static void update_always(Mirror *mirror, const Scene *scene, Updates *updates) {
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(mirror->always); i++) {
        uint32_t slot = mirror->always[i];
        const Instance *instance = &scene->instances[slot];
        mirror->tracked[slot].listed_always = instance->alive && instance->invalidation == INVALIDATION_ALWAYS;
        if (!mirror->tracked[slot].listed_always)
            continue;
        mirror->always[kept++] = slot;
        if (!instance->changes)
            update(mirror, scene, slot, updates);
    }
    arrsetlen(mirror->always, kept);
}

static void forget_settled(Mirror *mirror) {
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(mirror->recent); i++) {
        Tracked *tracked = &mirror->tracked[mirror->recent[i]];
        tracked->listed_recent =
            mirror->tick - MAX(tracked->changed_tick, tracked->deformed_tick) <= mirror->recent_frames;
        if (tracked->listed_recent)
            mirror->recent[kept++] = mirror->recent[i];
    }
    arrsetlen(mirror->recent, kept);
}

// A higher threshold makes instances recent again.
static void remember_longer(Mirror *mirror, uint32_t frames) {
    mirror->recent_frames = frames;
    for (uint32_t slot = 0; slot < arrlenu(mirror->tracked); slot++) {
        Tracked *tracked = &mirror->tracked[slot];
        if (tracked->listed_recent || !(tracked->changed_tick || tracked->deformed_tick))
            continue;
        tracked->listed_recent = true;
        arrput(mirror->recent, slot);
    }
}

void mirror_find_settled(Mirror *mirror, uint32_t threshold, bool deformation_counts, Invalidation **invalidations) {
    if (threshold > mirror->recent_frames)
        remember_longer(mirror, threshold);
    for (size_t i = 0; i < arrlenu(mirror->recent); i++) {
        const Tracked *tracked = &mirror->tracked[mirror->recent[i]];
        uint32_t last = MAX(tracked->changed_tick, deformation_counts ? tracked->deformed_tick : 0);
        if (last && mirror->tick - last == threshold)
            arrput(*invalidations,
                   ((Invalidation){mirror->recent[i], NONE, MARK_BY_LAYER_CHANGE | INVALIDATE_STATIC_ONLY}));
    }
}

bool mirror_needs_idle(const Mirror *mirror, const Scene *scene) {
    return scene->meshes_changed || groups_need_sort(&mirror->groups, scene);
}

static void plan_instances(Mirror *mirror, const Scene *scene, GpuBatch *batch, World *world) {
    while (arrlenu(mirror->tracked) < arrlenu(scene->instances))
        arrput(mirror->tracked, (Tracked){0});
    size_t most = arrlenu(scene->changed) + arrlenu(mirror->always);
    GpuUpload states = gpu_batch_upload(batch, most * sizeof(GpuInstance));
    GpuUpload slots = gpu_batch_upload(batch, most * sizeof(uint32_t));
    Updates updates = {states.host, slots.host, 0};
    arrclear(mirror->invalidations);
    forget_settled(mirror);
    update_always(mirror, scene, &updates);
    for (size_t i = 0; i < arrlenu(scene->changed); i++)
        update(mirror, scene, scene->changed[i], &updates);
    gpu_buffer_grow(mirror->gpu, &mirror->instances, mirror->groups.capacity * sizeof(GpuInstance), "instances");
    gpu_buffer_reserve(mirror->gpu, &mirror->before, most * sizeof(GpuInstance), "instances");
    world->updates = states.place.address;
    world->update_slots = slots.place.address;
    world->update_count = updates.count;
}

World mirror_plan(Mirror *mirror, const Scene *scene, GpuBatch *batch) {
    // The fraction of 65,536 seconds: whole multiples of that are whole turns at any wind frequency.
    double turns = scene->time / 65536;
    World world = {.tick = ++mirror->tick, .time = (uint32_t)(uint64_t)((turns - floor(turns)) * 4294967296.0)};
    if (scene->meshes_changed)
        geometry_update(&mirror->geometry, scene);
    if (groups_need_sort(&mirror->groups, scene))
        groups_sort(&mirror->groups, scene);
    plan_instances(mirror, scene, batch, &world);
    groups_plan(&mirror->groups, scene, batch, &world);
    poses_plan(&mirror->poses, &mirror->geometry, scene, batch, &world);
    for (int view = 0; view < MAX_VIEWS; view++) {
        Vec3 eye = in_cm(scene->cameras[view].position);
        if (scene->cameras[view].active)
            world.eyes[world.eye_count++] = (ivec4){(int32_t)eye.x, (int32_t)eye.y, (int32_t)eye.z, 0};
    }
    return world;
}

void mirror_describe(const Mirror *mirror, World *world) {
    world->geometry = mirror->geometry.buffer.address;
    world->instances = mirror->instances.address;
    world->before = mirror->before.address;
    world->members = mirror->groups.members.address;
    world->groups = mirror->groups.boxes.address;
}
