#include "trace/field_rules.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <xxhash.h>

#define NAME_COLUMN "name|pattern|node|instance|light|object|id"

enum { MAX_NAMES_KEPT = 20000 };

const char *const FIELD_TARGET_NAMES[TARGET_COUNT] = {"instances", "lights"};

// The caller frees it.
static char *lower_case(const char *text, size_t length) {
    char *lower = NEW_ARRAY(char, length + 1);
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)tolower((unsigned char)text[i]);
    return lower;
}

uint32_t field_rules_begin(FieldRules *rules, const char *pattern) {
    uint32_t index = (uint32_t)arrlenu(rules->rules);
    const char *kept = pattern ? arena_copy(&rules->texts, pattern, strlen(pattern) + 1) : NULL;
    arrput(rules->rules, ((FieldRule){kept, arrlenu(rules->values), arrlenu(rules->values), false}));
    if (!pattern)
        return index;
    if (!rules->by_pattern) {
        sh_new_arena(rules->by_pattern);
        sh_new_arena(rules->names);
    }
    char *key = lower_case(pattern, strlen(pattern));
    if (shgeti(rules->by_pattern, key) < 0)
        shput(rules->by_pattern, key, NULL);
    RulesByPattern *entry = shgetp(rules->by_pattern, key);
    arrput(entry->value, index);
    free(key);
    if (strpbrk(pattern, "*?["))
        arrput(rules->with_wildcards, index);
    return index;
}

static void add_value(FieldRules *rules, FieldValue value) {
    arrput(rules->values, value);
    arrlast(rules->rules).end_value++;
}

bool field_rules_assign(FieldRules *rules, const NamedField *field, const char *text, Error *error) {
    FieldValue value;
    if (!field_value_parse(field, text, &rules->texts, &value, error))
        return false;
    add_value(rules, value);
    return true;
}

void field_rules_append(FieldRules *rules, const FieldRules *other) {
    for (size_t i = 0; i < arrlenu(other->rules); i++) {
        field_rules_begin(rules, other->rules[i].pattern);
        for (size_t value = other->rules[i].first_value; value < other->rules[i].end_value; value++)
            add_value(rules, other->values[value]);
    }
}

void field_rules_free(FieldRules *rules) {
    for (size_t i = 0; i < shlenu(rules->by_pattern); i++)
        arrfree(rules->by_pattern[i].value);
    shfree(rules->by_pattern);
    shfree(rules->names);
    arrfree(rules->with_wildcards);
    arrfree(rules->rules);
    arrfree(rules->values);
    arena_free(&rules->texts);
}

// Reading

// A value may hold commas, as a direction does: it ends at the last one before the next "=".
static char *take_value(char **rest) {
    char *value = *rest;
    size_t length = strcspn(value, "=");
    char *comma = value[length] ? memrchr(value, ',', length) : NULL;
    *rest = comma ? comma + 1 : NULL;
    if (comma)
        *comma = '\0';
    for (char *end = value + strlen(value); end > value && strchr(", ", end[-1]); end--)
        end[-1] = '\0';
    return text_trim(value);
}

static bool assign_all(FieldRules *rules, char *assignments, Error *error) {
    while (assignments) {
        const char *name = text_trim(strsep(&assignments, "="));
        NamedField field;
        if (!assignments)
            return fail_input(error, "'%s' is not FIELD=VALUE", name);
        if (!named_field_find(rules->target, name, &field, error) ||
            !field_rules_assign(rules, &field, take_value(&assignments), error))
            return false;
    }
    return true;
}

bool field_rules_add(FieldRules *rules, const char *pattern, const char *assignments, Error *error) {
    field_rules_begin(rules, pattern);
    char *copy = copy_text(assignments);
    bool ok = assign_all(rules, copy, error);
    free(copy);
    return ok;
}

typedef struct {
    NamedField field;
    size_t index;
} FieldColumn;

// "Cast shadows" is a heading for cast_shadow too.
static size_t column_of(const Csv *csv, const NamedField *field) {
    char *name = csv_name_of(field->name), *names = format_text("%s|%ss", name, name);
    size_t column = csv_column(csv, names);
    free(names);
    free(name);
    return column;
}

static bool find_columns(const FieldRules *rules, const Csv *csv, FieldColumn **columns, Error *error) {
    NamedField field;
    for (size_t index = 0; named_field_next(rules->target, &index, &field);)
        if (column_of(csv, &field) != NO_COLUMN)
            arrput(*columns, ((FieldColumn){field, column_of(csv, &field)}));
    for (size_t column = 0; column < csv_column_count(csv); column++) {
        bool used = column == csv_column(csv, NAME_COLUMN) || !*csv_heading(csv, column);
        for (size_t i = 0; i < arrlenu(*columns); i++)
            used |= (*columns)[i].index == column;
        Error unknown;
        if (!used && !named_field_find(rules->target, csv_heading(csv, column), &field, &unknown))
            warning("--%s: ignoring a column: %s", FIELD_TARGET_NAMES[rules->target], unknown.message);
    }
    if (!*columns)
        error_set(error, STATUS_BAD_INPUT, "no column is a field of %s, such as cast_shadow",
                  FIELD_TARGET_NAMES[rules->target]);
    return *columns || csv_fail(csv, error);
}

