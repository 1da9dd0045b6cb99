#include "support/drift.h"

static int steps_by(int frame) {
    return CLAMP(frame, DRIFT_FIRST - 1, DRIFT_LAST) - (DRIFT_FIRST - 1);
}

Vec3 drift_sun_direction(int frame) {
    return vec3_normalize((Vec3){0.4 + 0.007 * steps_by(frame), -1, 0.3});
}

Vec3 drift_lamp_position(int frame) {
    return (Vec3){-2 + 0.05 * steps_by(frame), 4, 1};
}

Vec3 drift_camera(int frame) {
    return (Vec3){0.1 * frame, 5, 6};
}

const char *drifting_trace(int movers) {
    trace_begin(DRIFT_WIDTH, DRIFT_HEIGHT);
    trace_add(0, GROUND ADD("slider", "box", "'position':[0,1,2]"));
    trace_add_clutter(3, 30, (Vec3){0, 0, -3}, 9, NULL);
    for (int frame = 0; frame < DRIFT_FRAMES; frame++) {
        int local_frame = movers & DRIFT_LOCALS ? frame : 0;
        Vec3 sun = drift_sun_direction(movers & DRIFT_SUN ? frame : 0), lamp = drift_lamp_position(local_frame);
        double shift = 0.05 * steps_by(local_frame);
        trace_add(frame, LIGHT("sun", "directional", "'direction':[%.17g,%.17g,%.17g]"), sun.x, sun.y, sun.z);
        trace_add(frame, LIGHT("lamp", "point", "'position':[%.17g,4,1],'range':7"), lamp.x);
        trace_add(frame, LIGHT("spot", "spot", "'position':[3,5,0],'direction':[%g,-1,0],'range':8,'cone':35"),
                  -shift / 4);
        trace_add(frame, LIGHT("far", "point", "'position':[%g,1,-12],'range':2"), shift);
        trace_add(frame, UPDATE("slider", "'position':[%g,1,2]"), frame * 0.1);
        double x = drift_camera(frame).x;
        trace_add(frame, CAMERA("'position':[%g,5,6],'look_at':[%g,0,0],'fov':80"), x, x);
    }
    return trace_end(DRIFT_FRAMES - 1);
}
