#include "analysis/curve_result.h"

#include "base/maths.h"
#include "base/memory.h"
#include "settings/pool_memory.h"
#include "settings/settings.h"

enum { SMALLEST_DEFAULT_POOL = 16 };

static int compare_pools(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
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

void curve_result_compute(CurveResult *result, const RequestLog *log, uint64_t warmup, bool every_size) {
    size_t largest = result->pools ? 0 : largest_settable_pool();
    for (size_t i = 0; i < arrlenu(result->pools); i++)
        largest = MAX(largest, result->pools[i]);
    result->curve = curve_compute(log, (CurveOptions){warmup, result->has_optimal ? largest : 0});
    size_t last = MIN(MAX(result->curve.lru.last, 1), result->has_optimal ? largest : MAX_CURVE_POOL);
    for (size_t pool = 1; every_size && pool <= last; pool++)
        arrput(result->pools, pool);
    if (!result->pools)
        choose_spread(result);
}

void curve_result_free(CurveResult *result) {
    curve_free(&result->curve);
    arrfree(result->pools);
}

uint64_t curve_full_resolution_pool(const CurveResult *result) {
    return pool_for_load(result->curve.peak_requests, result->load_limit);
}

uint64_t curve_recommended_pool(const CurveResult *result) {
    return (uint64_t)pool_in_whole_rows((double)MAX(curve_full_resolution_pool(result), 1));
}
