#include "trace/parser.h"

#include "base/memory.h"
#include "trace/values.h"

#include <stdio.h>
#include <string.h>

// In the order of their enums.
static const char *const OP_NAMES[] = {"mesh",  "scene",  "add", "update", "move", "remove",
                                       "light", "camera", "set", "mark",   NULL};
static const char *const SHAPE_NAMES[] = {"box", "plane", "sphere", NULL};
static const char *const LIGHT_TYPE_NAMES[] = {"directional", "spot", "point", "rect", NULL};
const char *const INVALIDATION_NAMES[] = {"auto", "always", "rigid", "static", NULL};
const char *const SURFACE_NAMES[] = {"opaque",      "unlit", "subsurface",   "water",
                                     "translucent", "hair",  "first_person", NULL};

static FieldReader read_wind, read_dof, read_lods, read_events;

_Static_assert(FIELD_COUNT <= 8 * sizeof(FieldSet), "a FieldSet has a bit for each field");
static const Field FIELDS[] = {
#define FIELD(symbol, text, reader, ...) {.name = text, .read = reader, .offset = __VA_ARGS__},
#include "trace/fields.def"
#undef FIELD
};

// The fields of one kind of JSON object.
typedef struct {
    const char *name;
    FieldSet required, optional;
} Record;

#define TURN (BIT(ROTATION) | BIT(ROTATOR))
#define PLACE (TRANSFORM_FIELDS | BIT(ROTATOR))
#define LOOKS \
    (BIT(NANITE) | BIT(CAST_SHADOW) | BIT(VISIBLE) | BIT(DEFORMING) | BIT(GROUP) | BIT(INVALIDATION) | BIT(SURFACE) | \
     BIT(RESIDENT_LOD) | BIT(ANIMATION) | BIT(WPO) | BIT(CAST_HIDDEN_SHADOW) | BIT(AUTO_LODS) | BIT(DRAW_DISTANCE))

static const Record EVENT_RECORDS[OP_COUNT] = {
    [OP_MESH] = {"mesh", BIT(OP) | BIT(ID),
                 BIT(SHAPE) | BIT(POSITIONS) | BIT(INDICES) | BIT(TWO_SIDED) | BIT(FILE) | BIT(LODS)},
    [OP_SCENE] = {"scene", BIT(OP) | BIT(ID) | BIT(FILE), PLACE | LOOKS},
    [OP_ADD] = {"add", BIT(OP) | BIT(ID) | BIT(MESH), PLACE | LOOKS},
    [OP_UPDATE] = {"update", BIT(OP) | BIT(ID), BIT(MESH) | PLACE | LOOKS},
    [OP_MOVE] = {"move", BIT(OP) | BIT(IDS) | BIT(POSITIONS), BIT(ROTATIONS)},
    [OP_REMOVE] = {"remove", BIT(OP), BIT(ID) | BIT(MESH)},
    [OP_LIGHT] = {"light", BIT(OP) | BIT(ID),
                  BIT(TYPE) | BIT(POSITION) | BIT(DIRECTION) | TURN | BIT(RANGE) | BIT(CONE) | BIT(SIZE) |
                      BIT(SOURCE_RADIUS) | BIT(SOURCE_ANGLE) | BIT(LIGHT_CAST_SHADOW) | BIT(LIGHT_GROUP) |
                      BIT(LOD_BIAS) | BIT(LIGHT_DRAW_DISTANCE)},
    [OP_CAMERA] = {"camera", BIT(OP),
                   BIT(ID) | BIT(POSITION) | BIT(LOOK_AT) | TURN | BIT(FOV) | BIT(NEAR) | BIT(ORTHO_WIDTH) | BIT(CUT) |
                       BIT(DOF) | BIT(VIEW) | BIT(VIEWPORT) | BIT(ACTIVE)},
    [OP_SET] = {"set", BIT(OP) | BIT(SETTINGS), 0},
    [OP_MARK] = {"mark", BIT(OP) | BIT(LABEL), 0},
};
static const Record WIND_RECORD = {
    "wpo", 0, BIT(AMPLITUDE) | BIT(FREQUENCY) | BIT(DISABLE_DISTANCE) | BIT(BOUNDS) | BIT(ALWAYS_EVALUATE)};
