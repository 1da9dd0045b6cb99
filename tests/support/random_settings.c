#include "support/random_settings.h"

#include "base/memory.h"
#include "settings/names.h"

#include <string.h>

// The choices for each setting, as put() reads them. The shadow switches and the policies are below.
static const char *const values[SETTING_COUNT] = {
    [SETTING_SHADOW_QUALITY] = "-1|-1|0|1|2|3|4",
    [SETTING_MAX_PHYSICAL_PAGES] = "6|20|48|96|160|160|256",
    [SETTING_CACHE] = "1|1|1|1|1|1|1|1|1|0",
    [SETTING_CACHE_ALLOCATE_VIA_LRU] = "0|1",
    [SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST] = "0|3|1000",
    [SETTING_CACHE_MAX_LIGHT_AGE_SINCE_LAST_REQUEST] = "0|1|10|100",
    [SETTING_CACHE_FRAMES_STATIC_THRESHOLD] = "0|1|2|3|5|20",
    [SETTING_CACHE_INVALIDATE_USE_HZB] = "0|1|1",
    [SETTING_CACHE_DEFORMABLE_MESHES_INVALIDATE] = "1|1!0",
    [SETTING_CACHE_FORCE_INVALIDATE_DIRECTIONAL] = "0|0|0|0|0|0|0|1",
    [SETTING_CACHE_FORCE_INVALIDATE_LOCAL] = "0|0|0|0|0|0|1|2",
    [SETTING_CLIPMAP_FIRST_LEVEL] = "4|6|8|12",
    [SETTING_CLIPMAP_LAST_LEVEL] = "12|16|18|22|26",
    [SETTING_CLIPMAP_FIRST_COARSE_LEVEL] = "11|13|15",
    [SETTING_CLIPMAP_LAST_COARSE_LEVEL] = "12|15|18",
    [SETTING_CLIPMAP_Z_RANGE_SCALE] = "2|4|50|1000",
    [SETTING_CLIPMAP_WPO_DISABLE_DISTANCE] = "0|1|1",
    [SETTING_CLIPMAP_WPO_DISABLE_DISTANCE_LOD_BIAS] = "-2|0|3|5",
    [SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL] = "-3|-2|0|2",
    [SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL_MOVING] = "-1.5|0|1",
    [SETTING_RESOLUTION_LOD_BIAS_LOCAL] = "-2|0|1|3",
    [SETTING_RESOLUTION_LOD_BIAS_LOCAL_MOVING] = "0|2",
    [SETTING_SHADOW_SCENE_LIGHT_ACTIVE_FRAME_COUNT] = "0|3|10",
    [SETTING_MAX_DOF_RESOLUTION_BIAS] = "0|1|2.5",
    [SETTING_MIN_SCREEN_RADIUS_FOR_LIGHTS] = "0|0.03|0.5",
    [SETTING_LIGHT_MAX_DRAW_DISTANCE_SCALE] = "1|1|0.5",
    [SETTING_MEGA_LIGHTS_ENABLE_FOR_PROJECT] = "0|0|0|0|0|1",
    [SETTING_MEGA_LIGHTS_ALLOWED] = "0|1",
    [SETTING_DISTANT_LIGHT_MODE] = "0!1|1|2",
    [SETTING_MAX_DISTANT_UPDATE_PER_FRAME] = "0|1|-1",
    [SETTING_DYNAMIC_RES_MAX_PAGE_POOL_LOAD_FACTOR] = "0|0.5|0.85",
    [SETTING_DYNAMIC_RES_MAX_RESOLUTION_LOD_BIAS] = "0|2|5",
    [SETTING_DEFERRED_INVALIDATION_BUDGET] = "-1|0|2",
    [SETTING_NANITE_VSM_INVALIDATE_ON_LOD_DELTA] = "0|1",
    [SETTING_VIEW_DISTANCE_SCALE] = "1|1|0.6|2",
    [SETTING_STATIC_MESH_LOD_DISTANCE_SCALE] = "1|1|0.5|3",
    [SETTING_SHADOW_RADIUS_THRESHOLD] = "0|0.01|0.1",
    [SETTING_NON_NANITE_USE_RADIUS_THRESHOLD] = "0|1|1",
    [SETTING_SHADOW_NANITE_LOD_BIAS] = "1|1|-1|3",
    [SETTING_SCREEN_PERCENTAGE] = "0|100|60|130",
    [SETTING_RESOLUTION_QUALITY] = "0|0|71|100",
    [SETTING_SCREEN_PERCENTAGE_DEFAULT] = "100|80",
    [SETTING_SCREEN_PERCENTAGE_MIN_RESOLUTION] = "0|0|72",
    [SETTING_SCREEN_PERCENTAGE_MAX_RESOLUTION] = "0|0|64",
    [SETTING_MARK_PIXEL_PAGES] = "1|1|1|1|1|1|1|1|1|0",
    [SETTING_PAGE_MARKING_PIXEL_STRIDE_X] = "1|2|5",
    [SETTING_PAGE_MARKING_PIXEL_STRIDE_Y] = "1|2|3|16",
    [SETTING_PAGE_DILATION_BORDER_SIZE_DIRECTIONAL] = "0|0.05|0.3",
    [SETTING_PAGE_DILATION_BORDER_SIZE_LOCAL] = "0|0.05|1",
    [SETTING_CULL_BACKFACING_PIXELS] = "0|1",
    [SETTING_MARK_COARSE_PAGES_DIRECTIONAL] = "0|1!2|2",
    [SETTING_MARK_COARSE_PAGES_LOCAL] = "0|1!2|2",
    [SETTING_MARK_PIXEL_PAGES_MIP_MODE_LOCAL] = "0|1|2",
    [SETTING_MARK_PAGES_USING_FROXELS] = "0|0|1",
    [SETTING_COARSE_PAGE_PIXEL_THRESHOLD_STATIC] = "0|1|20",
    [SETTING_COARSE_PAGE_PIXEL_THRESHOLD_DYNAMIC] = "0|2|16",
    [SETTING_COARSE_PAGE_PIXEL_THRESHOLD_DYNAMIC_NANITE] = "0|4|40",
    [SETTING_USE_RECEIVER_MASK_DIRECTIONAL] = "0|0|0|1",
    [SETTING_USE_RECEIVER_MASK_LOCAL] = "0|0|1",
    [SETTING_USE_HZB] = "0|1|2",
    [SETTING_NON_NANITE_USE_HZB] = "0|1|2",
    [SETTING_DYNAMIC_HZB] = "0|1",
    [SETTING_NON_NANITE_INCLUDE_IN_COARSE_PAGES] = "0|1",
    [SETTING_NON_NANITE_CULLED_INSTANCE_ALLOCATION_FACTOR] = "0.01|1",
    [SETTING_NON_NANITE_MAX_CULLED_INSTANCE_ALLOCATION_SIZE] = "0|8|134217728",
    [SETTING_FORCE_FULL_PAGE_CLEARS] = "0|0|1",
    [SETTING_FORCE_FULL_HZB_UPDATE] = "0|0|1",
    [SETTING_TRANSLUCENT_QUALITY] = "0|1",
    [SETTING_NORMAL_BIAS] = "0|0.5|5",
    [SETTING_ONE_PASS_PROJECTION_MAX_LIGHTS_PER_PIXEL] = "1|16",
    [SETTING_SMRT_RAY_COUNT_DIRECTIONAL] = "0|2|8",
    [SETTING_SMRT_RAY_COUNT_LOCAL] = "0|1|4",
    [SETTING_SMRT_SAMPLES_PER_RAY_DIRECTIONAL] = "0|1|4",
    [SETTING_SMRT_SAMPLES_PER_RAY_LOCAL] = "0|2|4",
    [SETTING_SMRT_ADAPTIVE_RAY_COUNT] = "0|1|3",
    [SETTING_SMRT_RAY_LENGTH_SCALE_DIRECTIONAL] = "0|0.2|1.5",
    [SETTING_SMRT_MAX_RAY_ANGLE_FROM_LIGHT] = "0|0.03|0.5",
    [SETTING_SIM_INVALIDATION_BUDGET] = "-1|0|3|10",
    [SETTING_SIM_FIRST_PERSON_LOD_BIAS] = "0|2",
    [SETTING_SIM_LOD_ERROR_TEXELS] = "0|1|1|6",
    [SETTING_SIM_DEPTH_RANGE_GUARD] = "0.3|0.9|1",
    [SETTING_SIM_DYNAMIC_RES_RAISE_RATE] = "0.1|0.5|1",
    [SETTING_SIM_DYNAMIC_RES_LOWER_RATE] = "0|0.1|1",
    [SETTING_SIM_DYNAMIC_RES_CALM_FRAMES] = "0|2|10",
    [SETTING_SIM_LARGE_JOB_PAGES] = "0|2|8",
    [SETTING_SIM_HIERARCHICAL_CULLING] = "0|1",
    [SETTING_SIM_PCF_RADIUS] = "0|1|2",
    [SETTING_SIM_SLOPE_BIAS] = "0|1|3",
    [SETTING_SIM_ERROR_SAMPLES] = "64|1000|8192",
};

