#include "analysis/diff_guards.h"

#include "analysis/diff_notes.h"
#include "base/memory.h"
#include "base/text.h"
#include "stats/model_version.h"
#include "stats/setting_means.h"

#include <math.h>
#include <strings.h>

// Overflow and blur may not rise even where the frames leave them out.
static void guard_by_pressure(FileDiff *file, const Tolerance *guard) {
    const char *name = counter_table[guard->measure.counter].full_name;
    double totals[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const Pressure *pressure = &file->summaries[side].pressure;
        totals[side] = (guard->measure.counter == COUNTER_PAGES_OVERFLOW ? pressure->overflow : pressure->bias).total;
        if (pressure->frames != file->summaries[side].measured_frames) {
            arrput(file->notes, format_text("%s is not known for just these frames, so it may have risen", name));
            return;
        }
    }
    if (!tolerance_allows(guard, totals[SIDE_A], totals[SIDE_B]))
        arrput(file->problems, format_text("the total of %s rose from %s to %s, and may not unless it is ignored", name,
                                           number_text(totals[SIDE_A]).text, number_text(totals[SIDE_B]).text));
}

enum { WHEN_RISING = 1, WHEN_FALLING = -1 };

// The settings that can make shadows coarser, or take them away.
static const struct {
    SettingId id;
    int coarser;
} resolution_settings[] = {
    {SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL, WHEN_RISING},
    {SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL_MOVING, WHEN_RISING},
    {SETTING_RESOLUTION_LOD_BIAS_LOCAL, WHEN_RISING},
    {SETTING_RESOLUTION_LOD_BIAS_LOCAL_MOVING, WHEN_RISING},
    {SETTING_CLIPMAP_FIRST_LEVEL, WHEN_RISING},
    {SETTING_CLIPMAP_LAST_LEVEL, WHEN_FALLING},
    {SETTING_MAX_DOF_RESOLUTION_BIAS, WHEN_RISING},
    {SETTING_SIM_FIRST_PERSON_LOD_BIAS, WHEN_RISING},
    {SETTING_MEGA_LIGHTS_ENABLE_FOR_PROJECT, WHEN_RISING},
    {SETTING_SIM_LOD_ERROR_TEXELS, WHEN_RISING},
    {SETTING_SHADOW_NANITE_LOD_BIAS, WHEN_RISING},
    {SETTING_STATIC_MESH_LOD_DISTANCE_SCALE, WHEN_RISING},
    {SETTING_SHADOW_RADIUS_THRESHOLD, WHEN_RISING},
    {SETTING_MIN_SCREEN_RADIUS_FOR_LIGHTS, WHEN_RISING},
    {SETTING_VIEW_DISTANCE_SCALE, WHEN_FALLING},
    {SETTING_LIGHT_MAX_DRAW_DISTANCE_SCALE, WHEN_FALLING},
    {SETTING_DISTANT_LIGHT_MODE, WHEN_RISING},
    {SETTING_MARK_PIXEL_PAGES_MIP_MODE_LOCAL, WHEN_RISING},
    {SETTING_MARK_PIXEL_PAGES, WHEN_FALLING},
    {SETTING_ENABLE, WHEN_FALLING},
};

static bool varies(const StatsReader *const runs[SIDE_COUNT], SettingId id) {
    return !isnan(summary_mean_setting(stats_reader_summary(runs[SIDE_A]), id)) ||
           !isnan(summary_mean_setting(stats_reader_summary(runs[SIDE_B]), id));
}

// Its mean over the run's frames.
static double setting_in(const StatsReader *run, SettingId id) {
    double mean = summary_mean_setting(stats_reader_summary(run), id);
    if (!isnan(mean))
        return mean;
    char *text = header_variable(stats_reader_header(run), setting_table[id].name);
    double value = NAN;
    text_to_number(text, &value);
    free(text);
    return value;
}

// Whether B has a resolution policy of its own, and not just as A has it. No counter shows such a policy's biases.
static bool changes_resolution_policy(const StatsReader *const runs[SIDE_COUNT]) {
    const SettingInfo *policy = &setting_table[SETTING_SIM_RESOLUTION_POLICY];
    const cJSON *settings[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        settings[side] = cJSON_GetObjectItemCaseSensitive(stats_reader_header(runs[side]), "settings");
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(settings[SIDE_B], policy->name));
    bool differs = false;
    for (int side = 0; side < SIDE_COUNT && cJSON_IsObject(settings[side]); side++)
        for (const cJSON *item = settings[side]->child; item; item = item->next)
            differs |= text_starts_with(item->string, policy->name) &&
                       !cJSON_Compare(item, cJSON_GetObjectItem(settings[!side], item->string), true);
    return (differs && name && strcasecmp(name, policy->initial) != 0) ||
           summary_policy_frames(stats_reader_summary(runs[SIDE_B])) >
               summary_policy_frames(stats_reader_summary(runs[SIDE_A]));
}

