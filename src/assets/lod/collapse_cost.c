// What a collapse would do to the distance between a patch and the full mesh, after Klein, Liebich and Strasser,
// "Mesh Reduction with Error Control", 1996. The cheap tests that are likely to fail come first.
#include "assets/lod/collapse.h"
#include "assets/lod/umbrella.h"

enum { SCRAP_TRIANGLES = 5 };
// A search looks this far beyond the limit, so that the next sweep need not repeat it.
#define SEARCH_REACH 2
#define THIRD (1.0F / 3)

_Static_assert(MAX_RIBS >= 2 * MAX_FAN, "an umbrella holds two fans");

typedef struct {
    Collapser *collapser;
    const Fan *fan;
    uint32_t target;
    double cost, limit;
    Fan survivors;                // the fan's triangles that do not touch the target
    Umbrella after;               // those at the target, and then maybe the target's own
    uint32_t triangles[MAX_RIBS]; // of `after`
    bool widened;                 // `after` has the target's own
    bool vanishing;               // little of this piece is left
    uint32_t last_found;          // by a search of the patch, or NONE
} Trial;

static Vec3 place_of(const Collapser *collapser, uint32_t site) {
    return widen3(collapser->sites[site].position);
}

// A triangle of the fan, with the fan's site moved to another.
static Facet facet_from(const Collapser *collapser, const Fan *fan, uint32_t index, uint32_t apex) {
    return facet_of(place_of(collapser, apex), place_of(collapser, fan->seconds[index]),
                    place_of(collapser, fan->thirds[index]));
}

static bool raise_cost(Trial *trial, double cost) {
    trial->cost = MAX(trial->cost, cost);
    return trial->cost <= trial->limit;
}

static void leave_out(const Fan *fan, uint32_t site, Fan *rest) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        rest->corners[count] = fan->corners[i];
        rest->seconds[count] = fan->seconds[i];
        rest->thirds[count] = fan->thirds[i];
        count += !fan_touches(fan, i, site);
    }
    rest->site = fan->site;
    rest->count = count;
}

// Those from `first` on, with the last repeated.
static inline Points site_points(const Collapser *collapser, const uint32_t *sites, uint32_t first, uint32_t count) {
    vec3 a = collapser->sites[sites[first]].position;
    vec3 b = collapser->sites[sites[MIN(first + 1, count - 1)]].position;
    vec3 c = collapser->sites[sites[MIN(first + 2, count - 1)]].position;
    vec3 d = collapser->sites[sites[MIN(first + 3, count - 1)]].position;
    return (Points){{a.x, b.x, c.x, d.x}, {a.y, b.y, c.y, d.y}, {a.z, b.z, c.z, d.z}};
}

static void add_fan(Umbrella *umbrella, const Collapser *collapser, const Fan *fan) {
    for (uint32_t i = 0; i < fan->count; i += LANES)
        umbrella_add(umbrella, site_points(collapser, fan->seconds, i, fan->count),
                     site_points(collapser, fan->thirds, i, fan->count));
}

static void add_after(Trial *trial, const Fan *fan) {
    uint32_t first = trial->after.panel_count * LANES;
    add_fan(&trial->after, trial->collapser, fan);
    for (uint32_t rib = first; rib < trial->after.panel_count * LANES; rib++)
        trial->triangles[rib] = fan->corners[MIN(rib - first, fan->count - 1)] / 3;
}

// A triangle that turns over would show its back, which a one-sided material does not draw.
static bool place_survivors(Trial *trial) {
    leave_out(trial->fan, trial->target, &trial->survivors);
    add_after(trial, &trial->survivors);
    Points old_apex =
        points_sub(points_of(trial->collapser->sites[trial->fan->site].position), points_of(trial->after.apex));
    Ints turned = {0};
    for (const Panel *panel = trial->after.panels; panel < trial->after.panels + trial->after.panel_count; panel++) {
        Points old_normal = points_exact_cross(points_sub(panel->u, old_apex), points_sub(panel->v, old_apex));
        turned |= points_dot(old_normal, panel->normal) < 0;
    }
    return !lane_bits(turned) || raise_cost(trial, INFINITY);
}

