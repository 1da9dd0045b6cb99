#include "support/random_trace.h"

#include "support/blockout.h"

#include <stdarg.h>

enum { INSTANCES = 14, LIGHTS = 5, FRAMES = 40 };

typedef struct {
    FILE *stream;
    uint64_t state;
    bool exact;
    bool instances[INSTANCES], rigged[INSTANCES], lights[LIGHTS], has_scene, has_spare_mesh;
} Writer;

// Values are separated by '|'. Those after a '!' make the model accept staleness.
static const struct {
    const char *name, *values;
} settings[] = {
    {"MaxPhysicalPages", "6|20|48|96|160|160|256"},
    {"MarkCoarsePagesDirectional", "0|1!2|2"},
    {"MarkCoarsePagesLocal", "0|1!2|2"},
    {"DistantLightMode", "0!1|1|2"},
    {"Cache", "1|1|1|1|1|0"},
    {"Cache.AllocateViaLRU", "0|1"},
    {"Cache.MaxPageAgeSinceLastRequest", "0|3|1000"},
    {"Cache.MaxLightAgeSinceLastRequest", "1|10"},
    {"Cache.FramesStaticThreshold", "0|1|2|3|5|100"},
    {"Cache.InvalidateUseHZB", "0|1|1"},
    {"Cache.DeformableMeshesInvalidate", "1|1!0"},
    {"Cache.ForceInvalidateLocal", "0|0|0|1"},
    {"Clipmap.FirstLevel", "6|8|12"},
    {"Clipmap.FirstCoarseLevel", "13|15"},
    {"Clipmap.ZRangeScale", "4|50|1000"},
    {"Clipmap.WPODisableDistance.LodBias", "0|3|5"},
    {"ResolutionLodBiasDirectional", "-3|-2|0|2"},
    {"ResolutionLodBiasLocal", "-2|0|1|3"},
    {"ResolutionLodBiasLocalMoving", "0|2"},
    {"MaxDistantUpdatePerFrame", "0|1|-1"},
    {"DynamicRes.MaxPagePoolLoadFactor", "0|0.85"},
    {"DeferredInvalidationBudget", "-1|0|2"},
    {"r.Nanite.VSMInvalidateOnLODDelta", "0|1"},
    {"r.ScreenPercentage", "100|100|60|130"},
    {"r.ViewDistanceScale", "1|1|0.6|2"},
    {"r.StaticMeshLODDistanceScale", "1|1|0.5|3"},
    {"r.Shadow.RadiusThreshold", "0|0.01|0.1"},
    {"r.Shadow.NaniteLODBias", "1|1|-1|3"},
    {"r.MinScreenRadiusForLights", "0|0.03|0.5"},
    {"r.LightMaxDrawDistanceScale", "1|1|0.5"},
    {"r.MegaLights.EnableForProject", "0|0|0|0|0|0|0|1"},
    {"MarkPixelPages", "1|1|1|1|1|0"},
    {"PageMarkingPixelStrideX", "1|2|5"},
    {"MarkPixelPagesMipModeLocal", "0|1|2"},
    {"MarkPagesUsingFroxels", "0|0|1"},
    {"UseReceiverMaskDirectional", "0|0|1"},
    {"UseReceiverMaskLocal", "0|0|1"},
    {"UseHZB", "0|1|1"},
    {"NonNanite.UseHZB", "0|1|1"},
    {"DynamicHZB", "0|1"},
    {"NonNanite.IncludeInCoarsePages", "0|1"},
    {"ForceFullPageClears", "0|0|1"},
    {"ForceFullHZBUpdate", "0|0|1"},
    {"TranslucentQuality", "0|1"},
    {"sim.HierarchicalCulling", "0|1"},
    {"sim.Policy", "'lru'|'lru'|'lru'|'fifo'|'random'"},
    {"sim.InvalidationPolicy", "'immediate'|'immediate'|'immediate'!'oldest'|'closest'|'throttle'"},
    {"sim.InvalidationBudget", "0|3|10"},
};