// Each set of parameters is a kernel to compile, so a policy has few.
#define WITHOUT_FORESIGHT \
    "'lru'|'lru'|'fifo'|'lfu'|'random'<|,'sim.Policy.seed':7>|'nearest'<|,'sim.Policy.relative':false>|" \
    "'cost'<|,'sim.Policy.page_cost':10>|'lhd'<|,'sim.Policy.half_life':16>|" \
    "'worth'<|,'sim.Policy.page_cost':10,'sim.Policy.patience':2,'sim.Policy.absence':1,'sim.Policy.reach':1>"
#define DEFERRING \
    "'<oldest|closest>'<|,'sim.InvalidationPolicy.deadline':3>|" \
    "'throttle'<|,'sim.InvalidationPolicy.metres':4,'sim.InvalidationPolicy.longest':3>"
#define LAGGING ",'sim.LightPolicy.height':3,'sim.LightPolicy.slack':5"
#define STEP "'step'<|" LAGGING ",'sim.LightPolicy.texels':<2|1000>,'sim.LightPolicy.rest':2>"
#define STAGGER "'stagger'<|" LAGGING ",'sim.LightPolicy.period':<2|30>,'sim.LightPolicy.unseen':0.01>"
#define BUDGET \
    "'budget','sim.ResolutionPolicy.target':<10000|2000,'sim.ResolutionPolicy.margin':0.1," \
    "'sim.ResolutionPolicy.misses':0.2,'sim.ResolutionPolicy.release':0.3,'sim.ResolutionPolicy.most':2>"