static void add_target_fan(Trial *trial) {
    Fan fan;
    gather_fan(trial->collapser, trial->target, &fan);
    leave_out(&fan, trial->fan->site, &fan);
    add_after(trial, &fan);
    trial->vanishing = trial->survivors.count == 0 || trial->survivors.count + fan.count <= SCRAP_TRIANGLES;
    trial->widened = true;
}

typedef struct {
    const Trial *trial;
    Vec3 point;
    double distance;
    uint32_t triangle; // the nearest, or NONE
} Nearest;

static double consider_triangle(void *context, uint32_t triangle) {
    Nearest *nearest = context;
    const Collapser *collapser = nearest->trial->collapser;
    if (corner_at_site(collapser, 3 * triangle, nearest->trial->fan->site) == NONE) {
        Facet facet = triangle_facet(collapser->welded, &collapser->patch->triangles[triangle]);
        double distance = facet_distance_squared(&facet, nearest->point);
        nearest->triangle = distance < nearest->distance ? triangle : nearest->triangle;
        nearest->distance = MIN(nearest->distance, distance);
    }
    return nearest->distance > nearest->trial->limit ? nearest->distance : -1;
}

// What vanishes may lie close to another piece, as a leaf to the next or a handle to its door.
static double search_patch(Trial *trial, vec3 point, double within, uint32_t *home) {
    Gap *gap = &trial->collapser->gap;
    if (gap->site == trial->fan->site && gap->live_count == trial->collapser->live_count &&
        gap->distance > trial->limit && vec3_equal(widen3(gap->point), widen3(point)))
        return MIN(gap->distance, within);
    Nearest nearest = {trial, widen3(point), within, NONE};
    if (trial->last_found != NONE)
        consider_triangle(&nearest, trial->last_found);
    if (nearest.distance > trial->limit)
        box_tree_search(triangle_tree(trial->collapser), point, nearest.distance, consider_triangle, &nearest);
    if (nearest.distance > trial->limit)
        *gap = (Gap){point, trial->fan->site, trial->collapser->live_count, nearest.distance};
    if (nearest.triangle != NONE)
        *home = trial->last_found = nearest.triangle;
    return nearest.distance;
}

static double nearest_after(const Trial *trial, vec3 point, uint32_t *home) {
    NearestRib nearest = umbrella_nearest(&trial->after, point);
    *home = trial->triangles[nearest.rib];
    return nearest.distance;
}

static double distance_after(Trial *trial, vec3 point, uint32_t *home) {
    double distance = nearest_after(trial, point, home);
    if (distance > trial->limit && !trial->widened) {
        add_target_fan(trial);
        distance = nearest_after(trial, point, home);
    }
    if (distance > trial->limit && trial->vanishing)
        distance = search_patch(trial, point, MIN(distance, SEARCH_REACH * trial->limit), home);
    return distance;
}

// Whether a point of the full mesh stays within the limit. If so, `*home` is a triangle that near.
static inline __attribute__((always_inline)) bool stays_near(Trial *trial, vec3 point, uint32_t *home) {
    uint32_t rib = umbrella_face_within(&trial->after, point, (float)trial->cost);
    if (rib == NONE)
        return raise_cost(trial, distance_after(trial, point, home));
    *home = trial->triangles[rib];
    return true;
}

static bool witnesses_stay_near(Trial *trial) {
    Collapser *collapser = trial->collapser;
    uint32_t home;
    if (!stays_near(trial, collapser->sites[trial->fan->site].position, &home))
        return false;
    for (uint32_t i = 0; i < trial->fan->count; i++)
        for (uint32_t w = collapser->first_witnesses[trial->fan->corners[i] / 3]; w != NONE;
             w = collapser->next_witnesses[w])
            if (!stays_near(trial, collapser->patch->witnesses[w].position, &collapser->new_homes[w]))
                return false;
    return true;
}