static const Record DOF_RECORD = {"dof", 0, BIT(FOCUS) | BIT(BLUR)};
static const Record LOD_RECORD = {"LOD", BIT(LOD_MESH) | BIT(SCREEN_SIZE), 0};
static const Record HEADER_RECORD = {"header", BIT(FORMAT) | BIT(VERSION),
                                     BIT(RESOLUTION) | BIT(FPS) | BIT(SPACE) | BIT(FIRST_SETTINGS)};
static const Record LINE_RECORD = {"line", BIT(FRAME), BIT(TIME) | BIT(EVENTS)};

// No event may have a field from both sets of a pair.
static const FieldSet CONFLICTS[][2] = {
    {BIT(MATRIX), BIT(POSITION) | TURN | BIT(SCALE)},
    {BIT(ROTATION), BIT(ROTATOR)},
    {BIT(LOOK_AT) | BIT(DIRECTION), TURN},
    {BIT(SHAPE), BIT(FILE)},
    {BIT(SHAPE) | BIT(FILE), BIT(POSITIONS) | BIT(INDICES) | BIT(TWO_SIDED)},
};

const Field *trace_field(FieldId id) {
    return &FIELDS[id];
}

FieldSet optional_fields(Op op) {
    return EVENT_RECORDS[op].optional;
}

FieldSet wind_fields(void) {
    return WIND_RECORD.optional;
}

static const Field *first_field(FieldSet set) {
    return &FIELDS[(uint64_t)set ? __builtin_ctzll((uint64_t)set) : 64 + __builtin_ctzll((uint64_t)(set >> 64))];
}

// The one of `set` that has this name, or 0.
static FieldSet find_field(FieldSet set, const char *name) {
    for (; set; set &= set - 1)
        if (first_field(set)->name[0] == name[0] && strcmp(first_field(set)->name, name) == 0)
            break;
    return set & -set;
}

static void complain_of_field(Parser *parser, const Record *record, const char *name) {
    const char *names[FIELD_COUNT + 1] = {0};
    size_t count = 0;
    for (FieldSet set = record->required | record->optional; set; set &= set - 1)
        names[count++] = first_field(set)->name;
    char what[32];
    snprintf(what, sizeof what, "%s field", record->name);
    complain_of_name(parser->json.error, what, name, names);
}

// The error already says which field it is about.
static bool field_failed(Parser *parser) {
    parser->fault_names_field = true;
    return false;
}

static bool read_field(Parser *parser, const Field *field, void *object) {
    if (field->nullable && json_take_word(&parser->json, "null"))
        return true;
    if (field->read(parser, field, (char *)object + field->offset))
        return true;
    if (!parser->fault_names_field)
        error_prefix(parser->json.error, "\"%s\"", field->name);
    return field_failed(parser);
}

static bool read_record(Parser *parser, const Record *record, void *object, FieldSet *given) {
    Json *json = &parser->json;
    const char *name;
    JsonStep step;
    for (size_t index = 0; (step = json_member(json, index, &name)) == JSON_ITEM; index++) {
        FieldSet bit = find_field(record->required | record->optional | BIT(COMMENT), name);
        if (!bit) {
            complain_of_field(parser, record, name);
            return field_failed(parser);
        }
        if (*given & bit)
            return fail_input(json->error, "\"%s\" is given twice", name);
        *given |= bit;
        if (!read_field(parser, first_field(bit), object))
            return false;
    }
    FieldSet missing = record->required & ~*given;
    if (step == JSON_CLOSED && missing)
        return fail_input(json->error, "the %s has no \"%s\"", record->name, first_field(missing)->name);
    return step == JSON_CLOSED;
}

static bool read_wind(Parser *parser, const Field *field, void *value) {
    (void)field;
    WindFields *wind = arena_copy(parser->json.arena, &(WindFields){0}, sizeof *wind);
    *(const WindFields **)value = wind;
    return json_take_word(&parser->json, "null") || read_record(parser, &WIND_RECORD, wind, &wind->given);
}

static bool read_dof(Parser *parser, const Field *field, void *value) {
    (void)field;
    DofFields *dof = arena_copy(parser->json.arena, &(DofFields){0}, sizeof *dof);
    *(const DofFields **)value = dof;
    return json_take_word(&parser->json, "null") || read_record(parser, &DOF_RECORD, dof, &dof->given);
}

