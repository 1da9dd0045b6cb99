#include "analysis/explain/billing.h"

#include "base/memory.h"
#include "stats/cost.h"

#include <math.h>
#include <string.h>

// An instance that invalidates a static layer does so for none of these.
static const uint32_t DYNAMIC_REASONS = 1 << REASON_DEFORMATION | 1 << REASON_WIND;

static uint64_t cost_of(const Billing *billing, Work work) {
    return work_picoseconds(work) + (uint64_t)(work.masked_texels * billing->passed_per_test);
}

Billing billing_begin(Explanation *explanation, const Scene *scene, const FrameResult *frame) {
    const uint64_t *counters = frame->stats.counters;
    Billing billing = {explanation, scene, .frame = frame};
    uint64_t drawing = 0, found = 0, tests = 0, finished = 0;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (is_cost_of_projection(id) && explanation->projects)
            billing.projection += counters[id] * cost_weight(id);
        if (strcmp(counter_table[id].group, "work") == 0 && id != COUNTER_WORK_HZB_PAGES)
            drawing += counters[id] * cost_weight(id);
    }
    for (size_t i = 0; i < frame->page_count; i++) {
        const Work *layers = frame->evidence->pages[i].layers;
        found += work_picoseconds(layers[0]) + work_picoseconds(layers[1]);
        tests += (uint64_t)layers[0].masked_texels + layers[1].masked_texels;
        finished += !!(frame->pages[i].flags & REQUEST_FINISH);
    }
    billing.hzb_share = scaled(counters[COUNTER_WORK_HZB_PAGES], COST_OF_HZB, finished);
    billing.passed_per_test = tests && drawing > found ? (double)(drawing - found) / (double)tests : 0;
    return billing;
}

// `band` is that of its origin. The cause is the caller's to bill.
static void bill_accounts(Explanation *explanation, Names names, Reason reason, uint8_t band, uint64_t cost) {
    Payers payers = payers_of(explanation, names);
    for (int p = 0; p < PAYER_COUNT; p++) {
        payers.at[p]->amount.picoseconds += cost;
        payers.at[p]->reason_costs[reason] += cost;
        payers.at[p]->wind_costs[band] += reason == REASON_WIND ? cost : 0;
    }
}

static void bill_instance(Explanation *explanation, Names names, Reason reason, uint8_t band, uint64_t cost) {
    bill_accounts(explanation, names, reason, band, cost);
    explanation->causes[cause_of_reason(reason)].picoseconds += cost;
}

static void bill_nobody(Explanation *explanation, Ownerless kind, size_t cause, uint64_t cost) {
    ledger_ownerless(&explanation->instances, kind)->amount.picoseconds += cost;
    ledger_ownerless(&explanation->groups, kind)->amount.picoseconds += cost;
    explanation->causes[cause].picoseconds += cost;
}

// The reasons for which a culprit shares in a redraw, perhaps none.
static uint32_t reasons_to_pay(Culprit culprit, const PageRecord *page) {
    if (page->state != PAGE_STATE_STATIC_INVALIDATED)
        return culprit.reasons;
    return culprit.reasons & (culprit.of_static_layer ? ~DYNAMIC_REASONS : 1 << REASON_LOD_DELTA);
}

// Returns whether any of them pays.
static bool bill_culprits(Explanation *explanation, const PageRecord *page, const Culprit *culprits, uint64_t cost) {
    uint64_t count = 0;
    for (size_t i = 0; i < arrlenu(culprits); i++)
        count += reasons_to_pay(culprits[i], page) != 0;
    for (size_t i = 0; count && i < arrlenu(culprits); i++) {
        uint32_t reasons = reasons_to_pay(culprits[i], page);
        if (reasons)
            bill_instance(explanation, culprits[i].names, (Reason)__builtin_ctz(reasons), culprits[i].band,
                          cost / count);
    }
    return count;
}

// As allocate/commit.comp and finish/merge.comp count it.
static uint64_t upkeep_of(const Billing *billing, uint32_t flags, bool draws_static) {
    uint64_t start = flags & REQUEST_REDRAW_STATIC ? COST_OF_CLEAR : COST_OF_SEED;
    return (flags & REQUEST_CLEAR_STATIC ? COST_OF_CLEAR : 0) + (flags & REQUEST_START_DYNAMIC ? start : 0) +
           (flags & REQUEST_CLEAR_STATIC || draws_static ? COST_OF_MERGE : 0) +
           (flags & REQUEST_FINISH ? billing->hzb_share : 0);
}

// A small mover falls between the samples of a coarse page.
static void add_heat(HeatMap *heat, const MapEvidence *map, const PageWork *work, const Culprit *movers,
                     uint64_t cost) {
    size_t count = page_shows_dynamic_casters(work) ? 0 : arrlenu(movers);
    for (size_t i = 0; i < count; i++)
        heat_map_add_point(heat, movers[i].x, movers[i].z, cost / count);
    if (!count)
        heat_map_add_page(heat, map, work, cost);
}

