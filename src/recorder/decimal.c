// The shortest digits are found as in Raffaello Giulietti's "The Schubfach way to render doubles", over the
// magnitudes whose power of five fits 64 bits. printf() is too slow for a recording at full frame rate.
#include "decimal.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOWEST_BINARY_EXPONENT (-89) // needs 5^27

// digits * 10^exponent
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

static uint64_t power_of_five(int exponent) {
    uint64_t result = 1;
    for (uint64_t square = 5; exponent; exponent >>= 1, square *= square) {
        result *= exponent & 1 ? square : 1;
    }
    return result;
}

// a * b / 2^shift, made odd if inexact. In halves, as not every compiler has 128-bit integers.
static uint64_t scale_to_odd(uint64_t a, uint64_t b, int shift) {
    uint64_t low = a * b;
    if (shift == 0) {
        return low;
    }
    uint64_t cross = (a >> 32) * (uint32_t)b + (((uint64_t)(uint32_t)a * (uint32_t)b) >> 32);
    uint64_t middle = (uint32_t)a * (b >> 32) + (uint32_t)cross;
    uint64_t high = (a >> 32) * (b >> 32) + (cross >> 32) + (middle >> 32);
    return high << (64 - shift) | low >> shift | (low << (64 - shift) != 0);
}

// Of significand * 2^exponent. Below a power of two, neighbours lie twice as close.
static Decimal shortest_decimal(uint64_t significand, int exponent, bool is_power_of_two) {
    int places = (-exponent * 1262611 + (is_power_of_two ? 524031 : 0) + (1 << 22) - 1) >> 22; // log10(2), log10(4/3)
    uint64_t factor = power_of_five(places);
    int shift = -exponent - places;
    uint64_t open_ends = significand & 1;
    // In quarters of the last decimal place.
    uint64_t lower = scale_to_odd(4 * significand - 2 + is_power_of_two, factor, shift) + open_ends;
    uint64_t value = scale_to_odd(4 * significand, factor, shift);
    uint64_t upper = scale_to_odd(4 * significand + 2, factor, shift) - open_ends;

    uint64_t tens = value / 40;
    if (lower <= 40 * tens || 40 * tens + 40 <= upper) {
        return (Decimal){tens + (lower > 40 * tens), 1 - places};
    }
    uint64_t units = value / 4;
    bool down_fits = lower <= 4 * units;
    bool up_fits = 4 * units + 4 <= upper;
    bool up_is_nearer = value % 4 > 2 || (value % 4 == 2 && units & 1);
    return (Decimal){units + (down_fits == up_fits ? up_is_nearer : up_fits), -places};
}

// Takes only the digits from printf(), whose decimal point is the locale's.
static Decimal seventeen_digits(double magnitude) {
    char text[64];
    snprintf(text, sizeof text, "%.16e", magnitude);
    const char *exponent = strrchr(text, 'e');
    uint64_t digits = (uint64_t)(text[0] - '0') * 10000000000000000U + strtoull(exponent - 16, NULL, 10);
    return (Decimal){digits, (int)strtol(exponent + 1, NULL, 10) - 16};
}

char *vsmtrace_print_integer(char *text, uint64_t value) {
    char digits[20];
    char *first = digits + sizeof digits;
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--first = (char)('0' + pair % 10);
        *--first = (char)('0' + pair / 10);
    }
    *--first = (char)('0' + value % 10);
    if (value >= 10) {
        *--first = (char)('0' + value / 10);
    }
    size_t count = (size_t)(digits + sizeof digits - first);
    memcpy(text, first, count);
    return text + count;
}

static char *print_decimal(char *text, Decimal number) {
    for (; number.exponent < 0 && number.digits % 10 == 0; number.exponent++) {
        number.digits /= 10;
    }
    char *end = vsmtrace_print_integer(text, number.digits);
    int count = (int)(end - text);
    int whole = count + number.exponent;
    if (number.exponent == 0) {
        return end;
    }
    if (number.exponent > 0 || whole < -6) {
        *end++ = 'e';
        *end++ = number.exponent < 0 ? '-' : '+';
        return vsmtrace_print_integer(end, (uint64_t)abs(number.exponent));
    }
    if (whole > 0) {
        memmove(text + whole + 1, text + whole, (size_t)(count - whole));
        text[whole] = '.';
        return end + 1;
    }
    int lead = 2 - whole;
    memmove(text + lead, text, (size_t)count);
    memset(text, '0', (size_t)lead);
    text[1] = '.';
    return end + lead;
}

static char *print_binary(char *text, double value, int significand_bits) {
    if (signbit(value)) {
        *text++ = '-';
    }
    double magnitude = fabs(value);
    if (magnitude < 0x1p53 && magnitude == (double)(int64_t)magnitude) {
        return vsmtrace_print_integer(text, (uint64_t)magnitude);
    }
    int exponent;
    double fraction = frexp(magnitude, &exponent);
    exponent -= significand_bits;
    if (exponent < LOWEST_BINARY_EXPONENT || exponent >= 0) {
        return print_decimal(text, seventeen_digits(magnitude));
    }
    uint64_t significand = (uint64_t)(fraction * (double)(INT64_C(1) << significand_bits));
    return print_decimal(text, shortest_decimal(significand, exponent, fraction == 0.5));
}

char *vsmtrace_print_double(char *text, double value) {
    return print_binary(text, value, DBL_MANT_DIG);
}

char *vsmtrace_print_float(char *text, float value) {
    return print_binary(text, value, FLT_MANT_DIG);
}
