#include "base/maths.h"

#define LN2 0.69314718055994530942

Quat quat_normalize(Quat q) {
    double length = sqrt(quat_dot(q, q));
    return length == 0 ? (Quat){0, 0, 0, 1} : (Quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

Quat quat_slerp(Quat a, Quat b, double fraction) {
    double cosine = quat_dot(a, b);
    double from = 1 - fraction;
    double to = fraction;
    if (fabs(cosine) < 1 - 1e-9) {
        double angle = exact_atan2(sqrt(1 - cosine * cosine), fabs(cosine));
        from = exact_sin(angle * from);
        to = exact_sin(angle * to);
    }
    to = cosine < 0 ? -to : to;
    return quat_normalize(
        (Quat){a.x * from + b.x * to, a.y * from + b.y * to, a.z * from + b.z * to, a.w * from + b.w * to});
}

Affine affine_from_parts(Vec3 position, Quat rotation, Vec3 scale) {
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    Vec3 right = {1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)};
    Vec3 up = {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)};
    Vec3 back = {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)};
    return (Affine){{vec3_scale(right, scale.x), vec3_scale(up, scale.y), vec3_scale(back, scale.z)}, position};
}

Affine affine_multiply(const Affine *outer, const Affine *inner) {
    Affine product = {.origin = affine_point(outer, inner->origin)};
    for (int i = 0; i < 3; i++)
        product.axis[i] = affine_vector(outer, inner->axis[i]);
    return product;
}

Affine affine_inverse_transposed(const Affine *m) {
    double scale = 1 / affine_determinant(m);
    return (Affine){.axis = {vec3_scale(vec3_cross(m->axis[1], m->axis[2]), scale),
                             vec3_scale(vec3_cross(m->axis[2], m->axis[0]), scale),
                             vec3_scale(vec3_cross(m->axis[0], m->axis[1]), scale)}};
}

Affine affine_inverse(const Affine *m) {
    Affine rows = affine_inverse_transposed(m);
    Vec3 x = rows.axis[0], y = rows.axis[1], z = rows.axis[2];
    Affine inverse = {.axis = {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}};
    inverse.origin = vec3_scale(affine_vector(&inverse, m->origin), -1);
    return inverse;
}

Box box_transformed(Box box, const Affine *m) {
    if (box_is_empty(box))
        return box;
    Affine spread = {.axis = {vec3_abs(m->axis[0]), vec3_abs(m->axis[1]), vec3_abs(m->axis[2])}};
    Vec3 center = affine_point(m, box_center(box));
    Vec3 extent = affine_vector(&spread, box_extent(box));
    return (Box){vec3_sub(center, extent), vec3_add(center, extent)};
}

// sin(angle + quarters * pi / 2), from the Taylor series about the nearest quarter turn.
static double shifted_sine(double angle, int quarters) {
    double rest = remainder(angle, 2 * PI);
    double nearest = round(rest / (PI / 2));
    double x = rest - nearest * (PI / 2);
    int quadrant = ((int)nearest + quarters) & 3;
    bool cosine = quadrant & 1;
    double sum = 1;
    for (int n = cosine ? 20 : 21; n > 1; n -= 2)
        sum = 1 - sum * x * x / (n * (n - 1));
    return (quadrant & 2 ? -1 : 1) * (cosine ? sum : sum * x);
}

double exact_sin(double angle) {
    return shifted_sine(angle, 0);
}

double exact_cos(double angle) {
    return shifted_sine(angle, 1);
}

double exact_tan(double angle) {
    return exact_sin(angle) / exact_cos(angle);
}

// x * (1 + s/3 + s^2/5 + ...): atan for s = -x^2 and atanh for s = x^2, while |x| <= 0.2.
static double odd_series(double x, double s) {
    double sum = 0;
    for (int n = 25; n > 0; n -= 2)
        sum = 1.0 / n + s * sum;
    return x * sum;
}

double exact_atan2(double y, double x) {
    double longer = MAX(fabs(x), fabs(y));
    double t = longer > 0 ? MIN(fabs(x), fabs(y)) / longer : 0;
    for (int halving = 0; halving < 2; halving++)
        t /= 1 + sqrt(1 + t * t);
    double angle = 4 * odd_series(t, -t * t);
    if (fabs(y) > fabs(x))
        angle = PI / 2 - angle;
    return copysign(x < 0 ? PI - angle : angle, y);
}

double exact_log2(double x) {
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa < sqrt(0.5)) {
        mantissa *= 2;
        exponent--;
    }
    double t = (mantissa - 1) / (mantissa + 1);
    return exponent + 2 * odd_series(t, t * t) / LN2;
}

double exact_exp2(double x) {
    double whole = round(x);
    double sum = 1;
    for (int n = 16; n > 0; n--)
        sum = 1 + sum * (x - whole) * LN2 / n;
    return ldexp(sum, (int)whole);
}
