#include "analysis/explain/explanation.h"

#include "analysis/explain/billing.h"
#include "base/memory.h"

static Account *member_account(Ledger *members, Ledger *groups, Names names) {
    Account *account = ledger_account(members, names.instance);
    const char *group = groups->names[names.group].key;
    account->regrouped |= account->group && account->group != group;
    account->group = account->regrouped ? members->names[names.instance].group : group;
    return account;
}

Payers payers_of(Explanation *explanation, Names names) {
    return (Payers){{member_account(&explanation->instances, &explanation->groups, names),
                     ledger_account(&explanation->groups, names.group), &explanation->all}};
}

Payers light_payers_of(Explanation *explanation, uint32_t light) {
    Names names = explanation->light_states[light].names;
    return (Payers){{member_account(&explanation->lights, &explanation->light_groups, names),
                     ledger_account(&explanation->light_groups, names.group)}};
}

LevelAccount *level_of(Account *light, int32_t level) {
    while (arrlen(light->light->levels) <= level)
        arrput(light->light->levels, (LevelAccount){0});
    return &light->light->levels[level];
}

static void follow_lights(Explanation *explanation, const Scene *scene, bool selected) {
    explanation->lights.of_lights = explanation->light_groups.of_lights = true;
    arrsetlen(explanation->light_states, arrlenu(scene->lights));
    for (uint32_t i = 0; i < arrlenu(scene->lights); i++) {
        const Light *light = &scene->lights[i];
        LightState *state = &explanation->light_states[i];
        state->band = band_of(scene, (Box){light->position, light->position});
        if (!scene->lights_changed)
            continue;
        state->names = (Names){ledger_name(&explanation->lights, light->id),
                               ledger_name(&explanation->light_groups, light->group)};
        explanation->lights.names[state->names.instance].group =
            explanation->light_groups.names[state->names.group].key;
        Payers payers = light_payers_of(explanation, i);
        for (int p = 0; p < LIGHT_PAYER_COUNT; p++) {
            LightFigures *figures = payers.at[p]->light;
            payers.at[p]->moves += selected && light->moved;
            figures->is_sun |= light->type == LIGHT_DIRECTIONAL;
            figures->range = MAX(figures->range, light->range);
            figures->lod_bias = MAX(figures->lod_bias, light->lod_bias);
        }
    }
}

// `serial` tells this redraw from earlier ones, and `alone` whether the account holds all that asked for it.
static void count_page(Account *account, Culprit culprit, uint64_t serial, bool alone, bool masked) {
    if (account->page_serial != serial) {
        account->page_serial = serial;
        account->page_reasons = 0;
        account->pages++;
        account->exclusive_pages += alone;
        account->masked_pages += masked;
    }
    for (uint32_t fresh = culprit.reasons & ~account->page_reasons; fresh; fresh &= fresh - 1)
        account->reasons[__builtin_ctz(fresh)]++;
    account->page_reasons |= culprit.reasons;
}

static void count_culprits(Explanation *explanation, const PageRecord *page, const Culprit *culprits) {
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
            count_page(payers.at[p], culprits[i], serial, alone[p], masked);
    }
}

static void count_request(Account *account, const PageRecord *page, bool frame_overflows) {
    LightFigures *light = account->light;
    LevelAccount *level = level_of(account, page->level);
    light->requested++;
    level->requested++;
    level->hits += page->state != PAGE_STATE_NEW && page->state != PAGE_STATE_OVERFLOW;
    light->overflow_demand += frame_overflows;
    light->overflow += page->state == PAGE_STATE_OVERFLOW;
    if (page->cause == COUNTER_COUNT)
        return;
    account->pages++;
    level->redrawn++;
    light->causes[page->cause - FIRST_CAUSE]++;
}

// `billing` is NULL in a frame that is not selected.
static void settle_pages(Explanation *explanation, const FrameResult *frame, const Billing *billing) {
    for (size_t i = 0; i < frame->page_count; i++) {
        const PageRecord *page = &frame->pages[i];
        const Culprit *culprits = culprits_settle(&explanation->culprits, page);
        const Culprit *occupants = culprits_oust(&explanation->culprits, page);
        if (!billing)
            continue;
        uint32_t light = frame->evidence->maps[frame->evidence->pages[i].mip_view / MAP_MIPS].light;
        Payers payers = light_payers_of(explanation, light);
        for (int p = 0; p < LIGHT_PAYER_COUNT; p++)
            count_request(payers.at[p], page, frame->stats.counters[COUNTER_PAGES_OVERFLOW] > 0);
        count_culprits(explanation, page, culprits);
        bill_page(billing, i, culprits, occupants);
    }
}

