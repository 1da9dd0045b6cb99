// The triangles that a view draws of a ClusterSet.
#pragma once

#include "assets/clusters.h"
#include "base/memory.h"
#include "support/meshes.h"

#include <embree3/rtcore.h>

// Draws a cut as a view at `eye` would: an error is too large above `tolerance` times its sphere's distance.
// Without an eye, above `tolerance`.
typedef struct {
    double tolerance;
    const Vec3 *eye;
} View;

typedef struct {
    vec3 places[3];
    uint32_t corners[3]; // the mesh's vertices
    uint32_t material;
} Face;

static inline bool is_fine_enough(LodBound bound, View view) {
    double distance = view.eye ? fmax(vec3_length(vec3_sub(widen3(bound.center), *view.eye)) - bound.radius, 0) : 1;
    return bound.error <= view.tolerance * distance;
}

static inline Face face_of(const ClusterSet *set, const Cluster *cluster, uint32_t triangle) {
    Face face = {.material = cluster->material};
    for (int i = 0; i < 3; i++) {
        uint32_t local = set->triangles[cluster->first_triangle + triangle] >> 8 * i & 255;
        assert_true(local < cluster->vertex_count);
        face.corners[i] = set->vertices[cluster->first_vertex + local];
        face.places[i] = set->positions[cluster->first_vertex + local];
    }
    return face;
}

static inline Face *cut_faces(const ClusterSet *set, View view) {
    Face *faces = NULL;
    for (const Cluster *cluster = set->clusters; cluster < set->clusters + set->cluster_count; cluster++)
        if (is_fine_enough(cluster->own, view) && !is_fine_enough(cluster->parent, view))
            for (uint32_t i = 0; i < cluster->triangle_count; i++)
                arrput(faces, face_of(set, cluster, i));
    return faces;
}

static inline Face *mesh_faces(const Mesh *mesh) {
    Face *faces = NULL;
    for (const uint32_t *at = mesh->indices; at < mesh->indices + (size_t)3 * mesh->triangle_count; at += 3) {
        Face face = {{mesh->positions[at[0]], mesh->positions[at[1]], mesh->positions[at[2]]},
                     {at[0], at[1], at[2]},
                     mesh->triangle_materials[arrlenu(faces)]};
        arrput(faces, face);
    }
    return faces;
}

static inline double cut_size(const ClusterSet *set, double tolerance) {
    Face *faces = cut_faces(set, (View){.tolerance = tolerance});
    size_t count = arrlenu(faces);
    arrfree(faces);
    return (double)count;
}

static inline ClusterSet *built_afresh(const Mesh *mesh) {
    setenv("XDG_CACHE_HOME", scratch_file("no-folder", ""), 1);
    return clusters_build(mesh);
}

// A primitive's id is its index in `faces`. Release it with rtcReleaseScene().
static inline RTCScene scene_of_faces(const Face *faces) {
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    size_t count = arrlenu(faces);
    vec3 *places =
        rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(vec3), 3 * count);
    uint32_t *indices =
        rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(uint32_t[3]), count);
    for (uint32_t i = 0; i < 3 * count; i++) {
        places[i] = faces[i / 3].places[i % 3];
        indices[i] = i;
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION);
    rtcCommitScene(scene);
    rtcReleaseGeometry(geometry);
    rtcReleaseDevice(device);
    return scene;
}
