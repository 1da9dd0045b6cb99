// Reads camera paths from tables and from the two formats of public recordings.
#include "base/csv.h"
#include "base/memory.h"
#include "base/text.h"
#include "import/path_space.h"
#include "import/rotation.h"
#include "import/unreal_paths.h"
#include "stats/capture.h"
#include "trace/limits.h"

#include <string.h>

typedef enum {
    COLUMN_TIME,
    COLUMN_FRAME,
    COLUMN_X,
    COLUMN_Y,
    COLUMN_Z,
    COLUMN_TARGET_X,
    COLUMN_TARGET_Y,
    COLUMN_TARGET_Z,
    COLUMN_QX,
    COLUMN_QY,
    COLUMN_QZ,
    COLUMN_QW,
    COLUMN_PITCH,
    COLUMN_YAW,
    COLUMN_ROLL,
    COLUMN_FOV,
    COLUMN_CUT,
    COLUMN_MARK,
    COLUMN_COUNT,
} Column;

typedef enum { MEASURE_NONE, MEASURE_TIME, MEASURE_LENGTH, MEASURE_ANGLE } Measure;

#define POSITION_NAMES(a) a "|p" a "|t" a "|pos" a "|position" a "|loc" a "|location" a "|camera" a "|cam" a "|" a "pos"
#define TARGET_NAMES(a) "target" a "|lookat" a "|look" a
#define QUATERNION_NAMES(a) "q" a "|quat" a "|quaternion" a "|rot" a "|rotation" a "|orientation" a

static const struct {
    const char *names;
    Measure measure;
} columns[COLUMN_COUNT] = {
    [COLUMN_TIME] = {"time|t|seconds|timestamp|times|timeseconds|timesec|sec", MEASURE_TIME},
    [COLUMN_FRAME] = {"frame|framenumber", MEASURE_NONE},
    [COLUMN_X] = {POSITION_NAMES("x"), MEASURE_LENGTH},
    [COLUMN_Y] = {POSITION_NAMES("y"), MEASURE_LENGTH},
    [COLUMN_Z] = {POSITION_NAMES("z"), MEASURE_LENGTH},
    [COLUMN_TARGET_X] = {TARGET_NAMES("x"), MEASURE_LENGTH},
    [COLUMN_TARGET_Y] = {TARGET_NAMES("y"), MEASURE_LENGTH},
    [COLUMN_TARGET_Z] = {TARGET_NAMES("z"), MEASURE_LENGTH},
    [COLUMN_QX] = {QUATERNION_NAMES("x"), MEASURE_NONE},
    [COLUMN_QY] = {QUATERNION_NAMES("y"), MEASURE_NONE},
    [COLUMN_QZ] = {QUATERNION_NAMES("z"), MEASURE_NONE},
    [COLUMN_QW] = {QUATERNION_NAMES("w"), MEASURE_NONE},
    [COLUMN_PITCH] = {"pitch|pitchdeg|rotationpitch|rotpitch", MEASURE_ANGLE},
    [COLUMN_YAW] = {"yaw|yawdeg|rotationyaw|rotyaw", MEASURE_ANGLE},
    [COLUMN_ROLL] = {"roll|rolldeg|rotationroll|rotroll", MEASURE_ANGLE},
    [COLUMN_FOV] = {"fov|fovdeg|hfov|fieldofview", MEASURE_ANGLE},
    [COLUMN_CUT] = {"cut|cameracut", MEASURE_NONE},
    [COLUMN_MARK] = {"mark|marker|label", MEASURE_NONE},
};

// In seconds, metres and degrees.
static const struct {
    Measure measure;
    const char *names;
    double size;
} units[] = {
    {MEASURE_TIME, " s sec secs seconds ", 1},
    {MEASURE_TIME, " ms milliseconds ", 1e-3},
    {MEASURE_TIME, " us ", 1e-6},
    {MEASURE_TIME, " ns ", 1e-9},
    {MEASURE_LENGTH, " m metres meters ", 1},
    {MEASURE_LENGTH, " cm uu ", 0.01},
    {MEASURE_LENGTH, " mm ", 0.001},
    {MEASURE_LENGTH, " km ", 1000},
    {MEASURE_LENGTH, " ft feet ", 0.3048},
    {MEASURE_ANGLE, " deg degrees ", 1},
    {MEASURE_ANGLE, " rad radians ", 180 / PI},
};

typedef enum { FORMAT_TABLE, FORMAT_TUM, FORMAT_KITTI } PathFormat;
enum { TUM_NUMBERS = 8, KITTI_NUMBERS = 12, KITTI_RATE = 10 };

