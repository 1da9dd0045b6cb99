#include "support/random_trace.h"

#include "support/played.h"
#include "support/random_models.h"
#include "support/random_settings.h"

enum { INSTANCES = 14, LIGHTS = 5, FRAMES = 40 };

// An instance changes its mesh only within its family, whose members have the same unit and clips.
typedef struct {
    const char *meshes, *clips; // choices; NULL for none
    bool in_metres;             // unlike shapes, which are one unit of the space wide
} Family;

static const Family shapes = {"box|box|sphere|plane!chain|chain", NULL, false};
static const Family rigs = {"rig|flag!rig chain", "null|'slide'|'slide'|0", true};
static const Family cloths = {"flag|sail!flag chain", "null|'slide'|'bend'|1", true};
static const Family props = {"leaves|leaves|sheet!leaves chain", NULL, true};
static const Family level = {NULL, "null|'slide'|'bend'", true};
static const Family level_member = {NULL, NULL, true};

typedef struct {
    RandomText text;
    const Family *instances[INSTANCES]; // NULL while one does not live
    bool lights[LIGHTS], has_scene, has_spare_mesh, shadows_off;
    bool reads_costs;
    bool creeps, glides; // the lights and the camera move a little in most frames
    const char *comma;   // before the line's next event
} Writer;

#define PLACE "[@(-5 5)#;(0 3)#;(-5 5)#]"
#define TURN "(-1 1),(-1 1),(-1 1),(0.1 1)"
#define WIND \
    "{'amplitude':<0|0.2|0.6>#<|,'frequency':(0 3)><|,'bounds':1#!,'bounds':0.05#>" \
    "<|,'disable_distance':<2#|8#|null>,'always_evaluate':true!,'disable_distance':8#<|,'always_evaluate':false>>}"

// The event is left open.
static RandomText *begin_event(Writer *writer, const char *op) {
    put(&writer->text, "%s{'op':'%s'", writer->comma, op);
    writer->comma = ",";
    return &writer->text;
}

static void put_rotation(RandomText *text) {
    put(text, "%s",
        text->space == SPACE_UNREAL && one_in(text, 2) ? ",'rotator':[(-90 90),(-180 180),(-180 180)]"
                                                       : ",'rotation':[" TURN "]");
}

// Returns whether there was any.
static bool put_transform(RandomText *text, const Family *family, bool adding) {
    const char *unit = family->in_metres ? "" : "#";
    if (one_in(text, adding ? 8 : 30)) {
        put(text, ",'matrix':[");
        for (int i = 0; i < 9; i++)
            put(text, "%s%s,%s", i % 4 ? "(-0.6 0.6)" : "<(0.7 2)|(0.7 2)|-1>", unit, i % 3 == 2 ? "0," : "");
        put(text, "@(-5 5)#,(0 3)#,(0 3)#,1]");
        return true;
    }
    bool moves = adding || one_in(text, 3), turns = adding || one_in(text, 10), grows = adding || one_in(text, 10);
    if (moves)
        put(text, ",'position':" PLACE);
    if (turns && family != &level)
        put_rotation(text);
    if (grows)
        put(text, ",'scale':<(0.5 2)%s|[<1|1|1|1|-1|-1|4|4|0.05|0>%s;(0.2 3)%s;(0.2 3)%s]>", unit, unit, unit, unit);
    return moves || grows;
}

static void put_instance_fields(RandomText *text, const Family *family, bool adding) {
    static const char *const fields[] = {
        "'cast_shadow':<true|true|false>",
        "'visible':<true|true|false>",
        "'invalidation':'<auto|auto|always!rigid|static|static>'",
        "'surface':'<opaque|opaque|unlit|subsurface|water|translucent|hair|first_person>'",
        ("'wpo':<null|" WIND "|" WIND "|" WIND ">"),
        "'cast_hidden_shadow':<true|true|false>",
        "'auto_lods':<false!true|true>",
        "'draw_distance':<null|1000#!9#|11#|13#>",
        "'group':<null|'props'>",
    };
    // An exact trace avoids the double shadow as a game would, by sending a transform too.
    bool may_deform = put_transform(text, family, adding) || !text->exact;
    uint32_t odds = adding ? 3 : 10;
    if (adding || one_in(text, odds))
        put(text, ",'nanite':<true|false>");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (one_in(text, odds))
            put(text, ",%s", fields[i]);
    if ((adding || !text->exact) && one_in(text, odds))
        put(text, ",'resident_lod':<0|1|3>");
    if (may_deform && one_in(text, odds))
        put(text, ",'deforming':<false|true>");
    if (may_deform && family->clips && one_in(text, adding ? 2 : 3))
        put(text, ",'animation':<%s>", family->clips);
    put(text, "}");
}

