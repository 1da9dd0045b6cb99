#include "import/rotation.h"

Quat rotation_about(int axis, double radians) {
    double sine = exact_sin(radians / 2);
    return (Quat){axis == 0 ? sine : 0, axis == 1 ? sine : 0, axis == 2 ? sine : 0, exact_cos(radians / 2)};
}

Quat rotation_multiply(Quat outer, Quat inner) {
    Vec3 a = {outer.x, outer.y, outer.z};
    Vec3 b = {inner.x, inner.y, inner.z};
    Vec3 axis = vec3_add(vec3_add(vec3_scale(b, outer.w), vec3_scale(a, inner.w)), vec3_cross(a, b));
    return (Quat){axis.x, axis.y, axis.z, outer.w * inner.w - vec3_dot(a, b)};
}

// Each row is the quaternion times four times one of its components; the largest is the most precise.
Quat rotation_from_axes(Vec3 x, Vec3 y, Vec3 z) {
    const Quat rows[] = {
        {1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
        {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
    };
    const double diagonal[] = {rows[0].x, rows[1].y, rows[2].z, rows[3].w};
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = diagonal[i] > diagonal[best] ? i : best;
    return quat_normalize(rows[best]);
}

Quat rotation_looking(Vec3 direction) {
    double level = sqrt(direction.x * direction.x + direction.z * direction.z);
    double yaw = level > 0 ? exact_atan2(-direction.x, -direction.z) : 0;
    return rotation_multiply(rotation_about(1, yaw), rotation_about(0, exact_atan2(direction.y, level)));
}
