#include "analysis/explain/suspect_kinds.h"

#include "base/memory.h"

// A mesh with fewer triangles gains nothing from levels of detail.
#define DETAILED_TRIANGLES 500
// A cure by distance needs this share of the cost to arise far away: for LODs so many widths, or else so many metres.
#define FAR_SHARE 0.25
#define LOD_WIDTHS 2
#define LEAST_DRAW_DISTANCE 20
// What is wider, in metres, is taken for the level itself, which must be seen and must cast.
#define WIDEST_PROP 100

// Costs

static uint64_t cost_of_reason(const Kind *kind, const Account *account) {
    return account->reason_costs[kind->reason];
}

// What invalidates pages has a finding for that, with the same cures.
static bool is_still(const Account *account) {
    return 2 * account->reason_costs[REASON_DRAWN] >= account->amount.picoseconds;
}

static uint64_t cost_of_masks(const Kind *kind, const Account *account) {
    (void)kind;
    return is_still(account) && account->masked_cost > account->triangle_cost
               ? account->masked_cost + account->triangle_cost
               : 0;
}

static uint64_t cost_of_triangles(const Kind *kind, const Account *account) {
    return is_still(account) && !cost_of_masks(kind, account) ? account->masked_cost + account->triangle_cost : 0;
}

static uint64_t cost_of_moving(const Account *account) {
    return account->moves ? account->light->cause_picoseconds[COUNTER_CAUSES_LIGHT_MOVED - FIRST_CAUSE] : 0;
}

static uint64_t cost_of_moving_sun(const Kind *kind, const Account *account) {
    (void)kind;
    return account->light->is_sun ? cost_of_moving(account) : 0;
}

static uint64_t cost_of_moving_lamp(const Kind *kind, const Account *account) {
    (void)kind;
    return account->light->is_sun ? 0 : cost_of_moving(account);
}

// All of its cost, unless the pool or the cache's settings are to blame for most of that.
static uint64_t cost_of_still_lamp(const Kind *kind, const Account *account) {
    (void)kind;
    static const CounterId of_settings[] = {COUNTER_CAUSES_CACHE_OFF, COUNTER_CAUSES_POOL_RESET, COUNTER_CAUSES_EVICTED,
                                            COUNTER_CAUSES_EXPIRED};
    uint64_t excused = 0;
    for (size_t i = 0; i < COUNT_OF(of_settings); i++)
        excused += account->light->cause_picoseconds[of_settings[i] - FIRST_CAUSE];
    bool is_still_lamp = !account->ownerless && !account->light->is_sun && !account->moves;
    return is_still_lamp && 2 * excused < account->amount.picoseconds ? account->amount.picoseconds : 0;
}

// Cures

static bool is_any(const Account *account) {
    return account;
}

static bool is_dispensable(const Account *account) {
    return account->width <= WIDEST_PROP;
}

static bool stays_put(const Account *account) {
    return !account->moves;
}

static bool only_resends(const Account *account) {
    return !account->moves && !account->reasons[REASON_DEFORMATION] && !account->reasons[REASON_WIND];
}

static bool is_drawn_whole(const Account *account) {
    return 2 * account->non_nanite_triangles > account->triangles &&
           account->non_nanite_triangles >= DETAILED_TRIANGLES * account->non_nanite_draws;
}

static bool suits_nanite(const Account *account) {
    return is_drawn_whole(account) && !account->reasons[REASON_DEFORMATION];
}

static bool suits_lods(const Account *account) {
    uint64_t whole = 0, far = 0;
    for (int band = 0; band < BAND_COUNT; band++) {
        whole += account->band_costs[band];
        far += band_metres(band) >= LOD_WIDTHS * account->width ? account->band_costs[band] : 0;
    }
    return is_drawn_whole(account) && (double)far > FAR_SHARE * (double)whole;
}

// The last mip cannot get coarser.
static bool has_finer_mips(const Account *account) {
    const LevelAccount *levels = account->light->levels;
    return arrlenu(levels) < MAP_MIPS || 2 * levels[MAP_MIPS - 1].amount.picoseconds < account->amount.picoseconds;
}

