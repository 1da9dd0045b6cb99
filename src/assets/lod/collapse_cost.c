// What a collapse would do to the distance between a patch and the full mesh, after Klein, Liebich and Strasser,
// "Mesh Reduction with Error Control", 1996. The cheap tests that are likely to fail come first.
#include "assets/floats.h"
#include "assets/lod/collapse.h"

enum { MAX_FACETS = 2 * MAX_FAN, SCRAP_TRIANGLES = 5 };

typedef struct {
    Facet facets[MAX_FACETS];
    uint32_t triangles[MAX_FACETS];
    uint32_t count;
} FacetSet;

typedef struct {
    Collapser *collapser;
    const Fan *fan;
    uint32_t target;
    double cost, limit;
    // The fan's triangles that would survive come first in both. `after` goes on with others nearby.
    FacetSet before, after;
    uint32_t survivors[MAX_FAN]; // corners
    uint32_t survivor_count;
    bool widened;   // `after` has the target's fan
    bool vanishing; // little of this piece is left
} Trial;

static const Site *site_at(const Collapser *collapser, uint32_t corner, uint32_t steps) {
    return &collapser->sites[collapser->corner_sites[corner_after(corner, steps)]];
}

// The corner's triangle, with that corner at `apex`.
static Facet facet_from(const Collapser *collapser, uint32_t corner, Vec3 apex) {
    return facet_of(apex, site_at(collapser, corner, 1)->position, site_at(collapser, corner, 2)->position);
}

static void add_facet(FacetSet *set, const Collapser *collapser, uint32_t corner, Vec3 apex) {
    set->triangles[set->count] = corner / 3;
    set->facets[set->count++] = facet_from(collapser, corner, apex);
}

// Starts at `*index` and leaves the nearest there. Stops at any that is within `enough`.
static double nearest_facet(const FacetSet *set, Vec3 point, double enough, uint32_t *index) {
    double nearest = INFINITY;
    for (uint32_t tried = 0, i = *index; tried < set->count && nearest > enough; tried++, i++) {
        i = i < set->count ? i : 0;
        double distance = facet_distance_squared(&set->facets[i], point);
        *index = distance < nearest ? i : *index;
        nearest = MIN(nearest, distance);
    }
    return nearest;
}

static bool raise_cost(Trial *trial, double cost) {
    trial->cost = MAX(trial->cost, cost);
    return trial->cost <= trial->limit;
}

static bool place_survivors(Trial *trial) {
    const Collapser *collapser = trial->collapser;
    for (uint32_t i = 0; i < trial->fan->count; i++) {
        uint32_t corner = trial->fan->corners[i];
        if (corner_at_site(collapser, corner, trial->target) != NONE)
            continue;
        uint32_t index = trial->survivor_count++;
        trial->survivors[index] = corner;
        add_facet(&trial->before, collapser, corner, collapser->sites[trial->fan->site].position);
        add_facet(&trial->after, collapser, corner, collapser->sites[trial->target].position);
        // A triangle that turns over would show its back, which a one-sided material does not draw.
        if (vec3_dot(trial->before.facets[index].normal, trial->after.facets[index].normal) < 0)
            return raise_cost(trial, INFINITY);
    }
    return true;
}

static void add_target_fan(Trial *trial) {
    Collapser *collapser = trial->collapser;
    Fan fan;
    gather_fan(collapser, trial->target, &fan);
    for (uint32_t i = 0; i < fan.count && trial->after.count < MAX_FACETS; i++)
        if (corner_at_site(collapser, fan.corners[i], trial->fan->site) == NONE)
            add_facet(&trial->after, collapser, fan.corners[i], collapser->sites[trial->target].position);
    trial->vanishing = trial->survivor_count == 0 || trial->after.count <= SCRAP_TRIANGLES;
    trial->widened = true;
}

typedef struct {
    const Trial *trial;
    Vec3 point;
    double distance;
    uint32_t corner; // of the nearest triangle, or NONE
} Nearest;