// Whether each edge from the fan's site runs both ways.
static bool is_closed(const Fan *fan) {
    uint64_t balance = 0;
    for (uint32_t i = 0; i < fan->count; i++)
        balance += scrambled(fan->seconds[i]) - scrambled(fan->thirds[i]);
    return balance == 0;
}

// The other direction: new triangles must not reach over a hole or a hollow. This is measured for one step only, at
// their centres and the middles of their new edges.
static bool nothing_is_added(Trial *trial) {
    const Collapser *collapser = trial->collapser;
    Umbrella before;
    vec3 from = before.apex = collapser->sites[trial->fan->site].position;
    before.panel_count = 0;
    add_fan(&before, collapser, trial->fan);
    // About the target, the points keep their precision however far the mesh is from its origin.
    vec3 to = trial->after.apex;
    before.apex = (vec3){from.x - to.x, from.y - to.y, from.z - to.z};
    // In a closed fan, each edge is some triangle's first.
    int point_count = is_closed(trial->fan) ? 2 : 3;
    for (uint32_t i = 0; i < trial->survivors.count; i++) {
        const Panel *panel = &trial->after.panels[i / LANES];
        vec3 u = {panel->u.x[i % LANES], panel->u.y[i % LANES], panel->u.z[i % LANES]};
        vec3 v = {panel->v.x[i % LANES], panel->v.y[i % LANES], panel->v.z[i % LANES]};
        vec3 points[] = {{u.x / 2, u.y / 2, u.z / 2},
                         {(u.x + v.x) * THIRD, (u.y + v.y) * THIRD, (u.z + v.z) * THIRD},
                         {v.x / 2, v.y / 2, v.z / 2}};
        for (int k = 0; k < point_count; k++)
            if (umbrella_face_within(&before, points[k], (float)trial->cost) == NONE &&
                !raise_cost(trial, umbrella_nearest(&before, points[k]).distance))
                return false;
    }
    return true;
}

// Where vertex alpha varies, the edge of a hole may move as far as the vertex does.
static double fade_cost(const Trial *trial) {
    const Collapser *collapser = trial->collapser;
    const Mesh *mesh = collapser->welded->mesh;
    Vec3 step = vec3_sub(place_of(collapser, trial->target), place_of(collapser, trial->fan->site));
    for (uint32_t i = 0; i < trial->fan->count; i++) {
        const Triangle *triangle = &collapser->patch->triangles[trial->fan->corners[i] / 3];
        const uint32_t *at = triangle->vertices;
        if (mesh->materials[triangle->material].graded &&
            (mesh->alphas[at[0]] != mesh->alphas[at[1]] || mesh->alphas[at[0]] != mesh->alphas[at[2]]))
            return vec3_dot(step, step);
    }
    return 0;
}

// The area that would pass between solid, masked and glass triangles, as when a window shrinks in a flat wall.
static double border_cost(const Trial *trial) {
    const Collapser *collapser = trial->collapser;
    const Fan *fan = trial->fan;
    uint32_t kinds[MAX_FAN];
    bool mixed = false;
    for (uint32_t i = 0; i < fan->count; i++) {
        const Material *material =
            &collapser->welded->mesh->materials[collapser->patch->triangles[fan->corners[i] / 3].material];
        kinds[i] = material->glass ? 2 : material->mask_bits != NULL;
        mixed |= kinds[i] != kinds[0];
    }
    if (!mixed)
        return 0;
    double changes[3] = {0};
    for (uint32_t i = 0; i < fan->count; i++)
        changes[kinds[i]] += vec3_length(facet_from(collapser, fan, i, trial->target).normal) -
                             vec3_length(facet_from(collapser, fan, i, fan->site).normal);
    return fmax(fabs(changes[0]), fmax(fabs(changes[1]), fabs(changes[2]))) / 2;
}

