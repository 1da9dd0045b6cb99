#include "analysis/explain/advice.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/pool_memory.h"

#define COUNT(number) number_text_grouped((double)(number)).text
#define NAME(setting) setting_table[SETTING_##setting].name

// A finding needs this share of the redraws that are not the receiver mask's, or of the triangles.
#define LEAST_PAGE_SHARE 0.02
#define LEAST_TRIANGLE_SHARE 0.3
#define LIGHT_STEP_DEGREES 0.25
enum { MOST_OF_A_KIND = 3, HEAVY_TRIANGLES = 20000 };

typedef struct {
    const Explanation *explanation;
    const Totals *totals;
    const Settings *settings;
    uint64_t redrawn;
    Advice *list;
} Adviser;

Percent percent_of(uint64_t part, uint64_t whole) {
    Percent percent;
    double value = whole ? 100.0 * (double)part / (double)whole : 0;
    if (part && value < 0.05)
        return (Percent){"<0.1%"};
    if (part < whole && value >= 99.95)
        return (Percent){">99.9%"};
    snprintf(percent.text, sizeof percent.text, "%.*f%%", part && part < whole && (value < 9.95 || value >= 99.5),
             value);
    return percent;
}

static Remedy setting_remedy(SettingId id, double value) {
    return (Remedy){.settings = {{id, MIN(value, setting_table[id].maximum)}}, .setting_count = 1};
}

static bool matters(const Adviser *adviser, uint64_t pages) {
    uint64_t unmasked = adviser->redrawn - adviser->totals->counters[COUNTER_CAUSES_RECEIVER_MASK];
    return pages && (double)pages >= LEAST_PAGE_SHARE * (double)unmasked;
}

// Takes over `source`.
static Advice *add_share(Adviser *adviser, const char *kind, uint64_t pages, char *source) {
    Advice advice = {kind, .weight = (double)pages / (double)adviser->redrawn,
                     .headline =
                         format_text("%s of redraws come from %s", percent_of(pages, adviser->redrawn).text, source)};
    free(source);
    arrput(adviser->list, advice);
    return &arrlast(adviser->list);
}

static void suggest_pool(Advice *advice, double pages, const char *otherwise) {
    advice->remedy = setting_remedy(SETTING_MAX_PHYSICAL_PAGES, pool_in_whole_rows(pages));
    double pool = advice->remedy.settings[0].value;
    advice->suggestion =
        format_text("Set %s=%.0f (%s MiB)%s.", NAME(MAX_PHYSICAL_PAGES), pool, COUNT(pool_mebibytes(pool)), otherwise);
}

