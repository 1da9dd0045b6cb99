// Looks things up in what `explain --json` prints.
#pragma once

#include "support/testing.h"

#define NO_MASK "--set UseReceiverMaskDirectional=0"
#define WIND "'wpo':{'amplitude':0.3,'frequency':0.7}"

// The list's first item whose member `key` is `value`, or NULL.
const cJSON *entry(const cJSON *result, const char *list, const char *key, const char *value);
// 0 if there is no such row or figure.
double figure(const cJSON *result, const char *list, const char *id, const char *name);
// The first of its kind. There must be one.
const cJSON *finding(const cJSON *result, const char *kind);
// The finding itself or one of its alternatives, whichever has `part` in its options; or NULL.
const cJSON *cure_with(const cJSON *found, const char *part);
// Of a list's field, or with NULL of an object's members.
double sum(const cJSON *result, const char *list, const char *name);