static double consider_triangle(void *context, uint32_t triangle) {
    Nearest *nearest = context;
    const Collapser *collapser = nearest->trial->collapser;
    uint32_t corner = 3 * triangle;
    if (corner_at_site(collapser, corner, nearest->trial->fan->site) == NONE) {
        Facet facet = facet_from(collapser, corner, site_at(collapser, corner, 0)->position);
        double distance = facet_distance_squared(&facet, nearest->point);
        nearest->corner = distance < nearest->distance ? corner : nearest->corner;
        nearest->distance = MIN(nearest->distance, distance);
    }
    return nearest->distance > nearest->trial->cost ? nearest->distance : -1;
}

// What vanishes may lie close to another piece, as a leaf to the next or a handle to its door.
static double search_patch(Trial *trial, Vec3 point, double within, uint32_t *index) {
    Collapser *collapser = trial->collapser;
    Nearest nearest = {trial, point, within, NONE};
    box_tree_search(triangle_tree(collapser), point, within, consider_triangle, &nearest);
    if (nearest.corner != NONE) {
        trial->after.count = MIN(trial->after.count, MAX_FACETS - 1);
        *index = trial->after.count;
        add_facet(&trial->after, collapser, nearest.corner, site_at(collapser, nearest.corner, 0)->position);
    }
    return nearest.distance;
}

// Whether a point of the full mesh stays within the limit. If so, `*index` is its facet in `after`.
static bool stays_near(Trial *trial, Vec3 point, uint32_t *index) {
    double distance = nearest_facet(&trial->after, point, trial->cost, index);
    if (distance > trial->limit && !trial->widened) {
        add_target_fan(trial);
        distance = nearest_facet(&trial->after, point, trial->cost, index);
    }
    if (distance > trial->limit && trial->vanishing)
        distance = search_patch(trial, point, MIN(distance, 4 * trial->limit), index);
    return raise_cost(trial, distance);
}

static bool witnesses_stay_near(Trial *trial) {
    Collapser *collapser = trial->collapser;
    uint32_t index = 0;
    if (!stays_near(trial, collapser->sites[trial->fan->site].position, &index))
        return false;
    for (uint32_t i = 0, survivor = 0; i < trial->fan->count; i++) {
        uint32_t corner = trial->fan->corners[i];
        bool survives = survivor < trial->survivor_count && trial->survivors[survivor] == corner;
        for (uint32_t w = collapser->first_witnesses[corner / 3]; w != NONE; w = collapser->next_witnesses[w]) {
            index = survives ? survivor : index;
            if (!stays_near(trial, vec3_sub(widen3(collapser->patch->witnesses[w].position), collapser->origin),
                            &index))
                return false;
            collapser->new_homes[w] = trial->after.triangles[index];
        }
        survivor += survives;
    }
    return true;
}

// The other direction: new triangles must not reach over a hole or a hollow. This is measured for one step only.
static bool nothing_is_added(Trial *trial) {
    const Collapser *collapser = trial->collapser;
    for (uint32_t i = 0; i < trial->fan->count; i++)
        if (corner_at_site(collapser, trial->fan->corners[i], trial->target) != NONE)
            add_facet(&trial->before, collapser, trial->fan->corners[i], collapser->sites[trial->fan->site].position);
    for (uint32_t i = 0; i < trial->survivor_count; i++) {
        const Facet *facet = &trial->after.facets[i];
        Vec3 offsets[] = {vec3_scale(facet->u, 0.5), vec3_scale(facet->v, 0.5),
                          vec3_scale(vec3_add(facet->u, facet->v), 1.0 / 3)};
        for (uint32_t k = 0, index = i; k < 3; k++)
            if (!raise_cost(trial,
                            nearest_facet(&trial->before, vec3_add(facet->origin, offsets[k]), trial->cost, &index)))
                return false;
    }
    return true;
}

