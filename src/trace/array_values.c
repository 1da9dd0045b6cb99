// The readers of values with several parts.
#include "base/memory.h"
#include "trace/values.h"

#include <string.h>

// Arrays of a fixed length

static bool read_tuple(Parser *parser, const Field *field, FieldReader *read, size_t size, size_t wanted,
                       void *values) {
    Json *json = &parser->json;
    size_t count = 0;
    JsonStep step;
    for (; (step = json_element(json, count)) == JSON_ITEM; count++)
        if (!(count < wanted ? read(parser, field, (char *)values + count * size) : json_skip(json)))
            return false;
    if (step == JSON_FAILED)
        return false;
    return count == wanted || fail_input(json->error, "expected %zu numbers, found %zu%s", wanted, count,
                                         count > wanted ? "; decimals take a point, not a comma" : "");
}

static bool read_doubles(Parser *parser, size_t count, double *values) {
    static const Field any = {.min = -1e100, .max = 1e100}; // squares stay finite
    return read_tuple(parser, &any, read_number, sizeof *values, count, values);
}

static bool read_vec3(Parser *parser, Vec3 *vector) {
    double v[3] = {0};
    bool ok = read_doubles(parser, 3, v);
    *vector = (Vec3){v[0], v[1], v[2]};
    return ok;
}

static bool check_distance(Error *error, Vec3 position) {
    return vec3_dot(position, position) <= MAX_DISTANCE * MAX_DISTANCE ||
           fail_input(error, "the position is past the limit of %g km from the origin", MAX_DISTANCE / 1000);
}

static bool convert_position(Parser *parser, Vec3 *position) {
    *position = space_position(parser->space, *position);
    return check_distance(parser->json.error, *position);
}

static bool convert_rotation(Parser *parser, Quat *rotation) {
    Quat q = space_rotation(parser->space, *rotation);
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    if (length < 1e-100 || length > 1e100)
        return fail_input(parser->json.error, "the quaternion's length is %g; [0, 0, 0, 1] means no rotation", length);
    *rotation = (Quat){q.x / length, q.y / length, q.z / length, q.w / length};
    return true;
}

bool read_position(Parser *parser, const Field *field, void *value) {
    (void)field;
    return read_vec3(parser, value) && convert_position(parser, value);
}

bool read_direction(Parser *parser, const Field *field, void *value) {
    (void)field;
    Vec3 direction;
    if (!read_vec3(parser, &direction))
        return false;
    if (vec3_length(direction) < 1e-100)
        return fail_input(parser->json.error, "a zero vector points nowhere");
    *(Vec3 *)value = vec3_normalize(space_direction(parser->space, direction));
    return true;
}

bool read_rotation(Parser *parser, const Field *field, void *value) {
    (void)field;
    double q[4] = {0};
    if (!read_doubles(parser, 4, q))
        return false;
    *(Quat *)value = (Quat){q[0], q[1], q[2], q[3]};
    return convert_rotation(parser, value);
}

bool read_rotator(Parser *parser, const Field *field, void *value) {
    (void)field;
    if (parser->space != SPACE_UNREAL)
        return fail_input(parser->json.error, "it needs \"space\":\"unreal\" in the header");
    Vec3 degrees;
    if (!read_vec3(parser, &degrees))
        return false;
    *(Quat *)value = rotation_from_rotator(degrees.x, degrees.y, degrees.z);
    return convert_rotation(parser, value);
}

bool read_scale(Parser *parser, const Field *field, void *value) {
    (void)field;
    Vec3 scale = {0};
    bool uniform = json_peek(&parser->json) != '[';
    if (!(uniform ? json_number(&parser->json, &scale.x) : read_vec3(parser, &scale)))
        return false;
    *(Vec3 *)value = uniform ? (Vec3){scale.x, scale.x, scale.x} : space_scale(parser->space, scale);
    return true;
}

