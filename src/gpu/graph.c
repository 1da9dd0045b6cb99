#include "gpu/graph.h"

#include "base/maths.h"
#include "base/memory.h"

#include <assert.h>
#include <string.h>

#define EACH(resource, list) \
    for (const Resource *(resource) = (list); (resource) < (list) + COUNT_OF(list) && *(resource); (resource)++)

// Uses of one kind may overlap, except for writes.
typedef enum { USE_READ, USE_WRITE, USE_CLEAR, USE_ADD, USE_KINDS } UseKind;

typedef struct {
    Resource resource;
    UseKind kind;
} Use;

typedef struct {
    Use at[sizeof(Uses) / sizeof(Resource)];
    size_t count;
} UseList;

static UseList listed(const Uses *uses) {
    UseList list;
    list.count = 0;
    EACH (resource, uses->reads) {
        list.at[list.count++] = (Use){*resource, USE_READ};
    }
    EACH (resource, uses->writes) {
        list.at[list.count++] = (Use){*resource, USE_WRITE};
    }
    EACH (resource, uses->clears) {
        list.at[list.count++] = (Use){*resource, USE_CLEAR};
    }
    EACH (resource, uses->adds) {
        list.at[list.count++] = (Use){*resource, USE_ADD};
    }
    EACH (resource, uses->fills) {
        list.at[list.count++] = (Use){*resource, USE_ADD};
    }
    return list;
}

bool uses_list_has(const Resource *list, size_t length, Resource resource) {
    for (size_t i = 0; i < length; i++)
        if (list[i] == resource)
            return true;
    return false;
}

Resource graph_add_resource(Graph *graph, const char *scope, const char *name, bool persistent) {
    graph->resource_count = MAX(graph->resource_count, GRAPH_FIRST_RESOURCE);
    assert(graph->resource_count < GRAPH_MAX_RESOURCES);
    graph->resources[graph->resource_count] =
        (GraphResource){format_text("%s.%s", scope, name), .persistent = persistent};
    return (Resource)graph->resource_count++;
}

void graph_add_pass(Graph *graph, Uses uses, const char *stage, bool wanted) {
    assert(graph->pass_count < GRAPH_MAX_PASSES);
    graph->passes[graph->pass_count++] = (GraphPass){uses, stage, .wanted = wanted};
}

void graph_free(Graph *graph) {
    for (size_t i = 0; i < graph->resource_count; i++)
        free(graph->resources[i].name);
}

// Walks one frame backwards. `needed` is what is wanted at its end, and becomes all that its live passes depend on.
static bool find_more_live_passes(Graph *graph, bool *needed) {
    bool found = false;
    for (size_t i = graph->pass_count; i-- > 0;) {
        GraphPass *pass = &graph->passes[i];
        UseList uses = listed(&pass->uses);
        bool live = pass->live || pass->wanted;
        for (size_t n = 0; n < uses.count; n++)
            live |= uses.at[n].kind != USE_READ && needed[uses.at[n].resource];
        found |= live && !pass->live;
        pass->live = live;
        for (size_t n = 0; live && n < uses.count; n++) {
            GraphResource *resource = &graph->resources[uses.at[n].resource];
            resource->used = true;
            // Adding to a persistent resource builds on its old contents, so the pass that clears it must stay too.
            needed[uses.at[n].resource] |=
                uses.at[n].kind == USE_READ || (uses.at[n].kind == USE_ADD && resource->persistent);
        }
    }
    return found;
}

void graph_prune(Graph *graph) {
    bool needed[GRAPH_MAX_RESOURCES] = {false};
    do {
        for (size_t i = 0; i < graph->resource_count; i++)
            needed[i] = graph->resources[i].wanted || (needed[i] && graph->resources[i].persistent);
    } while (find_more_live_passes(graph, needed));
}

Schedule graph_schedule(const Graph *graph, const bool runs[GRAPH_MAX_PASSES], bool by_stage) {
    Schedule schedule = {0};
    uint8_t last_use[GRAPH_MAX_RESOURCES][USE_KINDS] = {0};
    const char *stage = "";
    for (size_t i = 0; i < graph->pass_count; i++) {
        if (!runs[i])
            continue;
        const GraphPass *pass = &graph->passes[i];
        UseList uses = listed(&pass->uses);
        int step = by_stage ? schedule.step_count + (strcmp(stage, pass->stage) != 0) : 1;
        for (size_t n = 0; n < uses.count; n++)
            for (UseKind kind = 0; kind < USE_KINDS; kind++)
                if (kind != uses.at[n].kind || kind == USE_WRITE)
                    step = MAX(step, last_use[uses.at[n].resource][kind] + 1);
        for (size_t n = 0; n < uses.count; n++) {
            uint8_t *last = &last_use[uses.at[n].resource][uses.at[n].kind];
            *last = (uint8_t)MAX(*last, step);
        }
        schedule.steps[i] = (uint8_t)step;
        schedule.step_count = (uint8_t)MAX(schedule.step_count, step);
        stage = pass->stage;
    }
    return schedule;
}

bool graph_may_repeat(const GraphPass *pass) {
    const Uses *uses = &pass->uses;
    bool only_derives = !pass->wanted && !*uses->adds && !*uses->clears;
    EACH (resource, uses->writes) {
        only_derives &= !USES_HAS(uses->reads, *resource);
    }
    return only_derives || *uses->fills;
}

void graph_rewind(const Graph *graph, bool emptied[GRAPH_MAX_RESOURCES], bool done[GRAPH_MAX_PASSES]) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < graph->pass_count; i++) {
            const Uses *uses = &graph->passes[i].uses;
            UseList all = listed(uses);
            bool undone = false;
            // A queue's order differs each time, so whoever has read it starts again too.
            for (size_t n = 0; done[i] && n < all.count; n++)
                undone |= emptied[all.at[n].resource];
            if (!undone)
                continue;
            assert(graph_may_repeat(&graph->passes[i]));
            done[i] = false;
            changed = true;
            EACH (resource, uses->fills) {
                emptied[*resource] = true;
            }
        }
    }
}
