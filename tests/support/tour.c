#include "support/tour.h"

#include "support/stage.h"

const char *tour_trace(const char *events) {
    static const int posts[] = {0, 1, 0, 2, 1, 0, 2, 0};
    trace_begin(320, 180);
    trace_add(0, GROUND SUN LIGHT("lamp", "spot", "'position':[1,6,0],'direction':[0,-1,0.1],'range':15"));
    trace_add(0,
              ADD("cart", "box", "'position':[0,0.5,2]") ADD("roof", "box", "'position':[-3,5,0],'scale':[7,0.2,7]"));
    trace_add(0, ADD("bush", "box", "'position':[2,0.5,3],'wpo':{'amplitude':0.2,'frequency':2}"));
    trace_add_clutter(7, 20, (Vec3){0, 0, 0}, 7, NULL);
    for (int frame = 0; frame < TOUR_FRAMES; frame++) {
        int post = posts[frame / 2];
        if (frame % 2 == 0)
            trace_add(frame, CAMERA("'position':[%d,3,%d],'look_at':[0,0,0],'cut':true"), 7 * post - 7, 9 - 8 * post);
        if (frame < 5)
            trace_add(frame, UPDATE("cart", "'position':[%.1f,0.5,2]"), 0.3 * frame);
        if (frame == 9)
            trace_add(frame, "%s", events);
    }
    return trace_end(TOUR_FRAMES - 1);
}
