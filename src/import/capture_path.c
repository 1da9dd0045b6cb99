#include "import/unreal_paths.h"

#include "base/memory.h"
#include "base/text.h"
#include "import/path_space.h"
#include "import/rotation.h"
#include "stats/capture.h"
#include "trace/limits.h"

#include <string.h>

enum { POSITION, FORWARD, UP, VECTOR_COUNT };

// A cut is a step of at least this size, taken this many times as fast as both of the steps beside it.
static const double CUT_METRES = 2, CUT_DEGREES = 45, CUT_SPEEDUP = 5;
static const double MAX_FRAME_MS = 3.6e6;

typedef struct {
    Csv *csv;
    const PathFileOptions *options;
    CameraPath *path;
    size_t view[VECTOR_COUNT][3], events, frame_time; // columns
    double clock;                                     // seconds
    bool has_view;                                    // in any row so far
} CaptureReader;

static bool find_columns(CaptureReader *reader, Error *error) {
    static const char *const vectors[VECTOR_COUNT] = {"Pos", "Forward", "Up"};
    reader->events = csv_column(reader->csv, CAPTURE_EVENTS);
    reader->frame_time = csv_column(reader->csv, CAPTURE_FRAME_TIME);
    for (int vector = 0; vector < VECTOR_COUNT; vector++) {
        for (int axis = 0; axis < 3; axis++) {
            char heading[32];
            snprintf(heading, sizeof heading, "View/%s%c", vectors[vector], "XYZ"[axis]);
            reader->view[vector][axis] = csv_column_headed(reader->csv, heading);
            if (reader->view[vector][axis] == NO_COLUMN)
                return fail_input(error, "%s: the capture has no column %s, so it holds no camera",
                                  reader->options->file, heading);
        }
    }
    return true;
}

static bool read_vector(const CaptureReader *reader, int vector, Vec3 *value, Error *error) {
    const size_t *columns = reader->view[vector];
    return capture_number(reader->csv, columns[0], &value->x, error) &&
           capture_number(reader->csv, columns[1], &value->y, error) &&
           capture_number(reader->csv, columns[2], &value->z, error);
}

// Leaves the pose alone in a frame that drew no view, as on a loading screen.
static bool read_view(CaptureReader *reader, CameraPose *pose, Error *error) {
    Vec3 view[VECTOR_COUNT];
    for (int vector = 0; vector < VECTOR_COUNT; vector++)
        if (!read_vector(reader, vector, &view[vector], error))
            return false;
    if (isnan(vec3_length(view[POSITION]) + vec3_length(view[UP])) || !(vec3_length(view[FORWARD]) > 0))
        return true;
    Vec3 back = path_space_direction(PATH_UNREAL, vec3_scale(view[FORWARD], -1));
    Vec3 right = vec3_cross(path_space_direction(PATH_UNREAL, view[UP]), back);
    if (!(fabs(vec3_length(back) - 1) < 0.1 && fabs(vec3_length(right) - 1) < 0.1)) {
        error_set(error, STATUS_BAD_INPUT, "View/Forward and View/Up are not unit vectors at a right angle");
        return csv_fail(reader->csv, error);
    }
    back = vec3_normalize(back);
    right = vec3_normalize(right);
    pose->rotation = rotation_from_axes(right, vec3_cross(back, right), back);
    Vec3 metres = vec3_scale(view[POSITION], path_space_metres_per_unit(PATH_UNREAL));
    if (!path_space_position(PATH_UNREAL, metres, reader->options->origin, &pose->position, error))
        return csv_fail(reader->csv, error);
    for (size_t i = 0; !reader->has_view && i < arrlenu(reader->path->poses); i++) {
        reader->path->poses[i].position = pose->position;
        reader->path->poses[i].rotation = pose->rotation;
    }
    reader->has_view = true;
    return true;
}

// Nobody typed the events, so one that a trace cannot hold is mended and not refused.
static char *mark_of(const char *events) {
    char *mark = format_text("%.*s", MAX_TEXT_BYTES, events);
    bool is_utf8 = text_is_utf8(mark);
    for (char *byte = mark; *byte && !is_utf8; byte++)
        if ((unsigned char)*byte > 127)
            *byte = '?';
    return mark;
}

static bool read_pose(CaptureReader *reader, Error *error) {
    CameraPose pose = {.time = reader->clock};
    if (reader->path->poses) {
        pose.position = arrlast(reader->path->poses).position;
        pose.rotation = arrlast(reader->path->poses).rotation;
    }
    double milliseconds;
    if (!csv_number(reader->csv, reader->frame_time, &milliseconds, error) || !read_view(reader, &pose, error))
        return false;
    if (milliseconds < 0 || milliseconds > MAX_FRAME_MS) {
        error_set(error, STATUS_BAD_INPUT, "FrameTime is %g ms; it must be from 0 to an hour", milliseconds);
        return csv_fail(reader->csv, error);
    }
    reader->clock += milliseconds / 1000;
    const char *events = csv_cell(reader->csv, reader->events);
    pose.mark = *events ? mark_of(events) : NULL;
    arrput(reader->path->poses, pose);
    return true;
}

// These two measure the step that ends at `pose`.
static double metres_moved(const CameraPose *pose) {
    return vec3_length(vec3_sub(pose->position, pose[-1].position));
}

static double degrees_turned(const CameraPose *pose) {
    double cosine = MIN(1, fabs(quat_dot(pose->rotation, pose[-1].rotation)));
    return exact_atan2(sqrt(1 - cosine * cosine), cosine) * 360 / PI;
}

// A long frame moves the camera in its own row or in the next, so the longer of the two counts.
static double speed(const CameraPose *poses, size_t i, double (*step)(const CameraPose *)) {
    if (i == 0 || i >= arrlenu(poses))
        return 0;
    double own = i + 1 < arrlenu(poses) ? poses[i + 1].time - poses[i].time : 0;
    return step(&poses[i]) / MAX(MAX(own, poses[i].time - poses[i - 1].time), 1 / MAX_FPS);
}

static bool jumps(const CameraPose *poses, size_t i, double (*step)(const CameraPose *), double least) {
    return step(&poses[i]) >= least &&
           speed(poses, i, step) > CUT_SPEEDUP * MAX(speed(poses, i - 1, step), speed(poses, i + 1, step));
}

static void finish_path(const CaptureReader *reader) {
    CameraPose *poses = reader->path->poses;
    size_t cuts = 0;
    for (size_t i = 1; i < arrlenu(poses); i++)
        cuts += poses[i].cut =
            jumps(poses, i, metres_moved, CUT_METRES) || jumps(poses, i, degrees_turned, CUT_DEGREES);
    reader->path->poses_are_frames = true;
    reader->path->description = format_text("an Unreal capture of %zu frames in %.4g s, with %zu cut%s", arrlenu(poses),
                                            reader->clock, cuts, cuts == 1 ? "" : "s");
}

bool capture_path_read(CameraPath *path, CsvSource source, const PathFileOptions *options, Error *error) {
    CaptureReader reader = {capture_open(source, error), options, .path = path};
    bool ok = reader.csv && find_columns(&reader, error);
    for (CsvStatus status; ok && (status = capture_next(reader.csv, error)) != CSV_END;)
        ok = status == CSV_ROW && read_pose(&reader, error);
    ok = ok && (reader.has_view || fail_input(error, "%s: no frame of the capture has a view", source.name));
    if (ok)
        finish_path(&reader);
    csv_close(reader.csv);
    return ok;
}
