#include "support/embree.h"

#include "assets/floats.h"
#include "base/memory.h"
#include "support/stage.h"

#include <embree3/rtcore.h>

// Once this many triangles are copied, further instances at rest share their mesh.
#define COPIED_TRIANGLES 500000

typedef struct {
    const Instance *instance;
    const Mesh *mesh;
    Vec3 *positions;  // from RayScene.origin; NULL if the mesh is shared
    Affine transform; // likewise from the origin
} Placed;

struct RayScene {
    RTCDevice device;
    RTCScene scene;
    Vec3 origin;
    Placed *placed;   // stb_ds array, by Embree's geometry id
    RTCScene *shared; // by mesh handle
    size_t mesh_count, copied;
};

typedef struct {
    struct RTCIntersectContext embree;
    const RayScene *rays;
    Vec3 direction;
} Cast;

static Vec3 corner(const Placed *placed, uint32_t triangle, int index) {
    uint32_t vertex = placed->mesh->indices[3 * triangle + index];
    return placed->positions ? placed->positions[vertex]
                             : affine_point(&placed->transform, widen3(placed->mesh->positions[vertex]));
}

static const Placed *placed_of(const RayScene *rays, const struct RTCHit *hit) {
    return &rays->placed[hit->instID[0] == RTC_INVALID_GEOMETRY_ID ? hit->geomID : hit->instID[0]];
}

static Vec3 front_normal(const Placed *placed, uint32_t triangle) {
    Vec3 first = corner(placed, triangle, 0);
    Vec3 normal =
        vec3_cross(vec3_sub(corner(placed, triangle, 1), first), vec3_sub(corner(placed, triangle, 2), first));
    return vec3_scale(vec3_normalize(normal), affine_determinant(&placed->instance->transform) < 0 ? -1 : 1);
}

static uint32_t nearest_texel(double coordinate, uint32_t size, WrapMode mode) {
    if (mode == WRAP_REPEAT)
        coordinate -= floor(coordinate);
    if (mode == WRAP_MIRROR)
        coordinate = fabs(coordinate - 2 * round(coordinate / 2));
    return (uint32_t)CLAMP(coordinate * size, 0, size - 1);
}

static bool is_hole(const Mesh *mesh, uint32_t triangle, double second, double third) {
    const Material *material = &mesh->materials[mesh->triangle_materials[triangle]];
    if (!material->mask_bits)
        return false;
    double u = 0, v = 0, weights[] = {1 - second - third, second, third};
    for (int i = 0; i < 3; i++) {
        u += weights[i] * mesh->uvs[mesh->indices[3 * triangle + i]].x;
        v += weights[i] * mesh->uvs[mesh->indices[3 * triangle + i]].y;
    }
    uint32_t bit = nearest_texel(v, material->mask_height, material->wrap_v) * material->mask_width +
                   nearest_texel(u, material->mask_width, material->wrap_u);
    return !(material->mask_bits[bit / 32] >> bit % 32 & 1);
}

static void filter_hit(const struct RTCFilterFunctionNArguments *arguments) {
    const Cast *cast = (const Cast *)arguments->context;
    struct RTCHit hit = *(const struct RTCHit *)arguments->hit; // rays come one at a time
    const Placed *placed = placed_of(cast->rays, &hit);
    bool two_sided = placed->mesh->materials[placed->mesh->triangle_materials[hit.primID]].two_sided;
    if ((!two_sided && vec3_dot(front_normal(placed, hit.primID), cast->direction) > 0) ||
        is_hole(placed->mesh, hit.primID, hit.u, hit.v))
        arguments->valid[0] = 0;
}

static bool wind_blows(const Scene *scene, const Instance *instance) {
    bool near = instance->wind.always_evaluate;
    for (const Camera *camera = scene->cameras; camera < scene->cameras + MAX_VIEWS; camera++)
        near |= camera->active &&
                vec3_length(vec3_sub(camera->position, instance->transform.origin)) <= instance->wind.disable_distance;
    return near && instance->wind.amplitude > 0;
}

static double wave(double turns) {
    double x = 2 * (turns - floor(turns + 0.5));
    return 4 * x * (1 - fabs(x));
}

