// Reads JSON from left to right without building a tree, which makes a line of 10,000 moves several times faster to
// parse than with cJSON. It is strict (RFC 8259), and numbers are rounded correctly.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define MAX_JSON_DEPTH 32

// After a failure, `at` is where the fault lies.
typedef struct {
    const char *at;
    const char *end; // a NUL stands there
    Arena *arena;    // owns the strings that are read
    Error *error;
} Json;

typedef enum { JSON_ITEM, JSON_CLOSED, JSON_FAILED } JsonStep;

// The next character that is not a blank.
static inline char json_peek(Json *json) {
    while (*json->at == ' ' || *json->at == '\t' || *json->at == '\r')
        json->at++;
    return *json->at;
}

static inline bool json_at_number(Json *json) {
    char next = json_peek(json);
    return next == '-' || (next >= '0' && next <= '9');
}

// Fails with "expected WANTED, found ...".
void json_complain(Json *json, const char *wanted);
#define json_expected(json, wanted) (json_complain(json, wanted), false)

// Consumes `word` (true, false or null) if it comes next.
bool json_take_word(Json *json, const char *word);
bool json_bool(Json *json, bool *value);
bool json_number(Json *json, double *value);
// Valid UTF-8, without a NUL before its end.
bool json_string(Json *json, const char **text, size_t *length);
bool json_skip(Json *json);

// These step to an array's element or an object's value number `index`, or past the closing bracket.
JsonStep json_element_slowly(Json *json, size_t index);
JsonStep json_member(Json *json, size_t index, const char **key);

static inline JsonStep json_element(Json *json, size_t index) {
    if (index == 0 || *json->at != ',')
        return json_element_slowly(json, index);
    json->at++;
    return JSON_ITEM;
}

// From the start of an object, steps to the value of `key`. JSON_CLOSED when there is none.
JsonStep json_find(Json *json, const char *key);