static void put_eviction_policy(RandomText *text, bool reads_costs) {
    put(text, "'sim.Policy':<" WITHOUT_FORESIGHT "%s>", reads_costs ? "" : "|'optimal'|'optimal'");
}

static void put_invalidation_policy(RandomText *text) {
    put(text, "'sim.InvalidationPolicy':<'immediate'!<" DEFERRING ">,'sim.InvalidationBudget':<%s>>",
        values[SETTING_SIM_INVALIDATION_BUDGET]);
}

static void put_shadow_policies(RandomText *text, bool reads_costs) {
    put(text, "'sim.LightPolicy':%s",
        reads_costs ? "<" STAGGER ",'sim.ResolutionPolicy':'pool'|<" STAGGER "|" STEP "|'immediate'>,"
                      "'sim.ResolutionPolicy':" BUDGET ">"
                    : "<'immediate'|'immediate'|" STEP ">");
}

static void put_value(RandomText *text, SettingId id) {
    put(text, "'%s':<%s>", setting_name_short(setting_table[id].name), values[id]);
}

// The others are sometimes left to their defaults, or to the tier. For these that would be costly or not exact.
static bool is_always_given(SettingId id) {
    return id == SETTING_MAX_PHYSICAL_PAGES || strchr(values[id], '!');
}

static void put_values(RandomText *text, bool with_optional_ones) {
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (!values[id] || id == SETTING_SIM_INVALIDATION_BUDGET) // that goes with its policy
            continue;
        if (is_always_given(id) || (with_optional_ones && !one_in(text, 5))) {
            put(text, ",");
            put_value(text, id);
        }
    }
}

void put_first_settings(RandomText *text, bool reads_costs) {
    put_eviction_policy(text, reads_costs);
    put(text, ",");
    put_invalidation_policy(text);
    put(text, ",");
    put_shadow_policies(text, reads_costs);
    put_values(text, true);
}

// Emptying the cache hides faults, and a new pool takes time.
static bool is_drastic(SettingId id) {
    return setting_table[id].resets_cache || id == SETTING_SHADOW_QUALITY;
}

void put_changed_settings(RandomText *text, bool reads_costs) {
    switch (below(text, 150)) {
    case 0:
        put_eviction_policy(text, reads_costs);
        return;
    case 1:
        put_invalidation_policy(text);
        return;
    case 2:
        put_shadow_policies(text, reads_costs);
        return;
    default:
        break;
    }
    SettingId id;
    do
        id = below(text, SETTING_COUNT);
    while (!values[id] || (is_drastic(id) && !one_in(text, 5)));
    put_value(text, id);
    if (id == SETTING_SHADOW_QUALITY)
        put_values(text, false);
}

void put_shadow_switch(RandomText *text, bool on) {
    put(text, "%s", on ? "'Enable':1,'r.ShadowQuality':<1|5>" : "<'Enable'|'r.ShadowQuality'>:0");
}