typedef struct {
    Csv *csv;
    const PathFileOptions *options;
    CameraPath *path;
    PathFormat format;
    PathSpace space;
    double rate;
    size_t index[COLUMN_COUNT];
    double unit[COLUMN_COUNT];
    double first_time; // in the file's unit
} PathReader;

#define fail_row(reader, error, ...) (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), csv_fail((reader)->csv, error))

static bool has(const PathReader *reader, Column column) {
    return reader->index[column] != NO_COLUMN;
}

static int count_present(const PathReader *reader, Column first, Column last) {
    int count = 0;
    for (Column column = first; column <= last; column++)
        count += has(reader, column);
    return count;
}

static bool find_unit(PathReader *reader, Column column, Error *error) {
    Measure measure = columns[column].measure;
    const char *unit = csv_unit(reader->csv, reader->index[column]);
    reader->unit[column] = measure == MEASURE_LENGTH ? path_space_metres_per_unit(reader->space) : 1;
    if (measure == MEASURE_NONE || !*unit)
        return true;
    char word[32];
    snprintf(word, sizeof word, " %.20s ", unit);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (units[i].measure == measure && strstr(units[i].names, word)) {
            reader->unit[column] = units[i].size;
            return true;
        }
    }
    return fail_input(error, "%s: the column '%s' has an unknown unit; use s, ms, m, cm, mm, deg or rad",
                      reader->options->file, csv_heading(reader->csv, reader->index[column]));
}

static void warn_of_unused_columns(const PathReader *reader) {
    for (size_t index = 0; index < csv_column_count(reader->csv); index++) {
        bool used = !*csv_heading(reader->csv, index);
        for (Column column = 0; column < COLUMN_COUNT; column++)
            used |= reader->index[column] == index;
        if (!used)
            warning("%s: ignoring the column '%s'", reader->options->file, csv_heading(reader->csv, index));
    }
}

// Called at the first row.
static bool find_columns(PathReader *reader, Error *error) {
    if (csv_column_count(reader->csv) == 0)
        reader->format = csv_cell_count(reader->csv) == KITTI_NUMBERS ? FORMAT_KITTI : FORMAT_TUM;
    else if (csv_column(reader->csv, "timestamp") == 0 && csv_column(reader->csv, "tx") == 1 &&
             csv_column(reader->csv, "qw") == TUM_NUMBERS - 1 && csv_column_count(reader->csv) == TUM_NUMBERS)
        reader->format = FORMAT_TUM; // its own heading, as after a trip through a spreadsheet
    static const PathSpace own_space[] = {[FORMAT_TABLE] = PATH_GLTF, [FORMAT_TUM] = PATH_TUM, PATH_KITTI};
    reader->space = reader->options->space == PATH_SPACE_DEFAULT ? own_space[reader->format] : reader->options->space;
    reader->rate = reader->format == FORMAT_KITTI ? KITTI_RATE : reader->options->fps;
    if (reader->options->rate > 0)
        reader->rate = reader->options->rate;
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        reader->index[column] = csv_column(reader->csv, columns[column].names);
        if (!find_unit(reader, column, error))
            return false;
    }
    static const Column tum[TUM_NUMBERS] = {COLUMN_TIME, COLUMN_X,  COLUMN_Y,  COLUMN_Z,
                                            COLUMN_QX,   COLUMN_QY, COLUMN_QZ, COLUMN_QW};
    for (size_t i = 0; reader->format == FORMAT_TUM && i < TUM_NUMBERS; i++)
        reader->index[tum[i]] = i;
    for (size_t row = 0; reader->format == FORMAT_KITTI && row < 3; row++)
        reader->index[COLUMN_X + row] = 4 * row + 3;
    if (count_present(reader, COLUMN_QX, COLUMN_QW) % 4 != 0)
        return fail_input(error,
                          "%s: a quaternion needs the columns qx, qy, qz and qw; name angles pitch, yaw and roll",
                          reader->options->file);
    if (count_present(reader, COLUMN_TARGET_X, COLUMN_TARGET_Z) % 3 != 0)
        return fail_input(error, "%s: a target needs the columns target_x, target_y and target_z",
                          reader->options->file);
    warn_of_unused_columns(reader);
    return true;
}

// In seconds, metres and degrees. A column that the file lacks gives 0.
static bool read_numbers(const PathReader *reader, Column first, size_t count, double *values, Error *error) {
    for (size_t i = 0; i < count; i++) {
        values[i] = 0;
        if (has(reader, first + i) && !csv_number(reader->csv, reader->index[first + i], &values[i], error))
            return false;
        values[i] *= reader->unit[first + i];
    }
    return true;
}

