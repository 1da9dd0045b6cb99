// Lays finished clusters out as shaders read them: levels, then nodes of neighbours.
#include "assets/floats.h"
#include "assets/lod/partition.h"
#include "assets/lod/patch.h"
#include "base/memory.h"

// Many times what a few float operations can lose.
#define ROUNDING_MARGIN (1 + 4e-6)

static float padded(double length) {
    return length > 0 ? (float)fmax(length * ROUNDING_MARGIN, 2 * SMALLEST_FLOAT) : 0;
}

LodBound enclose_bounds(const LodBound *bounds, size_t count) {
    Box box = BOX_EMPTY;
    LodBound result = {0};
    for (size_t i = 0; i < count; i++) {
        Vec3 center = widen3(bounds[i].center);
        Vec3 extent = {bounds[i].radius, bounds[i].radius, bounds[i].radius};
        box = box_union(box, (Box){vec3_sub(center, extent), vec3_add(center, extent)});
        result.error = MAX(result.error, bounds[i].error);
    }
    result.center = narrow3(box_center(box));
    double radius = 0;
    for (size_t i = 0; i < count; i++)
        radius =
            fmax(radius, vec3_length(vec3_sub(widen3(bounds[i].center), widen3(result.center))) + bounds[i].radius);
    result.radius = padded(radius);
    return result;
}

// Rounding is monotonic, so what holds exactly for center - extent and center + extent holds in floats.
static vec3 extent_about(vec3 center, Box box) {
    Vec3 below = vec3_sub(widen3(center), box.min);
    Vec3 above = vec3_sub(box.max, widen3(center));
    return (vec3){padded(fmax(below.x, above.x)), padded(fmax(below.y, above.y)), padded(fmax(below.z, above.z))};
}

LodBound bound_of_box(Box box) {
    vec3 center = narrow3(box_center(box));
    return (LodBound){.center = center, .radius = padded(vec3_length(widen3(extent_about(center, box))))};
}

static void add_cluster(ClusterSet *set, const Draft *draft) {
    vec3 center = narrow3(box_center(draft->box));
    Cluster cluster = {
        .center = center,
        .extent = extent_about(center, draft->box),
        .first_vertex = set->vertex_count,
        .vertex_count = draft->vertex_count,
        .first_triangle = set->triangle_count,
        .triangle_count = draft->triangle_count,
        .material = draft->material,
        .own = draft->own,
        .parent = draft->parent,
    };
    memcpy(&set->vertices[cluster.first_vertex], draft->vertices, draft->vertex_count * sizeof(uint32_t));
    memcpy(&set->positions[cluster.first_vertex], draft->positions, draft->vertex_count * sizeof(vec3));
    memcpy(&set->triangles[cluster.first_triangle], draft->triangles, draft->triangle_count * sizeof(uint32_t));
    set->vertex_count += cluster.vertex_count;
    set->triangle_count += cluster.triangle_count;
    set->clusters[set->cluster_count++] = cluster;
}

static ClusterNode node_over(const ClusterSet *set, uint32_t first, uint32_t count) {
    ClusterNode node = {.first_cluster = first, .cluster_count = count, .min_error = ROOT_ERROR};
    LodBound spheres[2 * NODE_CLUSTERS];
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < count; i++) {
        const Cluster *cluster = &set->clusters[first + i];
        Vec3 center = widen3(cluster->center);
        box =
            box_union(box, (Box){vec3_sub(center, widen3(cluster->extent)), vec3_add(center, widen3(cluster->extent))});
        spheres[2 * i] = cluster->own;
        spheres[2 * i + 1] = cluster->parent;
        node.min_error = MIN(node.min_error, cluster->own.error);
        node.max_parent_error = MAX(node.max_parent_error, cluster->parent.error);
    }
    LodBound sphere = enclose_bounds(spheres, (size_t)2 * count);
    node.center = narrow3(box_center(box));
    node.extent = extent_about(node.center, box);
    node.lod_center = sphere.center;
    node.lod_radius = sphere.radius;
    return node;
}

static void add_level(ClusterSet *set, const Draft *drafts, uint32_t count) {
    PlacedBox *boxes = NEW_ARRAY(PlacedBox, count);
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = placed_box(drafts[i].box, i);
    partition_boxes(boxes, count, NODE_CLUSTERS);
    LodLevel level = {.first_node = set->node_count, .min_error = ROOT_ERROR};
    for (uint32_t start = 0; start < count; start += NODE_CLUSTERS) {
        uint32_t length = MIN(NODE_CLUSTERS, count - start);
        for (uint32_t i = start; i < start + length; i++)
            add_cluster(set, &drafts[boxes[i].id]);
        ClusterNode node = node_over(set, set->cluster_count - length, length);
        set->nodes[set->node_count++] = node;
        level.node_count++;
        level.min_error = MIN(level.min_error, node.min_error);
        level.max_parent_error = MAX(level.max_parent_error, node.max_parent_error);
    }
    set->levels[set->level_count++] = level;
    free(boxes);
}

static void enclose_nodes(ClusterSet *set) {
    LodBound *spheres = NEW_ARRAY(LodBound, set->node_count);
    for (uint32_t i = 0; i < set->node_count; i++)
        spheres[i] = (LodBound){.center = set->nodes[i].lod_center, .radius = set->nodes[i].lod_radius};
    LodBound sphere = enclose_bounds(spheres, set->node_count);
    set->lod_center = sphere.center;
    set->lod_radius = sphere.radius;
    free(spheres);
}

ClusterSet *pack_drafts(const Draft *drafts, uint32_t count) {
    size_t triangle_count = 0;
    size_t vertex_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        triangle_count += drafts[i].triangle_count;
        vertex_count += drafts[i].vertex_count;
    }
    ClusterSet *set = NEW(ClusterSet);
    set->clusters = NEW_ARRAY(Cluster, count);
    set->nodes = NEW_ARRAY(ClusterNode, count / NODE_CLUSTERS + MAX_LOD_LEVELS);
    set->vertices = NEW_ARRAY(uint32_t, vertex_count);
    set->positions = NEW_ARRAY(vec3, vertex_count);
    set->triangles = NEW_ARRAY(uint32_t, triangle_count);
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && drafts[end].own.level == drafts[start].own.level)
            end++;
        add_level(set, drafts + start, end - start);
    }
    enclose_nodes(set);
    return set;
}
