// A frame's passes, known only by the resources that they use. Three things follow from that: which passes a wanted
// result needs, which may run between the same two barriers, and which must run again after a queue has filled.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GRAPH_MAX_PASSES 192
#define GRAPH_MAX_RESOURCES 384
// The graph never gives out lower numbers, so a caller can use those as shorthands, which it replaces before it adds a
// pass. 0 is no resource.
#define GRAPH_FIRST_RESOURCE 80

typedef uint16_t Resource;

// Each list ends at its first 0. Passes that only read a resource may overlap, and so may those that only clear it, or
// only add to it and fill it.
typedef struct {
    Resource reads[14];
    Resource writes[6]; // with plain stores. List it in `reads` too if the old contents matter.
    Resource clears[4]; // stores only zeros
    Resource adds[6];   // with atomics whose order does not show, or by appending to a queue that has room for all
    Resource fills[4];  // appends to a queue that may be too short. It must give the same result if it runs again.
} Uses;

typedef struct {
    char *name;
    bool persistent; // it carries something from one frame to the next
    bool wanted;     // the host reads it when the frame ends
    bool used;       // by a live pass; set by graph_prune()
} GraphResource;

typedef struct {
    Uses uses;
    const char *stage;
    bool wanted; // for what it counts
    bool live;   // set by graph_prune()
} GraphPass;

// Zeroed, it is empty. Passes are in an order in which they could run one by one.
typedef struct {
    GraphResource resources[GRAPH_MAX_RESOURCES];
    GraphPass passes[GRAPH_MAX_PASSES];
    size_t resource_count, pass_count;
} Graph;

// Its name is "SCOPE.NAME".
Resource graph_add_resource(Graph *graph, const char *scope, const char *name, bool persistent);
void graph_add_pass(Graph *graph, Uses uses, const char *stage, bool wanted);
void graph_free(Graph *graph);

// Finds the live passes: those that are wanted, and those that a wanted resource or a live pass depends on, in this
// frame or a later one.
void graph_prune(Graph *graph);
bool uses_list_has(const Resource *list, size_t length, Resource resource);
#define USES_HAS(list, resource) uses_list_has(list, sizeof(list) / sizeof *(list), resource)

// A step is what runs between two barriers. They count from 1, and a pass that does not run has 0.
typedef struct {
    uint8_t steps[GRAPH_MAX_PASSES];
    uint8_t step_count;
} Schedule;

// Puts each pass of `runs` into the earliest step that it can have. With `by_stage` passes keep their order and a step
// holds only one stage, so that stages can be timed.
Schedule graph_schedule(const Graph *graph, const bool runs[GRAPH_MAX_PASSES], bool by_stage);

// Whether running the pass twice is harmless. One that fills a queue promises so. Any other must count nothing that is
// wanted, add to and clear nothing, and read nothing that it writes.
bool graph_may_repeat(const GraphPass *pass);

// `emptied` starts as the queues that were too short. They must be filled again from nothing, so this takes every
// pass that uses one out of `done`, adds the other queues that those fill to `emptied`, and goes on until nothing
// changes.
void graph_rewind(const Graph *graph, bool emptied[GRAPH_MAX_RESOURCES], bool done[GRAPH_MAX_PASSES]);
