#include "base/json_reader.h"

#include "base/maths.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

// What stands next, in the words of someone who typed it.
static const char *describe_next(Json *json) {
    static const struct {
        const char *start, *meaning;
    } kinds[] = {
        {"\"", "a string"},
        {"[", "an array"},
        {"{", "an object"},
        {"nan", "NaN, which is not a finite number"},
        {"-nan", "NaN, which is not a finite number"},
        {"inf", "infinity, which is not a finite number"},
        {"-inf", "infinity, which is not a finite number"},
        {"'", "a single quote; JSON takes double quotes"},
        {"\xe2\x80\x9c", "a curly quote; JSON takes straight double quotes"},
        {"\xc2\xa0", "a no-break space"},
        {"/", "a comment, which JSON does not allow; use a \"comment\" field"},
        {"#", "a comment, which JSON does not allow; use a \"comment\" field"},
    };
    json_peek(json);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (starts_with(json->at, kinds[i].start))
            return kinds[i].meaning;
    return json->at == json->end ? "the end of the line; a record must be whole and on one line" : NULL;
}

void json_complain(Json *json, const char *wanted) {
    const char *meaning = describe_next(json);
    int word = (int)strspn(json->at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-");
    if (meaning)
        error_set(json->error, STATUS_BAD_INPUT, "expected %s, found %s", wanted, meaning);
    else if (*json->at > ' ' && *json->at <= '~')
        error_set(json->error, STATUS_BAD_INPUT, "expected %s, found '%.*s'", wanted, MIN(MAX(word, 1), 40), json->at);
    else
        error_set(json->error, STATUS_BAD_INPUT, "expected %s, found the byte 0x%02x", wanted, (uint8_t)*json->at);
}

bool json_take_word(Json *json, const char *word) {
    if (json_peek(json) != word[0] || strncmp(json->at, word, strlen(word)) != 0)
        return false;
    json->at += strlen(word);
    return true;
}

bool json_bool(Json *json, bool *value) {
    *value = json_take_word(json, "true");
    return *value || json_take_word(json, "false") || json_expected(json, "true or false");
}

static bool take(Json *json, char wanted) {
    if (json_peek(json) != wanted)
        return false;
    json->at++;
    return true;
}

static JsonStep step_failed(Json *json, const char *wanted) {
    json_complain(json, wanted);
    return JSON_FAILED;
}

JsonStep json_element_slowly(Json *json, size_t index) {
    if (index == 0 && !take(json, '['))
        return step_failed(json, "an array");
    if (take(json, ']'))
        return JSON_CLOSED;
    return index == 0 || take(json, ',') ? JSON_ITEM : step_failed(json, "',' or ']'");
}

JsonStep json_member(Json *json, size_t index, const char **key) {
    if (index == 0 && !take(json, '{'))
        return step_failed(json, "an object");
    if (take(json, '}'))
        return JSON_CLOSED;
    if (index > 0 && !take(json, ','))
        return step_failed(json, "',' or '}'");
    if (json_peek(json) == '}')
        return step_failed(json, "another field after the comma");
    if (json_peek(json) != '"') {
        bool split_number = index > 0 && json_at_number(json) && json->at[-1] == ',';
        return step_failed(json, split_number ? "a name in double quotes (decimals take a point, not a comma)"
                                              : "a name in double quotes");
    }
    size_t length;
    if (!json_string(json, key, &length))
        return JSON_FAILED;
    return take(json, ':') ? JSON_ITEM : step_failed(json, "':'");
}

static bool skip_scalar(Json *json) {
    const char *text;
    size_t length;
    double number;
    if (json_peek(json) == '"')
        return json_string(json, &text, &length);
    if (json_at_number(json))
        return json_number(json, &number);
    return json_take_word(json, "true") || json_take_word(json, "false") || json_take_word(json, "null") ||
           json_expected(json, "a value");
}

bool json_skip(Json *json) {
    struct {
        bool is_object;
        size_t index;
    } open[MAX_JSON_DEPTH];
    int depth = 0;
    do {
        char next = json_peek(json);
        if (next == '[' || next == '{') {
            if (depth == MAX_JSON_DEPTH)
                return fail_input(json->error, "values nest deeper than the limit of %d", MAX_JSON_DEPTH);
            open[depth].is_object = next == '{';
            open[depth++].index = 0;
        } else if (!skip_scalar(json)) {
            return false;
        }
        for (; depth > 0; depth--) {
            const char *key;
            size_t index = open[depth - 1].index++;
            JsonStep step = open[depth - 1].is_object ? json_member(json, index, &key) : json_element(json, index);
            if (step == JSON_FAILED)
                return false;
            if (step == JSON_ITEM)
                break;
        }
    } while (depth > 0);
    return true;
}

JsonStep json_find(Json *json, const char *key) {
    for (size_t index = 0;; index++) {
        const char *name = "";
        JsonStep step = json_member(json, index, &name);
        if (step != JSON_ITEM || strcmp(name, key) == 0)
            return step;
        if (!json_skip(json))
            return JSON_FAILED;
    }
}
