// Findings for which a setting is to blame.
#include "analysis/explain/adviser.h"
#include "base/memory.h"
#include "settings/pool_memory.h"

enum { POOL_STEP = 128 };

static uint64_t cost_of(const Adviser *adviser, CounterId cause) {
    return adviser->explanation->causes[cause - FIRST_CAUSE].picoseconds;
}

static void suggest_pool(Advice *advice, double pages, const char *otherwise) {
    double pool = MIN(ceil(pages / POOL_STEP) * POOL_STEP, setting_table[SETTING_MAX_PHYSICAL_PAGES].maximum);
    char *text = format_text("Give the pool %s pages (%s MiB)%s.", COUNT(pool), COUNT(pool_mebibytes(pool)), otherwise);
    arrput(advice->cures, cure_by_setting(text, SETTING_MAX_PHYSICAL_PAGES, number_text(pool).text));
}

static void advise_on_pool(Adviser *adviser) {
    const Totals *totals = adviser->totals;
    if (!totals->overflow_frames && !totals->biased_frames)
        return;
    Advice advice = {totals->overflow_frames ? "overflow" : "dynamic_resolution", .of_quality = true};
    const Account **lights = ledger_rank(&adviser->explanation->lights, RANK_OVERFLOW_DEMAND);
    char *who = lights ? format_text(" Light `%s` makes %s of the requests in those frames.", lights[0]->id,
                                     percent_of(lights[0]->light->overflow_demand, totals->overflow_demand).text)
                       : copy_text("");
    char *blur = totals->biased_frames
                     ? format_text(" Dynamic resolution adds a bias of up to %.2f.", totals->peak_bias)
                     : copy_text("");
    advice.headline = lights ? format_text("The pool overflows in %s of %s frames, which leaves %s requests unserved",
                                           COUNT(totals->overflow_frames), COUNT(totals->frames),
                                           COUNT(totals->counters[COUNTER_PAGES_OVERFLOW]))
                             : format_text("The pool is so full that shadows are blurred in %s of %s frames",
                                           COUNT(totals->biased_frames), COUNT(totals->frames));
    advice.evidence = format_text("Frame %lld requests %s pages of a pool of %s.%s%s", (long long)totals->peak_frame,
                                  COUNT(totals->peak_requested), COUNT(totals->largest_pool), who, blur);
    double load = settings_real(adviser->settings, SETTING_DYNAMIC_RES_MAX_PAGE_POOL_LOAD_FACTOR);
    suggest_pool(&advice, totals->full_demand / (load > 0 && load < 1 ? load : 1),
                 ", or raise the resolution bias. `vsmsim curve` gives the smallest pool that is enough");
    arrput(adviser->list, advice);
    arrfree(lights);
    free(who);
    free(blur);
}

// The mask also trims what moves. Turning it off pays only where the pages that it alone redraws cost more than all
// that instances invalidate.
bool adviser_blames_mask(const Adviser *adviser) {
    uint64_t dynamic = cost_of(adviser, COUNTER_CAUSES_SCENE_UPDATE) + cost_of(adviser, COUNTER_CAUSES_DEFORMATION) +
                       cost_of(adviser, COUNTER_CAUSES_WPO) + cost_of(adviser, COUNTER_CAUSES_RECEIVER_MASK);
    return 2 * adviser->explanation->masked_picoseconds > dynamic;
}

void suggest_no_masks(Advice *advice) {
    Cure cure = cure_by_setting(copy_text("Turn the masks off. Dynamic casters are then drawn into whole pages."),
                                SETTING_USE_RECEIVER_MASK_DIRECTIONAL, "0");
    cure_add_setting(&cure, SETTING_USE_RECEIVER_MASK_LOCAL, "0");
    arrput(advice->cures, cure);
}

static void advise_on_mask(Adviser *adviser) {
    uint64_t cost = cost_of(adviser, COUNTER_CAUSES_RECEIVER_MASK);
    if (!adviser_cares(adviser, cost) || !adviser_blames_mask(adviser))
        return;
    Advice *advice = adviser_add(adviser, "receiver_mask", cost, copy_text("the receiver mask alone"));
    advice->evidence = format_text("It redraws the dynamic layer of every page that pixels request, in every frame: %s "
                                   "pages with nothing invalid. No asset is to blame.",
                                   COUNT(adviser->totals->counters[COUNTER_CAUSES_RECEIVER_MASK]));
    suggest_no_masks(advice);
}

