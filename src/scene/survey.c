#include "scene/survey.h"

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

static void add_changed_instance(Survey *survey, const Scene *scene, uint32_t slot) {
    const Instance *instance = &scene->instances[slot];
    while (arrlenu(survey->slot_triangles) <= slot)
        arrput(survey->slot_triangles, 0);
    survey->living_instances += (instance->changes & CHANGE_ADDED) != 0;
    survey->living_instances -= (instance->changes & CHANGE_REMOVED) != 0;
    survey->living_triangles -= survey->slot_triangles[slot];
    survey->slot_triangles[slot] = 0;
    if (!instance->alive)
        return;
    const Mesh *mesh = scene->meshes[instance->mesh].mesh;
    survey->slot_triangles[slot] = mesh->triangle_count;
    survey->living_triangles += mesh->triangle_count;
    include_vertices(&survey->bounds, mesh, &instance->transform);
}

void survey_add_frame(Survey *survey, const Scene *scene) {
    if (survey->frames++ == 0) {
        survey->first_frame = scene->frame;
        survey->first_time = scene->time;
    }
    survey->last_time = scene->time;
    for (size_t i = 0; i < arrlenu(scene->changed); i++)
        add_changed_instance(survey, scene, scene->changed[i]);
    uint64_t meshes = 0, cameras = 0;
    for (size_t i = 0; scene->meshes_changed && i < arrlenu(scene->meshes); i++)
        meshes += scene->meshes[i].mesh != NULL;
    for (int view = 0; view < MAX_VIEWS; view++)
        cameras += scene->cameras[view].active;
    survey->triangles = MAX(survey->triangles, survey->living_triangles);
    survey->instances = MAX(survey->instances, survey->living_instances);
    survey->meshes = MAX(survey->meshes, meshes);
    survey->lights = MAX(survey->lights, arrlenu(scene->lights));
    survey->cameras = MAX(survey->cameras, cameras);
}

void survey_free(Survey *survey) {
    arrfree(survey->slot_triangles);
}