static void put_move(Writer *writer, uint32_t id) {
    uint32_t other = (id + 1) % INSTANCES;
    RandomText *text = begin_event(writer, "move");
    if (writer->instances[other])
        put(text, ",'ids':[%u,'%u'],'positions':[@(-5 5)#,(0 3)#,(0 3)#,@(-1 1)#,1#,1#]}", id, other);
    else
        put(text, ",'ids':[%u],'positions':" PLACE ",'rotations':[" TURN "]}", id);
}

static void put_instance(Writer *writer, uint32_t id) {
    static const Family *const families[] = {&shapes, &shapes, &shapes, &shapes, &rigs, &cloths, &props};
    RandomText *text = &writer->text;
    bool adding = !writer->instances[id];
    if (!adding && one_in(text, 8)) {
        writer->instances[id] = NULL;
        put(begin_event(writer, "remove"), ",'id':%u}", id);
    } else if (!adding && one_in(text, 6)) {
        put_move(writer, id);
    } else {
        if (adding)
            writer->instances[id] = families[below(text, COUNT_OF(families))];
        put(begin_event(writer, adding ? "add" : "update"), ",'id':%u", id);
        if (adding || one_in(text, 12))
            put(text, ",'mesh':'<%s>'", writer->instances[id]->meshes);
        put_instance_fields(text, writer->instances[id], adding);
    }
}

static void put_light(Writer *writer, uint32_t id) {
    RandomText *text = &writer->text;
    bool lives = writer->lights[id];
    writer->lights[id] = !lives || !one_in(text, 4);
    put(begin_event(writer, writer->lights[id] ? "light" : "remove"), ",'id':'light%u'", id);
    if (!writer->lights[id]) {
        put(text, "}");
    } else if (lives && !one_in(text, 4)) {
        put(text, "<,'direction':<[0.3;-1;0.2]|[0;-1;0]>|,'position':[@1#;5#;0]|,'range':9#|,'lod_bias':1|,'cone':89|"
                  ",'cast_shadow':false|,'cast_shadow':true|,'group':<'lamps'|null>|,'size':(0 4)#|,'source_angle':3|"
                  ",'source_radius':1#|,'draw_distance':<null|9#>|>}");
    } else {
        put(text,
            ",'type':'%s','position':[@(-5 5)#;(1 6)#;(-5 5)#],'range':(3 15)#,'cone':(15 80),"
            "'source_radius':<0|0.2#>,'lod_bias':<0|0|-1|1.5>,'draw_distance':<null|null|12#>"
            "<|,'size':[(0.1 3)#,(0.1 3)#],'source_angle':(0 5)>",
            id == 0 ? "directional" : "<directional|spot|spot|spot|point|point|rect>");
        if (id > 0 && one_in(text, 6))
            put_rotation(text);
        else
            put(text, ",'direction':[(-1 1);(-1 -0.2);(-1 1)]");
        put(text, "}");
    }
}

static void put_camera(Writer *writer, uint32_t view) {
    RandomText *text = begin_event(writer, "camera");
    put(text, ",'view':%u", view);
    if (writer->has_scene && one_in(text, 6)) {
        put(text, ",'id':'set/eye'");
    } else {
        put(text, ",'position':[@(-8 8)#;(1 7)#;<6|9|9|-8|40>#],'cut':<true|false>,'ortho_width':<0|0|0|null|18#>,"
                  "'dof':<null|null|{'focus':3#,'blur':4}><|||,'fov':<40|90|90|140>,'near':<0.01|0.1|2>#>");
        if (one_in(text, 12))
            put_rotation(text);
        else
            put(text, ",'look_at':[@<0|0|0|3|300>#,0,0]");
    }
    put(text, "%s}", view ? ",'viewport':<[0,0,64,40]|[20,11,41,33]>,'active':<true|false|false>" : "");
}

