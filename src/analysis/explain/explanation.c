#include "analysis/explain/explanation.h"

#include "base/memory.h"
#include "common/pages.h"

bool totals_add(Totals *totals, const Selection *selection, uint64_t *frames_seen, const FrameStats *frame) {
    if (++*frames_seen <= selection->warmup || !selection_covers(selection, frame))
        return false;
    if (!totals->frames++)
        totals->first_frame = totals->peak_frame = frame->frame;
    totals->last_frame = frame->frame;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        totals->counters[id] += frame->counters[id];
    uint64_t requested = frame->counters[COUNTER_PAGES_REQUESTED];
    double bias = counter_value(frame, COUNTER_RESOLUTION_GLOBAL_BIAS);
    if (requested > totals->peak_requested) {
        totals->peak_requested = requested;
        totals->peak_frame = frame->frame;
    }
    totals->largest_pool = MAX(totals->largest_pool, frame->counters[COUNTER_PAGES_POOL]);
    totals->overflow_frames += frame->counters[COUNTER_PAGES_OVERFLOW] > 0;
    totals->overflow_demand += frame->counters[COUNTER_PAGES_OVERFLOW] ? requested : 0;
    totals->biased_frames += bias > 0;
    totals->peak_bias = MAX(totals->peak_bias, bias);
    totals->full_demand = MAX(totals->full_demand, (double)requested * exact_exp2(2 * bias));
    return true;
}

uint64_t totals_redrawn(const Totals *totals) {
    return totals->counters[COUNTER_PAGES_NEW] + totals->counters[COUNTER_PAGES_DYNAMIC_INVALIDATED];
}

uint64_t totals_triangles(const Totals *totals) {
    return totals->counters[COUNTER_WORK_STATIC_TRIANGLES] + totals->counters[COUNTER_WORK_DYNAMIC_TRIANGLES];
}

double totals_ms_per_frame(const Totals *totals) {
    double stored = (double)totals->counters[COUNTER_TIME_SHADOW_MS];
    return stored / counter_table[COUNTER_TIME_SHADOW_MS].scale / (double)MAX(totals->frames, 1);
}

static LightAccount *light_account(Explanation *explanation, const char *id) {
    if (!explanation->lights)
        sh_new_arena(explanation->lights);
    if (shgeti(explanation->lights, id) < 0)
        shputs(explanation->lights, (LightAccount){.key = (char *)id});
    return shgetp(explanation->lights, id);
}

static void follow_lights(Explanation *explanation, const Scene *scene, bool selected) {
    for (size_t i = 0; i < arrlenu(scene->lights) && scene->lights_changed; i++) {
        const Light *light = &scene->lights[i];
        LightAccount *account = light_account(explanation, light->id);
        if (selected && light->moved) {
            account->moves++;
            account->turned_degrees += degrees_between(account->direction, light->direction);
        }
        account->is_sun = light->type == LIGHT_DIRECTIONAL;
        account->direction = light->direction;
    }
}

static Account *instance_account(Explanation *explanation, Names names) {
    Account *account = ledger_account(&explanation->instances, names.instance);
    account->group = explanation->groups.names[names.group].key;
    return account;
}

enum { PAYER_COUNT = 3 };

typedef struct {
    Account *at[PAYER_COUNT];
} Payers;

static Payers payers_of(Explanation *explanation, Names names) {
    return (Payers){
        {instance_account(explanation, names), ledger_account(&explanation->groups, names.group), &explanation->all}};
}

// `serial` tells this redraw from earlier ones, and `alone` whether the account holds all that asked for it.
static void charge(Account *account, Culprit culprit, uint64_t serial, bool alone, bool masked) {
    if (account->page_serial != serial) {
        account->page_serial = serial;
        account->page_reasons = 0;
        account->pages++;
        account->exclusive_pages += alone;
        account->masked_pages += masked;
    }
    if (culprit.reasons >> REASON_WIND & 1) {
        bool counted = account->page_reasons >> REASON_WIND & 1;
        account->wind_bands[account->page_band] -= counted;
        account->page_band = counted ? MIN(account->page_band, culprit.band) : culprit.band;
        account->wind_bands[account->page_band]++;
    }
    for (uint32_t fresh = culprit.reasons & ~account->page_reasons; fresh; fresh &= fresh - 1) {
        account->reasons[__builtin_ctz(fresh)]++;
        account->masked_reasons[__builtin_ctz(fresh)] += masked;
    }
    account->page_reasons |= culprit.reasons;
}

static void blame(Explanation *explanation, const PageRecord *page, const Culprit *culprits) {
    size_t count = arrlenu(culprits);
    bool avoidable = !(page->flags & REQUEST_FORCED);
    bool masked = page->flags & REQUEST_MASKED && page->state == PAGE_STATE_DYNAMIC_INVALIDATED;
    bool alone[PAYER_COUNT] = {avoidable && count == 1, avoidable, avoidable};
    for (size_t i = 1; i < count; i++)
        alone[1] &= culprits[i].names.group == culprits[0].names.group;
    explanation->shared_pages += count > 1;
    uint64_t serial = explanation->all.pages + 1;
    for (size_t i = 0; i < count; i++) {
        Payers payers = payers_of(explanation, culprits[i].names);
        for (int p = 0; p < PAYER_COUNT; p++)
            charge(payers.at[p], culprits[i], serial, alone[p], masked);
    }
}

