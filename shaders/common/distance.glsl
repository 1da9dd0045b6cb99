// How an instance stands to the cameras.

#define NO_CAMERA 1e30

// From each camera to the centre of its box.
vec4 squared_distances(GpuInstance instance) {
    vec3 center = instance.offset + instance.axis[0] * instance.center.x + instance.axis[1] * instance.center.y +
                  instance.axis[2] * instance.center.z;
    vec4 squares;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        vec3 away = vec3(instance.cell - frame.world.eyes[i].xyz) + center;
        squares[i] = i < frame.world.eye_count ? dot3(away, away) : NO_CAMERA;
    }
    return squares;
}

float least_of(vec4 v) {
    return min(min3(v.xyz), v.w);
}

float squared_radius(GpuInstance instance) {
    float radius = GEOMETRY(MeshArray)[instance.mesh].radius * instance.scale;
    return radius * radius;
}
