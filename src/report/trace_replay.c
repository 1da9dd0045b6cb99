#include "report/trace_replay.h"

#include "analysis/explain/output.h"
#include "base/memory.h"
#include "base/text.h"
#include "run/pictures.h"
#include "run/trials.h"

#include <inttypes.h>

enum { TOP_ROWS = 10, PICTURE_SPREAD = 20 };

typedef struct {
    Session *session;
    ExplainRun explain;
    Timeline *timeline;
    bool has_file, disagrees;
    int64_t first_disagreement, last_frame;
} Rerun;

static bool on_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration;
    Rerun *rerun = context;
    rerun->last_frame = result->stats.frame;
    if (!rerun->has_file)
        return timeline_add(rerun->timeline, &result->stats, error);
    if (!rerun->disagrees && !timeline_agrees(rerun->timeline, &result->stats)) {
        rerun->disagrees = true;
        rerun->first_disagreement = result->stats.frame;
    }
    return true;
}

static const cJSON *header_member(const Timeline *timeline, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(timeline->header, key);
}

static bool settings_of_trace(const PlaybackOptions *trace, Settings *settings, Error *error) {
    SettingLayers layers = {0};
    Playback *playback = playback_open(trace, error);
    bool ok = playback && replay_resolve_settings(playback, &layers, settings, error);
    if (playback)
        playback_close(playback);
    setting_layers_free(&layers);
    return ok;
}

// What a tier or a default stands for is listed itself, and a file's name in stats is no reason to run its shader.
static bool needs_adopting(const cJSON *item, const Settings *own) {
    if (text_starts_with(item->string, GROUP_PREFIX) ||
        text_equal(item->string, setting_table[SETTING_SCREEN_PERCENTAGE_DEFAULT].name) ||
        (cJSON_IsString(item) && setting_text_is_file(item->valuestring)))
        return false;
    SettingEntry entry;
    for (size_t i = 0; settings_entry(own, i, &entry); i++)
        if (text_equal(entry.name, item->string))
            return entry.text ? !text_equal(entry.text, item->valuestring) : entry.number != item->valuedouble;
    return text_starts_with(item->string, "sim.");
}

// Only what the trace's header does not give, so that its later `set` events still count.
static bool adopt_settings(Session *session, const Timeline *timeline, Error *error) {
    const cJSON *settings = header_member(timeline, "settings");
    Settings own;
    if (!settings_of_trace(&session->plan.playback, &own, error))
        return false;
    for (const cJSON *item = cJSON_IsObject(settings) ? settings->child : NULL; item; item = item->next) {
        NumberText number = number_text(item->valuedouble);
        if (needs_adopting(item, &own) &&
            !setting_layers_assign(&session->options.layers, LAYER_INI_CONSOLE, item->string,
                                   cJSON_IsString(item) ? item->valuestring : number.text, timeline->name, error))
            return false;
    }
    return true;
}

static bool adopt_run(Session *session, const Timeline *timeline, Error *error) {
    ReplayPlan *plan = &session->plan;
    plan->frame_limit = MIN(plan->frame_limit, timeline->frames_seen);
    plan->hardware_raster |= text_equal(cJSON_GetStringValue(header_member(timeline, "raster")), "hardware");
    for (int axis = 0; axis < 2 && !session->options.resolution[0]; axis++) {
        double size = cJSON_GetNumberValue(cJSON_GetArrayItem(header_member(timeline, "resolution"), axis));
        if (!(size >= 1 && size <= MAX_RESOLUTION))
            return fail_input(error, "%s gives no resolution; give --resolution", timeline->name);
        plan->playback.resolution[axis] = (uint32_t)size;
    }
    const char *what_ifs = cJSON_GetStringValue(header_member(timeline, "what_ifs"));
    if (what_ifs && !plan->playback.what_ifs)
        warning("%s was made with what-ifs; for the same replay, add %s", timeline->name, what_ifs);
    return adopt_settings(session, timeline, error);
}

static bool finish_timeline(Rerun *rerun, Error *error) {
    char *text = NULL;
    size_t length = 0;
    JsonWriter json = {.stream = open_text_stream(&text, &length)};
    StatsOptions options = session_stats_options(rerun->session);
    json_begin_object(&json, NULL);
    stats_header_write_members(&options, &json);
    json_end_object(&json);
    fclose(json.stream);
    rerun->timeline->header = cJSON_Parse(text);
    free(text);
    bool ok = timeline_finish(rerun->timeline, error);
    rerun->timeline->summary.complete = rerun->explain.complete;
    rerun->timeline->summary.setup = session_setup(rerun->session);
    return ok;
}

