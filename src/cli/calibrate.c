#include "analysis/calibration.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/table.h"
#include "stats/capture.h"

#include <math.h>

// A replay starts with an empty cache, and a game that is being captured does not.
enum { DEFAULT_WARMUP = 2 };

static bool parse_plan(const Arguments *arguments, CalibrationPlan *plan, CounterSet *chosen, Error *error) {
    *plan = (CalibrationPlan){.paths = arguments->operands,
                              .pair_count = arguments->operand_count / 2,
                              .time_column = argument_text(arguments, "time-column", CAPTURE_SHADOW_TIME),
                              .frame_offset = argument_integer(arguments, "offset", 0),
                              .warmup = (uint64_t)argument_integer(arguments, "warmup", DEFAULT_WARMUP),
                              .counters = argument_given(arguments, "fit") ? chosen : NULL};
    if (arguments->operand_count % 2)
        return fail_input(error, "calibrate takes pairs: each stats file, then its capture");
    for (size_t i = 0; argument_at(arguments, "fit", i); i++)
        if (!counter_set_add_list(chosen, argument_at(arguments, "fit", i), error))
            return fail_within(error, "--fit");
    return true;
}

static void print_weights(const Calibration *calibration) {
    static const char *const remarks[] = {
        [WEIGHT_PINNED] = "",
        [WEIGHT_UNCHANGING] = "not pinned down: it never changes",
        [WEIGHT_UNCERTAIN] = "not pinned down: it changes too little, or only with others",
        [WEIGHT_SCALED] = "not pinned down: the built-in weight, scaled",
    };
    Table table = {.alignment = "lrrrl"};
    table_headings(&table, "counter|ns each|margin|share of the time");
    for (size_t i = 0; i < arrlenu(calibration->counters); i++) {
        const FittedCounter *counter = &calibration->counters[i];
        table_row(&table, counter->status == WEIGHT_PINNED ? STYLE_PLAIN : STYLE_DIM);
        table_cell(&table, "%s", counter_table[counter->counter].full_name);
        table_number(&table, 1e6 * calibration->model.weights[counter->counter]);
        table_cell(&table, "%s", isfinite(counter->margin) ? number_text_grouped(1e6 * counter->margin).text : "-");
        table_cell(&table, "%.0f%%", 100 * counter->share);
        if (counter->status != WEIGHT_PINNED)
            table_cell(&table, "%s", remarks[counter->status]);
    }
    table_print(&table, stdout);
    table_free(&table);
    printf("Plus a constant of %.3g ms.", calibration->model.constant);
    if (calibration->scale > 0)
        printf(" The built-in weights, which are an H100's, were scaled by %.3g.", calibration->scale);
    puts("\n");
}

static void print_errors(const Calibration *calibration, const CalibrationPlan *plan) {
    Table table = {.alignment = "lr"};
    table_headings(&table, "capture (means per frame)|frames|hitches left out|lag|measured ms|predicted ms");
    for (size_t i = 0; i < plan->pair_count; i++) {
        const FittedPair *pair = &calibration->pairs[i];
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", plan->paths[2 * i + 1]);
        table_number(&table, (double)pair->frames);
        table_number(&table, (double)pair->hitches);
        table_cell(&table, pair->lag_found ? "%d" : "(%d)", pair->lag);
        table_number(&table, pair->measured);
        table_number(&table, pair->predicted);
    }
    table_print(&table, stdout);
    table_free(&table);
    printf("\nOn stretches that were not fitted, the error is %.3g ms a frame (%.1f%%), and at most %.3g ms in a "
           "stretch's mean. R² is %.2f.\n",
           calibration->frame_error, 100 * calibration->frame_error / calibration->mean,
           calibration->worst_stretch_error, calibration->explained);
}

static bool run_calibrate(const Arguments *arguments, Error *error) {
    const char *path = argument_text(arguments, "output", NULL);
    if (arguments->json && text_equal(path, "-"))
        return fail_input(error, "--json and an output file cannot both go to standard output");
    CalibrationPlan plan;
    CounterSet chosen = {0};
    Calibration calibration = {0};
    bool ok = parse_plan(arguments, &plan, &chosen, error) && output_check(path, error) &&
              calibrate(&plan, &calibration, error);
    if (ok && arguments->json) {
        calibration_write_json(&calibration, &(JsonWriter){.stream = stdout, .indented = true});
    } else if (ok && !text_equal(path, "-")) {
        print_weights(&calibration);
        print_errors(&calibration, &plan);
    }
    ok = ok && calibration_check(&calibration, error) && (!path || calibration_save(&calibration, path, error));
    calibration_free(&calibration);
    return ok;
}

static const Option options[] = {
    {"output", OPTION_TEXT, "FILE.json", "Where to write the model, for --cost-model", .letter = 'o'},
    {"time-column", OPTION_TEXT, "HEADING", .help = "The column with the milliseconds; default: " CAPTURE_SHADOW_TIME},
    {"fit", OPTION_TEXT, "COUNTERS",
     .help = "Fit only these counters, separated by commas, each with a weight of its own; repeatable"},
    {"offset", OPTION_INTEGER, "N", "Add N to the captures' frame numbers", .min = -1e15, .max = 1e15},
    {"warmup", OPTION_INTEGER, "N", "Leave out each run's first N frames; default: 2", .max = 1e15},
    {0},
};

const Command calibrate_command = {
    .name = "calibrate",
    .operands = "STATS CAPTURE [STATS CAPTURE]...",
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .summary = "Fit a cost model to the shadow times in Unreal's CSV captures",
    .description = "Each stats file is a replay of the capture after it. Any CSV with a row per frame can stand for a\n"
                   "capture. A fit that explains less than half of how the time varies is refused.",
    .options = {options},
    .examples = {"vsmsim calibrate level.stats.jsonl.zst 'Profile(1).csv' -o gpu.json",
                 "vsmsim calibrate a.stats.jsonl.zst a.csv b.stats.jsonl.zst b.csv --time-column 'Shadows (ms)'"},
    .run = run_calibrate,
};
