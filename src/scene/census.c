#include "scene/census.h"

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

static void add_changed_instance(Census *census, const Scene *scene, uint32_t slot) {
    const Instance *instance = &scene->instances[slot];
    while (arrlenu(census->slot_triangles) <= slot)
        arrput(census->slot_triangles, 0);
    census->living_instances += (instance->changes & CHANGE_ADDED) != 0;
    census->living_instances -= (instance->changes & CHANGE_REMOVED) != 0;
    census->living_triangles -= census->slot_triangles[slot];
    census->slot_triangles[slot] = 0;
    if (!instance->alive)
        return;
    const Mesh *mesh = scene->meshes[instance->mesh].mesh;
    census->slot_triangles[slot] = mesh->triangle_count;
    census->living_triangles += mesh->triangle_count;
    include_vertices(&census->bounds, mesh, &instance->transform);
}

void census_add_frame(Census *census, const Scene *scene) {
    if (census->frames++ == 0) {
        census->first_frame = scene->frame;
        census->first_time = scene->time;
    }
    census->last_time = scene->time;
    for (size_t i = 0; i < arrlenu(scene->changed); i++)
        add_changed_instance(census, scene, scene->changed[i]);
    uint64_t meshes = 0, cameras = 0;
    for (size_t i = 0; scene->meshes_changed && i < arrlenu(scene->meshes); i++)
        meshes += scene->meshes[i].mesh != NULL;
    for (int view = 0; view < MAX_VIEWS; view++)
        cameras += scene->cameras[view].active;
    census->triangles = MAX(census->triangles, census->living_triangles);
    census->instances = MAX(census->instances, census->living_instances);
    census->meshes = MAX(census->meshes, meshes);
    census->lights = MAX(census->lights, arrlenu(scene->lights));
    census->cameras = MAX(census->cameras, cameras);
}

void census_free(Census *census) {
    arrfree(census->slot_triangles);
}