// Adds nothing if it suits none of the suspects. It takes over `text`.
static void suggest_for(const Case *found, bool (*suits)(const Account *account), const char *fields, char *text) {
    const Account **chosen = NULL;
    for (size_t i = 0; i < arrlenu(found->suspects); i++)
        if (suits(found->suspects[i]))
            arrput(chosen, found->suspects[i]);
    if (chosen)
        arrput(found->advice->cures, cure_by_fields(text, chosen, found->members, found->groups, fields));
    else
        free(text);
    arrfree(chosen);
}

static void suggest_setting(const Case *found, SettingId id, const char *value, const char *text) {
    arrput(found->advice->cures, cure_by_setting(copy_text(text), id, value));
}

// The greatest distance beyond which over `share` of the suspects' cost arises, or 0.
static double distance_of(const Case *found, bool of_wind, double share) {
    uint64_t bands[BAND_COUNT] = {0}, whole = 0, beyond = 0;
    for (size_t i = 0; i < arrlenu(found->suspects); i++) {
        for (int band = 0; band < BAND_COUNT; band++) {
            uint64_t cost = (of_wind ? found->suspects[i]->wind_costs : found->suspects[i]->band_costs)[band];
            bands[band] += cost;
            whole += cost;
        }
    }
    int band = BAND_COUNT;
    while (band > 0 && (double)beyond <= share * (double)whole)
        beyond += bands[--band];
    return band_metres(band);
}

static void suggest_less_drawing(const Case *found) {
    double distance = distance_of(found, false, FAR_SHARE), least = LEAST_DRAW_DISTANCE;
    for (size_t i = 0; found->kind->of_lights && i < arrlenu(found->suspects); i++)
        least = MAX(least, found->suspects[i]->light->range);
    char *fields = format_text("draw_distance=%g", distance);
    if (distance >= least)
        suggest_for(found, is_dispensable, fields, format_text("Set a draw distance of %g m.", distance));
    free(fields);
    suggest_for(found, is_dispensable, "cast_shadow=false", copy_text("If the shadows can be spared, cast none."));
}

static void suggest_less_detail(const Case *found) {
    suggest_for(found, suits_lods, "auto_lods=true", copy_text("Give the detailed meshes LODs."));
    suggest_for(found, suits_nanite, "nanite=true", copy_text("Enable Nanite on the detailed meshes."));
}

static void suggest_less_geometry(const Case *found) {
    suggest_less_detail(found);
    suggest_less_drawing(found);
}

static void cure_always(const Case *found) {
    suggest_for(found, is_any, "invalidation=auto", copy_text("Set the invalidation mode to auto."));
}

static void cure_deformation(const Case *found) {
    suggest_for(
        found, stays_put, "invalidation=rigid",
        copy_text("If the shadows of what stays in place may stand still, set its invalidation mode to rigid."));
    suggest_less_geometry(found);
}

// A disable distance is never raised.
static void suggest_shorter_wind(const Case *found) {
    double distance = distance_of(found, true, 0.5);
    Case reaching = *found;
    reaching.suspects = NULL;
    for (size_t i = 0; distance > 0 && i < arrlenu(found->suspects); i++)
        if (found->suspects[i]->wind_reach > distance)
            arrput(reaching.suspects, found->suspects[i]);
    char *fields = format_text("wpo.disable_distance=%g,wpo.always_evaluate=false", distance);
    suggest_for(&reaching, is_any, fields,
                format_text("Most of it arises beyond %g m: disable the wind from there.", distance));
    free(fields);
    arrfree(reaching.suspects);
}

static void cure_wind(const Case *found) {
    if (adviser_blames_mask(found->adviser))
        suggest_no_masks(found->advice);
    suggest_shorter_wind(found);
    suggest_for(found, stays_put, "invalidation=rigid",
                copy_text("If the shadows may stand still, set the invalidation mode to rigid."));
    suggest_less_detail(found);
    if (!found->advice->cures)
        suggest_less_drawing(found);
}

static void cure_resends(const Case *found) {
    const char *text =
        "Set a transform only when it differs, or make the invalidation mode static for what never moves.";
    suggest_for(found, only_resends, "invalidation=static", copy_text(text));
    if (!found->advice->cures)
        arrput(found->advice->cures, cure_by_hand(copy_text("Set a transform only when it differs.")));
}

