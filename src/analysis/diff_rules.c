#include "analysis/diff_rules.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static void set_amount(Leeway *leeway, bool is_percent, double amount) {
    *(is_percent ? &leeway->percent : &leeway->absolute) = amount;
}

// An amount without a sign holds for both directions, but only signs decide which directions are limited.
static bool parse_amount(char *text, Tolerance *tolerance) {
    bool rises = text[0] == '+';
    bool falls = text[0] == '-';
    text += rises || falls;
    bool is_percent = text_ends_with(text, "%");
    if (is_percent)
        text[strlen(text) - 1] = '\0';
    double amount = 0;
    if (!text_to_number(text_trim(text), &amount) || amount < 0)
        return false;
    tolerance->rise.limited |= rises;
    tolerance->fall.limited |= falls;
    if (!falls)
        set_amount(&tolerance->rise, is_percent, amount);
    if (!rises)
        set_amount(&tolerance->fall, is_percent, amount);
    return true;
}

static bool parse_limits(Tolerance *tolerance) {
    char *copy = copy_text(tolerance->limits);
    bool ok = true;
    for (char *rest = copy; ok && rest;)
        ok = parse_amount(text_trim(strsep(&rest, ",")), tolerance);
    free(copy);
    if (!tolerance->rise.limited && !tolerance->fall.limited)
        tolerance->rise.limited = tolerance->fall.limited = true;
    return ok;
}

bool diff_rules_add_tolerance(DiffRules *rules, const char *text, Error *error) {
    const char *equals = strchr(text, '=');
    Tolerance tolerance = {.limits = equals ? equals + 1 : ""};
    if (!equals || !parse_limits(&tolerance))
        return fail_input(error, "tolerance '%s' should look like 'work.cost.total=+10%%,+50'", text);
    if (!measure_parse(text, (size_t)(equals - text), &tolerance.measure, error))
        return fail_within(error, "tolerance '%s'", text);
    arrput(rules->tolerances, tolerance);
    return true;
}

bool diff_rules_finish(DiffRules *rules, Error *error) {
    static const CounterId guarded[] = {COUNTER_PAGES_OVERFLOW, COUNTER_RESOLUTION_GLOBAL_BIAS};
    CounterSet named = {0};
    for (size_t i = 0; i < arrlenu(rules->tolerances); i++) {
        CounterId id = rules->tolerances[i].measure.counter;
        if (rules->ignored.has[id])
            return fail_input(error, "%s has a tolerance and is also ignored", counter_table[id].full_name);
        named.has[id] = true;
    }
    for (size_t i = 0; rules->tolerances && i < COUNT_OF(guarded); i++)
        if (!named.has[guarded[i]] && !rules->ignored.has[guarded[i]])
            arrput(rules->tolerances,
                   ((Tolerance){{guarded[i], STATISTIC_TOTAL}, .rise.limited = true, .limits = "+0", .implied = true}));
    return true;
}

void diff_rules_free(DiffRules *rules) {
    arrfree(rules->tolerances);
    arrfree(rules->csv.renames);
}

bool tolerance_allows(const Tolerance *tolerance, double before, double after) {
    static const double ROUNDING = 1e-14; // a mean that is exactly at the limit must not fail by its last bits
    const Leeway *leeway = after > before ? &tolerance->rise : &tolerance->fall;
    double change = fabs(after - before) - before * ROUNDING;
    return !leeway->limited || change <= leeway->absolute || change * 100 <= leeway->percent * before;
}
