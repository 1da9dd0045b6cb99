#include "base/json_reader.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool is_plain(char c) {
    return (uint8_t)c >= ' ' && (uint8_t)c < 0x80 && c != '"' && c != '\\';
}

static bool is_surrogate(uint32_t code) {
    return code >= 0xd800 && code <= 0xdfff;
}

static int utf8_length(uint32_t code) {
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

static char *write_utf8(char *out, uint32_t code) {
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    int length = utf8_length(code);
    for (int i = length - 1; i > 0; i--, code >>= 6U)
        out[i] = (char)(0x80U | (code & 0x3fU));
    out[0] = (char)(lead[length] | code);
    return out + length;
}

static bool read_utf8(Json *json, uint32_t *code) {
    const uint8_t *bytes = (const uint8_t *)json->at;
    int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0), taken = 1;
    *code = bytes[0] & (0xffU >> length);
    for (; taken < length && (bytes[taken] & 0xc0U) == 0x80; taken++)
        *code = *code << 6U | (bytes[taken] & 0x3fU);
    if (bytes[0] < 0xc0 || taken < length || utf8_length(*code) != length || is_surrogate(*code) || *code > 0x10ffff)
        return fail_input(json->error, "the byte 0x%02x is not valid UTF-8; save the file as UTF-8", bytes[0]);
    json->at += length;
    return true;
}

// The value of \uXXXX, or 0.
static uint32_t escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u')
        return 0;
    char digits[5] = {0};
    strncpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

static bool read_escape(Json *json, uint32_t *code) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, json->at[1], sizeof letters - 1);
    *code = letter ? (uint32_t)meanings[letter - letters] : escaped_unit(json->at);
    if (*code == 0)
        return fail_input(json->error, "a backslash starts no allowed escape; in a path, write / in its place");
    json->at += letter ? 2 : 6;
    if (!is_surrogate(*code))
        return true;
    uint32_t low = escaped_unit(json->at);
    if (*code >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
        return fail_input(json->error, "\\u%04x is half of a surrogate pair", *code);
    *code = 0x10000 + ((*code - 0xd800) << 10U) + (low - 0xdc00);
    json->at += 6;
    return true;
}

static bool read_character(Json *json, uint32_t *code) {
    *code = (uint8_t)*json->at;
    if (*code == '\\')
        return read_escape(json, code);
    if (*code >= 0x80)
        return read_utf8(json, code);
    if (*code < ' ')
        return json_expected(json, "a closing quote");
    json->at++;
    return true;
}

static bool decode_string(Json *json, const char **text, size_t *length) {
    const char *close = json->at;
    while (close < json->end && *close != '"')
        close += *close == '\\' ? 2 : 1;
    char *out = arena_allocate(json->arena, (size_t)(close - json->at) + 1);
    *text = out;
    while (*json->at != '"') {
        uint32_t code;
        if ((uint8_t)*json->at < ' ' && json->at < json->end)
            return fail_input(json->error, "a string holds the control character 0x%02x", *json->at);
        if (!read_character(json, &code))
            return false;
        out = write_utf8(out, code);
    }
    json->at++;
    *out = '\0';
    *length = (size_t)(out - *text);
    return true;
}

bool json_string(Json *json, const char **text, size_t *length) {
    if (json_peek(json) != '"')
        return json_expected(json, "a string");
    const char *first = ++json->at, *last = first;
    while (is_plain(*last))
        last++;
    if (*last != '"')
        return decode_string(json, text, length);
    *length = (size_t)(last - first);
    char *copy = arena_copy(json->arena, first, *length + 1);
    copy[*length] = '\0';
    *text = copy;
    json->at = last + 1;
    return true;
}