// A corner that crosses a seam gets some other part of the texture, so its whole triangle may be wrong.
static bool masks_hold(Trial *trial) {
    for (uint32_t i = 0; trial->collapser->welded->mesh->uvs && i < trial->survivors.count; i++) {
        if (vertex_after_collapse(trial->collapser, trial->fan, trial->survivors.corners[i], trial->target) != NONE)
            continue;
        Facet facet = facet_from(trial->collapser, &trial->survivors, i, trial->target);
        if (!raise_cost(trial, MAX(facet.uu, facet.vv) / 4))
            return false;
    }
    const Mesh *mesh = trial->collapser->welded->mesh;
    return (!mesh->alphas || raise_cost(trial, fade_cost(trial))) &&
           (mesh->material_count == 1 || raise_cost(trial, border_cost(trial)));
}

// A limb that is straight at rest still needs its elbow.
static bool poses_hold(Trial *trial) {
    const Collapser *collapser = trial->collapser;
    for (uint32_t pose = 0; pose < collapser->welded->pose_count; pose++) {
        const vec3 *positions = collapser->welded->poses[pose];
        Vec3 from = widen3(positions[collapser->sites[trial->fan->site].vertex]);
        Vec3 to = widen3(positions[collapser->sites[trial->target].vertex]);
        double nearest = vec3_dot(vec3_sub(from, to), vec3_sub(from, to));
        for (uint32_t i = 0; i < trial->survivors.count && nearest > trial->cost; i++) {
            Facet facet = facet_of(to, widen3(positions[collapser->sites[trial->survivors.seconds[i]].vertex]),
                                   widen3(positions[collapser->sites[trial->survivors.thirds[i]].vertex]));
            nearest = fmin(nearest, facet_distance_squared(&facet, from));
        }
        if (!raise_cost(trial, nearest))
            return false;
    }
    return true;
}

// If the collapse passes, it stays in the shadow.
static void shadow_holds(Trial *trial) {
    const Collapser *collapser = trial->collapser;
    const Fan *fan = trial->fan;
    Swap swap;
    swap.count = swap.old_count = fan->count;
    swap.same_rim = is_closed(fan);
    for (uint32_t i = 0; i < fan->count; i++) {
        swap.triangles[i] = collapser->patch->triangles[fan->corners[i] / 3];
        swap.same_rim &= swap.triangles[i].material == swap.triangles[0].material &&
                         !collapser->welded->mesh->materials[swap.triangles[i].material].mask_bits;
    }
    for (uint32_t i = 0; i < trial->survivors.count; i++) {
        uint32_t corner = trial->survivors.corners[i];
        uint32_t vertex = vertex_after_collapse(collapser, fan, corner, trial->target);
        swap.triangles[swap.count] = collapser->patch->triangles[corner / 3];
        swap.triangles[swap.count++].vertices[corner % 3] =
            vertex == NONE ? collapser->sites[trial->target].vertex : vertex;
    }
    raise_cost(trial, shadow_swap(collapser->shadow, &swap, trial->limit));
}

double collapse_cost(Collapser *collapser, const Fan *fan, uint32_t target, double limit) {
    Trial trial; // too large to zero each time
    trial.collapser = collapser;
    trial.fan = fan;
    trial.target = target;
    trial.cost = collapser->worst;
    trial.limit = limit;
    trial.after.apex = collapser->sites[target].position;
    trial.after.panel_count = 0;
    trial.triangles[MAX_RIBS - 1] = trial.last_found = NONE; // the first is what an empty umbrella gives
    trial.widened = trial.vanishing = false;
    if (place_survivors(&trial) && masks_hold(&trial) && witnesses_stay_near(&trial) && nothing_is_added(&trial) &&
        poses_hold(&trial) && collapser->shadow)
        shadow_holds(&trial);
    return trial.cost;
}
