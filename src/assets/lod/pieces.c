#include "assets/lod/pieces.h"

#include "assets/floats.h"
#include "assets/lod/box_tree.h"
#include "assets/lod/distance.h"
#include "base/memory.h"

// A piece is broad if its area is this many errors times its length.
#define BROAD_ERRORS 32
// A narrow piece that keeps within this many errors of broad ones is relief on them.
#define RELIEF_ERRORS 4

typedef struct {
    Box box;
    double area;
    bool narrow;
    bool clear;         // of the broad pieces
    bool held;          // it may not grow
    Vec3 center, along; // `along` is its longest reach from the centre
    double width;       // its longest reach across that
} Piece;

typedef struct {
    Piece *pieces;
    uint32_t *of_triangles;
    uint32_t count;
} Pieces;

static uint32_t root_of(uint32_t *parents, uint32_t site) {
    while (parents[site] != site)
        site = parents[site] = parents[parents[site]];
    return site;
}

static Pieces find_pieces(const WeldedMesh *welded, const Patch *patch) {
    size_t count = patch->triangle_count;
    uint32_t *sites = NEW_ARRAY(uint32_t, 3 * count);
    uint32_t *numbers = NEW_ARRAY(uint32_t, 3 * count);
    for (size_t i = 0; i < 3 * count; i++)
        sites[i] = welded->sites[patch->triangles[i / 3].vertices[i % 3]];
    uint32_t site_count = number_corners(sites, 3 * count, numbers);
    uint32_t *parents = NEW_ARRAY(uint32_t, site_count);
    for (uint32_t i = 0; i < site_count; i++)
        parents[i] = i;
    for (size_t i = 0; i < 3 * count; i += 3) {
        uint32_t roots[] = {root_of(parents, numbers[i]), root_of(parents, numbers[i + 1]),
                            root_of(parents, numbers[i + 2])};
        uint32_t first = MIN(roots[0], MIN(roots[1], roots[2]));
        parents[roots[0]] = parents[roots[1]] = parents[roots[2]] = first;
    }
    for (size_t i = 0; i < count; i++)
        sites[i] = root_of(parents, numbers[3 * i]);
    Pieces found = {.of_triangles = numbers, .count = number_corners(sites, count, numbers)};
    found.pieces = NEW_ARRAY(Piece, found.count);
    for (uint32_t i = 0; i < found.count; i++)
        found.pieces[i].box = BOX_EMPTY;
    for (size_t i = 0; i < count; i++) {
        Piece *piece = &found.pieces[numbers[i]];
        piece->box = box_union(piece->box, triangle_bounds(welded, patch, (uint32_t)i));
        piece->area += vec3_length(triangle_normal(welded, &patch->triangles[i])) / 2;
    }
    free(parents);
    free(sites);
    return found;
}

static void pieces_free(Pieces *found) {
    free(found->pieces);
    free(found->of_triangles);
}

typedef struct {
    const WeldedMesh *welded;
    const Patch *patch;
    Vec3 point;
    double within;
    bool found;
} Backing;

static double consider_backing(void *context, uint32_t triangle) {
    Backing *backing = context;
    Facet facet = triangle_facet(backing->welded, &backing->patch->triangles[triangle]);
    backing->found = facet_distance_squared(&facet, backing->point) < backing->within;
    return backing->found ? -1 : backing->within;
}

static void find_clear_pieces(const WeldedMesh *welded, const Patch *patch, Pieces *found, double distance) {
    PlacedBox *boxes = NEW_ARRAY(PlacedBox, patch->triangle_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < patch->triangle_count; i++)
        if (!found->pieces[found->of_triangles[i]].narrow)
            boxes[count++] = triangle_box(welded, patch, i);
    BoxTree tree = box_tree_create(boxes, count, patch->triangle_count);
    for (uint32_t i = 0; i < patch->triangle_count; i++) {
        Piece *piece = &found->pieces[found->of_triangles[i]];
        if (!piece->narrow || piece->clear)
            continue;
        Backing backing = {welded, patch, box_center(triangle_bounds(welded, patch, i)), distance * distance, false};
        box_tree_search(&tree, narrow3(backing.point), backing.within, consider_backing, &backing);
        piece->clear = !backing.found;
    }
    box_tree_free(&tree);
    free(boxes);
}