// Of the mesh's top, by the formula in docs/model.md.
static Vec3 sway_of(const Scene *scene, const Instance *instance) {
    Vec3 cm = vec3_scale(instance->transform.origin, 100);
    double turns = scene->time * instance->wind.frequency +
                   ldexp(murmur_mix((uint32_t)(int32_t)cm.x + murmur_mix((uint32_t)(int32_t)cm.z)), -32);
    return vec3_scale((Vec3){0.8 * wave(turns), 0, 0.59375 * wave(turns + 0.25)},
                      wind_blows(scene, instance) ? instance->wind.amplitude : 0);
}

static Vec3 *place_vertices(const Scene *scene, const Instance *instance, Vec3 origin) {
    const Mesh *mesh = scene->meshes[instance->mesh].mesh;
    bool posed = instance->clip != NO_CLIP;
    Affine *joints = NEW_ARRAY(Affine, posed ? mesh->rig->joint_count : 0);
    float *weights = NEW_ARRAY(float, posed ? mesh->rig->morph_target_count : 0);
    if (posed)
        rig_pose(mesh->rig, (uint32_t)instance->clip, scene->time - instance->clip_start, joints, weights);
    Vec3 *positions = NEW_ARRAY(Vec3, mesh->vertex_count), sway = sway_of(scene, instance);
    double tallness = mesh->bounds.max.y - mesh->bounds.min.y;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        Vec3 local = posed ? rig_position(mesh->rig, i, joints, weights) : widen3(mesh->positions[i]);
        double height = tallness > 1e-6 ? CLAMP((local.y - mesh->bounds.min.y) / tallness, 0, 1) : 1;
        positions[i] =
            vec3_add(vec3_sub(affine_point(&instance->transform, local), origin), vec3_scale(sway, height * height));
    }
    free(joints);
    free(weights);
    return positions;
}

// Without `positions`, those of the mesh itself.
static RTCGeometry triangles_of(const RayScene *rays, const Mesh *mesh, const Vec3 *positions) {
    RTCGeometry geometry = rtcNewGeometry(rays->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    vec3 *vertices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(vec3),
                                             mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        vertices[i] = positions ? (vec3){(float)positions[i].x, (float)positions[i].y, (float)positions[i].z}
                                : mesh->positions[i];
    const size_t triangle_bytes = 3 * sizeof(uint32_t);
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangle_bytes,
                                   mesh->triangle_count),
           mesh->indices, mesh->triangle_count * triangle_bytes);
    rtcSetGeometryIntersectFilterFunction(geometry, filter_hit);
    return geometry;
}

static void attach(RTCScene scene, RTCGeometry geometry, size_t id) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, (unsigned)id);
    rtcReleaseGeometry(geometry);
}

static RTCGeometry share_mesh(RayScene *rays, const Placed *placed) {
    RTCScene *shared = &rays->shared[placed->instance->mesh];
    if (!*shared) {
        *shared = rtcNewScene(rays->device);
        rtcSetSceneFlags(*shared, RTC_SCENE_FLAG_ROBUST);
        attach(*shared, triangles_of(rays, placed->mesh, NULL), 0);
        rtcCommitScene(*shared);
    }
    vec3 columns[4];
    for (int i = 0; i < 4; i++) {
        Vec3 column = i < 3 ? placed->transform.axis[i] : placed->transform.origin;
        columns[i] = (vec3){(float)column.x, (float)column.y, (float)column.z};
    }
    RTCGeometry geometry = rtcNewGeometry(rays->device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, *shared);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    return geometry;
}

static void add_instance(RayScene *rays, const Scene *scene, const Instance *instance) {
    Placed placed = {instance, scene->meshes[instance->mesh].mesh, NULL, instance->transform};
    placed.transform.origin = vec3_sub(placed.transform.origin, rays->origin);
    if (rays->copied < COPIED_TRIANGLES || instance->clip != NO_CLIP || wind_blows(scene, instance)) {
        placed.positions = place_vertices(scene, instance, rays->origin);
        rays->copied += placed.mesh->triangle_count;
    }
    attach(rays->scene,
           placed.positions ? triangles_of(rays, placed.mesh, placed.positions) : share_mesh(rays, &placed),
           arrlenu(rays->placed));
    arrput(rays->placed, placed);
}

