#include "analysis/explain/output.h"

#include "base/memory.h"
#include "base/text.h"

enum { FIGURE_COUNT = 6, ALWAYS_TOLD = 3 };

typedef struct {
    struct {
        const char *key, *words;
        uint64_t value;
    } at[FIGURE_COUNT];
} Figures;

static Figures figures_of(const Totals *totals) {
    return (Figures){{{"cost", "cost", totals->counters[COUNTER_WORK_COST]},
                      {"pages", "redrawn pages", totals_redrawn(totals)},
                      {"triangles", "triangles", totals_triangles(totals)},
                      {"overflow", "overflow", totals->counters[COUNTER_PAGES_OVERFLOW]},
                      {"biased_frames", "blurred frames", totals->biased_frames},
                      {"large_jobs", "large jobs", totals->counters[COUNTER_NON_NANITE_LARGE_JOBS]}}};
}

char *trial_effect(const Totals *before, const Totals *after) {
    Figures was = figures_of(before), now = figures_of(after);
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    for (int i = 0; i < FIGURE_COUNT; i++) {
        uint64_t a = was.at[i].value, b = now.at[i].value;
        if (a == b && i >= ALWAYS_TOLD)
            continue;
        fprintf(stream, "%s%s ", i ? ", " : "", was.at[i].words);
        if (a == b)
            fputs("unchanged", stream);
        else if (i >= ALWAYS_TOLD || !a)
            fprintf(stream, "%s to %s", number_text_grouped((double)a).text, number_text_grouped((double)b).text);
        else
            fprintf(stream, "%s %s", b < a ? "down" : "up", percent_of(b < a ? a - b : b - a, a).text);
    }
    if (before->timed)
        fprintf(stream, ", time.shadow_ms %s to %s a frame", number_text_grouped(totals_ms_per_frame(before)).text,
                number_text_grouped(totals_ms_per_frame(after)).text);
    if (before->has_error)
        fprintf(stream, ", error %.3f%% to %.3f%% (%+.3f points)", totals_error_percent(before),
                totals_error_percent(after), totals_error_percent(after) - totals_error_percent(before));
    fputc('.', stream);
    fclose(stream);
    return text;
}

static void write_count(JsonWriter *json, const char *key, uint64_t count) {
    json_write_integer(json, key, (int64_t)count);
}

static void write_figures(const Totals *totals, JsonWriter *json) {
    Figures figures = figures_of(totals);
    for (int i = 0; i < FIGURE_COUNT; i++)
        write_count(json, figures.at[i].key, figures.at[i].value);
    if (totals->timed)
        json_write_number(json, "shadow_ms_per_frame", totals_ms_per_frame(totals));
    if (totals->has_error)
        json_write_number(json, "error_percent", totals_error_percent(totals));
}

static void write_causes(const uint64_t values[CAUSE_COUNT], JsonWriter *json, const char *key, bool with_zeros) {
    json_begin_object(json, key);
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        if (with_zeros || values[cause])
            write_count(json, counter_table[FIRST_CAUSE + cause].name, values[cause]);
    json_end_object(json);
}

static void write_instance_figures(const Explanation *explanation, const Account *account, JsonWriter *json) {
    write_count(json, "exclusive_pages", account->exclusive_pages);
    write_count(json, "masked_pages", account->masked_pages);
    write_count(json, "large_jobs", account->large_jobs);
    write_count(json, "resends", account->resends);
    json_begin_object(json, "reasons");
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (account->reasons[reason])
            write_count(json, reason_names[reason], account->reasons[reason]);
    json_end_object(json);
    json_begin_object(json, "reason_costs");
    for (Reason reason = 0; reason <= REASON_DRAWN; reason++)
        if (account->reason_costs[reason])
            write_count(json, reason_names[reason], explanation_cost_of(explanation, account->reason_costs[reason]));
    json_end_object(json);
}

static void write_light_figures(const Account *account, JsonWriter *json) {
    write_count(json, "exclusive_pages", account->pages); // no page has two lights
    write_count(json, "requested", account->light->requested);
    write_count(json, "overflow_demand", account->light->overflow_demand);
    write_count(json, "overflow", account->light->overflow);
    write_causes(account->light->causes, json, "causes", false);
}