static void put_scene(Writer *writer) {
    RandomText *text = &writer->text;
    if (!writer->has_scene) {
        put(begin_event(writer, "scene"), ",'id':'set','file':'level.gltf'");
        put_instance_fields(text, &level, true);
        writer->has_scene = true;
    } else if (one_in(text, 3)) {
        put(begin_event(writer, "remove"), ",'id':'set'}");
        writer->has_scene = false;
    } else if (one_in(text, 2)) {
        put(begin_event(writer, "update"), ",'id':'set'");
        put_instance_fields(text, &level, false);
    } else {
        put(begin_event(writer, "update"), ",'id':'set/<cart|flag|hedge/1|blinker>'");
        put_instance_fields(text, &level_member, false);
    }
}

// A mesh that comes and goes, so that its place on the device is used again.
static void put_spare_mesh(Writer *writer) {
    if (writer->has_spare_mesh) {
        put(begin_event(writer, "remove"), ",'id':'spare'}");
        put(begin_event(writer, "remove"), ",'mesh':'spare'}");
    } else {
        bool is_shape = one_in(&writer->text, 2);
        put(begin_event(writer, "mesh"), ",'id':'spare',%s}",
            is_shape ? "'shape':'<box|sphere>'" : "'file':'<flag|sail|leaves>.gltf'");
        put(begin_event(writer, "add"), ",'id':'spare','mesh':'spare'");
        put_instance_fields(&writer->text, is_shape ? &shapes : &props, true);
    }
    writer->has_spare_mesh = !writer->has_spare_mesh;
}

static void put_set(Writer *writer) {
    RandomText *text = begin_event(writer, "set");
    put(text, ",'settings':{");
    if (writer->shadows_off || one_in(text, 60)) {
        put_shadow_switch(text, writer->shadows_off);
        writer->shadows_off = !writer->shadows_off;
    } else {
        put_changed_settings(text, writer->reads_costs);
    }
    put(text, "}}");
}

static void put_event(Writer *writer) {
    RandomText *text = &writer->text;
    uint32_t kind = below(text, 54);
    if (writer->shadows_off || kind < 7)
        put_set(writer);
    else if (kind < 39)
        put_instance(writer, below(text, INSTANCES));
    else if (kind < 42)
        put_light(writer, below(text, LIGHTS));
    else if (kind < 49)
        put_camera(writer, kind == 42 ? 1 + below(text, 3) : 0);
    else if (kind < 52)
        put_scene(writer);
    else if (kind == 52)
        put_spare_mesh(writer);
    else
        put(begin_event(writer, "mark"), ",'label':'<here|there>','comment':'ignored'}");
}

// Small steps leave light policies poses to keep, and pan the clipmaps a page at a time.
static void put_small_steps(Writer *writer, uint32_t frame) {
    double swing = abs((int)((frame + 80) % 160) - 80);
    for (uint32_t id = 0; writer->creeps && id < LIGHTS; id++)
        if (writer->lights[id] && (frame + 5 * id) % 16 < 11)
            put(begin_event(writer, "light"),
                ",'id':'light%u','position':[@%g#;4#;(0 0.1)#],'direction':[%.2f;-1;0.2]}", id, swing * 0.04 + id - 2,
                0.3 - swing * 0.02);
    if (writer->glides && frame % 32 < 24)
        put(begin_event(writer, "camera"), ",'position':[@%.2f#;3#;%.2f#]}", swing * 0.3 - 6, 8 - swing * 0.15);
}