static void advise_on_pool(Adviser *adviser) {
    const Totals *totals = adviser->totals;
    if (!totals->overflow_frames && !totals->biased_frames)
        return;
    Advice advice = {totals->overflow_frames ? "overflow" : "dynamic_resolution", .weight = 2};
    const LightAccount **lights = explanation_rank_lights(adviser->explanation, true);
    char *who = lights ? format_text(" Light `%s` makes %s of the requests in those frames.", lights[0]->key,
                                     percent_of(lights[0]->overflow_demand, totals->overflow_demand).text)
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

static uint64_t pages_of(const Adviser *adviser, CounterId cause) {
    return adviser->totals->counters[cause];
}

static void advise_on_mask(Adviser *adviser) {
    uint64_t pages = pages_of(adviser, COUNTER_CAUSES_RECEIVER_MASK);
    if (!matters(adviser, pages))
        return;
    Advice *advice = add_share(adviser, "receiver_mask", pages, copy_text("the receiver mask alone"));
    uint64_t triangles = adviser->explanation->cause_triangles[COUNTER_CAUSES_RECEIVER_MASK - FIRST_CAUSE];
    advice->evidence = format_text("It redraws the dynamic layer of every page that pixels request, in every frame: %s "
                                   "pages with nothing invalid, and %s of the triangles. No asset is to blame.",
                                   COUNT(pages), percent_of(triangles, totals_triangles(adviser->totals)).text);
    advice->remedy =
        (Remedy){.settings = {{SETTING_USE_RECEIVER_MASK_DIRECTIONAL, 0}, {SETTING_USE_RECEIVER_MASK_LOCAL, 0}},
                 .setting_count = 2};
    bool sun = settings_int(adviser->settings, SETTING_USE_RECEIVER_MASK_DIRECTIONAL);
    bool both = sun && settings_int(adviser->settings, SETTING_USE_RECEIVER_MASK_LOCAL);
    advice->suggestion = format_text("If little moves, set %s=0%s. Dynamic casters are then drawn into whole pages.",
                                     sun ? NAME(USE_RECEIVER_MASK_DIRECTIONAL) : NAME(USE_RECEIVER_MASK_LOCAL),
                                     both ? " and UseReceiverMaskLocal=0" : "");
}

// The causes that one setting governs.
static Advice *add_cause(Adviser *adviser, CounterId cause, const char *source, const char *what_happened) {
    uint64_t pages = pages_of(adviser, cause);
    if (!matters(adviser, pages))
        return NULL;
    Advice *advice = add_share(adviser, counter_table[cause].name, pages, copy_text(source));
    advice->evidence = format_text("%s pages %s.", COUNT(pages), what_happened);
    return advice;
}

static void suggest_more(const Adviser *adviser, Advice *advice, SettingId id, double least) {
    advice->remedy = setting_remedy(id, MAX(4 * settings_real(adviser->settings, id), least));
    advice->suggestion = format_text("Set %s=%.0f.", setting_table[id].name, advice->remedy.settings[0].value);
}

static void advise_on_cache(Adviser *adviser) {
    Advice *advice = add_cause(adviser, COUNTER_CAUSES_EVICTED, "a pool too small to keep pages",
                               "were evicted and then needed again");
    if (advice)
        suggest_pool(advice, 2 * (double)adviser->totals->largest_pool, ". `vsmsim curve` shows what each size saves");
    if ((advice = add_cause(adviser, COUNTER_CAUSES_EXPIRED, "pages that expire",
                            "were freed by age and then needed again")))
        suggest_more(adviser, advice, SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST, 1000);
    if ((advice = add_cause(adviser, COUNTER_CAUSES_LAYER_CHANGE, "instances that go back to the static layer",
                            "had their static layer redrawn for an instance that had come to rest")))
        suggest_more(adviser, advice, SETTING_CACHE_FRAMES_STATIC_THRESHOLD, 100);
    if ((advice =
             add_cause(adviser, COUNTER_CAUSES_POOL_RESET, "resets of the cache", "were lost to a change of settings")))
        advice->suggestion = copy_text("Assign the pool's size and the like once, before the first frame.");
    if ((advice = add_cause(adviser, COUNTER_CAUSES_CACHE_OFF, "caching being off", "were drawn afresh"))) {
        advice->remedy = (Remedy){.settings = {{SETTING_CACHE, 1},
                                               {SETTING_CACHE_FORCE_INVALIDATE_DIRECTIONAL, 0},
                                               {SETTING_CACHE_FORCE_INVALIDATE_LOCAL, 0}},
                                  .setting_count = 3};
        advice->suggestion = format_text("Set %s=1, and both Cache.ForceInvalidate settings to 0.", NAME(CACHE));
    }
}

static void advise_on_light(Adviser *adviser, const LightAccount *light, uint64_t pages) {
    Advice *advice = add_share(adviser, "light_moved", pages, format_text("the movement of light `%s`", light->key));
    advice->subject = light->key;
    advice->evidence = format_text("It moves in %s of %s frames, and each move drops all its pages: %s in all.",
                                   COUNT(light->moves), COUNT(adviser->totals->frames), COUNT(pages));
    if (light->is_sun && light->turned_degrees < (double)light->moves * LIGHT_STEP_DEGREES / 4) {
        advice->remedy = (Remedy){.edit = EDIT_STEP_LIGHT, .target = light->key, .amount = LIGHT_STEP_DEGREES};
        advice->suggestion =
            format_text("Turn it in steps of %g degrees; each step still redraws everything.", LIGHT_STEP_DEGREES);
        return;
    }
    SettingId id =
        light->is_sun ? SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL_MOVING : SETTING_RESOLUTION_LOD_BIAS_LOCAL_MOVING;
    advice->remedy = setting_remedy(id, settings_real(adviser->settings, id) + 1);
    advice->suggestion = format_text("Move it less often, or set %s=%g to halve the resolution of moving lights.",
                                     setting_table[id].name, advice->remedy.settings[0].value);
}

static void advise_on_lights(Adviser *adviser) {
    const LightAccount **lights = explanation_rank_lights(adviser->explanation, false);
    for (size_t i = 0, found = 0; i < arrlenu(lights) && found < MOST_OF_A_KIND; i++) {
        uint64_t pages = lights[i]->causes[COUNTER_CAUSES_LIGHT_MOVED - FIRST_CAUSE];
        if (!lights[i]->moves || !matters(adviser, pages))
            continue;
        advise_on_light(adviser, lights[i], pages);
        found++;
    }
    arrfree(lights);
}

// Names the instances behind a reason, in one group or with NULL in all.
static char *evidence_of(const Adviser *adviser, const Account *sum, const char *group, Reason reason) {
    const Ledger *instances = &adviser->explanation->instances;
    const Account *worst = NULL;
    size_t count = 0;
    for (size_t i = 0; i < arrlenu(instances->accounts); i++) {
        const Account *account = &instances->accounts[i];
        uint64_t pages = account->reasons[reason];
        if (!pages || (group && strcmp(account->group, group) != 0))
            continue;
        count++;
        if (!worst || pages > worst->reasons[reason] ||
            (pages == worst->reasons[reason] && strverscmp(account->id, worst->id) < 0))
            worst = account;
    }
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    fprintf(stream, "%s pages", COUNT(sum->reasons[reason]));
    if (count > 1)
        fprintf(stream, " from %s instances, of which `%s` has the most (%s)", COUNT(count), worst->id,
                COUNT(worst->reasons[reason]));
    else if (worst)
        fprintf(stream, ", all from `%s`", worst->id);
    fputc('.', stream);
    if (sum->masked_reasons[reason])
        fprintf(stream, " The receiver mask redraws %s of them in any case.",
                percent_of(sum->masked_reasons[reason], sum->reasons[reason]).text);
    fclose(stream);
    return text;
}

// The greatest distance beyond which most of the wind's pages arise, or 0.
static double wind_distance(const Account *group) {
    uint64_t beyond = 0;
    int band = BAND_COUNT;
    while (band > 0 && 2 * beyond <= group->reasons[REASON_WIND])
        beyond += group->wind_bands[--band];
    return band_metres(band);
}

static const struct {
    const char *source, *suggestion;
    EditKind edit;
} group_reasons[REASON_COUNT] = {
    [REASON_EDITED] = {"instances added, removed or changed in",
                       "Batch such changes, or set cast_shadow to false on the group.", EDIT_NO_SHADOW},
    [REASON_MOVED] = {"movement in", "If its shadows can be spared, set cast_shadow to false on the group.",
                      EDIT_NO_SHADOW},
    [REASON_ALWAYS] = {"the invalidation mode `always` on", "Set the group's invalidation to auto.", EDIT_AUTO},
    [REASON_LOD_DELTA] = {"detail that is not streamed in for",
                          "Lower the group's resident_lod, or limit DeferredInvalidationBudget.", EDIT_NONE},
    [REASON_DEFORMATION] = {"animation in",
                            "If its shadows may stand still, set the group's invalidation to rigid; `vsmsim verify` "
                            "measures the staleness.",
                            EDIT_RIGID},
    [REASON_WIND] =
        {"wind on",
         "Set the group's invalidation to rigid, or shrink its wpo.bounds; `vsmsim verify` measures the staleness.",
         EDIT_RIGID},
};

static void advise_on_group(Adviser *adviser, const Account *group, Reason reason) {
    double distance = reason == REASON_WIND ? wind_distance(group) : 0;
    char where[40] = "";
    if (distance > 0)
        snprintf(where, sizeof where, ", mostly beyond %g m", distance);
    Advice *advice = add_share(adviser, reason_names[reason], group->reasons[reason],
                               format_text("%s group `%s`%s", group_reasons[reason].source, group->id, where));
    advice->subject = group->id;
    advice->evidence = evidence_of(adviser, group, group->id, reason);
    advice->remedy = (Remedy){.edit = distance > 0 ? EDIT_WIND_DISTANCE : group_reasons[reason].edit,
                              .target = group->id,
                              .amount = distance};
    advice->suggestion = distance > 0 ? format_text("Set the group's wpo.disable_distance to %g m.", distance)
                                      : copy_text(group_reasons[reason].suggestion);
}

static void advise_on_groups(Adviser *adviser) {
    const Account **groups = ledger_rank(&adviser->explanation->groups, RANK_PAGES);
    for (Reason reason = 0; reason < REASON_COUNT; reason++) {
        for (size_t i = 0, found = 0; i < arrlenu(groups) && found < MOST_OF_A_KIND; i++) {
            if (!group_reasons[reason].source || !matters(adviser, groups[i]->reasons[reason]))
                continue;
            advise_on_group(adviser, groups[i], reason);
            found++;
        }
    }
    arrfree(groups);
}

// However few: these cost something and buy nothing.
static void advise_on_resends(Adviser *adviser) {
    const Account *all = &adviser->explanation->all;
    if (!all->reasons[REASON_RESENT])
        return;
    Advice *advice = add_share(adviser, reason_names[REASON_RESENT], all->reasons[REASON_RESENT],
                               copy_text("transforms that are sent again unchanged"));
    advice->evidence = evidence_of(adviser, all, NULL, REASON_RESENT);
    advice->remedy.edit = EDIT_DROP_RESENDS;
    advice->suggestion =
        copy_text("Set a transform only when it differs, or set the instance's invalidation to static.");
}

static void add_work_advice(Adviser *adviser, Advice advice, const Account *group, bool to_nanite) {
    advice.subject = group->id;
    advice.remedy = (Remedy){.edit = to_nanite ? EDIT_NANITE : EDIT_NO_SHADOW, .target = group->id};
    advice.suggestion =
        format_text(to_nanite ? "Enable Nanite on group `%s`."
                              : "Let a simpler mesh cast the shadows of group `%s`; the trial turns them off.",
                    group->id);
    arrput(adviser->list, advice);
}

static void advise_on_large_jobs(Adviser *adviser) {
    const Account **groups = ledger_rank(&adviser->explanation->groups, RANK_LARGE_JOBS);
    const Account **instances = ledger_rank(&adviser->explanation->instances, RANK_LARGE_JOBS);
    uint64_t jobs = adviser->explanation->all.large_jobs;
    if (groups && instances && jobs >= adviser->totals->frames) {
        Advice advice = {"large_jobs", .weight = LEAST_PAGE_SHARE};
        advice.headline = format_text("Non-Nanite group `%s` makes %s of the large marking jobs", groups[0]->id,
                                      percent_of(groups[0]->large_jobs, jobs).text);
        advice.evidence =
            format_text("There are %s in %s frames, and `%s` has the most (%s). A larger pool does not help.",
                        COUNT(jobs), COUNT(adviser->totals->frames), instances[0]->id, COUNT(instances[0]->large_jobs));
        add_work_advice(adviser, advice, groups[0], true);
    }
    arrfree(groups);
    arrfree(instances);
}

static void advise_on_triangles(Adviser *adviser) {
    const Account **groups = ledger_rank(&adviser->explanation->groups, RANK_TRIANGLES);
    uint64_t total = totals_triangles(adviser->totals);
    for (size_t i = 0; i < arrlenu(groups); i++) {
        const Account *group = groups[i];
        double share = (double)group->triangles / (double)total;
        if (share < LEAST_TRIANGLE_SHARE || group->triangles < HEAVY_TRIANGLES)
            break;
        bool non_nanite = 2 * group->non_nanite_triangles > group->triangles;
        if (matters(adviser, group->pages) && !non_nanite)
            continue;
        Advice advice = {"triangles", .weight = share / 2};
        advice.headline =
            format_text("Group `%s` draws %s of the triangles%s", group->id, percent_of(group->triangles, total).text,
                        group->pages ? "" : ", though it invalidates nothing");
        advice.evidence =
            format_text("%s triangles: %s.", COUNT(group->triangles),
                        non_nanite ? "without Nanite an instance is drawn whole into every level that it touches"
                                   : "it is drawn again whenever a page under it is");
        add_work_advice(adviser, advice, group, non_nanite);
    }
    arrfree(groups);
}

static int compare_advice(const void *left, const void *right) {
    const Advice *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : strcmp(a->headline, b->headline);
}

Advice *advise(const Explanation *explanation, const Settings *settings) {
    Adviser adviser = {explanation, &explanation->totals, settings, totals_redrawn(&explanation->totals), NULL};
    advise_on_pool(&adviser);
    advise_on_mask(&adviser);
    advise_on_cache(&adviser);
    advise_on_lights(&adviser);
    advise_on_groups(&adviser);
    advise_on_resends(&adviser);
    advise_on_large_jobs(&adviser);
    advise_on_triangles(&adviser);
    if (adviser.list)
        qsort(adviser.list, arrlenu(adviser.list), sizeof *adviser.list, compare_advice);
    return adviser.list;
}

void advice_free(Advice *advice) {
    for (size_t i = 0; i < arrlenu(advice); i++) {
        free(advice[i].headline);
        free(advice[i].evidence);
        free(advice[i].suggestion);
    }
    arrfree(advice);
}