static void count_transforms(Explanation *explanation, const Scene *scene) {
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        const Instance *instance = &scene->instances[scene->changed[i]];
        if (!instance->alive || (instance->changes & (CHANGE_TRANSFORM | CHANGE_ADDED)) != CHANGE_TRANSFORM)
            continue;
        Payers payers = payers_of(explanation, explanation->culprits.handles[scene->changed[i]].now);
        for (int p = 0; p < PAYER_COUNT; p++)
            ++*(instance->changes & CHANGE_RESENT ? &payers.at[p]->resends : &payers.at[p]->moves);
    }
}

void explanation_add(Explanation *explanation, const Scene *scene, const FrameResult *frame) {
    const Evidence *evidence = frame->evidence;
    Culprits *culprits = &explanation->culprits;
    bool selected = totals_add(&explanation->totals, &explanation->selection, &explanation->frames_seen, &frame->stats);
    Billing billing = selected ? billing_begin(explanation, scene, frame) : (Billing){0};
    follow_lights(explanation, scene, selected);
    culprits_follow_scene(culprits, scene, &explanation->instances, &explanation->groups);
    culprits_add(culprits, scene, evidence->invalidators[BY_CHANGE], evidence->invalidator_counts[BY_CHANGE]);
    settle_pages(explanation, frame, selected ? &billing : NULL);
    culprits_add(culprits, scene, evidence->invalidators[BY_DRAWING], evidence->invalidator_counts[BY_DRAWING]);
    if (explanation->analyzes)
        reuse_add(&explanation->reuse, frame, selected);
    if (!selected)
        return;
    bill_draws(&billing);
    bill_projection(&billing);
    count_transforms(explanation, scene);
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        explanation->cause_triangles[cause] += evidence->cause_triangles[cause];
    if (explanation->analyzes)
        heat_map_follow_cameras(&explanation->heat, scene);
}

static void round_levels(Account *account) {
    Part *parts = NULL;
    for (size_t i = 0; i < arrlenu(account->light->levels); i++)
        arrput(parts, (Part){.amount = &account->light->levels[i].amount});
    round_parts(parts, account->amount.cost);
}

void explanation_finish(Explanation *explanation) {
    uint64_t total = explanation->totals.counters[COUNTER_WORK_COST];
    Ledger *ledgers[] = {&explanation->instances, &explanation->groups, &explanation->lights,
                         &explanation->light_groups};
    for (size_t i = 0; i < COUNT_OF(ledgers); i++)
        ledger_round(ledgers[i], total);
    Part *causes = NULL;
    for (size_t cause = 0; cause < COST_CAUSE_COUNT; cause++)
        arrput(causes, (Part){.amount = &explanation->causes[cause]});
    round_parts(causes, total);
    for (size_t i = 0; i < arrlenu(explanation->lights.accounts); i++)
        round_levels(&explanation->lights.accounts[i]);
    reuse_finish(&explanation->reuse);
    heat_map_finish(&explanation->heat, total);
}

uint64_t explanation_cost_of(const Explanation *explanation, uint64_t picoseconds) {
    uint64_t whole = 0;
    for (size_t cause = 0; cause < COST_CAUSE_COUNT; cause++)
        whole += explanation->causes[cause].picoseconds;
    return scaled(MIN(picoseconds, whole), explanation->totals.counters[COUNTER_WORK_COST], whole);
}

void explanation_free(Explanation *explanation) {
    ledger_free(&explanation->instances);
    ledger_free(&explanation->groups);
    ledger_free(&explanation->lights);
    ledger_free(&explanation->light_groups);
    culprits_free(&explanation->culprits);
    arrfree(explanation->light_states);
    arrfree(explanation->whereabouts);
    reuse_free(&explanation->reuse);
    heat_map_free(&explanation->heat);
}
