// A pass is one shader, the resources that it uses and where its size comes from. A pipeline declares its passes once;
// gpu/graph.h then decides which of them run, and where the barriers go.
#pragma once

#include "vsm/raster_target.h"
#include "vsm/units.h"

// A feature may add one more. Only what is counted on the pools is reported.
enum { CAMERA_SET, POOL_SET, MAX_TARGET_SETS = 3 };

typedef struct Frame Frame;
typedef struct Pass Pass;

typedef enum { SIZE_FROM_CALLBACK, SIZE_FROM_QUEUE, SIZE_FROM_UNIFORMS, SIZE_ONE_GROUP } SizeSource;

// Where configurations differ, the largest decides, and the shader passes over what a configuration lacks.
typedef struct {
    SizeSource source;
    uint32_t queue;
    size_t items_at;  // of a count in a UniformBlock
    bool thread_each; // rather than a group for each item
} PassSize;

#define OF_WORLD(field) offsetof(UniformBlock, frame.world.field)
#define OF_CONFIGURATION(field) offsetof(UniformBlock, configurations[0].field)
// clang-format off
// The pass reads that queue too. Its QueueKind says whether a thread or a group takes an item.
#define ITEMS_OF(number) {SIZE_FROM_QUEUE, .queue = (number)}
#define THREAD_EACH(count) {SIZE_FROM_UNIFORMS, .thread_each = true, .items_at = (count)}
#define GROUP_EACH(count) {SIZE_FROM_UNIFORMS, .items_at = (count)}
#define ONE_GROUP {.source = SIZE_ONE_GROUP}
// clang-format on

#define EVERY_CAUSE (COUNTER_COUNT + 1)
#define COUNTERS(...) ((const int[]){__VA_ARGS__, COUNTER_COUNT})

struct Pass {
    const char *shader;     // its path below shaders/
    const char *stage;      // which its time counts towards
    uint32_t threads;       // in a group; ITEM_THREADS if 0
    uint32_t variant;       // besides those of its set and of the device
    uint32_t round, index;  // as in PassArguments
    uint32_t rules;         // it runs only in frames in which some configuration has all these RULE_ flags
    uint32_t without_rules; // and none of these
    bool follows_masks;     // it has VARIANT_MASKS and VARIANT_PLAIN_MASKS as the frame's rules say
    bool once;              // it works on the scene, so it is not repeated for each configuration
    PassSize size;
    Uses uses;

    const int *counts; // COUNTERS(...)
    bool busy;         // so many groups count that they need several copies of the counters
    // It is part of the drawing, which a configuration may leave to its leader. It then takes the leader's counts.
    bool by_leader;

    const uint32_t *own_uniforms; // the handle of an array by configuration, as it is when the frame is recorded
    void *context;                // for the three below
    // If given, the pass is left out of the frames for which this is false.
    bool (*has_work)(const Pass *pass, const Frame *frame);
    // Without a size, this calls dispatch_add() any number of times.
    void (*add_dispatches)(const Pass *pass, Frame *frame);
    // Records other commands instead of a dispatch.
    void (*record)(const Pass *pass, const Frame *frame, PassArguments arguments);

    // Set by the list.
    TargetSet *set;
    bool counted[COUNTER_COUNT];
    CounterBank bank;
};

typedef struct {
    Gpu *gpu;
    uint32_t stream_count;
    CounterSet wanted_counters;
    Graph graph;
    Pass passes[GRAPH_MAX_PASSES]; // parallel to the graph's
    TargetSet *sets[MAX_TARGET_SETS];
    uint32_t set_count;
} PassList;

// The list owns it.
TargetSet *pass_list_add_set(PassList *list, const char *name, uint32_t configurations);
void pass_add(PassList *list, TargetSet *set, Pass pass);
// Keeps the passes that the resource depends on.
void pass_list_want(PassList *list, const TargetSet *set, Resource resource);
// After the last pass: prunes the graph, and gives out counter banks.
void pass_list_finish(PassList *list);
void pass_list_free(PassList *list);

// The rule without which a round of drawing is left out.
static inline uint32_t rule_of_round(uint32_t round) {
    return flag_if(round == ROUND_POST, RULE_POST_PASS) | flag_if(round == ROUND_NON_NANITE, RULE_NON_NANITE_ROUND);
}

// A software driver runs a group on one core, so there a group should be as narrow as its vectors.
uint32_t group_threads(const Gpu *gpu, uint32_t on_gpu);
// For the passes that do everything in one group.
uint32_t most_group_threads(const Gpu *gpu);