// Where vertex alpha varies, the edge of a hole may move as far as the vertex does.
static double fade_cost(const Trial *trial) {
    const Collapser *collapser = trial->collapser;
    const Mesh *mesh = collapser->welded->mesh;
    Vec3 step = vec3_sub(collapser->sites[trial->target].position, collapser->sites[trial->fan->site].position);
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
    double changes[3] = {0};
    uint32_t kinds = 0;
    for (uint32_t i = 0; i < trial->fan->count; i++) {
        uint32_t corner = trial->fan->corners[i];
        const Material *material =
            &collapser->welded->mesh->materials[collapser->patch->triangles[corner / 3].material];
        uint32_t kind = material->glass ? 2 : material->mask_bits != NULL;
        Facet before = facet_from(collapser, corner, collapser->sites[trial->fan->site].position);
        Facet after = facet_from(collapser, corner, collapser->sites[trial->target].position);
        changes[kind] += vec3_length(vec3_cross(after.u, after.v)) - vec3_length(vec3_cross(before.u, before.v));
        kinds |= 1U << kind;
    }
    return kinds & (kinds - 1) ? fmax(fabs(changes[0]), fmax(fabs(changes[1]), fabs(changes[2]))) / 2 : 0;
}

// A corner that crosses a seam gets some other part of the texture, so its whole triangle may be wrong.
static bool masks_hold(Trial *trial) {
    for (uint32_t i = 0; trial->collapser->welded->mesh->uvs && i < trial->survivor_count; i++) {
        const Facet *facet = &trial->after.facets[i];
        if (vertex_after_collapse(trial->collapser, trial->fan, trial->survivors[i], trial->target) == NONE &&
            !raise_cost(trial, MAX(facet->uu, facet->vv) / 4))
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
        for (uint32_t i = 0; i < trial->survivor_count && nearest > trial->cost; i++) {
            Facet facet = facet_of(to, widen3(positions[site_at(collapser, trial->survivors[i], 1)->vertex]),
                                   widen3(positions[site_at(collapser, trial->survivors[i], 2)->vertex]));
            nearest = fmin(nearest, facet_distance_squared(&facet, from));
        }
        if (!raise_cost(trial, nearest))
            return false;
    }
    return true;
}

// Sums of these are equal only for the same sites, short of a chance of one in billions.
static uint64_t scrambled(uint32_t site) {
    uint64_t bits = (site + 1ULL) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
}

// Whether each edge from the fan's site runs both ways.
static bool is_closed(const Collapser *collapser, const Fan *fan) {
    uint64_t balance = 0;
    for (uint32_t i = 0; i < fan->count; i++)
        balance += scrambled(collapser->corner_sites[corner_after(fan->corners[i], 1)]) -
                   scrambled(collapser->corner_sites[corner_after(fan->corners[i], 2)]);
    return balance == 0;
}

// If the collapse passes, it stays in the shadow.
static void shadow_holds(Trial *trial) {
    const Collapser *collapser = trial->collapser;
    const Fan *fan = trial->fan;
    Swap swap;
    swap.count = swap.old_count = fan->count;
    swap.same_rim = is_closed(collapser, fan);
    for (uint32_t i = 0; i < fan->count; i++) {
        swap.triangles[i] = collapser->patch->triangles[fan->corners[i] / 3];
        swap.same_rim &= swap.triangles[i].material == swap.triangles[0].material &&
                         !collapser->welded->mesh->materials[swap.triangles[i].material].mask_bits;
    }
    for (uint32_t i = 0; i < trial->survivor_count; i++) {
        uint32_t corner = trial->survivors[i];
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
    trial.before.count = trial.after.count = trial.survivor_count = 0;
    trial.widened = trial.vanishing = false;
    if (place_survivors(&trial) && masks_hold(&trial) && witnesses_stay_near(&trial) && nothing_is_added(&trial) &&
        poses_hold(&trial) && collapser->shadow)
        shadow_holds(&trial);
    return trial.cost;
}