// Above 0 if the run's value is coarser than its own model's default, and below 0 if it is finer.
static double past_default(const StatsReader *run, SettingId id, int coarser) {
    return (setting_in(run, id) - model_default(model_version_of(stats_reader_header(run)), id)) * coarser;
}

// A default that moved between models is no choice of the user's. It accounts for the change unless A chose finer than
// its default, or B coarser.
static bool follows_model(const StatsReader *const runs[SIDE_COUNT], SettingId id, int coarser) {
    return past_default(runs[SIDE_A], id, coarser) >= 0 && past_default(runs[SIDE_B], id, coarser) <= 0;
}

// NULL unless it moves the coarser way.
static char *lowering_by(const StatsReader *const runs[SIDE_COUNT], SettingId id, int coarser) {
    double a = setting_in(runs[SIDE_A], id), b = setting_in(runs[SIDE_B], id);
    if (!((b - a) * coarser > 0) || follows_model(runs, id, coarser))
        return NULL;
    return format_text("%s goes from %s to %s%s", setting_table[id].name, number_text(a).text, number_text(b).text,
                       varies(runs, id) ? ", as a mean over the frames" : "");
}

// The first way in which B's resolution is set lower than A's, or NULL. The caller frees it.
static char *find_lowering(const FileDiff *file, const StatsReader *const runs[SIDE_COUNT]) {
    char *text = NULL;
    for (size_t i = 0; !text && i < COUNT_OF(resolution_settings); i++)
        text = lowering_by(runs, resolution_settings[i].id, resolution_settings[i].coarser);
    // A steady percentage is judged below, by the size that it gives.
    if (!text && varies(runs, SETTING_SCREEN_PERCENTAGE))
        text = lowering_by(runs, SETTING_SCREEN_PERCENTAGE, WHEN_FALLING);
    if (text)
        return text;
    double bias_a = summary_light_bias(stats_reader_summary(runs[SIDE_A]));
    double bias_b = summary_light_bias(stats_reader_summary(runs[SIDE_B]));
    if (bias_b > bias_a)
        return format_text("the sum of the lights' lod_bias goes from %s to %s", number_text(bias_a).text,
                           number_text(bias_b).text);
    if (changes_resolution_policy(runs))
        return format_text("%s or its parameters change", setting_table[SETTING_SIM_RESOLUTION_POLICY].name);
    SettingId quality = SETTING_DYNAMIC_SHADOW_QUALITY; // only its 0 is any different
    if (setting_in(runs[SIDE_A], quality) > 0 && setting_in(runs[SIDE_B], quality) == 0)
        return format_text("%s goes to 0", setting_table[quality].name);
    const uint32_t *a = file->summaries[SIDE_A].setup.render_resolution;
    const uint32_t *b = file->summaries[SIDE_B].setup.render_resolution;
    if (b[0] && (b[0] < a[0] || b[1] < a[1]))
        return format_text("the rendered size goes from %ux%u to %ux%u", a[0], a[1], b[0], b[1]);
    return NULL;
}

static bool gates_error(const DiffRules *rules) {
    for (size_t i = 0; i < arrlenu(rules->tolerances); i++)
        if (rules->tolerances[i].measure.counter == COUNTER_ERROR_WRONG)
            return true;
    return false;
}

// Where both sides measured the error, it decides whether the lower resolution shows.
static void guard_resolution(FileDiff *file, const StatsReader *const runs[SIDE_COUNT]) {
    char *lowering = find_lowering(file, runs);
    double a = summary_error_percent(&file->summaries[SIDE_A]), b = summary_error_percent(&file->summaries[SIDE_B]);
    if (lowering && isnan(a + b))
        arrput(file->problems, format_text("the settings lower the resolution: %s. Accept that with --ignore "
                                           "resolution, or run both sides with --error and gate error.wrong",
                                           lowering));
    else if (lowering && b > a)
        arrput(file->problems, format_text("the settings lower the resolution: %s, and the error rose from %.3g%% to "
                                           "%.3g%%. Accept that with a tolerance on error.wrong",
                                           lowering, a, b));
    free(lowering);
}

void diff_guard_quality(FileDiff *file, const StatsReader *const runs[SIDE_COUNT], const DiffRules *rules) {
    for (const Tolerance *guard = rules->tolerances; guard < arrend(rules->tolerances); guard++)
        if (guard->implied && !file->summaries[SIDE_A].set.has[guard->measure.counter])
            guard_by_pressure(file, guard);
    if (rules->tolerances && file->any.frames && !rules->ignored.has[COUNTER_RESOLUTION_GLOBAL_BIAS] &&
        !gates_error(rules))
        guard_resolution(file, runs);
}
