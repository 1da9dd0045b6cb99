#include "vsm/rules.h"

#include "vsm/units.h"

// Larger than any clipmap level.
#define EVERY_LEVEL 64

static const struct {
    SettingId setting;
    uint32_t flags;
} switches[] = {
    {SETTING_USE_HZB, RULE_NANITE_HZB | RULE_BUILD_HZB},
    {SETTING_NON_NANITE_USE_HZB, RULE_NON_NANITE_HZB | RULE_BUILD_HZB},
    {SETTING_CACHE_INVALIDATE_USE_HZB, RULE_INVALIDATE_HZB | RULE_BUILD_HZB},
    {SETTING_DYNAMIC_HZB, RULE_MERGED_HZB},
    {SETTING_FORCE_FULL_HZB_UPDATE, RULE_FULL_HZB},
    {SETTING_FORCE_FULL_PAGE_CLEARS, RULE_FULL_CLEARS},
    {SETTING_CACHE_ALLOCATE_VIA_LRU, RULE_LRU},
    {SETTING_CACHE_DEFORMABLE_MESHES_INVALIDATE, RULE_DEFORMATION_INVALIDATES},
    {SETTING_NANITE_VSM_INVALIDATE_ON_LOD_DELTA, RULE_LOD_DELTA},
    {SETTING_CULL_BACKFACING_PIXELS, RULE_CULL_BACK_FACES},
    {SETTING_MARK_PAGES_USING_FROXELS, RULE_FROXELS},
    {SETTING_SIM_HIERARCHICAL_CULLING, RULE_CHUNK_CULLING},
};

static uint32_t flags_of(const Settings *settings, const SceneTotals *totals) {
    uint32_t flags =
        flag_if(!settings_int(settings, SETTING_NON_NANITE_INCLUDE_IN_COARSE_PAGES), RULE_NON_NANITE_IS_DETAIL);
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        flags |= flag_if(settings_int(settings, switches[i].setting), switches[i].flags);
    flags |= flag_if(flags & RULE_NANITE_HZB, RULE_POST_PASS) |
             flag_if(flags & RULE_BUILD_HZB && totals->non_nanite_casters > 0, RULE_NON_NANITE_ROUND);
    // HZBs are built before non-Nanite casters are drawn, so without Nanite casters there are none (5.6).
    // RULE_MERGED_HZB stays, so that the dynamic layers are whole when the first such caster has HZBs built from them.
    return totals->nanite_casters > 0 ? flags : flags & ~(RULES_OF_OCCLUSION & ~RULE_MERGED_HZB);
}

static uint32_t whole(const Settings *settings, SettingId id) {
    return (uint32_t)settings_int(settings, id);
}

static float real(const Settings *settings, SettingId id) {
    return device_float(settings_real(settings, id));
}

static uint32_t fixed(const Settings *settings, SettingId id, double unit) {
    return (uint32_t)ceil(settings_real(settings, id) * unit);
}

static float factor_of_bias(const Settings *settings, SettingId id) {
    return (float)exact_exp2(MAX(settings_real(settings, id), 0));
}

Rules rules_of(const Settings *settings, const SceneTotals *totals) {
    uint32_t load_limit = fixed(settings, SETTING_DYNAMIC_RES_MAX_PAGE_POOL_LOAD_FACTOR, 65536);
    double least_radius = settings_int(settings, SETTING_NON_NANITE_USE_RADIUS_THRESHOLD) *
                          settings_real(settings, SETTING_SHADOW_RADIUS_THRESHOLD);
    return (Rules){
        .flags = flags_of(settings, totals),
        .static_threshold = whole(settings, SETTING_CACHE_FRAMES_STATIC_THRESHOLD),
        .max_page_age = whole(settings, SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST),
        .wind_level_bias = settings_int(settings, SETTING_CLIPMAP_WPO_DISABLE_DISTANCE)
                               ? settings_int(settings, SETTING_CLIPMAP_WPO_DISABLE_DISTANCE_LOD_BIAS)
                               : EVERY_LEVEL,
        .detail_radius = {real(settings, SETTING_COARSE_PAGE_PIXEL_THRESHOLD_STATIC),
                          real(settings, SETTING_COARSE_PAGE_PIXEL_THRESHOLD_DYNAMIC),
                          real(settings, SETTING_COARSE_PAGE_PIXEL_THRESHOLD_DYNAMIC_NANITE)},
        .large_job_pages = whole(settings, SETTING_SIM_LARGE_JOB_PAGES),
        .deferred_budget = whole(settings, SETTING_DEFERRED_INVALIDATION_BUDGET), // -1 is NONE
        .invalidation_budget = whole(settings, SETTING_SIM_INVALIDATION_BUDGET),
        .squared_radius_threshold = device_float(least_radius * least_radius),
        .mip_mode = whole(settings, SETTING_MARK_PIXEL_PAGES_MIP_MODE_LOCAL),
        .sun_dilation = real(settings, SETTING_PAGE_DILATION_BORDER_SIZE_DIRECTIONAL) * PAGE_SIZE,
        .local_dilation = real(settings, SETTING_PAGE_DILATION_BORDER_SIZE_LOCAL) * PAGE_SIZE,
        .max_dof_factor = factor_of_bias(settings, SETTING_MAX_DOF_RESOLUTION_BIAS),
        .first_person_factor = factor_of_bias(settings, SETTING_SIM_FIRST_PERSON_LOD_BIAS),
        .max_bias =
            load_limit ? (uint32_t)(settings_real(settings, SETTING_DYNAMIC_RES_MAX_RESOLUTION_LOD_BIAS) * 256) : 0,
        .load_limit = load_limit,
        .raise_rate = fixed(settings, SETTING_SIM_DYNAMIC_RES_RAISE_RATE, 65536),
        .lower_rate = fixed(settings, SETTING_SIM_DYNAMIC_RES_LOWER_RATE, 65536),
        .calm_frames = whole(settings, SETTING_SIM_DYNAMIC_RES_CALM_FRAMES),
        .first_sun_level = settings_int(settings, SETTING_CLIPMAP_FIRST_LEVEL),
    };
}
