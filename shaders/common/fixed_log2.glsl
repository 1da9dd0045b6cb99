// log2 in 1/256, rounded down; x must not be 0.
int fixed_log2(uint x) {
    int whole = findMSB(x);
    uint mantissa = whole > 15 ? x >> (whole - 15) : x << (15 - whole);
    int result = whole;
    for (int bit = 0; bit < 8; bit++) {
        mantissa = mantissa * mantissa >> 15;
        result = 2 * result + int(mantissa >> 16);
        mantissa >>= mantissa >> 16;
    }
    return result;
}