static bool read_point(const PathReader *reader, Column first, Vec3 *point, Error *error) {
    double v[3];
    if (!read_numbers(reader, first, 3, v, error))
        return false;
    return path_space_position(reader->space, (Vec3){v[0], v[1], v[2]}, reader->options->origin, point, error) ||
           csv_fail(reader->csv, error);
}

static bool read_time(PathReader *reader, CameraPose *pose, Error *error) {
    size_t row = arrlenu(reader->path->poses);
    Column column = has(reader, COLUMN_TIME) ? COLUMN_TIME : COLUMN_FRAME;
    double time = (double)row;
    if (has(reader, column) && !csv_number(reader->csv, reader->index[column], &time, error))
        return false;
    if (row == 0)
        reader->first_time = time;
    time -= reader->first_time;
    pose->time = column == COLUMN_TIME ? time * reader->unit[column] : time / reader->rate;
    if (row > 0 && pose->time < arrlast(reader->path->poses).time)
        return fail_row(reader, error, "the time %s is before that of the row above; sort the rows by time",
                        csv_cell(reader->csv, reader->index[column]));
    return true;
}

static bool read_matrix(const PathReader *reader, Quat *rotation, Error *error) {
    double m[KITTI_NUMBERS];
    for (size_t i = 0; i < KITTI_NUMBERS; i++)
        if (!csv_number(reader->csv, i, &m[i], error))
            return false;
    Vec3 x = {m[0], m[4], m[8]};
    Vec3 y = {m[1], m[5], m[9]};
    Vec3 z = {m[2], m[6], m[10]};
    *rotation = rotation_from_axes(x, y, z);
    return (vec3_length(vec3_sub(vec3_cross(x, y), z)) < 0.05 && fabs(vec3_length(z) - 1) < 0.05) ||
           fail_row(reader, error, "the twelve numbers are not a rotation and a position, row by row");
}

static bool read_quaternion(const PathReader *reader, Quat *rotation, Error *error) {
    double q[4];
    if (!read_numbers(reader, COLUMN_QX, 4, q, error))
        return false;
    // Rounded digits are normal; any other length means that the columns hold something else.
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    *rotation = quat_normalize((Quat){q[0], q[1], q[2], q[3]});
    return (length > 0.5 && length < 2) || fail_row(reader, error, "the quaternion's length is %g, not 1", length);
}

static bool has_rotations(const PathReader *reader) {
    return reader->format == FORMAT_KITTI || count_present(reader, COLUMN_QX, COLUMN_ROLL) > 0;
}

static bool read_rotation(const PathReader *reader, CameraPose *pose, Error *error) {
    Quat rotation = ROTATION_IDENTITY;
    double angles[3];
    if (!has_rotations(reader)) {
        Vec3 target;
        if (!read_point(reader, COLUMN_TARGET_X, &target, error))
            return false;
        pose->rotation = rotation_looking(vec3_sub(target, pose->position));
        return true;
    }
    bool ok;
    if (reader->format == FORMAT_KITTI) {
        ok = read_matrix(reader, &rotation, error);
    } else if (has(reader, COLUMN_QW)) {
        ok = read_quaternion(reader, &rotation, error);
    } else if ((ok = read_numbers(reader, COLUMN_PITCH, 3, angles, error))) {
        rotation = path_space_angles(reader->space, angles[0], angles[1], angles[2]);
    }
    pose->rotation = path_space_rotation(reader->space, rotation);
    return ok;
}

// An empty cell leaves these as they are.
static bool read_optional_cells(const PathReader *reader, CameraPose *pose, Error *error) {
    if (*csv_cell(reader->csv, reader->index[COLUMN_FOV])) {
        if (!read_numbers(reader, COLUMN_FOV, 1, &pose->fov, error))
            return false;
        if (pose->fov < MIN_FOV_DEGREES || pose->fov > MAX_FOV_DEGREES)
            return fail_row(reader, error, "fov is %g degrees; it must be above 0 and at most %d", pose->fov,
                            MAX_FOV_DEGREES);
    }
    const char *cut = csv_cell(reader->csv, reader->index[COLUMN_CUT]);
    pose->cut = strcasecmp(cut, "x") == 0 || strcasecmp(cut, "cut") == 0;
    if (*cut && !pose->cut && !text_to_bool(cut, &pose->cut))
        return fail_row(reader, error, "cut: '%s' is neither true nor false", cut);
    const char *mark = csv_cell(reader->csv, reader->index[COLUMN_MARK]);
    if (strlen(mark) > MAX_TEXT_BYTES || !text_is_utf8(mark))
        return fail_row(reader, error, "a mark must be UTF-8 text of at most %d bytes", MAX_TEXT_BYTES);
    pose->mark = *mark ? copy_text(mark) : NULL;
    return true;
}