typedef struct {
    const Explanation *explanation;
    size_t top;
    JsonWriter *json;
} Output;

static void write_ranking(const Output *output, const Ledger *ledger, Ranking ranking, const char *key) {
    JsonWriter *json = output->json;
    const Account **ranked = ledger_rank(ledger, ranking);
    json_begin_array(json, key);
    for (size_t i = 0; i < MIN(arrlenu(ranked), output->top); i++) {
        const Account *account = ranked[i];
        json_begin_object(json, NULL);
        json_write_text(json, "id", account->id);
        if (account->group)
            json_write_text(json, "group", account->group);
        if (account->ownerless)
            json_write_bool(json, "ownerless", true);
        write_count(json, "cost", account->amount.cost);
        json_write_text(json, "main_reason", account_main_reason(account));
        write_count(json, "pages", account->pages);
        write_count(json, "triangles", account->triangles);
        if (account->light)
            write_light_figures(account, json);
        else
            write_instance_figures(output->explanation, account, json);
        json_end_object(json);
    }
    json_end_array(json);
    arrfree(ranked);
}

static void write_settings(const Cure *cure, JsonWriter *json) {
    json_begin_object(json, "settings");
    for (size_t i = 0; cure->option == CURE_SET && i < arrlenu(cure->arguments); i++) {
        char *name = copy_text(cure->arguments[i]), *value = strchr(name, '=');
        double number;
        *value++ = '\0';
        if (text_to_number(value, &number))
            json_write_number(json, name, number);
        else
            json_write_text(json, name, value);
        free(name);
    }
    json_end_object(json);
}

static void write_cure_members(const Cure *cure, const Totals *before, JsonWriter *json) {
    char *options = cure_command_line(cure);
    json_write_text(json, "suggestion", cure->text);
    json_write_text(json, "options", options);
    free(options);
    write_settings(cure, json);
    if (!cure->tried)
        return;
    char *effect = trial_effect(before, &cure->trial);
    json_begin_object(json, "tried");
    json_write_text(json, "text", effect);
    json_write_bool(json, "helped", cure->helped);
    json_write_number(json, "saving", cure->saving);
    write_figures(&cure->trial, json);
    json_end_object(json);
    free(effect);
}