static uint32_t below(Writer *writer, size_t limit) {
    writer->state = writer->state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)((writer->state >> 32) * limit >> 32);
}

static bool one_in(Writer *writer, uint32_t odds) {
    return below(writer, odds) == 0;
}

// Returns the end of the list.
static const char *put_choice(Writer *writer, const char *list) {
    size_t length = strcspn(list, ">"), usable = writer->exact ? strcspn(list, "!>") : length, count = 1;
    for (size_t i = 0; i < usable; i++)
        count += list[i] == '|' || list[i] == '!';
    const char *chosen = list;
    for (uint32_t skipped = below(writer, count); skipped > 0; skipped--)
        chosen += strcspn(chosen, "|!") + 1;
    fwrite(chosen, 1, strcspn(chosen, "|!>"), writer->stream);
    return list + length;
}

// After printf's work, <a|b> becomes one of its choices and (low high) a number between the two.
PRINTF_LIKE(2) static void put(Writer *writer, const char *format, ...) {
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    for (const char *next = text; *next; next++) {
        if (*next == '<') {
            next = put_choice(writer, next + 1);
        } else if (*next == '(') {
            char *end;
            double low = strtod(next + 1, &end), high = strtod(end, &end);
            fprintf(writer->stream, "%.3f", low + (high - low) * below(writer, 1000) / 1000);
            next = end;
        } else {
            fputc(*next, writer->stream);
        }
    }
}

#define PLACE "(-5 5),(0 3),(-5 5)"
#define TURN "(-1 1),(-1 1),(-1 1),(0.1 1)"

static void put_setting(Writer *writer, size_t index) {
    put(writer, "'%s':<%s>", settings[index].name, settings[index].values);
}

static void put_field(Writer *writer, uint32_t instance, uint32_t field, bool adding) {
    const char *fields[] = {
        (",'position':[" PLACE "]"),
        (",'rotation':[" TURN "]"),
        ",'scale':[<1|1|1|-1|4|0.05>,(0.2 3),(0.2 3)]",
        ",'nanite':<true|false>",
        ",'cast_shadow':<true|true|false>",
        ",'visible':<true|true|false>",
        ",'invalidation':'<auto|auto|always!rigid|static|static>'",
        ",'surface':'<opaque|opaque|unlit|subsurface|water|translucent|hair|first_person>'",
        ",'wpo':{'amplitude':<0|0.2|0.6>,'frequency':(0.2 3)<|,'bounds':1!,'bounds':0.05><!,'disable_distance':8>}",
        ",'resident_lod':<0!1|3>",
        ",'cast_hidden_shadow':<true|true|false>",
        ",'auto_lods':<false!true|true>",
        ",'draw_distance':<null|1000!9|11|13>",
        ",'deforming':<false|true>",
        ",'animation':<null|'slide'>",
    };
    bool deforms = field + 2 >= COUNT_OF(fields);
    if (field < COUNT_OF(fields) && (field + 1 < COUNT_OF(fields) || writer->rigged[instance]) &&
        (adding || !deforms || !writer->exact))
        put(writer, "%s", fields[field]);
}

enum { FIELDS = 15 };

static void put_instance(Writer *writer, uint32_t id) {
    bool adding = !writer->instances[id];
    if (!adding && one_in(writer, 8)) {
        writer->instances[id] = false;
        put(writer, "{'op':'remove','id':%u}", id);
        return;
    }
    if (!adding && one_in(writer, 6)) {
        put(writer, "{'op':'move','ids':[%u],'positions':[" PLACE "],'rotations':[" TURN "]}", id);
        return;
    }
    writer->instances[id] = true;
    put(writer, "{'op':'%s','id':%u", adding ? "add" : "update", id);
    if (adding)
        writer->rigged[id] = one_in(writer, 3);
    if (adding || (!writer->rigged[id] && one_in(writer, 12)))
        put(writer, ",'mesh':'%s'", writer->rigged[id] ? "<rig!rig chain>" : "<box|box|sphere|sheet!chain|chain>");
    for (uint32_t field = 0; field < FIELDS; field++)
        if (adding ? field < 4 || one_in(writer, 3) : one_in(writer, field == 0 || field == FIELDS - 1 ? 3 : 10))
            put_field(writer, id, field, adding);
    put(writer, "}");
}