static void write_caveat(Page *page, const Rerun *rerun) {
    bool short_of_stats = rerun->last_frame < arrlast(rerun->timeline->table.frames);
    if (!rerun->disagrees && !short_of_stats)
        return;
    char *caveat = format_text("The replay of the trace %s frame %" PRId64 ", so its findings, culprits and pictures "
                               "may not match the plots.",
                               rerun->disagrees ? "differs from the stats from" : "ends before the stats do, at",
                               rerun->disagrees ? rerun->first_disagreement : rerun->last_frame);
    warning("%s", caveat);
    json_write_text(&page->json, "caveat", caveat);
    free(caveat);
}

static void write_pictures(Page *page, const int64_t *frames, const PicturePair *pairs) {
    JsonWriter *json = &page->json;
    json_begin_object(json, "pictures");
    picture_legend_write_json(PICTURE_CAUSE, json);
    json_begin_array(json, "frames");
    for (size_t i = 0; i < arrlenu(frames); i++) {
        if (!pairs[i].lit.size)
            continue;
        json_begin_object(json, NULL);
        json_write_integer(json, "frame", frames[i]);
        page_write_png(page, "lit", pairs[i].lit);
        page_write_png(page, "cause", pairs[i].cause);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

// A spike's neighbours look just like it, so the frames are kept apart.
static bool add_pictures(Page *page, const Rerun *rerun, size_t wanted, Error *error) {
    int64_t *frames =
        timeline_worst_frames(rerun->timeline, wanted, arrlenu(rerun->timeline->table.frames) / PICTURE_SPREAD + 1);
    size_t count = arrlenu(frames);
    if (!count)
        return true;
    PicturePair *pairs = NEW_ARRAY(PicturePair, count);
    ReplayPlan plan = rerun->session->plan;
    plan.gpu = rerun->session->replay->pipeline->gpu;
    bool ok = pictures_render(plan, frames, count, pairs, error);
    if (ok)
        write_pictures(page, frames, pairs);
    for (size_t i = 0; i < count; i++) {
        free(pairs[i].lit.data);
        free(pairs[i].cause.data);
    }
    free(pairs);
    arrfree(frames);
    return ok;
}

static bool replay(Rerun *rerun, Error *error) {
    Session *session = rerun->session;
    if (!session_keep_trace(session, error))
        return false;
    rerun->explain.parts.shading = rerun->has_file && counter_set_has_any_of(&rerun->timeline->table.set, "shading");
    if (rerun->has_file)
        return adopt_run(session, rerun->timeline, error) && explain_run(&rerun->explain, session, error);
    rerun->timeline->name = copy_text(session->plan.playback.path);
    rerun->timeline->table.set = counter_set_of(rerun->explain.parts);
    return cost_model_extend(&rerun->timeline->cost_model, &rerun->timeline->table.set, error) &&
           explain_run(&rerun->explain, session, error) && finish_timeline(rerun, error);
}

// So that the page's map looks like that of `render --mode heat`.
static void write_heat_scale(JsonWriter *json) {
    json_begin_object(json, "heat_scale");
    json_begin_array(json, "colours");
    for (uint32_t shade = 0; shade <= HEAT_SHADES; shade++)
        json_write_colour(json, NULL, heat_colours[shade]);
    json_end_array(json);
    json_write_integer(json, "ratio", HEAT_SHADE_RATIO);
    json_write_colour(json, "path", HEAT_PATH_COLOUR);
    json_end_object(json);
}

bool trace_replay_write(Page *page, Timeline *timeline, TraceReplay trace, Error *error) {
    Rerun rerun = {.session = trace.session,
                   .explain = {.explanation.selection = timeline->selection,
                               .parts.error = trace.counts_error,
                               .cost_model = timeline->cost_model,
                               .also = {&rerun, .on_frame = on_frame}},
                   .timeline = timeline,
                   .has_file = timeline->header};
    bool ok = replay(&rerun, error);
    if (ok) {
        if (trace.tries_advice)
            trials_run(&rerun.explain);
        write_caveat(page, &rerun);
        json_begin_object(&page->json, "explanation");
        explanation_write_members(&rerun.explain.explanation, rerun.explain.advice, TOP_ROWS, &page->json);
        json_end_object(&page->json);
        write_heat_scale(&page->json);
        ok = add_pictures(page, &rerun, trace.picture_count, error);
    }
    explain_run_free(&rerun.explain);
    return ok;
}
