#include "analysis/explain/output.h"

#include "base/memory.h"
#include "base/text.h"

enum { FIGURE_COUNT = 6, FIGURE_COST = 2 };

typedef struct {
    struct {
        const char *key, *words;
        uint64_t value;
    } at[FIGURE_COUNT];
} Figures;

static Figures figures_of(const Totals *totals) {
    return (Figures){{{"pages", "redrawn pages", totals_redrawn(totals)},
                      {"triangles", "triangles", totals_triangles(totals)},
                      {"cost", "cost", totals->counters[COUNTER_WORK_COST]},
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
        if (a == b && i > FIGURE_COST)
            continue;
        fprintf(stream, "%s%s ", i ? ", " : "", was.at[i].words);
        if (a == b)
            fputs("unchanged", stream);
        else if (i > FIGURE_COST || !a)
            fprintf(stream, "%s to %s", number_text_grouped((double)a).text, number_text_grouped((double)b).text);
        else
            fprintf(stream, "%s %s", b < a ? "down" : "up", percent_of(b < a ? a - b : b - a, a).text);
    }
    if (before->timed)
        fprintf(stream, ", time.shadow_ms %s to %s a frame", number_text_grouped(totals_ms_per_frame(before)).text,
                number_text_grouped(totals_ms_per_frame(after)).text);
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
}

static void write_causes(const uint64_t values[CAUSE_COUNT], JsonWriter *json, const char *key, bool with_zeros) {
    json_begin_object(json, key);
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        if (with_zeros || values[cause])
            write_count(json, counter_table[FIRST_CAUSE + cause].name, values[cause]);
    json_end_object(json);
}

static void write_account(const Account *account, JsonWriter *json) {
    json_begin_object(json, NULL);
    json_write_text(json, "id", account->id);
    if (account->group)
        json_write_text(json, "group", account->group);
    write_count(json, "pages", account->pages);
    write_count(json, "exclusive_pages", account->exclusive_pages);
    write_count(json, "masked_pages", account->masked_pages);
    write_count(json, "triangles", account->triangles);
    write_count(json, "large_jobs", account->large_jobs);
    write_count(json, "resends", account->resends);
    json_begin_object(json, "reasons");
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (account->reasons[reason])
            write_count(json, reason_names[reason], account->reasons[reason]);
    json_end_object(json);
    json_end_object(json);
}

static void write_ranking(const Ledger *ledger, Ranking ranking, size_t top, JsonWriter *json, const char *key) {
    const Account **ranked = ledger_rank(ledger, ranking);
    json_begin_array(json, key);
    for (size_t i = 0; i < MIN(arrlenu(ranked), top); i++)
        write_account(ranked[i], json);
    json_end_array(json);
    arrfree(ranked);
}

static void write_lights(const Explanation *explanation, bool by_overflow, size_t top, JsonWriter *json) {
    const LightAccount **ranked = explanation_rank_lights(explanation, by_overflow);
    json_begin_array(json, by_overflow ? "overflow_lights" : "lights");
    for (size_t i = 0; i < MIN(arrlenu(ranked), top); i++) {
        const LightAccount *light = ranked[i];
        json_begin_object(json, NULL);
        json_write_text(json, "id", light->key);
        write_count(json, "pages", light->pages);
        write_count(json, "exclusive_pages", light->pages); // no page has two lights
        write_count(json, "triangles", light->triangles);
        write_count(json, "requested", light->requested);
        write_count(json, "overflow_demand", light->overflow_demand);
        write_count(json, "overflow", light->overflow);
        write_causes(light->causes, json, "causes", false);
        json_end_object(json);
    }
    json_end_array(json);
    arrfree(ranked);
}

static void write_advice(const Advice *advice, const Totals *before, JsonWriter *json) {
    json_begin_object(json, NULL);
    json_write_text(json, "kind", advice->kind);
    json_write_text(json, "subject", advice->subject);
    json_write_text(json, "text", advice->headline);
    json_write_text(json, "evidence", advice->evidence);
    json_write_text(json, "suggestion", advice->suggestion);
    json_begin_object(json, "settings");
    for (size_t i = 0; i < advice->remedy.setting_count; i++)
        json_write_number(json, setting_table[advice->remedy.settings[i].id].name, advice->remedy.settings[i].value);
    json_end_object(json);
    if (advice->tried) {
        char *effect = trial_effect(before, &advice->trial);
        json_begin_object(json, "tried");
        json_write_text(json, "text", effect);
        write_figures(&advice->trial, json);
        json_end_object(json);
        free(effect);
    }
    json_end_object(json);
}

void explanation_write_members(const Explanation *explanation, const Advice *advice, size_t top, JsonWriter *json) {
    const Totals *totals = &explanation->totals;
    write_count(json, "frames", totals->frames);
    json_write_integer(json, "first_frame", totals->first_frame);
    json_write_integer(json, "last_frame", totals->last_frame);
    json_begin_object(json, "total");
    write_figures(totals, json);
    write_count(json, "overflow_frames", totals->overflow_frames);
    write_count(json, "instance_pages", explanation->all.pages);
    write_count(json, "shared_pages", explanation->shared_pages);
    json_end_object(json);
    write_causes(&totals->counters[FIRST_CAUSE], json, "causes", true);
    write_causes(explanation->cause_triangles, json, "cause_triangles", true);
    json_begin_array(json, "findings");
    for (size_t i = 0; i < arrlenu(advice); i++)
        write_advice(&advice[i], totals, json);
    json_end_array(json);
    write_ranking(&explanation->instances, RANK_PAGES, top, json, "instances");
    write_ranking(&explanation->groups, RANK_PAGES, top, json, "groups");
    write_lights(explanation, false, top, json);
    write_lights(explanation, true, top, json);
    write_ranking(&explanation->instances, RANK_TRIANGLES, top, json, "heaviest");
    write_ranking(&explanation->instances, RANK_LARGE_JOBS, top, json, "large_jobs");
    write_ranking(&explanation->instances, RANK_RESENDS, top, json, "resends");
}
