#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/curve_view.h"
#include "cli/session.h"

#include <string.h>

enum { MAX_POOL = 1 << 24, SMALLEST_DEFAULT_POOL = 16 };

static const Option own_options[] = {
    {"requests", OPTION_INPUT, "FILE.csv", .help = "Read the pages from a file that `run --requests` wrote"},
    {"pools", OPTION_TEXT, "A,B,C|all",
     .help = "The pool sizes to list, in pages; default: a spread around the demand"},
    {"no-optimal", OPTION_FLAG, .help = "Leave out the optimum, which takes longer than LRU"},
    {"csv", OPTION_FLAG, .help = "Print the points as CSV"},
    {0},
};

typedef struct {
    Session session;
    RequestLog *log;
    uint64_t *ids; // stb_ds; of the frame being logged
    CurveResult result;
} Study;

static int compare_pools(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static bool parse_pools(const char *list, size_t **pools, Error *error) {
    char *copy = copy_text(list);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        double pool;
        ok = text_to_number(text_trim(strsep(&rest, ",")), &pool) && pool >= 1 && pool <= MAX_POOL &&
             pool == floor(pool);
        if (ok)
            arrput(*pools, (size_t)pool);
    }
    free(copy);
    return ok || fail_input(error, "--pools takes 'all' or sizes from 1 to %d pages, such as 512,1024, not '%s'",
                            MAX_POOL, list);
}

static size_t largest_settable_pool(void) {
    return (size_t)setting_table[SETTING_MAX_PHYSICAL_PAGES].maximum;
}

// Powers of two and the sizes half way between them, from half the demand until more pages stop helping.
static void choose_spread(CurveResult *result) {
    size_t peak = result->curve.peak_requests;
    size_t full_resolution = pool_for_load(peak, result->load_limit);
    size_t enough = MAX(result->curve.lru.last, full_resolution);
    for (size_t pool = SMALLEST_DEFAULT_POOL; pool <= largest_settable_pool(); pool += pool / (pool % 3 ? 2 : 3)) {
        if (2 * pool >= peak && pool != peak && pool != full_resolution)
            arrput(result->pools, pool);
        if (pool >= enough)
            break;
    }
    if (peak > 0 && peak <= largest_settable_pool())
        arrput(result->pools, peak);
    if (full_resolution > peak && full_resolution <= largest_settable_pool())
        arrput(result->pools, full_resolution);
    if (!result->pools)
        arrput(result->pools, largest_settable_pool());
    qsort(result->pools, arrlenu(result->pools), sizeof *result->pools, compare_pools);
}

static void compute(CurveResult *result, const RequestLog *log, uint64_t warmup, bool every_size) {
    size_t largest = result->pools ? 0 : largest_settable_pool();
    for (size_t i = 0; i < arrlenu(result->pools); i++)
        largest = MAX(largest, result->pools[i]);
    result->curve = curve_compute(log, (CurveOptions){warmup, result->has_optimal ? largest : 0});
    size_t last = MIN(MAX(result->curve.lru.last, 1), result->has_optimal ? largest : MAX_POOL);
    for (size_t pool = 1; every_size && pool <= last; pool++)
        arrput(result->pools, pool);
    if (!result->pools)
        choose_spread(result);
}

static void start_log(Study *study, const Settings *settings) {
    CurveResult *result = &study->result;
    result->load_limit = settings_real(settings, SETTING_DYNAMIC_RES_MAX_PAGE_POOL_LOAD_FACTOR);
    result->max_page_age = settings_int(settings, SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST);
    study->log = request_log_create(result->max_page_age);
}

static bool read_requests(Study *study, const Arguments *arguments, const char *path, Error *error) {
    ReplayOptions *options = &study->session.options;
    Settings settings;
    if (!replay_options_parse(arguments, options, error) || !setting_layers_resolve(&options->layers, &settings, error))
        return false;
    start_log(study, &settings);
    return request_log_read(study->log, path, options->frame_limit, error);
}

