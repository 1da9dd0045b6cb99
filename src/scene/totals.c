#include "scene/totals.h"

#include "base/memory.h"

static bool box_contains(Box outer, Box inner) {
    Box both = box_union(outer, inner);
    return vec3_equal(both.min, outer.min) && vec3_equal(both.max, outer.max);
}

static void include_vertices(Box *bounds, const Mesh *mesh, const Affine *transform) {
    if (box_contains(*bounds, box_transformed(mesh->bounds, transform)))
        return;
    for (const vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++)
        *bounds = box_with_point(*bounds, affine_point(transform, (Vec3){p->x, p->y, p->z}));
}

static void add_changed_instance(TraceTotals *totals, const Scene *scene, uint32_t handle) {
    const Instance *instance = &scene->instances[handle];
    while (arrlenu(totals->handle_triangles) <= handle)
        arrput(totals->handle_triangles, 0);
    totals->living_instances += (instance->changes & CHANGE_ADDED) != 0;
    totals->living_instances -= (instance->changes & CHANGE_REMOVED) != 0;
    totals->living_triangles -= totals->handle_triangles[handle];
    totals->handle_triangles[handle] = 0;
    if (!instance->alive)
        return;
    const Mesh *mesh = scene->meshes[instance->mesh].mesh;
    totals->handle_triangles[handle] = mesh->triangle_count;
    totals->living_triangles += mesh->triangle_count;
    include_vertices(&totals->bounds, mesh, &instance->transform);
}

void trace_totals_add_frame(TraceTotals *totals, const Scene *scene) {
    if (totals->frames++ == 0) {
        totals->first_frame = scene->frame;
        totals->first_time = scene->time;
    }
    totals->last_time = scene->time;
    for (size_t i = 0; i < arrlenu(scene->changed); i++)
        add_changed_instance(totals, scene, scene->changed[i]);
    uint64_t meshes = 0, cameras = 0;
    for (size_t i = 0; scene->meshes_changed && i < arrlenu(scene->meshes); i++)
        meshes += scene->meshes[i].mesh != NULL;
    for (int view = 0; view < MAX_VIEWS; view++)
        cameras += scene->cameras[view].active;
    totals->triangles = MAX(totals->triangles, totals->living_triangles);
    totals->instances = MAX(totals->instances, totals->living_instances);
    totals->meshes = MAX(totals->meshes, meshes);
    totals->lights = MAX(totals->lights, arrlenu(scene->lights));
    totals->cameras = MAX(totals->cameras, cameras);
}

void trace_totals_free(TraceTotals *totals) {
    arrfree(totals->handle_triangles);
}
