#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_COMPARED_LENGTH = 128 };

bool text_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

size_t text_line_at(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcasecmp(text + length - strlen(suffix), suffix) == 0;
}

char *text_trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

bool text_to_number(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end) + 0.0; // -0 becomes 0
    return end != text && *end == '\0' && isfinite(*number) && !strpbrk(text, "xX");
}

bool text_to_bool(const char *text, bool *value) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", "n", "y", "0.0", "1.0"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

NumberText number_text(double number) {
    NumberText result;
    if (fabs(number) < 1e15 && number == floor(number)) { // the same text, several times as fast
        snprintf(result.text, sizeof result.text, "%s%lld", signbit(number) ? "-" : "", (long long)fabs(number));
        return result;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, number);
        if (strtod(result.text, NULL) == number)
            break;
    }
    return result;
}

NumberText number_text_grouped(double number) {
    double size = fabs(number);
    if (!(size < 1e21))
        return number_text(number);
    NumberText plain;
    if (size < 1)
        snprintf(plain.text, sizeof plain.text, "%.3g", number);
    else
        snprintf(plain.text, sizeof plain.text, "%.*f", number == floor(number) || size >= 1000 ? 0 : 2, number);
    if (size < 1000)
        return plain;
    NumberText result = {{0}};
    char *out = result.text;
    for (const char *digit = plain.text; *digit; digit++) {
        *out++ = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0)
            *out++ = ',';
    }
    return result;
}

// The length of the well-formed UTF-8 sequence at `text`, or 0.
static size_t decode(const unsigned char *text, unsigned *code) {
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (*code < 0x80)
        return 1;
    if (*code < 0xC0 || *code >= 0xF8)
        return 0;
    size_t length = 2 + (size_t)(*code >= 0xE0) + (size_t)(*code >= 0xF0);
    *code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3FU);
    }
    bool surrogate = *code >= 0xD800 && *code < 0xE000;
    return *code < least[length] || *code > 0x10FFFF || surrogate ? 0 : length;
}

bool text_is_utf8(const char *text) {
    unsigned code;
    for (size_t length = 0; *text; text += length)
        if ((length = decode((const unsigned char *)text, &code)) == 0)
            return false;
    return true;
}

// False if the character needs no escape.
static bool write_escaped(FILE *stream, unsigned code, Escape escape) {
    bool control = code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0xFFFE || code == 0xFFFF;
    bool ascii = code < 0x80;
    if (control && !(escape == ESCAPE_CSV && code == '\n'))
        fprintf(stream, "\\u%04x", code);
    else if (escape == ESCAPE_XML && ascii && strchr("<>&\"'", (int)code))
        fprintf(stream, "&#%u;", code);
    else if ((escape == ESCAPE_JSON && (code == '"' || code == '\\')) ||
             (escape == ESCAPE_MARKDOWN && ascii && strchr("\\`*_[]<>|&~#@$!:", (int)code)))
        fprintf(stream, "\\%c", (int)code);
    else if (escape == ESCAPE_CSV && code == '"')
        fputs("\"\"", stream);
    else
        return false;
    return true;
}

// Before a space, a colon starts neither a link nor an emoji.
static bool is_plain_colon(const char *text, Escape escape) {
    return escape == ESCAPE_MARKDOWN && text[0] == ':' && text[1] == ' ';
}

static void write_shell_word(FILE *stream, const char *text) {
    fputc('\'', stream);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stream);
        else
            fputc(*text, stream);
    }
    fputc('\'', stream);
}

static bool looks_like_formula(const char *text) {
    double number = 0;
    char first = text[strspn(text, " \n")];
    return first && strchr("=+-@", first) && !text_to_number(text, &number);
}

void text_write(FILE *stream, const char *text, Escape escape) {
    if (escape == ESCAPE_SHELL) {
        write_shell_word(stream, text);
        return;
    }
    bool quoted = escape == ESCAPE_JSON || (escape == ESCAPE_CSV && strpbrk(text, ",;\"\n"));
    if (quoted)
        fputc('"', stream);
    if (escape == ESCAPE_CSV && looks_like_formula(text))
        fputc('\'', stream);
    // No escape changes these, and most texts are names that have no others.
    size_t plain = 0;
    while (isalnum((unsigned char)text[plain]) || text[plain] == '.' ||
           (text[plain] == '_' && escape != ESCAPE_MARKDOWN))
        plain++;
    text += fwrite(text, 1, plain, stream);
    while (*text) {
        unsigned code = 0;
        size_t length = decode((const unsigned char *)text, &code);
        if (length == 0)
            fputs("\xEF\xBF\xBD", stream);
        else if (is_plain_colon(text, escape) || !write_escaped(stream, code, escape))
            fwrite(text, 1, length, stream);
        text += length ? length : 1;
    }
    if (quoted)
        fputc('"', stream);
}

char *text_escape(const char *text, Escape escape) {
    char *result = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&result, &length);
    text_write(stream, text, escape);
    fclose(stream);
    return result;
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xC0) != 0x80;
    return width;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's distance, ignoring case.
static size_t edit_distance(const char *a, const char *b) {
    size_t length = strnlen(b, MAX_COMPARED_LENGTH);
    size_t row[MAX_COMPARED_LENGTH + 1] = {0};
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < MAX_COMPARED_LENGTH; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

bool nearest_offer(Nearest *nearest, const char *candidate) {
    size_t length = strlen(nearest->wanted);
    size_t allowed = smaller(2 + length / 4, (length + 1) / 2);
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (length >= 3 && strcasestr(candidate, nearest->wanted))
        distance = smaller(distance, allowed);
    if (distance > allowed || (nearest->best && distance >= nearest->distance))
        return false;
    nearest->best = candidate;
    nearest->distance = distance;
    return true;
}

Suggestion suggestion(const char *name) {
    Suggestion result = {{0}};
    if (name)
        snprintf(result.text, sizeof result.text, "; did you mean %s?", name);
    return result;
}