void sort_into_layers(const WeldedMesh *welded, Patch *patch, double error) {
    Pieces found = find_pieces(welded, patch);
    uint32_t narrow_count = 0;
    for (Piece *piece = found.pieces; piece < found.pieces + found.count; piece++) {
        piece->narrow = piece->area < BROAD_ERRORS * error * 2 * vec3_length(box_extent(piece->box));
        narrow_count += piece->narrow;
    }
    bool mixed = narrow_count > 0 && narrow_count < found.count;
    if (mixed)
        find_clear_pieces(welded, patch, &found, RELIEF_ERRORS * error);
    for (uint32_t i = 0; i < patch->triangle_count; i++) {
        const Piece *piece = &found.pieces[found.of_triangles[i]];
        patch->triangles[i].layer = (mixed ? piece->clear : piece->narrow) ? LAYER_NARROW : LAYER_BROAD;
    }
    pieces_free(&found);
}

static Vec3 part_along(Vec3 v, Vec3 direction) {
    double length_squared = vec3_dot(direction, direction);
    return length_squared > 0 ? vec3_scale(direction, vec3_dot(v, direction) / length_squared) : (Vec3){0};
}

static void measure_pieces(const WeldedMesh *welded, const bool *locked, const Patch *patch, Pieces *found) {
    for (uint32_t i = 0; i < patch->triangle_count; i++) {
        const Triangle *triangle = &patch->triangles[i];
        Piece *piece = &found->pieces[found->of_triangles[i]];
        Facet facet = triangle_facet(welded, triangle);
        Vec3 middle = vec3_add(facet.origin, vec3_scale(vec3_add(facet.u, facet.v), 1.0 / 3));
        piece->held |=
            triangle->layer != LAYER_NARROW || piece->area == 0 || welded->mesh->materials[triangle->material].glass;
        if (!piece->held)
            piece->center = vec3_add(piece->center, vec3_scale(middle, sqrt(facet.normal_squared) / 2 / piece->area));
        for (int corner = 0; corner < 3; corner++)
            piece->held |= locked[welded->sites[triangle->vertices[corner]]];
    }
    // Growth makes up for pieces that have gone, not for a body that has become slimmer.
    double area = 0;
    for (uint32_t i = 0; i < found->count; i++)
        area += found->pieces[i].area;
    for (uint32_t i = 0; i < found->count; i++)
        found->pieces[i].held |= found->pieces[i].area > area / 2;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < 3 * patch->triangle_count; i++) {
            Piece *piece = &found->pieces[found->of_triangles[i / 3]];
            Vec3 reach = vec3_sub(widen3(welded->positions[patch->triangles[i / 3].vertices[i % 3]]), piece->center);
            if (pass == 0 && vec3_dot(reach, reach) > vec3_dot(piece->along, piece->along))
                piece->along = reach;
            if (pass == 1)
                piece->width = fmax(piece->width, vec3_length(vec3_sub(reach, part_along(reach, piece->along))));
        }
    }
}

// A piece gains as much in length as in width, so a leaf is scaled and a blade of grass only gets wider.
Sprout *find_sprouts(const WeldedMesh *welded, const bool *locked, const Patch *patch) {
    Pieces found = find_pieces(welded, patch);
    measure_pieces(welded, locked, patch, &found);
    Sprout *sprouts = NULL;
    for (uint32_t i = 0; i < 3 * patch->triangle_count; i++) {
        const Piece *piece = &found.pieces[found.of_triangles[i / 3]];
        if (piece->held || piece->width == 0)
            continue;
        uint32_t vertex = patch->triangles[i / 3].vertices[i % 3];
        Vec3 reach = vec3_sub(widen3(welded->positions[vertex]), piece->center);
        Vec3 excess = vec3_scale(part_along(reach, piece->along), 1 - piece->width / vec3_length(piece->along));
        arrput(sprouts, ((Sprout){vertex, welded->positions[vertex], vec3_sub(reach, excess)}));
    }
    pieces_free(&found);
    return sprouts;
}

// Culling and invalidation trust the mesh's bounds.
double grow_sprouts(const WeldedMesh *welded, const Sprout *sprouts, double factor) {
    Box bounds = welded->mesh->bounds;
    double farthest = 0;
    for (size_t i = 0; i < arrlenu(sprouts); i++) {
        uint32_t vertex = sprouts[i].vertex;
        Vec3 p = vec3_add(widen3(sprouts[i].start), vec3_scale(sprouts[i].outward, factor - 1));
        vec3 place = narrow3((Vec3){CLAMP(p.x, bounds.min.x, bounds.max.x), CLAMP(p.y, bounds.min.y, bounds.max.y),
                                    CLAMP(p.z, bounds.min.z, bounds.max.z)});
        welded->positions[vertex] = welded->positions[welded->sites[vertex]] = place;
        farthest = fmax(farthest, vec3_length(vec3_sub(widen3(place), widen3(welded->mesh->positions[vertex]))));
    }
    return farthest;
}