void bill_page(const Billing *billing, size_t index, const Culprit *culprits, const Culprit *occupants) {
    Explanation *explanation = billing->explanation;
    const PageRecord *page = &billing->frame->pages[index];
    const PageWork *work = &billing->frame->evidence->pages[index];
    uint64_t static_layer = cost_of(billing, work->layers[LAYER_STATIC]);
    uint64_t drawing = static_layer + cost_of(billing, work->layers[LAYER_DYNAMIC]);
    uint64_t upkeep = upkeep_of(billing, page->flags, static_layer > 0), cost = drawing + upkeep;
    if (!cost)
        return;
    size_t cause = page->cause == COUNTER_COUNT ? CAUSE_CACHED : page->cause - FIRST_CAUSE;
    // The drawn instances pay for the rest, in bill_draws().
    bool invalidated = IS_CAUSED_BY_INSTANCES(page->cause), masked = page->cause == COUNTER_CAUSES_RECEIVER_MASK;
    uint64_t shared = upkeep + (invalidated ? static_layer : 0);
    if (masked && page->flags & REQUEST_START_DYNAMIC && bill_culprits(explanation, page, occupants, COST_OF_SEED))
        shared -= COST_OF_SEED;
    if (shared && !bill_culprits(explanation, page, culprits, shared))
        bill_nobody(explanation, OWNERLESS_UPKEEP, cause, shared);
    explanation->causes[cause].picoseconds += invalidated || masked ? 0 : drawing;
    explanation->masked_picoseconds += masked ? cost : 0;

    const MapEvidence *map = &billing->frame->evidence->maps[work->mip_view / MAP_MIPS];
    Payers lights = light_payers_of(explanation, map->light);
    for (int p = 0; p < LIGHT_PAYER_COUNT; p++) {
        lights.at[p]->amount.picoseconds += cost;
        lights.at[p]->band_costs[explanation->light_states[map->light].band] += cost;
        lights.at[p]->light->cause_picoseconds[cause] += cost;
        level_of(lights.at[p], page->level)->amount.picoseconds += cost;
    }
    const Culprit *movers = masked ? occupants : page->state == PAGE_STATE_DYNAMIC_INVALIDATED ? culprits : NULL;
    if (explanation->analyzes)
        add_heat(&explanation->heat, map, work, movers, cost);
}

// An instance has many draws in a frame.
static Whereabouts whereabouts_of(const Billing *billing, uint32_t handle) {
    Explanation *explanation = billing->explanation;
    const Scene *scene = billing->scene;
    while (arrlenu(explanation->whereabouts) <= handle)
        arrput(explanation->whereabouts, (Whereabouts){0});
    Whereabouts *known = &explanation->whereabouts[handle];
    if (known->frame == explanation->frames_seen)
        return *known;
    const Affine *transform = &scene->instances[handle].transform;
    Box box = box_transformed(scene->meshes[scene->instances[handle].mesh].mesh->bounds, transform);
    Vec3 size = vec3_sub(box.max, box.min);
    return *known = (Whereabouts){explanation->frames_seen, MAX(size.x, MAX(size.y, size.z)), band_of(scene, box),
                                  band_of(scene, (Box){transform->origin, transform->origin})};
}

static double wind_reach(const Wind *wind) {
    return wind->amplitude == 0 ? 0 : wind->always_evaluate ? INFINITY : wind->disable_distance;
}

static void count_drawing(const Billing *billing, const DrawWork *work, Whereabouts where, uint64_t cost) {
    Explanation *explanation = billing->explanation;
    const Instance *instance = &billing->scene->instances[work->instance];
    uint64_t masked = (uint64_t)work->masked_triangles * COST_OF_MASKED_TRIANGLE +
                      (uint64_t)(work->masked_texels * (COST_OF_MASKED_TEXEL + billing->passed_per_test));
    Payers payers = payers_of(explanation, explanation->culprits.handles[work->instance].now);
    for (int p = 0; p < PAYER_COUNT; p++) {
        Account *account = payers.at[p];
        account->band_costs[where.band] += cost;
        account->wind_reach = MAX(account->wind_reach, wind_reach(&instance->wind));
        account->width = MAX(account->width, where.width);
        account->triangle_cost += (uint64_t)work->triangles * COST_OF_TRIANGLE;
        account->masked_cost += masked;
        account->triangles += work->triangles;
        account->non_nanite_triangles += instance->nanite ? 0 : work->triangles;
        account->non_nanite_draws += !instance->nanite;
        account->large_jobs += !!(work->flags & WORK_LARGE_JOB);
    }
    payers = light_payers_of(explanation, billing->frame->evidence->maps[work->mip_view / MAP_MIPS].light);
    for (int p = 0; p < LIGHT_PAYER_COUNT; p++)
        payers.at[p]->triangles += work->triangles;
}

void bill_draws(const Billing *billing) {
    Explanation *explanation = billing->explanation;
    const Evidence *evidence = billing->frame->evidence;
    for (size_t i = 0; i < evidence->draw_count; i++) {
        const DrawWork *work = &evidence->draws[i];
        if (!work->triangles)
            continue;
        const HandleNames *handle = &explanation->culprits.handles[work->instance];
        Whereabouts where = whereabouts_of(billing, work->instance);
        Reason reason = reason_to_be_dynamic(&billing->scene->instances[work->instance], work->flags);
        uint64_t invalidated = cost_of(billing, work->on_invalidated), masked = cost_of(billing, work->on_masked),
                 others = cost_of(billing, work->on_others);
        if (invalidated)
            bill_instance(explanation, handle->now, reason == REASON_DRAWN ? handle->last_change : reason,
                          where.origin_band, invalidated);
        if (masked)
            bill_instance(explanation, handle->now, reason, where.origin_band, masked);
        if (others) // bill_page() has billed their pages' causes
            bill_accounts(explanation, handle->now, REASON_DRAWN, 0, others);
        count_drawing(billing, work, where, invalidated + masked + others);
    }
}

void bill_projection(const Billing *billing) {
    Explanation *explanation = billing->explanation;
    if (!billing->projection)
        return;
    bill_nobody(explanation, OWNERLESS_PROJECTION, CAUSE_PROJECTION, billing->projection);
    ledger_ownerless(&explanation->lights, OWNERLESS_PROJECTION)->amount.picoseconds += billing->projection;
    ledger_ownerless(&explanation->light_groups, OWNERLESS_PROJECTION)->amount.picoseconds += billing->projection;
    explanation->heat.elsewhere.picoseconds += billing->projection;
}