static void cure_lod_delta(const Case *found) {
    suggest_for(found, is_any, "resident_lod=0",
                copy_text("Keep all detail resident, or limit DeferredInvalidationBudget."));
}

static void cure_triangles(const Case *found) {
    uint64_t triangles = 0, non_nanite = 0;
    for (size_t i = 0; i < arrlenu(found->suspects); i++) {
        triangles += found->suspects[i]->triangles;
        non_nanite += found->suspects[i]->non_nanite_triangles;
    }
    if (2 * non_nanite < triangles)
        suggest_setting(found, SETTING_SHADOW_NANITE_LOD_BIAS,
                        adviser_setting(found->adviser, SETTING_SHADOW_NANITE_LOD_BIAS, 1, 1).text,
                        "Draw all Nanite casters one step coarser.");
    suggest_less_geometry(found);
}

static void suggest_light_policies(const Case *found) {
    const char *policy = settings_text(found->adviser->settings, SETTING_SIM_LIGHT_POLICY);
    if (!text_equal(policy, "stagger"))
        suggest_setting(found, SETTING_SIM_LIGHT_POLICY, "stagger", "Let the shadows of moving lights follow in turn.");
    if (!text_equal(policy, "step"))
        suggest_setting(found, SETTING_SIM_LIGHT_POLICY, "step", "Let the shadows of moving lights follow in steps.");
}

static void cure_moving_sun(const Case *found) {
    SettingId bias = SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL_MOVING;
    suggest_light_policies(found);
    suggest_setting(found, bias, adviser_setting(found->adviser, bias, 1, 1).text,
                    "Halve the resolution of a sun while it moves.");
}

static void cure_still_lamps(const Case *found) {
    double bias = 0;
    for (size_t i = 0; i < arrlenu(found->suspects); i++)
        bias = MAX(bias, found->suspects[i]->light->lod_bias);
    char *fields = format_text("lod_bias=%g", bias + 1);
    suggest_for(found, has_finer_mips, fields, copy_text("Halve the shadows' resolution."));
    free(fields);
    suggest_less_drawing(found);
}

static void cure_moving_lamps(const Case *found) {
    suggest_light_policies(found);
    cure_still_lamps(found);
}

void cure_large_jobs(const Case *found) {
    suggest_for(found, suits_nanite, "nanite=true", copy_text("Enable Nanite on it."));
    const char *otherwise = "Split it into smaller pieces. Ground with nothing under it need not cast at all.";
    if (!found->advice->cures)
        arrput(found->advice->cures, cure_by_hand(copy_text(otherwise)));
}

const Kind suspect_kinds[] = {
    {"edited", "instances that are added, removed, changed or come into range in", cost_of_reason,
     suggest_less_geometry, .reason = REASON_EDITED},
    {"moved", "movement in", cost_of_reason, suggest_less_geometry, .reason = REASON_MOVED},
    {"always", "the invalidation mode `always` on", cost_of_reason, cure_always, .reason = REASON_ALWAYS},
    {"deformation", "animation in", cost_of_reason, cure_deformation, .reason = REASON_DEFORMATION},
    {"wpo", "wind on", cost_of_reason, cure_wind, .reason = REASON_WIND},
    {"resent", "unchanged transforms that are sent to", cost_of_reason, cure_resends, REASON_RESENT,
     .by_instance = true},
    {"lod_delta", "detail that is not streamed in for", cost_of_reason, cure_lod_delta, .reason = REASON_LOD_DELTA},
    {"masked", "the alpha-masked triangles of", cost_of_masks, suggest_less_geometry, .reason = REASON_DRAWN},
    {"triangles", "the triangles of", cost_of_triangles, cure_triangles, .reason = REASON_DRAWN},
    {"light_moved", "the movement of", cost_of_moving_sun, cure_moving_sun, .of_lights = true},
    {"light_moved", "the movement of", cost_of_moving_lamp, cure_moving_lamps, .of_lights = true},
    {"lamps", "drawing and refreshing the pages of", cost_of_still_lamp, cure_still_lamps, .of_lights = true,
     .is_whole_light = true},
    {0},
};
