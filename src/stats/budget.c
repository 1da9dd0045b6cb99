#include "stats/budget.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static bool parse_comparison(const char *text, Budget *budget) {
    budget->allows_less = text[0] == '<';
    budget->allows_more = text[0] == '>';
    budget->allows_equal = text[0] == '=' || text[1] == '=';
    return text_to_number(text + 1 + (text[1] == '='), &budget->limit);
}

static bool names_error_percent(const char *text, size_t length) {
    char *name = format_text("%.*s", (int)length, text);
    bool equal = strcasecmp(text_trim(name), "error.percent") == 0;
    free(name);
    return equal;
}

bool budgets_parse(Budgets *budgets, const char *text, Error *error) {
    Budget budget = {.text = text};
    size_t length = strcspn(text, "<>=");
    if (!text[length] || !parse_comparison(text + length, &budget))
        return fail_input(error, "budget '%s' should look like 'pages.overflow.max<=0', in quotes for the shell", text);
    budget.is_error_percent = names_error_percent(text, length);
    if (budget.is_error_percent)
        budget.measure = (Measure){COUNTER_ERROR_WRONG, STATISTIC_MEAN};
    else if (!measure_parse(text, length, &budget.measure, error))
        return fail_within(error, "budget '%s'", text);
    arrput(budgets->items, budget);
    return true;
}

bool budgets_require(const Budgets *budgets, const CounterSet *set, Error *error) {
    for (size_t i = 0; i < arrlenu(budgets->items); i++)
        if (!measure_require(budgets->items[i].measure, set, error) ||
            (budgets->items[i].is_error_percent &&
             !measure_require((Measure){.counter = COUNTER_ERROR_PAIRS}, set, error)))
            return fail_within(error, "budget '%s'", budgets->items[i].text);
    return true;
}

static bool allows(const Budget *budget, double value) {
    if (value == budget->limit)
        return budget->allows_equal;
    return value < budget->limit ? budget->allows_less : budget->allows_more;
}

void budgets_add(Budgets *budgets, const FrameStats *frame) {
    if (budgets->frames++ < budgets->warmup)
        return;
    for (size_t i = 0; i < arrlenu(budgets->items); i++) {
        Budget *budget = &budgets->items[i];
        Statistic statistic = budget->measure.statistic;
        double value = counter_value(frame, budget->measure.counter);
        budget->total += value;
        double reached = statistic == STATISTIC_TOTAL ? budget->total : value;
        bool only_rises = statistic == STATISTIC_TOTAL || statistic == STATISTIC_MAX;
        if (only_rises && !budget->crossed && !budget->allows_more && reached >= budget->limit &&
            !allows(budget, reached)) {
            budget->crossed = true;
            budget->crossed_at = frame->frame;
        }
    }
}

void budgets_free(Budgets *budgets) {
    arrfree(budgets->items);
}

static double value_of(const Budget *budget, const Summary *summary) {
    return budget->is_error_percent ? error_percent_of(summary->values[STATISTIC_TOTAL])
                                    : summary_value(summary, budget->measure);
}

bool budget_is_met(const Budget *budget, const Summary *summary) {
    return summary->complete && summary->measured_frames > 0 && allows(budget, value_of(budget, summary));
}

char *budget_describe(const Budget *budget, const Summary *summary) {
    double value = value_of(budget, summary);
    if (summary->measured_frames == 0)
        return format_text("budget %s failed: no frame was measured", budget->text);
    if (allows(budget, value))
        return summary->complete ? format_text("budget %s met with %s", budget->text, number_text_grouped(value).text)
                                 : format_text("budget %s failed: the run is incomplete", budget->text);
    char crossing[64] = "";
    if (budget->crossed)
        snprintf(crossing, sizeof crossing, "first over at frame %" PRId64 ", ", budget->crossed_at);
    return format_text("budget %s failed with %s: %sworst at frame %" PRId64, budget->text, number_text(value).text,
                       crossing, summary->max_frame[budget->measure.counter]);
}

bool budgets_check(const Budgets *budgets, const Summary *summary, Error *error) {
    bool ok = true;
    for (size_t i = 0; i < arrlenu(budgets->items); i++) {
        if (budget_is_met(&budgets->items[i], summary))
            continue;
        if (!ok)
            error_print(error);
        char *description = budget_describe(&budgets->items[i], summary);
        ok = fail_check(error, "%s", description);
        free(description);
    }
    return ok;
}

void budgets_write_member(const Budgets *budgets, const Summary *summary, JsonWriter *json) {
    if (!budgets->items)
        return;
    json_begin_array(json, "budgets");
    for (size_t i = 0; i < arrlenu(budgets->items); i++) {
        const Budget *budget = &budgets->items[i];
        json_begin_object(json, NULL);
        json_write_text(json, "budget", budget->text);
        json_write_bool(json, "passed", budget_is_met(budget, summary));
        json_write_number(json, "value", value_of(budget, summary));
        json_write_integer(json, "frame",
                           budget->crossed ? budget->crossed_at : summary->max_frame[budget->measure.counter]);
        json_end_object(json);
    }
    json_end_array(json);
}
