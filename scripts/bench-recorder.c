// What recording 10,000 moves a frame costs the calling thread, at 60 frames a second. `make bench-recorder` runs it.
#include <vsmtrace.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { MOVES = 10000, FRAMES = 300, FRAME_NANOSECONDS = 16666667 };

static uint64_t ids[MOVES];
static double positions[MOVES][3], rotations[MOVES][4];

static void move_positions(VsmTrace *trace) {
    vsmtrace_move(trace, ids, positions[0], NULL, MOVES);
}

static void move_with_rotations(VsmTrace *trace) {
    vsmtrace_move(trace, ids, positions[0], rotations[0], MOVES);
}

static void update_one_by_one(VsmTrace *trace) {
    for (int i = 0; i < MOVES; i++) {
        vsmtrace_update(trace, vsmtrace_id(ids[i]).text);
        vsmtrace_position(trace, positions[i][0], positions[i][1], positions[i][2]);
    }
}

// Every number needs all of its digits, which is the slowest case.
static void simulate(int frame) {
    for (int i = 0; i < MOVES; i++) {
        double sine = sin(i + frame / 60.0);
        double cosine = cos(i + frame / 60.0);
        ids[i] = (uint64_t)i;
        positions[i][0] = 100 * sine;
        positions[i][1] = 5 + sine * cosine;
        positions[i][2] = 100 * cosine;
        rotations[i][0] = 0.48 * sine;
        rotations[i][1] = 0.6 * sine;
        rotations[i][2] = 0.64 * sine;
        rotations[i][3] = cosine;
    }
}

static double milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double other_threads_milliseconds(void) {
    return milliseconds(CLOCK_PROCESS_CPUTIME_ID) - milliseconds(CLOCK_THREAD_CPUTIME_ID);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(const char *name, void (*record)(VsmTrace *), const char *path) {
    VsmTrace *trace = vsmtrace_open(path, NULL);
    double wall[FRAMES];
    double processor = 0;
    double background = -other_threads_milliseconds();
    for (int frame = 0; frame < FRAMES; frame++) {
        simulate(frame);
        processor -= milliseconds(CLOCK_THREAD_CPUTIME_ID);
        double start = milliseconds(CLOCK_MONOTONIC);
        vsmtrace_frame(trace, frame);
        record(trace);
        wall[frame] = milliseconds(CLOCK_MONOTONIC) - start;
        processor += milliseconds(CLOCK_THREAD_CPUTIME_ID);
        nanosleep(&(struct timespec){.tv_nsec = FRAME_NANOSECONDS}, NULL);
    }
    struct stat file;
    if (!vsmtrace_close(trace) || stat(path, &file) != 0) {
        fprintf(stderr, "cannot write %s\n", path);
        return false;
    }
    background += other_threads_milliseconds();
    qsort(wall, FRAMES, sizeof *wall, compare_doubles);
    printf("%-22s %10.3f %10.3f %10.3f %10.2f %10.0f\n", name, wall[FRAMES / 2], wall[FRAMES * 99 / 100],
           processor / FRAMES, background / FRAMES, (double)file.st_size / FRAMES / 1024);
    return remove(path) == 0;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "bench-recorder.jsonl.zst";
    printf("%-22s %10s %10s %10s %10s %10s\n", "a frame", "median ms", "p99 ms", "caller cpu", "writer cpu", "KiB");
    bool succeeded = measure("move", move_positions, path) &&
                     measure("move with rotations", move_with_rotations, path) &&
                     measure("update, one by one", update_one_by_one, path);
    return succeeded ? 0 : 1;
}
