// Stand-ins for the operations whose result differs between drivers. These use only integers and float add, subtract
// and multiply, which the host forbids drivers to fuse (src/spirv/spirv.h).

float dot3(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

vec3 cross3(vec3 a, vec3 b) {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

float max3(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

float min3(vec3 v) {
    return min(v.x, min(v.y, v.z));
}

// For -126 <= n <= 127.
float power_of_two(int n) {
    return intBitsToFloat((n + 127) << 23);
}

// floor(log2(|x|)), and -127 for zero.
int exponent_of(float x) {
    return ((floatBitsToInt(x) >> 23) & 255) - 127;
}

// Newton's method from an integer guess; within 2 ulp for 1e-37 < |x| < 1e37.
#define RECIPROCAL(Type) \
    Type reciprocal(Type x) { \
        Type r = uintBitsToFloat(0x7ef311c7u - floatBitsToUint(x)); \
        r = r * (2.0 - x * r); \
        r = r * (2.0 - x * r); \
        return r + r * (1.0 - x * r); \
    }
RECIPROCAL(float)
RECIPROCAL(vec4)

float inverse_root(float x) {
    float r = uintBitsToFloat(0x5f375a86u - (floatBitsToUint(x) >> 1));
    r = r * (1.5 - 0.5 * x * r * r);
    r = r * (1.5 - 0.5 * x * r * r);
    return r * (1.5 - 0.5 * x * r * r);
}

// Signed 64-bit integers are (low, high).
uvec2 int64_product(int a, int b) {
    int high, low;
    imulExtended(a, b, high, low);
    return uvec2(low, high);
}

uvec2 int64_sum(uvec2 a, uvec2 b) {
    uint low = a.x + b.x;
    return uvec2(low, a.y + b.y + uint(low < a.x));
}

// A bijection with good avalanche.
uint scramble(uint x) {
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}