static void put_light(Writer *writer, uint32_t id) {
    bool lives = writer->lights[id];
    writer->lights[id] = !lives || !one_in(writer, 4);
    if (!writer->lights[id])
        put(writer, "{'op':'remove','id':'light%u'}", id);
    else if (lives && !one_in(writer, 4))
        put(writer,
            "{'op':'light','id':'light%u'<,'direction':[0.3,-1,0.2]|,'position':[1,5,0]|,'range':9|,'lod_bias':1|"
            ",'cast_shadow':false|,'cast_shadow':true|,'group':'lamps'|>}",
            id);
    else
        put(writer,
            "{'op':'light','id':'light%u','type':'%s','position':[(-5 5),(1 6),(-5 5)],"
            "'direction':[(-1 1),(-1 -0.2),(-1 1)],'range':(3 15),'cone':(15 80),'source_radius':<0|0.2>,"
            "'lod_bias':<0|0|-1|1.5>,'draw_distance':<null|null|12>}",
            id, id == 0 ? "directional" : "<directional|spot|spot|spot|point|point|rect>");
}

static void put_camera(Writer *writer, uint32_t view) {
    put(writer,
        "{'op':'camera','view':%u,'position':[(-8 8),(1 7),<6|9|9|-8|40>],'look_at':[<0|0|0|3|300>,0,0],"
        "'cut':<true|false>,'ortho_width':<0|0|0|0|18>,'dof':<null|null|{'focus':3,'blur':4}>",
        view);
    put(writer, "%s}", view ? ",'viewport':[0,0,64,40],'active':<true|false>" : "");
}

static void put_toggle(Writer *writer, bool *lives, const char *add, const char *remove) {
    put(writer, "%s", *lives ? remove : add);
    *lives = !*lives;
}

static void put_event(Writer *writer) {
    uint32_t kind = below(writer, 48);
    if (kind < 32) {
        put_instance(writer, below(writer, INSTANCES));
    } else if (kind < 35) {
        put_light(writer, below(writer, LIGHTS));
    } else if (kind < 42) {
        put_camera(writer, kind == 35);
    } else if (kind < 45) {
        put(writer, "{'op':'set','settings':{");
        put_setting(writer, below(writer, COUNT_OF(settings)));
        put(writer, "}}");
    } else if (kind == 45) {
        put_toggle(writer, &writer->has_scene, "{'op':'scene','id':'set','file':'rig.gltf','position':[" PLACE "]}",
                   "{'op':'remove','id':'set'}");
    } else if (kind == 46) {
        put_toggle(writer, &writer->has_spare_mesh, "{'op':'mesh','id':'spare','shape':'sphere'}",
                   "{'op':'remove','mesh':'spare'}");
    } else {
        put(writer, "{'op':'mark','label':'<here|there>'}");
    }
}

// For every other four seeds. Under these the lights also creep in most frames, so that there are poses to keep.
static const char *policies_of(uint32_t seed) {
    static const char *const policies[] = {
        "'sim.LightPolicy':'stagger','sim.LightPolicy.period':<2|5|30>",
        ("'sim.LightPolicy':'step','sim.LightPolicy.texels':<2|8|1000>,'sim.ResolutionPolicy':'budget',"
         "'sim.ResolutionPolicy.target':<2000|10000>"),
        "'sim.LightPolicy':'stagger','sim.ResolutionPolicy':'budget','sim.ResolutionPolicy.target':<2000|10000>",
        "'sim.LightPolicy':'step','sim.LightPolicy.texels':<2|8|1000>,'sim.LightPolicy.rest':<2|10>",
    };
    return seed / COUNT_OF(policies) % 2 ? policies[seed % COUNT_OF(policies)] : NULL;
}