// The causes that one setting governs.
static Advice *add_cause(Adviser *adviser, CounterId cause, const char *source, const char *what_happened) {
    if (!adviser_cares(adviser, cost_of(adviser, cause)))
        return NULL;
    Advice *advice = adviser_add(adviser, counter_table[cause].name, cost_of(adviser, cause), copy_text(source));
    advice->evidence = format_text("%s pages %s.", COUNT(adviser->totals->counters[cause]), what_happened);
    return advice;
}

static void suggest_longer(const Adviser *adviser, Advice *advice, SettingId id, double least, const char *what) {
    double step = MAX(least - 4 * settings_real(adviser->settings, id), 0);
    NumberText frames = adviser_setting(adviser, id, 4, step);
    arrput(advice->cures, cure_by_setting(format_text("Keep %s for %s frames.", what, frames.text), id, frames.text));
}

static void advise_on_cache(Adviser *adviser) {
    Advice *advice = add_cause(adviser, COUNTER_CAUSES_EVICTED, "a pool too small to keep pages",
                               "were evicted and then needed again");
    if (advice)
        suggest_pool(advice, 2 * (double)adviser->totals->largest_pool, ". `vsmsim curve` shows what each size saves");
    if ((advice = add_cause(adviser, COUNTER_CAUSES_EXPIRED, "pages that expire",
                            "were freed by age and then needed again")))
        suggest_longer(adviser, advice, SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST, 1000, "unrequested pages");
    if ((advice = add_cause(adviser, COUNTER_CAUSES_LAYER_CHANGE, "instances that go back to the static layer",
                            "had their static layer redrawn for an instance that had come to rest")))
        suggest_longer(adviser, advice, SETTING_CACHE_FRAMES_STATIC_THRESHOLD, 100,
                       "a changed instance in the dynamic layer");
    if ((advice =
             add_cause(adviser, COUNTER_CAUSES_POOL_RESET, "resets of the cache", "were lost to a change of settings")))
        arrput(advice->cures,
               cure_by_hand(copy_text("Assign the pool's size and the like once, before the first frame.")));
    if ((advice = add_cause(adviser, COUNTER_CAUSES_CACHE_OFF, "caching being off", "were drawn afresh"))) {
        Cure cure = cure_by_setting(copy_text("Turn caching on."), SETTING_CACHE, "1");
        cure_add_setting(&cure, SETTING_CACHE_FORCE_INVALIDATE_DIRECTIONAL, "0");
        cure_add_setting(&cure, SETTING_CACHE_FORCE_INVALIDATE_LOCAL, "0");
        arrput(advice->cures, cure);
    }
}

static void advise_on_rays(Adviser *adviser) {
    const uint64_t *counters = adviser->totals->counters;
    uint64_t cost = adviser->explanation->causes[CAUSE_PROJECTION].picoseconds;
    if (!counters[COUNTER_SHADING_RAYS] || !adviser_cares(adviser, cost))
        return;
    Advice *advice = adviser_add(adviser, "projection", cost, copy_text("projecting soft shadows onto the pixels"));
    advice->evidence = format_text("%s rays, and %s taps.", COUNT(counters[COUNTER_SHADING_RAYS]),
                                   COUNT(counters[COUNTER_SHADING_TAPS]));
    Cure cure = {copy_text("Trace half of the rays."), .option = CURE_SET};
    const SettingId counts[] = {SETTING_SMRT_RAY_COUNT_DIRECTIONAL, SETTING_SMRT_RAY_COUNT_LOCAL};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        cure_add_setting(&cure, counts[i], number_text(floor(settings_real(adviser->settings, counts[i]) / 2)).text);
    arrput(advice->cures, cure);
}

void advise_on_settings(Adviser *adviser) {
    advise_on_pool(adviser);
    advise_on_mask(adviser);
    advise_on_cache(adviser);
    advise_on_rays(adviser);
}