static bool log_frame(void *context, size_t configuration, const FrameResult *frame, Error *error) {
    Study *study = context;
    // Not before now, because a trace may assign its settings in its first frame.
    if (!study->log)
        start_log(study, replay_settings(study->session.replay, configuration));
    arrsetlen(study->ids, frame->page_count);
    for (size_t i = 0; i < frame->page_count; i++)
        study->ids[i] = frame->pages[i].id;
    RequestFrame requests = {frame->stats.frame,   study->ids,      frame->page_count, frame->dropped_ids,
                             frame->dropped_count, frame->held_ids, frame->held_count};
    return request_log_add(study->log, &requests, error);
}

static bool pin(Session *session, SettingId setting, const char *value, Error *error) {
    return setting_layers_assign(&session->options.layers, LAYER_VARY, setting_table[setting].name, value, "curve",
                                 error);
}

// Without dynamic resolution the requests do not depend on the pool, and with one page there is nothing to draw.
static bool replay_trace(Study *study, const Arguments *arguments, Error *error) {
    Session *session = &study->session;
    if (!session_prepare(session, arguments, error) || !pin(session, SETTING_MAX_PHYSICAL_PAGES, "1", error) ||
        !pin(session, SETTING_DYNAMIC_RES_MAX_RESOLUTION_LOD_BIAS, "0", error))
        return false;
    session->plan.frames.log_pages = true;
    session->plan.observer = (Observer){study, .on_frame = log_frame};
    if (!session_open(session, error) || !session_run(session, ALL_FRAMES, error))
        return false;
    const Settings *last = replay_settings(session->replay, 0);
    if (!study->log)
        start_log(study, last);
    if (session->replay->interrupted)
        warning("interrupted: the figures cover only the frames so far");
    if (settings_int(last, SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST) != study->result.max_page_age)
        warning("the trace changes the age at which pages expire; the figures keep to the first");
    study->result.setup = session_setup(session);
    memcpy(study->result.resolution, playback_scene(session->replay->playback)->resolution,
           sizeof study->result.resolution);
    return true;
}

static bool gather_requests(Study *study, const Arguments *arguments, Error *error) {
    const char *requests = argument_text(arguments, "requests", NULL);
    if (arguments->operand_count + (requests != NULL) != 1)
        return fail_input(error, "curve takes either a trace or --requests FILE.csv");
    if (!requests &&
        (text_ends_with(arguments->operands[0], ".csv") || text_ends_with(arguments->operands[0], ".csv.zst")))
        requests = arguments->operands[0];
    return requests ? read_requests(study, arguments, requests, error) : replay_trace(study, arguments, error);
}

static bool run_curve(const Arguments *arguments, Error *error) {
    const char *pools = argument_text(arguments, "pools", NULL);
    bool every_size = pools && strcmp(pools, "all") == 0;
    Study study = {.result.has_optimal = !argument_given(arguments, "no-optimal")};
    CurveResult *result = &study.result;
    bool ok = (!pools || every_size || parse_pools(pools, &result->pools, error)) &&
              gather_requests(&study, arguments, error);
    if (ok) {
        compute(result, study.log, study.session.options.warmup, every_size);
        if (arguments->json)
            curve_print_json(result);
        else
            (argument_given(arguments, "csv") ? curve_print_csv : curve_print_text)(result);
    }
    session_close(&study.session);
    request_log_free(study.log);
    arrfree(study.ids);
    curve_free(&result->curve);
    arrfree(result->pools);
    return ok;
}

const Command curve_command = {
    .name = "curve",
    .operands = "[TRACE]",
    .max_operands = 1,
    .summary = "New pages against pool size, for LRU and for the offline optimum",
    .description =
        "Replays the trace once with dynamic resolution off, and works out every pool size from its requests.",
    .options = {own_options, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim curve patrol.jsonl --quality epic", "vsmsim curve patrol.jsonl --pools all --csv",
                 "vsmsim curve --requests requests.csv --pools 512,1024,2048"},
    .run = run_curve,
};
