#include "run/tune/tune.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/cost_option.h"
#include "cli/runner_session.h"
#include "cli/summary_view.h"
#include "cli/table.h"
#include "run/sweep/grid.h"
#include "settings/names.h"
#include "settings/pool_memory.h"
#include "stats/run_list.h"

#include <string.h>

static void on_progress(void *context, size_t trials, double share) {
    progress_update(context, trials, share);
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
    table_number(table, score->has_time ? score->worst_time : score->worst_cost);
    if (score->has_error) {
        table_cell(table, "%.3f", score->error);
        table_cell(table, "%.3f", score->worst_error);
    }
    const double others[] = {score->churn, score->overflow, score->dynamic_bias, score->stale_pixels};
    for (size_t i = 0; i < COUNT_OF(others) && !isnan(others[i]); i++)
        table_number(table, others[i]);
    for (const cJSON *item = trial->settings->child; item; item = item->next) {
        char *value = setting_value_text(trial->settings, item->string);
        if (strcmp(item->string, setting_table[SETTING_MAX_PHYSICAL_PAGES].name) != 0)
            table_cell(table, "%s=%s", setting_name_short(item->string), value);
        free(value);
    }
}

static void print_table(const Tuning *tuning, const ConfigBlock *block) {
    const Score *start = &tuning->start->score;
    Table table = {.alignment = start->has_error ? "lrrrrrrrrrrl" : "lrrrrrrrrrl"};
    char *headings =
        format_text("means per frame|pool|MiB|%s|change|worst frame|%s", counter_table[start->work_counter].full_name,
                    start->has_error ? "error %|worst trace|churn|overflow|bias" : "churn|overflow|bias|stale pixels");
    table_headings(&table, headings);
    free(headings);
    add_trial_row(&table, tuning, tuning->start, "start");
    for (size_t i = 0; i < arrlenu(tuning->front); i++)
        if (tuning->front[i] != tuning->best)
            add_trial_row(&table, tuning, tuning->front[i], "front");
    add_trial_row(&table, tuning, tuning->best, "best");
    table_print(&table, stdout);
    table_free(&table);
    if (start->work_counter == COUNTER_WORK_COST)
        puts(COST_UNIT_NOTE);
    printf("\nThe first trace ran at %s.\n", run_setup_text(tuning->start->setup).text);
    printf("The best of %zu configurations, for the end of %s:\n\n%s", arrlenu(tuning->trials), block->file,
           block->text);
    if (start->has_error && strstr(block->text, "sim."))
        puts("\nThe engine has no settings that start with sim.; --engine-only searches without them.");
}

static bool parse_memory(const Arguments *arguments, Runner *runner, uint32_t *pool, Error *error) {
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

static bool parse_limits(const Arguments *arguments, Runner *runner, TunePlan *plan, Error *error) {
    plan->max_error = argument_real(arguments, "max-error", NAN);
    plan->engine_only = argument_given(arguments, "engine-only");
    CounterSet counters = counter_set_of(runner->parts);
    return budget_options_parse(arguments, &plan->budgets, error) &&
           cost_model_extend(&runner->cost_model, &counters, error) &&
           budgets_require(&plan->budgets, &counters, error);
}

static bool search_and_print(const Arguments *arguments, RunnerSession *session, OutputFile *file, Error *error) {
    Progress progress = progress_begin("configurations");
    TunePlan plan = {.traces = session->traces,
                     .trace_count = arrlenu(session->traces),
                     .layers = &session->options.layers,
                     .policies = argument_text(arguments, "policies", NULL),
                     .context = &progress,
                     .on_progress = on_progress};
    Tuning tuning = {0};
    interrupt_catch();
    bool ok = parse_limits(arguments, &session->runner, &plan, error) &&
              parse_memory(arguments, &session->runner, &plan.largest_pool, error) &&
              tune(&plan, &session->runner, &tuning, error);
    progress_end(&progress);
    if (ok) {
        ConfigBlock block =
            trial_config_block(tuning.best, plan.layers, argument_text(arguments, "device-profile", NULL));
        if (file->stream)
            fputs(block.text, file->stream);
        if (file->stream != stdout)
            (arguments->json ? print_json : print_table)(&tuning, &block);
        config_block_free(&block);
    }
    tuning_free(&tuning);
    budgets_free(&plan.budgets);
    return ok;
}

static bool run_tune(const Arguments *arguments, Error *error) {
    const char *path = argument_text(arguments, "output", NULL);
    if (arguments->json && text_equal(path, "-"))
        return fail_input(error, "--json and an output file cannot both go to standard output");
    RunnerSession session;
    OutputFile file = {0};
    bool ok = runner_session_prepare(&session, arguments, error);
    session.runner.parts.error |= argument_given(arguments, "max-error") || argument_given(arguments, "budget");
    ok = ok && runner_session_read_cost_model(&session, arguments, error) &&
         (!path || output_open(&file, path, error)) && search_and_print(arguments, &session, &file, error) &&
         output_commit(&file, error);
    output_discard(&file);
    runner_session_close(&session);
    return ok;
}

static const Option options[] = {
    {"memory", OPTION_TEXT, "SIZE",
     .help = "The most that the engine's pool may take, with its HZB and tables; default: that of 2,048 pages"},
    {"policies", OPTION_TEXT, "a,b,c", .help = "Also try these values of sim.Policy, which the engine does not have"},
    ERROR_OPTION,
    {"max-error", OPTION_REAL, "PERCENT",
     "Also search tiers, biases and policies, for the least cost with at most this error; implies --error", .max = 100},
    {"budget", OPTION_TEXT, "LIMIT",
     .help = "A limit such as 'time.shadow_ms.p95<=2' that the result must meet; repeatable. With one on time or work, "
             "it searches for the least error. Implies --error"},
    {"engine-only", OPTION_FLAG,
     .help = "With --error: try none of the shipped policies, which the engine does not have"},
    {"output", OPTION_TEXT, "FILE.ini", "Also write the block of settings to a file", .letter = 'o'},
    {0},
};

const Command tune_command = {
    .name = "tune",
    .operands = "TRACE...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .summary = "Search for the settings with the least redraw work within a memory budget",
    .description =
        "It tries pool sizes, ages, the static threshold and receiver masks, and accepts no overflow, loss\n"
        "of resolution or added staleness. With --error it also trades quality for cost, through tiers, biases\n"
        "and policies. A setting given with --set stays as it is.",
    .options = {options, runner_options, cost_option, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim tune city.jsonl --memory 256M", "vsmsim tune city.jsonl --memory 256M --max-error 1.5",
                 "vsmsim tune city.jsonl --memory 256M --cost-model gpu.json --budget 'time.shadow_ms.p95<=2'",
                 "vsmsim tune traces/*.jsonl --memory 128M --ini MyGame/Config --warmup 1 -o shadows.ini"},
    .run = run_tune,
};