bool read_matrix(Parser *parser, const Field *field, void *value) {
    (void)field;
    Json *json = &parser->json;
    double m[16] = {0};
    if (!read_doubles(parser, 16, m))
        return false;
    double rounding = 1e-5; // what inverting a matrix of floats leaves
    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) + fabs(m[15] - 1) > rounding)
        return fail_input(json->error, "it is not affine: numbers 4, 8, 12 and 16 must be 0, 0, 0 and 1. Columns "
                                       "come first, so the position is numbers 13 to 15");
    Affine matrix = {{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
    matrix = space_transform(parser->space, &matrix);
    *(const Affine **)value = arena_copy(json->arena, &matrix, sizeof matrix);
    return check_distance(json->error, matrix.origin);
}

bool read_size(Parser *parser, const Field *field, void *value) {
    double *size = value;
    if (json_peek(&parser->json) == '[')
        return read_tuple(parser, field, read_length, sizeof *size, 2, size);
    bool ok = read_length(parser, field, size);
    size[1] = size[0];
    return ok;
}

bool read_resolution(Parser *parser, const Field *field, void *value) {
    return read_tuple(parser, field, read_integer, sizeof(uint32_t), 2, value);
}

bool read_viewport(Parser *parser, const Field *field, void *value) {
    return read_tuple(parser, field, read_integer, sizeof(uint32_t), 4, value);
}

// Arrays of any length: items gather in parser->items, and then move to the arena.

static void *append_item(Parser *parser, size_t size, size_t index) {
    arrsetcap(parser->items, size * (index + 1));
    return parser->items + size * index;
}

static bool keep_items(Parser *parser, size_t size, size_t count, List *list) {
    *list = (List){arena_copy(parser->json.arena, parser->items, size * count), count};
    return true;
}

static inline bool read_list(Parser *parser, const Field *field, FieldReader *read, size_t size, size_t limit,
                             List *list) {
    size_t count = 0;
    JsonStep step;
    for (; (step = json_element(&parser->json, count)) == JSON_ITEM; count++) {
        if (count == limit)
            return fail_input(parser->json.error, "the array has more items than the limit of %zu", limit);
        if (!read(parser, field, append_item(parser, size, count)))
            return false;
    }
    return step == JSON_CLOSED && keep_items(parser, size, count, list);
}

static bool read_any_number(Parser *parser, const Field *field, void *value) {
    (void)field;
    return json_number(&parser->json, value);
}

// Counts the list in groups of `group` numbers.
static bool regroup(Parser *parser, size_t group, List *list) {
    if (list->count % group != 0)
        return fail_input(parser->json.error, "%zu numbers do not make groups of %zu", list->count, group);
    list->count /= group;
    return true;
}

static bool read_number_groups(Parser *parser, size_t group, List *list) {
    return read_list(parser, NULL, read_any_number, sizeof(double), group * MAX_INSTANCES, list) &&
           regroup(parser, group, list);
}

bool read_ids(Parser *parser, const Field *field, void *value) {
    return read_list(parser, field, read_id, sizeof(Id), MAX_INSTANCES, value);
}

bool read_indices(Parser *parser, const Field *field, void *value) {
    return read_list(parser, field, read_integer, sizeof(uint32_t), (size_t)6 * MAX_INSTANCES, value) &&
           regroup(parser, 3, value);
}

bool read_positions(Parser *parser, const Field *field, void *value) {
    (void)field;
    List *list = value;
    if (!read_number_groups(parser, 3, list))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (!convert_position(parser, (Vec3 *)list->items + i))
            return fail_within(parser->json.error, "number %zu", i + 1);
    return true;
}

bool read_rotations(Parser *parser, const Field *field, void *value) {
    (void)field;
    List *list = value;
    if (!read_number_groups(parser, 4, list))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (!convert_rotation(parser, (Quat *)list->items + i))
            return fail_within(parser->json.error, "number %zu", i + 1);
    return true;
}

// A number keeps its spelling, since the settings table parses it.
static bool read_setting_value(Json *json, const char **text) {
    size_t length;
    if (json_peek(json) == '"')
        return read_text(json, text, &length);
    if (!json_at_number(json)) {
        bool on = json_take_word(json, "true");
        *text = on ? "1" : "0";
        return on || json_take_word(json, "false") || json_expected(json, "a number, a string, true or false");
    }
    const char *start = json->at;
    if (!json_skip(json))
        return false;
    length = (size_t)(json->at - start);
    char *copy = arena_copy(json->arena, start, length + 1);
    copy[length] = '\0';
    *text = copy;
    return true;
}

bool read_settings(Parser *parser, const Field *field, void *value) {
    (void)field;
    Json *json = &parser->json;
    const char *name;
    size_t count = 0;
    JsonStep step;
    for (; (step = json_member(json, count, &name)) == JSON_ITEM; count++) {
        if (count == MAX_RECORD_SETTINGS)
            return fail_input(json->error, "there are more than the limit of %d", MAX_RECORD_SETTINGS);
        SettingText *assignment = append_item(parser, sizeof *assignment, count);
        for (const SettingText *earlier = assignment - count; earlier < assignment; earlier++)
            if (strcasecmp(earlier->name, name) == 0)
                return fail_input(json->error, "\"%.100s\" is given twice", name);
        assignment->name = name;
        if (!read_setting_value(json, &assignment->value))
            return fail_within(json->error, "\"%.100s\"", name);
    }
    return step == JSON_CLOSED && keep_items(parser, sizeof(SettingText), count, value);
}