static RayScene *rays_create(const Scene *scene, uint32_t surfaces, bool casters_only) {
    RayScene *rays = NEW(RayScene);
    rays->device = rtcNewDevice("threads=1");
    rays->scene = rtcNewScene(rays->device);
    rays->origin = scene->cameras[0].position;
    rays->mesh_count = arrlenu(scene->meshes);
    rays->shared = NEW_ARRAY(RTCScene, rays->mesh_count);
    rtcSetSceneFlags(rays->scene, RTC_SCENE_FLAG_ROBUST);
    for (size_t i = 0; i < arrlenu(scene->instances); i++) {
        const Instance *instance = &scene->instances[i];
        if (instance_is_drawn(instance) && surfaces >> instance->surface & 1 &&
            (casters_only ? instance->cast_shadow : instance->visible))
            add_instance(rays, scene, instance);
    }
    rtcCommitScene(rays->scene);
    return rays;
}

RayScene *rays_of_casters(const Scene *scene) {
    return rays_create(scene, UINT32_MAX, true);
}

RayScene *rays_of_surfaces(const Scene *scene, uint32_t surfaces) {
    return rays_create(scene, surfaces, false);
}

void rays_free(RayScene *rays) {
    rtcReleaseScene(rays->scene);
    for (size_t i = 0; i < rays->mesh_count; i++)
        if (rays->shared[i])
            rtcReleaseScene(rays->shared[i]);
    free(rays->shared);
    rtcReleaseDevice(rays->device);
    for (size_t i = 0; i < arrlenu(rays->placed); i++)
        free(rays->placed[i].positions);
    arrfree(rays->placed);
    free(rays);
}

// Embree picks the triangle, and doubles give the distance.
RayHit rays_cast(const RayScene *rays, Vec3 from, Vec3 direction, double near, double far) {
    Vec3 start = vec3_add(vec3_sub(from, rays->origin), vec3_scale(direction, near));
    struct RTCRayHit query = {.ray = {(float)start.x, (float)start.y, (float)start.z, 0, (float)direction.x,
                                      (float)direction.y, (float)direction.z, .tfar = (float)(far - near),
                                      .mask = UINT32_MAX},
                              .hit.geomID = RTC_INVALID_GEOMETRY_ID};
    Cast cast = {.rays = rays, .direction = direction};
    rtcInitIntersectContext(&cast.embree);
    rtcIntersect1(rays->scene, &cast.embree, &query);
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return (RayHit){.distance = INFINITY};
    const Placed *placed = placed_of(rays, &query.hit);
    Vec3 normal = front_normal(placed, query.hit.primID);
    double approach = vec3_dot(normal, direction);
    double distance = vec3_dot(normal, vec3_sub(corner(placed, query.hit.primID, 0), start)) / approach;
    return (RayHit){placed->instance, near + distance, vec3_scale(normal, approach > 0 ? -1 : 1)};
}

RayHit rays_cast_pixel(const RayScene *rays, const Camera *camera, double x, double y, Vec3 *position) {
    bool perspective = camera->ortho_width == 0;
    double pixel = (perspective ? 2 * tan(camera->fov / 2) : camera->ortho_width) / camera->viewport[2];
    Vec3 aside = vec3_add(vec3_scale(camera->right, (x - camera->viewport[2] / 2.0) * pixel),
                          vec3_scale(camera->up, (camera->viewport[3] / 2.0 - y) * pixel));
    Vec3 from = perspective ? camera->position : vec3_add(camera->position, aside);
    Vec3 direction = perspective ? vec3_add(camera->forward, aside) : camera->forward;
    RayHit hit = rays_cast(rays, from, direction, camera->near, INFINITY);
    *position = vec3_add(from, vec3_scale(direction, hit.instance ? hit.distance : 0));
    return hit;
}

bool light_reaches(const Light *light, Vec3 from_light) {
    double distance = vec3_length(from_light), ahead = vec3_dot(from_light, light->direction);
    return distance < light->range &&
           (light->type == LIGHT_POINT || ahead > (light->type == LIGHT_SPOT ? cos(light->cone) * distance : 0));
}