static void put_creeping(Writer *writer, uint32_t frame) {
    put(writer, "{'op':'mark','label':'creeping'}");
    for (uint32_t id = 0; id < LIGHTS; id++)
        if (writer->lights[id] && (frame + 5 * id) % 16 < 11)
            put(writer, ",{'op':'light','id':'light%u','position':[%g,4,(0 0.1)],'direction':[%g,-1,0.2]}", id,
                frame * 0.04 + id - 2, 0.3 - frame * 0.02);
}

static void put_start(Writer *writer, const char *policies) {
    put(writer, "{'format':'vsmsim-trace','version':1,'resolution':[160,90],'fps':<8|30>,'settings':{");
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        put(writer, "%s", i ? "," : "");
        put_setting(writer, i);
    }
    if (policies)
        put(writer, ",%s", policies);
    put(writer,
        "}}\n{'frame':0,'events':[" BOX_MESH ",{'op':'mesh','id':'sphere','shape':'sphere'},"
        "{'op':'mesh','id':'rig','file':'rig.gltf'},{'op':'mesh','id':'plane','shape':'plane'},"
        "{'op':'mesh','id':'sheet','positions':[-1,0,0,1,0,0,0,1,1],'indices':[0,1,2],'two_sided':true},"
        "{'op':'mesh','id':'far rig','file':'far.gltf'},{'op':'mesh','id':'none','positions':[],'indices':[]},");
    put(writer, "{'op':'mesh','id':'chain','shape':'sphere','lods':[{'mesh':'box','screen_size':(0.2 0.5)},"
                "{'mesh':'sheet','screen_size':(0.1 0.2)},{'mesh':'none','screen_size':0.05}]},"
                "{'op':'mesh','id':'rig chain','file':'rig.gltf','lods':[{'mesh':'far rig','screen_size':(0.3 0.7)},"
                "{'mesh':'box','screen_size':(0.1 0.3)}]},"
                "{'op':'add','id':'ground','mesh':'plane','scale':<30|3000>,'nanite':<true|false>},"
                "{'op':'camera','position':[0,5,9],'look_at':[0,0,0]}");
    for (uint32_t i = 0; i < INSTANCES + LIGHTS; i++) {
        if (i >= 3 && one_in(writer, 3))
            continue;
        put(writer, ",");
        if (i < LIGHTS)
            put_light(writer, i);
        else
            put_instance(writer, i - LIGHTS);
    }
    put(writer, "]}\n");
}

const char *random_trace_of_length(uint32_t seed, bool exact, uint32_t frames) {
    char *text = NULL;
    size_t length = 0;
    Writer writer = {open_text_stream(&text, &length), seed * 0x9e3779b97f4a7c15ULL, .exact = exact};
    blockout("random/rig.gltf", "0,1", "{" CUBE "},{" BALL ",'translation':[0,1,0]}", SLIDE("slide", 0));
    blockout("random/far.gltf", "0", "{" CUBE ",'scale':[1,2,1]}", SLIDE("slide", 0));
    put_start(&writer, policies_of(seed));
    for (uint32_t frame = 1; frame < frames; frame++) {
        put(&writer, "{'frame':%u,'events':[", frame);
        for (uint32_t left = below(&writer, 4); left > 0; left--) {
            put_event(&writer);
            put(&writer, "%s", left > 1 || policies_of(seed) ? "," : "");
        }
        if (policies_of(seed))
            put_creeping(&writer, frame);
        put(&writer, "]}\n");
    }
    fclose(writer.stream);
    const char *path = quoted_file(textf("random/%s-%u.jsonl", exact ? "exact" : "seed", seed), text);
    free(text);
    return path;
}

const char *random_trace(uint32_t seed, bool exact) {
    return random_trace_of_length(seed, exact, FRAMES);
}
