#include "run/sweep/tune.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/batch_session.h"
#include "cli/cost_option.h"
#include "cli/table.h"
#include "settings/names.h"
#include "settings/pool_memory.h"
#include "settings/unreal_config.h"
#include "stats/run_list.h"

#include <string.h>

static void on_progress(void *context, size_t trials, double share) {
    progress_update(context, trials, share);
}

static ConfigBlock ini_block(const Trial *best, const SettingLayers *layers, const char *device_profile) {
    const char *pool = setting_table[SETTING_MAX_PHYSICAL_PAGES].name;
    Assignment *values = NULL;
    arrput(values, ((Assignment){copy_text(pool), .value = format_text("%.0f", best->score.pool)}));
    for (const cJSON *item = best->settings->child; item; item = item->next)
        if (strcmp(item->string, pool) != 0)
            arrput(values,
                   ((Assignment){copy_text(item->string), .value = setting_value_text(best->settings, item->string)}));
    ConfigBlock block = unreal_config_block(layers, device_profile, values);
    assignments_free(values);
    return block;
}

static void write_trial(const Trial *trial, JsonWriter *json, const char *key) {
    json_begin_object(json, key);
    configuration_write_json(trial->settings, json, "settings");
    score_write_members(&trial->score, json);
    json_end_object(json);
}

static void print_json(const Tuning *tuning, const ConfigBlock *block) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    write_trial(tuning->start, &json, "start");
    write_trial(tuning->best, &json, "best");
    json_begin_array(&json, "front");
    for (size_t i = 0; i < arrlenu(tuning->front); i++)
        write_trial(tuning->front[i], &json, NULL);
    json_end_array(&json);
    json_write_integer(&json, "trials", (int64_t)arrlenu(tuning->trials));
    run_setup_write_members(tuning->start->setup, &json);
    json_write_text(&json, "ini", block->text);
    json_write_text(&json, "ini_file", block->file);
    json_end_object(&json);
}

static void add_trial_row(Table *table, const Tuning *tuning, const Trial *trial, const char *label) {
    const Score *score = &trial->score;
    double start_cost = score_work(&tuning->start->score);
    table_row(table, trial == tuning->best ? STYLE_GOOD : STYLE_PLAIN);
    table_cell(table, "%s", label);
    table_number(table, score->pool);
    table_number(table, pool_mebibytes(score->pool));
    table_number(table, score_work(score));
    table_cell(table, "%+.1f%%", start_cost > 0 ? (score_work(score) / start_cost - 1) * 100 : 0);
    const double others[] = {score->has_time ? score->worst_time : score->worst_cost, score->churn, score->overflow,
                             score->dynamic_bias, score->stale_pixels};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        table_number(table, others[i]);
    for (const cJSON *item = trial->settings->child; item; item = item->next) {
        char *value = setting_value_text(trial->settings, item->string);
        if (strcmp(item->string, setting_table[SETTING_MAX_PHYSICAL_PAGES].name) != 0)
            table_cell(table, "%s=%s", setting_name_short(item->string), value);
        free(value);
    }
}

static void print_table(const Tuning *tuning, const ConfigBlock *block) {
    Table table = {.alignment = "lrrrrrrrrrl"};
    CounterId work = tuning->start->score.has_time ? COUNTER_TIME_SHADOW_MS : COUNTER_WORK_COST;
    char *headings = format_text("means per frame|pool|MiB|%s|change|worst frame|churn|overflow|bias|stale pixels",
                                 counter_table[work].full_name);
    table_headings(&table, headings);
    free(headings);
    add_trial_row(&table, tuning, tuning->start, "start");
    for (size_t i = 0; i < arrlenu(tuning->front); i++)
        add_trial_row(&table, tuning, tuning->front[i], tuning->front[i] == tuning->best ? "best" : "front");
    table_print(&table, stdout);
    table_free(&table);
    printf("\nThe first trace ran at %s.\n", run_setup_text(tuning->start->setup).text);
    printf("The best of %zu configurations, for the end of %s:\n\n%s", arrlenu(tuning->trials), block->file,
           block->text);
}

