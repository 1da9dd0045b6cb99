// Decimal text to the nearest double. The short cuts give the same bits as strtod(), which takes what they cannot.
#include "base/json_reader.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { MAX_EXACT_DIGITS = 19, MAX_EXACT_POWER = 22 };

static const double POWERS_OF_TEN[MAX_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

// Wraps around past MAX_EXACT_DIGITS.
static const char *append_digits(const char *at, uint64_t *number) {
    uint64_t sum = *number;
    for (; is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *number = sum;
    return at;
}

// digits / 10^decimals
static double divide_exactly(uint64_t digits, int decimals) {
    // Both operands are exact, so the division is the only rounding (Clinger, 1990).
    if (digits <= UINT64_C(1) << 53U)
        return (double)(int64_t)digits / POWERS_OF_TEN[decimals];
    // Otherwise take over 64 bits of the quotient by 5^decimals, and let the lowest stand for any remainder.
    uint64_t divisor = (uint64_t)ldexp(POWERS_OF_TEN[decimals], -decimals);
    int shift = 64 + __builtin_clzll(digits);
    unsigned __int128 dividend = (unsigned __int128)digits << shift;
    unsigned __int128 quotient = dividend / divisor;
    return ldexp((double)(quotient | (quotient * divisor != dividend)), -shift - decimals);
}

// NULL when its digits are missing.
static const char *skip_exponent(const char *at) {
    uint64_t ignored = 0;
    at += at[1] == '+' || at[1] == '-' ? 2 : 1;
    return is_digit(*at) ? append_digits(at, &ignored) : NULL;
}

static bool malformed(Json *json) {
    return json_expected(json, "a number written like -0.5 or 1e3");
}

bool json_number(Json *json, double *value) {
    bool negative = json_peek(json) == '-';
    const char *first = json->at + negative;
    uint64_t digits = 0;
    const char *at = append_digits(first, &digits);
    ptrdiff_t whole = at - first, decimals = 0;
    if (whole == 0 && !negative && *at != '.' && *at != '+')
        return json_expected(json, "a number");
    if (whole == 0 || (whole > 1 && *first == '0'))
        return malformed(json);
    if (*at == '.') {
        const char *fraction = at + 1;
        at = append_digits(fraction, &digits);
        decimals = at - fraction;
        if (decimals == 0)
            return malformed(json);
    }
    bool has_exponent = *at == 'e' || *at == 'E';
    if (!has_exponent && whole + decimals - (*first == '0') <= MAX_EXACT_DIGITS) {
        // A product, because signs come in no order that a branch could predict.
        *value = divide_exactly(digits, (int)decimals) * (1 - 2 * negative);
        json->at = at;
        return true;
    }
    at = has_exponent ? skip_exponent(at) : at;
    if (!at)
        return malformed(json);
    *value = strtod(json->at, NULL); // the program leaves LC_NUMERIC at "C"
    if (!isfinite(*value))
        return json_expected(json, "a finite number");
    json->at = at;
    return true;
}
