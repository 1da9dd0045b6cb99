#include "analysis/explain/adviser.h"

#include "base/memory.h"

// Of the cost: what a finding needs, and what a cure must save to count as a help.
#define LEAST_SHARE 0.03
#define LEAST_SAVING 0.001

Percent percent_of(uint64_t part, uint64_t whole) {
    Percent percent;
    double value = whole ? 100.0 * (double)part / (double)whole : 0;
    if (part && value < 0.05)
        return (Percent){"<0.1%"};
    if (part < whole && value >= 99.95)
        return (Percent){">99.9%"};
    snprintf(percent.text, sizeof percent.text, "%.*f%%", part && part < whole && (value < 9.95 || value >= 99.5),
             value);
    return percent;
}

bool adviser_cares(const Adviser *adviser, uint64_t picoseconds) {
    double cost = (double)explanation_cost_of(adviser->explanation, picoseconds);
    return cost > 0 && cost >= LEAST_SHARE * (double)adviser->totals->counters[COUNTER_WORK_COST];
}

Advice *adviser_add(Adviser *adviser, const char *kind, uint64_t picoseconds, char *source) {
    Advice advice = {kind, .cost = explanation_cost_of(adviser->explanation, picoseconds)};
    advice.headline = format_text("%s of the cost comes from %s",
                                  percent_of(advice.cost, adviser->totals->counters[COUNTER_WORK_COST]).text, source);
    free(source);
    arrput(adviser->list, advice);
    return &arrlast(adviser->list);
}

NumberText adviser_setting(const Adviser *adviser, SettingId id, double factor, double step) {
    return number_text(MIN(settings_real(adviser->settings, id) * factor + step, setting_table[id].maximum));
}

static int compare_costs(const void *left, const void *right) {
    const Advice *a = left, *b = right;
    if (a->of_quality != b->of_quality)
        return b->of_quality - a->of_quality;
    return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost) : strcmp(a->headline, b->headline);
}

Advice *advise(const Explanation *explanation, const Settings *settings) {
    Adviser adviser = {explanation, &explanation->totals, settings, NULL};
    advise_on_settings(&adviser);
    advise_on_suspects(&adviser);
    if (adviser.list)
        qsort(adviser.list, arrlenu(adviser.list), sizeof *adviser.list, compare_costs);
    if (arrlenu(adviser.list) > 1 && adviser.list[0].is_symptom && adviser.list[1].cost) {
        Advice symptom = adviser.list[0];
        adviser.list[0] = adviser.list[1];
        adviser.list[1] = symptom;
    }
    return adviser.list;
}

// A saving does not count if it comes from pages that no longer fit.
static void judge(Cure *cure, bool of_quality, const Totals *before) {
    const uint64_t *was = before->counters, *now = cure->trial.counters;
    CounterId work = before->timed ? COUNTER_TIME_SHADOW_MS : COUNTER_WORK_COST;
    cure->saving = was[work] ? 1 - (double)now[work] / (double)was[work] : 0;
    bool relieves = now[COUNTER_PAGES_OVERFLOW] < was[COUNTER_PAGES_OVERFLOW] ||
                    now[COUNTER_RESOLUTION_GLOBAL_BIAS] < was[COUNTER_RESOLUTION_GLOBAL_BIAS];
    cure->helped = of_quality
                       ? relieves
                       : cure->saving >= LEAST_SAVING && now[COUNTER_PAGES_OVERFLOW] <= was[COUNTER_PAGES_OVERFLOW];
}

// Those that helped, by their saving; then those that could not be tried; then the rest.
static int compare_cures(const void *left, const void *right) {
    const Cure *a = left, *b = right;
    if (a->helped != b->helped)
        return b->helped - a->helped;
    if (a->tried != b->tried)
        return a->tried - b->tried;
    return (a->saving < b->saving) - (a->saving > b->saving);
}

static int compare_cures_and_texts(const void *left, const void *right) {
    int order = compare_cures(left, right);
    return order ? order : strcmp(((const Cure *)left)->text, ((const Cure *)right)->text);
}

static int compare_savings(const void *left, const void *right) {
    const Advice *a = left, *b = right;
    bool by_quality = a->of_quality != b->of_quality && advice_is_in_vain(a) == advice_is_in_vain(b);
    int order = by_quality ? 0 : compare_cures(a->cures, b->cures);
    return order ? order : compare_costs(a, b);
}

void advice_order_by_saving(Advice *advice, const Totals *before) {
    for (size_t i = 0; i < arrlenu(advice); i++) {
        Cure *cures = advice[i].cures;
        for (size_t n = 0; n < arrlenu(cures); n++)
            if (cures[n].tried)
                judge(&cures[n], advice[i].of_quality, before);
        qsort(cures, arrlenu(cures), sizeof *cures, compare_cures_and_texts);
    }
    if (advice)
        qsort(advice, arrlenu(advice), sizeof *advice, compare_savings);
}

bool advice_is_in_vain(const Advice *advice) {
    return advice->cures->tried && !advice->cures->helped;
}

void advice_free(Advice *advice) {
    for (size_t i = 0; i < arrlenu(advice); i++) {
        free(advice[i].headline);
        free(advice[i].evidence);
        arrfree(advice[i].members);
        for (size_t n = 0; n < arrlenu(advice[i].cures); n++)
            cure_free(&advice[i].cures[n]);
        arrfree(advice[i].cures);
    }
    arrfree(advice);
}
