#include "import/unreal_paths.h"

#include "base/line_reader.h"
#include "base/memory.h"
#include "base/text.h"
#include "import/path_space.h"

#include <inttypes.h>
#include <string.h>

#define COMMAND "BugItGo"
#define BLANKS " \t"

enum { NUMBER_COUNT = 6, MAX_LOG_LINE_BYTES = 1 << 20 };

// What follows the command, or NULL. A log also has the word in sentences.
static char *arguments_in(char *line) {
    char *command = strcasestr(line, COMMAND);
    char *rest = command ? command + strlen(COMMAND) : NULL;
    size_t blanks = rest ? strspn(rest, BLANKS) : 0;
    return blanks && strspn(rest + blanks, "+-.0123456789") ? rest : NULL;
}

bool bugit_recognize(CsvSource source) {
    Error ignored;
    LineReader *reader = line_reader_open(source.path, MAX_LOG_LINE_BYTES, &ignored);
    bool found = false;
    for (Line line; reader && !found && line_reader_next(reader, &line, &ignored) == LINE_READ;)
        found = arguments_in(line.text);
    line_reader_close(reader);
    return found;
}

static bool parse_pose(char *arguments, Vec3 origin, CameraPose *pose, Error *error) {
    double v[NUMBER_COUNT];
    char *rest = NULL;
    for (int i = 0; i < NUMBER_COUNT; i++) {
        const char *word = strtok_r(i ? NULL : arguments, BLANKS, &rest);
        if (!word || !text_to_number(word, &v[i]))
            return fail_input(error, COMMAND " needs six numbers: x, y, z, pitch, yaw and roll");
    }
    pose->rotation = path_space_rotation(PATH_UNREAL, path_space_angles(PATH_UNREAL, v[3], v[4], v[5]));
    Vec3 metres = vec3_scale((Vec3){v[0], v[1], v[2]}, path_space_metres_per_unit(PATH_UNREAL));
    return path_space_position(PATH_UNREAL, metres, origin, &pose->position, error);
}

bool bugit_path_read(CameraPath *path, CsvSource source, const PathFileOptions *options, Error *error) {
    LineReader *reader = line_reader_open(source.path, MAX_LOG_LINE_BYTES, error);
    if (!reader)
        return false;
    line_reader_rename(reader, source.name);
    double rate = options->rate > 0 ? options->rate : options->fps;
    Line line;
    LineStatus status;
    while ((status = line_reader_next(reader, &line, error)) == LINE_READ) {
        char *arguments = arguments_in(line.text);
        CameraPose pose = {.time = (double)arrlenu(path->poses) / rate};
        if (!arguments)
            continue;
        if (!parse_pose(arguments, options->origin, &pose, error)) {
            error_prefix(error, "%s:%" PRIu64, source.name, line.number);
            break;
        }
        arrput(path->poses, pose);
    }
    line_reader_close(reader);
    path->description =
        format_text("%zu " COMMAND " poses, at %g a second; see --path-rate", arrlenu(path->poses), rate);
    return status == LINE_END && (path->poses || fail_input(error, "%s: no line has " COMMAND, source.name));
}
