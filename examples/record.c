// Records ten seconds of a small scene as an engine would. It compiles as C and as C++:
//   cc record.c $(pkg-config --cflags --libs vsmtrace) -o record && ./record yard.jsonl.zst
#include <vsmtrace.h>

#include <stdio.h>

enum { CRATES = 8, FRAMES = 600 };

static void load_level(VsmTrace *trace) {
    static const float sail[] = {0, 0, 0, 2, 0, 0, 0, 4, 0};
    static const uint32_t corners[] = {0, 1, 2};
    vsmtrace_mesh_shape(trace, "plane", "plane");
    vsmtrace_mesh_shape(trace, "box", "box");
    vsmtrace_mesh(trace, "sail", sail, 3, corners, 1);
    vsmtrace_flag(trace, "two_sided", true);

    vsmtrace_add(trace, "ground", "plane");
    vsmtrace_vector(trace, "scale", 100, 1, 100);
    vsmtrace_add(trace, "sail", "sail");
    vsmtrace_position(trace, -4, 0, -2);
    vsmtrace_begin_object(trace, "wpo");
    vsmtrace_number(trace, "amplitude", 0.2);
    vsmtrace_number(trace, "frequency", 0.5);
    vsmtrace_end_object(trace);
    for (uint64_t crate = 0; crate < CRATES; crate++) {
        vsmtrace_add(trace, vsmtrace_id(crate).text, "box");
        vsmtrace_flag(trace, "nanite", false);
    }

    vsmtrace_light(trace, "sun", "directional");
    vsmtrace_vector(trace, "direction", 0.4, -1, 0.3);
}

static void tick(VsmTrace *trace, double seconds) {
    uint64_t ids[CRATES];
    double positions[CRATES][3];
    for (int crate = 0; crate < CRATES; crate++) {
        ids[crate] = (uint64_t)crate;
        positions[crate][0] = seconds - 5;
        positions[crate][1] = 0.5;
        positions[crate][2] = -2.0 * crate;
    }
    vsmtrace_move(trace, ids, positions[0], NULL, CRATES);

    vsmtrace_camera(trace);
    vsmtrace_position(trace, 0, 2, 10 - seconds / 2);
    vsmtrace_vector(trace, "look_at", 0, 0, -5);
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "yard.jsonl.zst";
    VsmTrace *trace = vsmtrace_open(path, NULL);
    if (!trace) {
        perror(path);
        return 1;
    }
    load_level(trace);
    for (int frame = 0; frame < FRAMES; frame++) {
        vsmtrace_frame(trace, frame);
        tick(trace, frame / 60.0);
    }
    if (!vsmtrace_flush(trace)) {
        fprintf(stderr, "%s: %s\n", path, vsmtrace_error(trace));
    }
    return vsmtrace_close(trace) ? 0 : 1;
}