static bool read_lods(Parser *parser, const Field *field, void *value) {
    (void)field;
    Json *json = &parser->json;
    LodFields lods[MAX_MESH_LODS];
    size_t count = 0;
    JsonStep step;
    for (; (step = json_element(json, count)) == JSON_ITEM; count++) {
        FieldSet given = 0;
        if (count == MAX_MESH_LODS)
            return fail_input(json->error, "there are more than the limit of %d", MAX_MESH_LODS);
        if (!read_record(parser, &LOD_RECORD, &lods[count], &given))
            return false;
        if (count > 0 && lods[count].screen_size >= lods[count - 1].screen_size)
            return fail_input(json->error, "each \"screen_size\" must be below the one before, but %g follows %g",
                              lods[count].screen_size, lods[count - 1].screen_size);
    }
    *(List *)value = (List){arena_copy(json->arena, lods, count * sizeof *lods), count};
    return step == JSON_CLOSED;
}

static bool check_move(const Event *event, Error *error) {
    const ArrayFields *move = &event->arrays;
    if (move->positions.count != move->ids.count)
        return fail_input(error, "%zu ids need %zu numbers in \"positions\", found %zu", move->ids.count,
                          3 * move->ids.count, 3 * move->positions.count);
    if ((event->given & BIT(ROTATIONS)) && move->rotations.count != move->ids.count)
        return fail_input(error, "%zu ids need %zu numbers in \"rotations\", found %zu", move->ids.count,
                          4 * move->ids.count, 4 * move->rotations.count);
    return true;
}

static bool check_combination(const Event *event, Error *error) {
    FieldSet given = event->given;
    for (size_t i = 0; i < COUNT_OF(CONFLICTS); i++)
        if ((given & CONFLICTS[i][0]) && (given & CONFLICTS[i][1]))
            return fail_input(error, "\"%s\" and \"%s\" cannot both be given",
                              first_field(given & CONFLICTS[i][0])->name, first_field(given & CONFLICTS[i][1])->name);
    bool has_triangles = (given & BIT(POSITIONS)) && (given & BIT(INDICES));
    if (event->op == OP_MESH && !has_triangles && !(given & (BIT(SHAPE) | BIT(FILE))))
        return fail_input(error, "a mesh needs \"shape\", \"file\", or both \"positions\" and \"indices\"");
    if (event->op == OP_REMOVE && !(given & BIT(ID)) == !(given & BIT(MESH)))
        return fail_input(error, "remove takes either \"id\" or \"mesh\"");
    return event->op != OP_MOVE || check_move(event, error);
}

static uint32_t column_of(const Parser *parser) {
    return (uint32_t)(parser->indent + (size_t)(parser->json.at - parser->line) + 1);
}

// The op decides what the other fields mean, wherever it stands. Nearly always it is the first.
static bool peek_op(Parser *parser, Op *op) {
    static const Field field = {.name = "op", .read = read_choice, .choices = OP_NAMES};
    Json start = parser->json;
    JsonStep step = json_find(&parser->json, "op");
    uint32_t choice = 0;
    if (step == JSON_FAILED || (step == JSON_ITEM && !read_field(parser, &field, &choice)))
        return false;
    parser->json = start;
    *op = (Op)choice;
    return step == JSON_ITEM || fail_input(start.error, "the event has no \"op\"");
}

static bool read_event(Parser *parser, Event *event) {
    memset(event, 0, sizeof *event);
    json_peek(&parser->json);
    const char *start = parser->json.at;
    event->column = column_of(parser);
    if (!peek_op(parser, &event->op) || !read_record(parser, &EVENT_RECORDS[event->op], event, &event->given))
        return false;
    if (!check_combination(event, parser->json.error)) {
        parser->json.at = start;
        return false;
    }
    if (event->given & BIT(ROTATOR))
        event->given |= BIT(ROTATION);
    return true;
}

static bool read_events(Parser *parser, const Field *field, void *value) {
    (void)field;
    Json *json = &parser->json;
    arrclear(parser->events);
    JsonStep step;
    while ((step = json_element(json, arrlenu(parser->events))) == JSON_ITEM) {
        if (arrlenu(parser->events) == MAX_LINE_EVENTS)
            return fail_input(json->error, "a line may hold %d; give the frame several lines", MAX_LINE_EVENTS);
        if (!read_event(parser, arraddnptr(parser->events, 1)))
            return field_failed(parser);
    }
    size_t count = arrlenu(parser->events);
    *(List *)value = (List){arena_copy(json->arena, parser->events, count * sizeof(Event)), count};
    return step == JSON_CLOSED;
}