static bool parse_budget(const Arguments *arguments, Runner *runner, uint32_t *pool, Error *error) {
    uint64_t bytes = 0;
    if (!size_option_parse(arguments, "memory", &bytes, error))
        return false;
    double pages =
        bytes ? pool_within((double)bytes / (1 << 20)) : settings_defaults().numbers[SETTING_MAX_PHYSICAL_PAGES];
    if (pages == 0)
        return fail_input(
            error, "--memory is less than the %g MiB of the smallest pool: a row of %d pages, its HZB and the tables",
            pool_mebibytes(1), POOL_ROW_PAGES);
    if (!runner_open(runner, error))
        return false;
    uint32_t largest = cache_largest_pool(&runner->gpu->info);
    *pool = (uint32_t)MIN(pages, largest - largest % POOL_ROW_PAGES);
    if (*pool < pages)
        warning("the search stops at %u pages, the most that a pool can have on %s", *pool, runner->gpu->info.name);
    return true;
}

static bool search_and_print(const Arguments *arguments, BatchSession *session, OutputFile *file, Error *error) {
    Progress progress = progress_begin("configurations");
    TunePlan plan = {.traces = session->traces,
                     .trace_count = arrlenu(session->traces),
                     .layers = &session->options.layers,
                     .policies = argument_text(arguments, "policies", NULL),
                     .context = &progress,
                     .on_progress = on_progress};
    Tuning tuning = {0};
    interrupt_catch();
    bool ok = parse_budget(arguments, &session->runner, &plan.largest_pool, error) &&
              tune(&plan, &session->runner, &tuning, error);
    progress_end(&progress);
    if (ok) {
        ConfigBlock block = ini_block(tuning.best, plan.layers, argument_text(arguments, "device-profile", NULL));
        if (file->stream)
            fputs(block.text, file->stream);
        if (file->stream != stdout)
            (arguments->json ? print_json : print_table)(&tuning, &block);
        config_block_free(&block);
    }
    tuning_free(&tuning);
    return ok;
}

static bool run_tune(const Arguments *arguments, Error *error) {
    const char *path = argument_text(arguments, "output", NULL);
    if (arguments->json && text_equal(path, "-"))
        return fail_input(error, "--json and an output file cannot both go to standard output");
    BatchSession session;
    OutputFile file = {0};
    bool ok = batch_session_prepare(&session, arguments, error) &&
              batch_session_read_cost_model(&session, arguments, error) && (!path || output_open(&file, path, error)) &&
              search_and_print(arguments, &session, &file, error) && output_commit(&file, error);
    output_discard(&file);
    batch_session_close(&session);
    return ok;
}

static const Option options[] = {
    {"memory", OPTION_TEXT, "SIZE",
     .help = "The most that the engine's pool may take, with its HZB and tables; default: that of 2,048 pages"},
    {"policies", OPTION_TEXT, "a,b,c", .help = "Also try these values of sim.Policy, which the engine does not have"},
    ERROR_OPTION,
    {"output", OPTION_TEXT, "FILE.ini", "Also write the block of settings to a file", .letter = 'o'},
    {0},
};

const Command tune_command = {
    .name = "tune",
    .operands = "TRACE...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .summary = "Search for the settings with the least redraw work within a memory budget",
    .description = "It tries pool sizes, ages, the static threshold and receiver masks, and accepts no overflow, loss\n"
                   "of resolution or added staleness. A setting given with --set stays as it is.",
    .options = {options, batch_options, cost_option, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim tune city.jsonl --memory 256M",
                 "vsmsim tune traces/*.jsonl --memory 128M --ini MyGame/Config --warmup 1 -o shadows.ini"},
    .run = run_tune,
};
