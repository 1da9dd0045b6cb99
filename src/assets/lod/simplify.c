// Sweeps over a patch's sites, collapsing those that keep it within a limit, and raises the limit until half of the
// triangles are gone. A view cares for the worst distance alone, so the order within a sweep matters little.
// meshoptimizer's simplifier is not used: it reports a mean distance, far too low where a thin part collapses, and it
// stalls on meshes of many open pieces.
#include "assets/floats.h"
#include "assets/lod/collapse.h"
#include "base/memory.h"

// Of the squared limit, from one sweep to the next.
#define LIMIT_GROWTH 1.44
// Halfway to its goal, or a quarter of the way if its shadow holds it back, a patch stops short rather than let its
// cost grow by more than this.
#define LATE_GROWTH 2
// What is kept of a patch that shares no site, as at the top of a graph. Those levels are small, and much used.
#define LATE_SHARE 0.7
#define LAST_SHARE 0.85
enum { LAST_TRIANGLES = 64 };
// Collapses are measured only when this share of the quadric's estimate is within the limit. That saves time, and
// keeps outlines from creeping over many steps.
#define ESTIMATE_SHARE 0.5
// No error is smaller than this share of a patch's size, which rounding could hide.
#define ERROR_FLOOR 1e-6

typedef struct {
    uint32_t site;
    double estimate;
} Target;

typedef struct {
    double cost;    // collapsing it costs at least this, as its fan now is
    uint32_t sweep; // the last in which its fan changed
} Outlook;

typedef struct {
    Collapser collapser;
    Outlook *outlooks;
    uint32_t sweep, last_mark;
    double limit;
} Simplifier;

// The fan's other sites.
static uint32_t list_targets(Simplifier *simplifier, const Fan *fan, Target *targets) {
    Collapser *collapser = &simplifier->collapser;
    uint32_t mark = ++simplifier->last_mark;
    uint32_t count = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        for (int end = 0; end < 2; end++) {
            uint32_t site = end ? fan->thirds[i] : fan->seconds[i];
            targets[count].site = site;
            count += collapser->sites[site].mark != mark;
            collapser->sites[site].mark = mark;
        }
    }
    const Quadric *quadric = &collapser->quadrics[fan->site];
    double scale = quadric->weight > 0 ? ESTIMATE_SHARE / quadric->weight : 0;
    for (uint32_t i = 0; i < count; i++)
        targets[i].estimate = scale * quadric_sum(quadric, site_offset(collapser, targets[i].site));
    return count;
}

// Brings it to the front.
static Target likeliest(Target *targets, uint32_t count) {
    uint32_t best = 0;
    double least = targets[0].estimate;
    for (uint32_t i = 1; i < count; i++) {
        best += (i - best) * (targets[i].estimate < least);
        least = MIN(least, targets[i].estimate);
    }
    Target target = targets[best];
    targets[best] = targets[0];
    return targets[0] = target;
}

// Collapses the site if it can. Returns what that would cost at least, if it could not.
static double try_site(Simplifier *simplifier, uint32_t site) {
    Collapser *collapser = &simplifier->collapser;
    Fan fan;
    if (collapser->sites[site].locked || !gather_fan(collapser, site, &fan))
        return INFINITY;
    Target targets[2 * MAX_FAN];
    uint32_t count = list_targets(simplifier, &fan, targets);
    double least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        Target target = likeliest(targets + i, count - i);
        if (target.estimate > simplifier->limit)
            return MIN(least, target.estimate);
        double cost = collapse_cost(collapser, &fan, target.site, simplifier->limit);
        if (cost <= simplifier->limit) {
            collapse(collapser, &fan, target.site);
            collapser->worst = cost;
            for (uint32_t k = 0; k < count; k++)
                simplifier->outlooks[targets[k].site] = (Outlook){0, simplifier->sweep};
            return INFINITY;
        }
        least = MIN(least, cost);
    }
    return least;
}

// Neighbours of a collapse wait for the next sweep, which thins the patch evenly. Returns the least cost left.
static double sweep(Simplifier *simplifier, uint32_t fewest_triangles) {
    simplifier->sweep++;
    const Collapser *collapser = &simplifier->collapser;
    for (uint32_t site = 0; site < collapser->site_count && collapser->live_count > fewest_triangles; site++) {
        Outlook *outlook = &simplifier->outlooks[site];
        if (outlook->cost <= simplifier->limit && outlook->sweep != simplifier->sweep)
            outlook->cost = try_site(simplifier, site);
    }
    double least = INFINITY;
    for (uint32_t site = 0; site < collapser->site_count; site++)
        least = MIN(least, simplifier->outlooks[site].cost);
    return least;
}

// A locked site holds on to about one triangle, so only the others can be halved.
static uint32_t goal_for(const Collapser *collapser) {
    uint32_t locked = 0;
    for (uint32_t site = 0; site < collapser->site_count; site++)
        locked += collapser->sites[site].locked;
    if (locked == 0 && !collapser->patch->hurried)
        return (uint32_t)(collapser->live_count * (collapser->live_count > LAST_TRIANGLES ? LATE_SHARE : LAST_SHARE));
    return (collapser->live_count + MIN(locked, collapser->live_count)) / 2;
}

static double least_cost(const Collapser *collapser) {
    double reach = 0;
    for (uint32_t site = 0; site < collapser->site_count; site++) {
        Vec3 offset = site_offset(collapser, site);
        reach = MAX(reach, vec3_dot(offset, offset));
    }
    return fmax(reach * ERROR_FLOOR * ERROR_FLOOR, SMALLEST_FLOAT * SMALLEST_FLOAT);
}

static void approach_goal(Simplifier *simplifier, uint32_t goal) {
    const Collapser *collapser = &simplifier->collapser;
    double ceiling = 16 * MAX_COORDINATE * MAX_COORDINATE;
    uint32_t enough = collapser->live_count - (collapser->live_count - goal) / (collapser->shadow ? 4 : 2);
    while (collapser->live_count > goal && simplifier->limit <= ceiling) {
        uint32_t before = collapser->live_count;
        double least = sweep(simplifier, goal);
        if (collapser->live_count <= enough && !collapser->patch->hurried)
            ceiling = fmin(ceiling, collapser->worst * LATE_GROWTH);
        // While sweeps still take much, the limit can stay.
        if ((before - collapser->live_count) * 8 < before)
            simplifier->limit = fmax(simplifier->limit * LIMIT_GROWTH, least);
    }
}

static void take_free_collapses(Simplifier *simplifier, uint32_t fewest_triangles) {
    simplifier->limit = simplifier->collapser.worst;
    for (double least = 0; least <= simplifier->limit && simplifier->collapser.live_count > fewest_triangles;)
        least = sweep(simplifier, fewest_triangles);
}

bool simplify_patch(const WeldedMesh *welded, const bool *locked, Patch *patch, PatchShadow *shadow) {
    uint32_t count_before = patch->triangle_count;
    Simplifier simplifier = {.collapser = collapser_begin(welded, locked, patch, shadow)};
    Collapser *collapser = &simplifier.collapser;
    simplifier.outlooks = NEW_ARRAY(Outlook, collapser->site_count);
    simplifier.limit = collapser->worst = fmax(collapser->worst, least_cost(collapser));
    uint32_t goal = goal_for(collapser);
    approach_goal(&simplifier, goal);
    take_free_collapses(&simplifier, goal / 2);
    patch->error = sqrt(collapser->worst);
    free(simplifier.outlooks);
    collapser_finish(collapser);
    return patch->triangle_count > 0 && patch->triangle_count < count_before;
}
