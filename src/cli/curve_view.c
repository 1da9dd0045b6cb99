#include "cli/curve_view.h"

#include "base/json_writer.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/table.h"
#include "settings/pool_memory.h"

#include <inttypes.h>

#define DROPS_NOTE \
    "A requests file does not show when pages are dropped: they are taken to keep their slots until they are evicted " \
    "or expire, so LRU's figures can be higher than a replay's."

static bool sees_drops(const CurveResult *result) {
    return result->resolution[0] > 0;
}

static void print_points(const CurveResult *result) {
    const Curve *curve = &result->curve;
    Table table = {.alignment = "r"};
    table_headings(&table,
                   result->has_optimal ? "pool|MiB|overflow|new: lru|new: optimal" : "pool|MiB|overflow|new: lru");
    for (size_t i = 0; i < arrlenu(result->pools); i++) {
        size_t pool = result->pools[i];
        table_row(&table, pool < curve->peak_requests ? STYLE_BAD : STYLE_PLAIN);
        table_number(&table, (double)pool);
        table_cell(&table, "%.1f", pool_mebibytes((double)pool));
        table_number(&table, (double)curve_at(curve->overflow, pool));
        table_number(&table, (double)curve_at(curve->lru, pool));
        if (result->has_optimal)
            table_number(&table, (double)curve_at(curve->optimal, pool));
    }
    table_print(&table, stdout);
    table_free(&table);
}

static void print_pool(const char *label, uint64_t pages) {
    printf("%-42s %s pages (%.1f MiB)", label, number_text_grouped((double)pages).text, pool_mebibytes((double)pages));
}

void curve_print_text(const CurveResult *result) {
    const Curve *curve = &result->curve;
    printf("%s requests in %s frames", number_text_grouped((double)curve->requests).text,
           number_text_grouped((double)curve->frames).text);
    if (sees_drops(result))
        printf(" at %s, dynamic resolution off", run_setup_text(result->setup).text);
    printf("; pages expire after %" PRId64 " frames\n\n", result->max_page_age);
    print_points(result);
    putchar('\n');
    print_pool("Smallest pool without overflow:", curve->peak_requests);
    printf(", for frame %" PRId64 "\n", curve->peak_frame);
    print_pool("Smallest pool without a resolution drop:", curve_full_resolution_pool(result));
    if (result->load_limit > 0)
        printf(", at a load factor of %g\n", result->load_limit);
    else
        puts(", as the load factor is 0");
    print_pool("Recommended pool:", curve_recommended_pool(result));
    printf(", in whole rows of %d\n", POOL_ROW_PAGES);
    if (!sees_drops(result))
        puts(DROPS_NOTE);
}

void curve_print_csv(const CurveResult *result) {
    const Curve *curve = &result->curve;
    puts(result->has_optimal ? "pool,mib,overflow,lru,optimal" : "pool,mib,overflow,lru");
    for (size_t i = 0; i < arrlenu(result->pools); i++) {
        size_t pool = result->pools[i];
        printf("%zu,%.1f,%" PRIu64 ",%" PRIu64, pool, pool_mebibytes((double)pool), curve_at(curve->overflow, pool),
               curve_at(curve->lru, pool));
        if (result->has_optimal)
            printf(",%" PRIu64, curve_at(curve->optimal, pool));
        putchar('\n');
    }
    if (!sees_drops(result))
        warning(DROPS_NOTE);
}

static void write_points(const CurveResult *result, JsonWriter *json) {
    const Curve *curve = &result->curve;
    json_begin_array(json, "points");
    for (size_t i = 0; i < arrlenu(result->pools); i++) {
        size_t pool = result->pools[i];
        json_begin_object(json, NULL);
        json_write_integer(json, "pool", (int64_t)pool);
        json_write_number(json, "mib", pool_mebibytes((double)pool));
        json_write_integer(json, "overflow", (int64_t)curve_at(curve->overflow, pool));
        json_write_integer(json, "lru", (int64_t)curve_at(curve->lru, pool));
        if (result->has_optimal)
            json_write_integer(json, "optimal", (int64_t)curve_at(curve->optimal, pool));
        json_end_object(json);
    }
    json_end_array(json);
}

void curve_print_json(const CurveResult *result) {
    const Curve *curve = &result->curve;
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_write_integer(&json, "frames", (int64_t)curve->frames);
    json_write_integer(&json, "requests", (int64_t)curve->requests);
    json_write_bool(&json, "sees_drops", sees_drops(result));
    if (sees_drops(result)) {
        json_begin_array(&json, "resolution");
        json_write_integer(&json, NULL, result->resolution[0]);
        json_write_integer(&json, NULL, result->resolution[1]);
        json_end_array(&json);
        run_setup_write_members(result->setup, &json);
    } else {
        json_write_text(&json, "note", DROPS_NOTE);
    }
    json_write_integer(&json, "max_page_age", result->max_page_age);
    json_write_number(&json, "load_factor", result->load_limit);
    json_write_integer(&json, "peak_frame", curve->peak_frame);
    json_write_integer(&json, "min_pool", (int64_t)curve->peak_requests);
    json_write_number(&json, "min_pool_mib", pool_mebibytes((double)curve->peak_requests));
    json_write_integer(&json, "min_pool_full_resolution", (int64_t)curve_full_resolution_pool(result));
    json_write_number(&json, "min_pool_full_resolution_mib",
                      pool_mebibytes((double)curve_full_resolution_pool(result)));
    json_write_integer(&json, "recommended_pool", (int64_t)curve_recommended_pool(result));
    write_points(result, &json);
    json_end_object(&json);
}
