// Rules that assign fields to whatever has a name that matches their pattern, as --instances and --lights give them.
#pragma once

#include "trace/named_fields.h"

typedef struct {
    const char *pattern; // NULL for a rule that its owner hands out itself
    size_t first_value, end_value;
    bool has_matched;
} FieldRule;

typedef struct {
    char *key;       // a pattern, in lower case
    uint32_t *value; // the rules that have it
} RulesByPattern;

// Start with {.target}. Where rules assign the same field, the later one counts. Arrays and maps are stb_ds's.
typedef struct {
    FieldTarget target;
    FieldRule *rules;
    FieldValue *values;
    Arena texts;
    RulesByPattern *by_pattern;
    uint32_t *with_wildcards;
    struct {
        char *key;
    } * names; // some of those that were looked up, to suggest
} FieldRules;

// The options' names, by target.
extern const char *const FIELD_TARGET_NAMES[TARGET_COUNT];

// Adds "PATTERN:FIELD=VALUE,...", or each row of the table that has this path.
bool field_rules_read(FieldRules *rules, const char *argument, Error *error);
// Adds one rule. `assignments` is "FIELD=VALUE,...".
bool field_rules_add(FieldRules *rules, const char *pattern, const char *assignments, Error *error);
// The same, value by value: the first returns the new rule's index, and the second adds to the last rule.
uint32_t field_rules_begin(FieldRules *rules, const char *pattern);
bool field_rules_assign(FieldRules *rules, const NamedField *field, const char *text, Error *error);
// Adds all of `other`'s rules, whose texts it borrows.
void field_rules_append(FieldRules *rules, const FieldRules *other);
void field_rules_free(FieldRules *rules);

// Adds to `matched`, an stb_ds array that stays sorted, each rule whose pattern is the name or fits it. The name is its
// first `length` bytes, and case is ignored. "wall#7" also goes by "wall".
void field_rules_match(FieldRules *rules, const char *name, size_t length, uint32_t **matched);
// The same without wildcards.
void field_rules_match_exactly(FieldRules *rules, const char *name, size_t length, uint32_t **matched);
// Names the patterns that have matched nothing in `source`.
void field_rules_warn_of_unmatched(const FieldRules *rules, const char *source);

// Of the patterns and values, however they were spelt.
uint64_t field_rules_hash(const FieldRules *rules, uint64_t seed);