static void begin(Parser *parser, const ParserInput *input, Error *error) {
    parser->json = (Json){input->text, input->text + input->length, input->arena, error};
    parser->line = input->text;
    parser->indent = input->indent;
    parser->fault_names_field = false;
}

static bool finish(Parser *parser, bool ok) {
    enum { LARGEST_KEPT_BYTES = 4 << 20 };
    if (arrcap(parser->items) + arrcap(parser->events) * sizeof(Event) > LARGEST_KEPT_BYTES)
        parser_free(parser);
    Json *json = &parser->json;
    const char *wanted = *json->at == '\r' ? "a line feed after the carriage return" : "the end of the line";
    json_peek(json);
    if (ok && (json->at == json->end || json_expected(json, wanted)))
        return true;
    Error cause = *json->error;
    return fail_input(json->error, "%s (column %u)", cause.message, column_of(parser));
}

// Before anything else, since another format or a newer version would trip over its first unknown field.
static bool check_format(Json *json) {
    Json start = *json;
    if (json->at[0] == '[' || strcmp(json->at, "{") == 0)
        return fail_input(json->error,
                          "this is pretty-printed JSON or one array, but a trace has one record a line; "
                          "`jq -c '%s'` converts it",
                          json->at[0] == '[' ? ".[]" : ".");
    JsonStep step = json->at[0] == '{' ? json_find(json, "format") : JSON_CLOSED;
    if (step == JSON_CLOSED) {
        *json = start;
        return json_expected(json, "the header {\"format\":\"vsmsim-trace\",\"version\":1}");
    }
    const char *format;
    size_t length;
    if (step == JSON_FAILED || !json_string(json, &format, &length))
        return false;
    if (strcmp(format, "vsmsim-trace") != 0)
        return fail_input(json->error, "the format is \"%.100s\", not \"vsmsim-trace\"", format);
    *json = start;
    return true;
}

static bool check_version(Json *json) {
    Json start = *json;
    double version = TRACE_VERSION;
    JsonStep step = json_find(json, "version");
    if (step == JSON_FAILED)
        return false;
    if (step == JSON_ITEM && !json_number(json, &version))
        return fail_within(json->error, "\"version\"");
    if (version != TRACE_VERSION)
        return fail_input(json->error, "the trace has version %g, and this vsmsim reads version %d%s", version,
                          TRACE_VERSION, version > TRACE_VERSION ? "; a newer vsmsim is needed" : "");
    *json = start;
    return true;
}

bool parse_header(Parser *parser, const ParserInput *input, TraceHeader *header, Error *error) {
    *header = (TraceHeader){.resolution = {1920, 1080}, .fps = 60, .space = SPACE_GLTF};
    FieldSet given = 0;
    begin(parser, input, error);
    bool ok = check_format(&parser->json) && check_version(&parser->json) &&
              read_record(parser, &HEADER_RECORD, header, &given);
    parser->space = (Space)header->space;
    return finish(parser, ok);
}

// Says what the line is instead, when it is a record in the wrong place.
static void explain_stray_record(const ParserInput *input, Error *error) {
    Error ignored;
    Json header = {input->text, input->text + input->length, input->arena, &ignored}, event = header;
    if (json_find(&header, "format") == JSON_ITEM)
        error_set(error, STATUS_BAD_INPUT, "a second header; only the first line may be one");
    else if (json_find(&event, "op") == JSON_ITEM)
        error_set(error, STATUS_BAD_INPUT, "an event stands alone; put it in {\"frame\":N,\"events\":[...]}");
}

bool parse_line(Parser *parser, const ParserInput *input, TraceLine *line, Error *error) {
    FieldSet given = 0;
    line->frame = NO_FRAME;
    line->events = (List){0};
    begin(parser, input, error);
    bool ok = read_record(parser, &LINE_RECORD, line, &given);
    if (!ok && !(given & BIT(EVENTS)))
        explain_stray_record(input, error);
    line->has_time = given & BIT(TIME);
    return finish(parser, ok);
}

void parser_free(Parser *parser) {
    arrfree(parser->items);
    arrfree(parser->events);
}