static void put_meshes(Writer *writer) {
    static const char *const meshes[] = {
        "'box','shape':'box'",
        "'sphere','shape':'sphere'",
        "'plane','shape':'plane'",
        "'sheet','positions':[-1#,0,0,1#,0,0,0,1#,1#],'indices':[0,1,2],'two_sided':<true|true|false>",
        "'none','positions':[],'indices':[]",
        "'rig','file':'rig.gltf'",
        "'far rig','file':'far.gltf'",
        "'leaves','file':'leaves.gltf'",
        "'flag','file':'flag.gltf'",
        "'sail','file':'sail.gltf'",
        ("'chain','shape':'sphere','lods':[{'mesh':'box','screen_size':(0.2 0.5)},"
         "{'mesh':'plane','screen_size':(0.1 0.2)}]"),
        ("'rig chain','file':'rig.gltf','lods':[{'mesh':'far rig','screen_size':(0.3 0.7)},"
         "{'mesh':'sheet','screen_size':(0.1 0.3)}]"),
        ("'flag chain','file':'flag.gltf','lods':[{'mesh':'sail','screen_size':(0.3 0.7)},"
         "{'mesh':'far rig','screen_size':(0.1 0.3)}]"),
        ("'leaves chain','file':'leaves.gltf','lods':[{'mesh':'flag','screen_size':(0.3 0.5)},"
         "{'mesh':'none','screen_size':(0.1 0.3)}]"),
    };
    for (size_t i = 0; i < COUNT_OF(meshes); i++)
        put(begin_event(writer, "mesh"), ",'id':%s}", meshes[i]);
}

static void put_first_events(Writer *writer) {
    put_meshes(writer);
    put(begin_event(writer, "add"),
        ",'id':'ground','mesh':'plane','position':[@0#,0,0],'scale':<30|3000>#,'nanite':<true|false>}");
    put(begin_event(writer, "camera"), ",'position':[@0#;5#;9#],'look_at':[@0#,0,0]}");
    for (uint32_t i = 0; i < INSTANCES + LIGHTS; i++) {
        if (i >= 3 && one_in(&writer->text, 3))
            continue;
        if (i < LIGHTS)
            put_light(writer, i);
        else
            put_instance(writer, i - LIGHTS);
    }
}

static void put_frames(Writer *writer, uint32_t frames) {
    RandomText *text = &writer->text;
    bool timed = one_in(text, 4);
    double time = one_in(text, 2) ? 0 : 1.7e9;
    for (uint32_t frame = 0; frame < frames; frame++) {
        put(text, "{'frame':%u", frame);
        time += below(text, 5) * 0.04;
        if (timed)
            put(text, ",'time':%.2f", time);
        put(text, ",'events':[");
        writer->comma = "";
        if (frame == 0)
            put_first_events(writer);
        // A crowded frame changes one thing several times.
        for (uint32_t left = frame == 0 ? 0 : below(text, one_in(text, 40) ? 30 : 4); left > 0; left--)
            put_event(writer);
        put_small_steps(writer, frame);
        put(text, "]}\n");
    }
}

const char *random_trace_of_length(uint32_t seed, bool exact, uint32_t frames) {
    char *lines = NULL;
    size_t length = 0;
    Writer writer = {{open_text_stream(&lines, &length), seed * 0x9e3779b97f4a7c15ULL, .exact = exact},
                     .reads_costs = seed / 4 % 2};
    RandomText *text = &writer.text;
    text->space = (Space)below(text, SPACE_UNITY + 1);
    text->middle = one_in(text, 4) ? below(text, 200000) - 1e5 : 0;
    writer.creeps = !one_in(text, 4) == writer.reads_costs;
    writer.glides = one_in(text, 3);
    write_random_models();
    put(text,
        "{'format':'vsmsim-trace','version':1,'resolution':<[160,90]|[128,72]|[97,61]|[64,100]>,'fps':<8|30>,"
        "'space':'%s','settings':{",
        SPACE_NAMES[text->space]);
    put_first_settings(text, writer.reads_costs);
    put(text, "}}\n");
    put_frames(&writer, frames);
    fclose(text->stream);
    const char *path = quoted_file(textf("random/%s-%u.jsonl", exact ? "exact" : "seed", seed), lines);
    free(lines);
    return path;
}

const char *random_trace(uint32_t seed, bool exact) {
    return random_trace_of_length(seed, exact, FRAMES);
}