static bool read_pose(PathReader *reader, Error *error) {
    size_t cells = csv_cell_count(reader->csv);
    if (reader->format != FORMAT_TABLE && cells != (reader->format == FORMAT_TUM ? TUM_NUMBERS : KITTI_NUMBERS))
        return fail_row(reader, error,
                        "the row has %zu numbers; without a heading, every row needs 8 (TUM) or 12 (KITTI)", cells);
    CameraPose pose = {.fov = reader->path->poses ? arrlast(reader->path->poses).fov : 0};
    if (!read_time(reader, &pose, error) || !read_point(reader, COLUMN_X, &pose.position, error) ||
        !read_rotation(reader, &pose, error) || !read_optional_cells(reader, &pose, error))
        return false;
    arrput(reader->path->poses, pose);
    return true;
}

static void look_ahead(CameraPose *poses) {
    Quat rotation = ROTATION_IDENTITY;
    size_t undecided = 0; // a camera that starts at rest already faces the way it will go
    for (size_t i = 0; i < arrlenu(poses); i++) {
        bool moves =
            i + 1 < arrlenu(poses) && !poses[i + 1].cut && !vec3_equal(poses[i].position, poses[i + 1].position);
        if (moves)
            rotation = rotation_looking(vec3_sub(poses[i + 1].position, poses[i].position));
        poses[i].rotation = rotation;
        for (; moves && undecided < i; undecided++)
            poses[undecided].rotation = rotation;
        undecided = moves ? SIZE_MAX : undecided;
    }
}

static void finish_path(const PathReader *reader) {
    CameraPose *poses = reader->path->poses;
    bool follows_travel = !has_rotations(reader) && !has(reader, COLUMN_TARGET_X);
    if (follows_travel)
        look_ahead(poses);
    double longest_gap = 0;
    for (size_t i = arrlenu(poses) - 1; i > 0; i--) {
        longest_gap = MAX(longest_gap, poses[i].time - poses[i - 1].time);
        poses[i - 1].fov = poses[i - 1].fov > 0 ? poses[i - 1].fov : poses[i].fov;
    }
    if (reader->format == FORMAT_TUM && longest_gap > 1)
        warning("%s: the recording has gaps of up to %.1f s, which the camera crosses in a straight line",
                reader->options->file, longest_gap);
    char timing[64] = "";
    if (!has(reader, COLUMN_TIME))
        snprintf(timing, sizeof timing, ", at %g %s a second", reader->rate,
                 has(reader, COLUMN_FRAME) ? "frames" : "rows");
    static const char *const formats[] = {"a table", "a TUM trajectory", "a KITTI sequence"};
    reader->path->description =
        format_text("%s of %zu poses in %s%s%s", formats[reader->format], arrlenu(poses),
                    path_space_description(reader->space), timing, follows_travel ? ", looking the way it goes" : "");
}

static bool read_poses(PathReader *reader, Error *error) {
    CsvStatus status;
    while ((status = csv_next(reader->csv, error)) == CSV_ROW)
        if ((!reader->path->poses && !find_columns(reader, error)) || !read_pose(reader, error))
            return false;
    if (status == CSV_FAILED)
        return false;
    if (!reader->path->poses)
        return fail_input(error, "%s: the path has no rows", reader->options->file);
    finish_path(reader);
    return true;
}

static bool allows_unreal_space(const PathFileOptions *options, Error *error) {
    return options->space == PATH_SPACE_DEFAULT || options->space == PATH_UNREAL ||
           fail_input(error, "%s is in Unreal's space; leave out --path-space", options->file);
}

bool camera_path_read(CameraPath *path, const PathFileOptions *options, Error *error) {
    CsvSource source;
    if (!csv_source(options->file, &source, error))
        return false;
    if (capture_recognize(source))
        return allows_unreal_space(options, error) && capture_path_read(path, source, options, error);
    CsvLayout layout = {{columns[COLUMN_X].names, columns[COLUMN_Y].names, columns[COLUMN_Z].names},
                        .heading_optional = true};
    PathReader reader = {csv_open_source(source, &layout, error), options, .path = path};
    if (!reader.csv && bugit_recognize(source))
        return allows_unreal_space(options, error) && bugit_path_read(path, source, options, error);
    bool ok = reader.csv && read_poses(&reader, error);
    csv_close(reader.csv);
    return ok;
}