static bool add_row(FieldRules *rules, const Csv *csv, const FieldColumn *columns, Error *error) {
    field_rules_begin(rules, csv_cell(csv, csv_column(csv, NAME_COLUMN)));
    for (const FieldColumn *column = columns; column < arrend(columns); column++) {
        const char *cell = csv_cell(csv, column->index);
        double number = 0;
        // The cell may have a decimal comma.
        bool is_number = column->field.form == FORM_NUMBER && *cell && !isalpha((unsigned char)*cell);
        if (is_number && !csv_number(csv, column->index, &number, error))
            return false;
        NumberText with_point = number_text(number);
        if (*cell && !field_rules_assign(rules, &column->field, is_number ? with_point.text : cell, error))
            return csv_fail(csv, error);
    }
    return true;
}

static bool read_table(FieldRules *rules, const char *path, Error *error) {
    Csv *csv = csv_open(path, &(CsvLayout){.required = {NAME_COLUMN}}, error);
    FieldColumn *columns = NULL;
    CsvStatus status = csv && find_columns(rules, csv, &columns, error) ? CSV_ROW : CSV_FAILED;
    while (status == CSV_ROW && (status = csv_next(csv, error)) == CSV_ROW)
        status = add_row(rules, csv, columns, error) ? CSV_ROW : CSV_FAILED;
    arrfree(columns);
    csv_close(csv);
    return status == CSV_END;
}

bool field_rules_read(FieldRules *rules, const char *argument, Error *error) {
    const char *option = FIELD_TARGET_NAMES[rules->target];
    if (path_exists(argument))
        return read_table(rules, argument, error);
    if (!strpbrk(argument, ":="))
        return fail_input(error, "--%s '%s' is neither a file nor PATTERN:FIELD=VALUE,...", option, argument);
    // Names may hold colons, as in "rig:Hips", and equals signs, but no field's name does.
    char *copy = copy_text(argument);
    size_t first_colon = strcspn(copy, ":");
    char *colon = memrchr(copy, ':', first_colon + strcspn(copy + first_colon, "="));
    bool ok = colon || fail_input(error, "write PATTERN:FIELD=VALUE,... with * for all %s", option);
    if (ok) {
        *colon = '\0';
        ok = field_rules_add(rules, text_trim(copy), colon + 1, error);
    }
    free(copy);
    return ok || fail_within(error, "--%s '%s'", option, argument);
}

// Matching

static void add_match(FieldRules *rules, uint32_t rule, uint32_t **matched) {
    rules->rules[rule].has_matched = true;
    size_t place = arrlenu(*matched);
    while (place > 0 && (*matched)[place - 1] > rule)
        place--;
    if (place == 0 || (*matched)[place - 1] != rule)
        arrins(*matched, place, rule);
}

void field_rules_match_exactly(FieldRules *rules, const char *name, size_t length, uint32_t **matched) {
    if (!rules->by_pattern)
        return;
    char *key = lower_case(name, length);
    const RulesByPattern *entry = shgetp_null(rules->by_pattern, key);
    for (size_t i = 0; entry && i < arrlenu(entry->value); i++)
        add_match(rules, entry->value[i], matched);
    free(key);
}

static void match_whole(FieldRules *rules, const char *name, uint32_t **matched) {
    field_rules_match_exactly(rules, name, strlen(name), matched);
    for (size_t i = 0; i < arrlenu(rules->with_wildcards); i++)
        if (fnmatch(rules->rules[rules->with_wildcards[i]].pattern, name, FNM_CASEFOLD) == 0)
            add_match(rules, rules->with_wildcards[i], matched);
    if (shlenu(rules->names) < MAX_NAMES_KEPT)
        shputs(rules->names, (typeof(*rules->names)){(char *)name});
}

void field_rules_match(FieldRules *rules, const char *name, size_t length, uint32_t **matched) {
    if (!rules->by_pattern)
        return;
    char *copy = format_text("%.*s", (int)length, name), *suffix = strrchr(copy, '#');
    match_whole(rules, copy, matched);
    if (suffix) {
        *suffix = '\0';
        match_whole(rules, copy, matched);
    }
    free(copy);
}

void field_rules_warn_of_unmatched(const FieldRules *rules, const char *source) {
    const char *option = FIELD_TARGET_NAMES[rules->target];
    size_t count = 0;
    for (const FieldRule *rule = rules->rules; rule < arrend(rules->rules); rule++) {
        if (!rule->pattern || rule->has_matched || ++count > MAX_WARNINGS)
            continue;
        Nearest nearest = {.wanted = rule->pattern};
        for (size_t i = 0; i < shlenu(rules->names); i++)
            nearest_offer(&nearest, rules->names[i].key);
        warning("--%s: '%s' matches nothing in %s%s", option, rule->pattern, source,
                nearest.best ? suggestion(nearest.best).text : "; `vsmsim info` lists the names");
    }
    if (count > MAX_WARNINGS)
        warning("--%s: %zu more patterns match nothing", option, count - MAX_WARNINGS);
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return text ? XXH3_64bits_withSeed(text, strlen(text) + 1, seed) : seed;
}

uint64_t field_rules_hash(const FieldRules *rules, uint64_t seed) {
    for (size_t i = 0; i < arrlenu(rules->rules); i++) {
        seed = hash_text(rules->rules[i].pattern, hash_text(FIELD_TARGET_NAMES[rules->target], seed));
        for (size_t index = rules->rules[i].first_value; index < rules->rules[i].end_value; index++) {
            const FieldValue *value = &rules->values[index];
            seed = hash_text(value->text, hash_text(value->field.name, seed + value->form));
            seed = XXH3_64bits_withSeed(value->numbers, sizeof value->numbers, seed);
        }
    }
    return seed;
}