static void write_advice(const Output *output, const Advice *advice) {
    JsonWriter *json = output->json;
    json_begin_object(json, NULL);
    json_write_text(json, "kind", advice->kind);
    json_write_text(json, "subject", advice->subject);
    write_count(json, "cost", advice->cost);
    json_write_text(json, "text", advice->headline);
    json_write_text(json, "evidence", advice->evidence);
    json_begin_array(json, "members");
    for (size_t i = 0; i < MIN(arrlenu(advice->members), output->top); i++)
        json_write_text(json, NULL, advice->members[i]);
    json_end_array(json);
    write_cure_members(advice->cures, &output->explanation->totals, json);
    json_begin_array(json, "alternatives");
    for (size_t i = 1; i < arrlenu(advice->cures); i++) {
        json_begin_object(json, NULL);
        write_cure_members(&advice->cures[i], &output->explanation->totals, json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_levels(const Output *output) {
    JsonWriter *json = output->json;
    const Account **lights = ledger_rank(&output->explanation->lights, RANK_COST);
    json_begin_array(json, "levels");
    for (size_t i = 0; i < MIN(arrlenu(lights), output->top); i++) {
        for (size_t index = 0; index < arrlenu(lights[i]->light->levels); index++) {
            const LevelAccount *level = &lights[i]->light->levels[index];
            if (!level->requested)
                continue;
            json_begin_object(json, NULL);
            json_write_text(json, "light", lights[i]->id);
            write_count(json, "level", index);
            write_count(json, "requested", level->requested);
            write_count(json, "hits", level->hits);
            write_count(json, "redrawn", level->redrawn);
            write_count(json, "cost", level->amount.cost);
            json_end_object(json);
        }
    }
    json_end_array(json);
    arrfree(lights);
}

static void write_histogram(const Histogram *histogram, JsonWriter *json, const char *key) {
    json_begin_array(json, key);
    for (size_t bin = 0; bin < histogram_length(histogram); bin++) {
        json_begin_object(json, NULL);
        write_count(json, "up_to", UINT64_C(1) << bin);
        write_count(json, "count", histogram->bins[bin]);
        json_end_object(json);
    }
    json_end_array(json);
}

// Arrays of numbers stay on one line each.
static void write_numbers(const double *numbers, size_t count, JsonWriter *json) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%c%s", i ? ',' : '[', number_text(numbers[i]).text);
    fputc(']', stream);
    fclose(stream);
    json_write_raw(json, NULL, text);
    free(text);
}

static void write_map(const HeatMap *heat, JsonWriter *json) {
    json_begin_object(json, "map");
    json_write_number(json, "x", heat->x);
    json_write_number(json, "z", heat->z);
    json_write_number(json, "cell_size", heat->cell_size);
    write_count(json, "elsewhere", heat->elsewhere.cost);
    json_begin_array(json, "rows");
    double *costs = NEW_ARRAY(double, heat->columns);
    for (uint32_t row = 0; row < heat->rows; row++) {
        for (uint32_t column = 0; column < heat->columns; column++)
            costs[column] = (double)heat->cells[row * heat->columns + column].cost;
        write_numbers(costs, heat->columns, json);
    }
    free(costs);
    json_end_array(json);
    json_begin_array(json, "paths");
    for (size_t i = 0; i < arrlenu(heat->path); i++) {
        if (!heat->path[i].joined)
            json_begin_array(json, NULL);
        write_numbers((double[]){round(heat->path[i].x * 100) / 100, round(heat->path[i].z * 100) / 100}, 2, json);
        if (i + 1 == arrlenu(heat->path) || !heat->path[i + 1].joined)
            json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_totals(const Explanation *explanation, JsonWriter *json) {
    const Totals *totals = &explanation->totals;
    write_count(json, "frames", totals->frames);
    json_write_integer(json, "first_frame", totals->first_frame);
    json_write_integer(json, "last_frame", totals->last_frame);
    json_write_text(json, "cost_unit", counter_table[COUNTER_WORK_COST].unit);
    json_begin_object(json, "total");
    write_figures(totals, json);
    write_count(json, "overflow_frames", totals->overflow_frames);
    write_count(json, "instance_pages", explanation->all.pages);
    write_count(json, "shared_pages", explanation->shared_pages);
    const Ledger *groups = &explanation->groups;
    uint32_t upkeep = groups->ownerless[OWNERLESS_UPKEEP];
    write_count(json, "upkeep_cost", upkeep ? groups->accounts[upkeep - 1].amount.cost : 0);
    write_count(json, "first_requests", explanation->reuse.first_requests);
    json_end_object(json);
    write_causes(&totals->counters[FIRST_CAUSE], json, "causes", true);
    write_causes(explanation->cause_triangles, json, "cause_triangles", true);
    json_begin_object(json, "cause_costs");
    for (size_t cause = 0; cause < COST_CAUSE_COUNT; cause++)
        write_count(json, cause_name(cause), explanation->causes[cause].cost);
    json_end_object(json);
}

void explanation_write_members(const Explanation *explanation, const Advice *advice, size_t top, JsonWriter *json) {
    const Output output = {explanation, top, json};
    write_totals(explanation, json);
    json_begin_array(json, "findings");
    for (size_t i = 0; i < arrlenu(advice); i++)
        write_advice(&output, &advice[i]);
    json_end_array(json);
    write_ranking(&output, &explanation->instances, RANK_COST, "instances");
    write_ranking(&output, &explanation->groups, RANK_COST, "groups");
    write_ranking(&output, &explanation->lights, RANK_COST, "lights");
    write_ranking(&output, &explanation->light_groups, RANK_COST, "light_groups");
    write_ranking(&output, &explanation->lights, RANK_OVERFLOW_DEMAND, "overflow_lights");
    write_ranking(&output, &explanation->instances, RANK_TRIANGLES, "heaviest");
    write_ranking(&output, &explanation->instances, RANK_LARGE_JOBS, "large_jobs");
    write_ranking(&output, &explanation->instances, RANK_RESENDS, "resends");
    write_levels(&output);
    write_histogram(&explanation->reuse.distances, json, "reuse_distances");
    write_histogram(&explanation->reuse.lifetimes, json, "page_lifetimes");
    write_map(&explanation->heat, json);
}