static void count_request(LightAccount *light, const PageRecord *page, bool frame_overflows) {
    light->requested++;
    light->overflow_demand += frame_overflows;
    light->overflow += page->state == PAGE_STATE_OVERFLOW;
    if (page->cause == COUNTER_COUNT)
        return;
    light->pages++;
    light->causes[page->cause - FIRST_CAUSE]++;
}

static void settle_pages(Explanation *explanation, const FrameResult *frame, bool selected) {
    LightAccount *light = NULL;
    for (size_t i = 0; i < frame->page_count; i++) {
        const PageRecord *page = &frame->pages[i];
        const Culprit *culprits = culprits_settle(&explanation->culprits, page);
        if (!selected)
            continue;
        if (!light || page->light != page[-1].light)
            light = light_account(explanation, page->light);
        count_request(light, page, frame->stats.counters[COUNTER_PAGES_OVERFLOW] > 0);
        blame(explanation, page, culprits);
    }
}

static void count_work(Explanation *explanation, const Scene *scene, const Evidence *evidence) {
    uint64_t *by_map = NEW_ARRAY(uint64_t, arrlenu(evidence->map_lights));
    for (size_t i = 0; i < evidence->work_count; i++) {
        DrawWork work = evidence->work[i];
        if (!work.triangles)
            continue;
        by_map[work.mip_view / MAP_MIPS] += work.triangles;
        Payers payers = payers_of(explanation, explanation->culprits.handles[work.instance].now);
        for (int p = 0; p < PAYER_COUNT; p++) {
            payers.at[p]->triangles += work.triangles;
            payers.at[p]->non_nanite_triangles += scene->instances[work.instance].nanite ? 0 : work.triangles;
            payers.at[p]->large_jobs += work.large_jobs;
        }
    }
    for (size_t map = 0; map < arrlenu(evidence->map_lights); map++)
        if (by_map[map])
            light_account(explanation, evidence->map_lights[map])->triangles += by_map[map];
    free(by_map);
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        explanation->cause_triangles[cause] += evidence->cause_triangles[cause];
}

static void count_resends(Explanation *explanation, const Scene *scene) {
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        const Instance *instance = &scene->instances[scene->changed[i]];
        if (!instance->alive || (instance->changes & (CHANGE_RESENT | CHANGE_ADDED)) != CHANGE_RESENT)
            continue;
        Payers payers = payers_of(explanation, explanation->culprits.handles[scene->changed[i]].now);
        for (int p = 0; p < PAYER_COUNT; p++)
            payers.at[p]->resends++;
    }
}

void explanation_add(Explanation *explanation, const Scene *scene, const FrameResult *frame) {
    const Evidence *evidence = frame->evidence;
    Culprits *culprits = &explanation->culprits;
    bool selected = totals_add(&explanation->totals, &explanation->selection, &explanation->frames_seen, &frame->stats);
    follow_lights(explanation, scene, selected);
    culprits_follow_scene(culprits, scene, &explanation->instances, &explanation->groups);
    culprits_add(culprits, scene, evidence->invalidators[BY_CHANGE], evidence->invalidator_counts[BY_CHANGE]);
    settle_pages(explanation, frame, selected);
    culprits_add(culprits, scene, evidence->invalidators[BY_DRAWING], evidence->invalidator_counts[BY_DRAWING]);
    if (!selected)
        return;
    explanation->instances.uncached = explanation->groups.uncached =
        explanation->totals.counters[COUNTER_CAUSES_CACHE_OFF] > 0;
    count_work(explanation, scene, evidence);
    count_resends(explanation, scene);
}

void explanation_free(Explanation *explanation) {
    ledger_free(&explanation->instances);
    ledger_free(&explanation->groups);
    shfree(explanation->lights);
    culprits_free(&explanation->culprits);
}

static int compare_lights(const void *left, const void *right, void *by_overflow) {
    const LightAccount *a = *(const LightAccount *const *)left, *b = *(const LightAccount *const *)right;
    if (*(const bool *)by_overflow && a->overflow_demand != b->overflow_demand)
        return a->overflow_demand > b->overflow_demand ? -1 : 1;
    if (a->pages != b->pages)
        return a->pages > b->pages ? -1 : 1;
    if (a->triangles != b->triangles)
        return a->triangles > b->triangles ? -1 : 1;
    return strverscmp(a->key, b->key);
}

const LightAccount **explanation_rank_lights(const Explanation *explanation, bool by_overflow) {
    const LightAccount **ranked = NULL;
    for (size_t i = 0; i < shlenu(explanation->lights); i++)
        if (!by_overflow || explanation->lights[i].overflow_demand)
            arrput(ranked, &explanation->lights[i]);
    if (ranked)
        qsort_r(ranked, arrlenu(ranked), sizeof *ranked, compare_lights, &by_overflow);
    return ranked;
}
