#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/curve_view.h"
#include "cli/replay_options.h"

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

static void adopt_settings(CurveResult *result, const Settings *settings) {
    bool lowers_resolution = settings_real(settings, SETTING_DYNAMIC_RES_MAX_RESOLUTION_LOD_BIAS) > 0;
    result->load_limit = lowers_resolution ? settings_real(settings, SETTING_DYNAMIC_RES_MAX_PAGE_POOL_LOAD_FACTOR) : 0;
    result->max_page_age = settings_int(settings, SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST);
}

static bool read_requests(const char *path, const ReplayOptions *options, CurveResult *result, RequestLog **log,
                          Error *error) {
    Settings settings;
    if (!setting_layers_resolve(&options->layers, &settings, error))
        return false;
    adopt_settings(result, &settings);
    *log = request_log_create(result->max_page_age);
    return request_log_read(*log, path, options->frame_limit, error);
}

static bool run_curve(const Arguments *arguments, Error *error) {
    ReplayOptions options;
    if (!replay_options_parse(arguments, &options, error))
        return false;
    const char *pools = argument_text(arguments, "pools", NULL);
    bool every_size = pools && strcmp(pools, "all") == 0;
    CurveResult result = {.has_optimal = !argument_given(arguments, "no-optimal")};
    RequestLog *log = NULL;
    bool ok = (!pools || every_size || parse_pools(pools, &result.pools, error)) &&
              read_requests(argument_text(arguments, "requests", "-"), &options, &result, &log, error);
    if (ok) {
        compute(&result, log, options.warmup, every_size);
        if (arguments->json)
            curve_print_json(&result);
        else
            (argument_given(arguments, "csv") ? curve_print_csv : curve_print_text)(&result);
    }
    request_log_free(log);
    curve_free(&result.curve);
    arrfree(result.pools);
    replay_options_free(&options);
    return ok;
}

const Command curve_command = {
    .name = "curve",
    .operands = "",
    .summary = "New pages against pool size, for LRU and for the offline optimum",
    .options = {own_options, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim curve --requests requests.csv --pools all --csv"},
    .run = run_curve,
};
