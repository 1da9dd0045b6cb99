#include "vsm/pass.h"

#include "base/maths.h"
#include "base/memory.h"

#include <assert.h>
#include <string.h>

#define CPU_LANES 8
#define THREADS_ON_ANY_DEVICE 256
// Copies of a counter lie in different cache lines.
#define LEAST_STRIDE 16

uint32_t group_threads(const Gpu *gpu, uint32_t on_gpu) {
    return gpu->tuned_for_cpu ? CPU_LANES : gpu->info.max_group_threads < on_gpu ? THREADS_ON_ANY_DEVICE : on_gpu;
}

uint32_t most_group_threads(const Gpu *gpu) {
    return MAX(group_threads(gpu, 1024), THREADS_ON_ANY_DEVICE);
}

TargetSet *pass_list_add_set(PassList *list, const char *name, uint32_t configurations) {
    assert(list->set_count < MAX_TARGET_SETS);
    TargetSet *set = target_set_create(list->gpu, &list->graph, name, list->set_count, configurations);
    if (set->for_cameras && list->stream_count > 1)
        set->stream = CAMERA_STREAM;
    for (uint32_t i = 0; i < list->set_count; i++)
        if (list->sets[i]->stream == set->stream)
            set->first_scene_resource = list->sets[i]->first_scene_resource;
    return list->sets[list->set_count++] = set;
}

static void resolve(const TargetSet *set, Resource *resources, size_t length) {
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        Resource resource = resources[i];
        resources[i] = R_NONE;
        if (resource != R_NONE)
            resources[kept++] = target_resource(set, resource);
    }
}

// Nothing orders the streams' passes, except that a frame's main stream waits for its cameras' samples.
static bool stays_in_stream(const PassList *list, const TargetSet *set, const Uses *uses) {
    const TargetSet *cameras = list->sets[CAMERA_SET];
    const Resource *all = (const Resource *)uses;
    for (size_t i = 0; i < sizeof *uses / sizeof *all && cameras->stream == CAMERA_STREAM; i++) {
        bool of_cameras = all[i] > cameras->first_resource && all[i] < cameras->first_resource + R_END;
        bool reads_samples = i < COUNT_OF(uses->reads) && all[i] == target_resource(cameras, R_DYNAMIC_LAYER);
        if (all[i] && of_cameras != set->for_cameras && !reads_samples)
            return false;
    }
    return true;
}

static void list_counted(Pass *pass) {
    for (const int *id = pass->counts; id && *id != COUNTER_COUNT && !pass->set->for_cameras; id++)
        for (int other = 0; other < COUNTER_COUNT; other++)
            pass->counted[other] |=
                *id == EVERY_CAUSE ? strcmp(counter_table[other].group, "causes") == 0 : *id == other;
    pass->counts = NULL;
}

void pass_add(PassList *list, TargetSet *set, Pass pass) {
    Uses *uses = &pass.uses;
    pass.set = set;
    pass.threads = pass.threads ? pass.threads : ITEM_THREADS;
    if (pass.size.source == SIZE_FROM_QUEUE) {
        assert(uses->reads[COUNT_OF(uses->reads) - 1] == R_NONE);
        uses->reads[COUNT_OF(uses->reads) - 1] = R_QUEUE(pass.size.queue);
    }
    resolve(set, uses->reads, COUNT_OF(uses->reads));
    resolve(set, uses->writes, COUNT_OF(uses->writes));
    resolve(set, uses->clears, COUNT_OF(uses->clears));
    resolve(set, uses->adds, COUNT_OF(uses->adds));
    resolve(set, uses->fills, COUNT_OF(uses->fills));
    assert(stays_in_stream(list, set, uses));
    list_counted(&pass);
    bool wanted = false;
    for (int id = 0; id < COUNTER_COUNT && set->index == POOL_SET; id++)
        wanted |= pass.counted[id] && list->wanted_counters.has[id];
    graph_add_pass(&list->graph, *uses, pass.stage, wanted);
    list->passes[list->graph.pass_count - 1] = pass;
}

void pass_list_want(PassList *list, const TargetSet *set, Resource resource) {
    list->graph.resources[target_resource(set, resource)].wanted = true;
}

// Passes that never run twice share a bank if they count the same.
static CounterBank bank_for(const Pass *pass) {
    CounterBank bank = {.by_leader = pass->by_leader, .exclusive = pass->uses.fills[0] != R_NONE || pass->record};
    for (uint32_t id = 0; id < COUNTER_COUNT; id++) {
        bank.first_counter = pass->counted[id] && !bank.counter_count ? id : bank.first_counter;
        bank.counter_count = pass->counted[id] ? id - bank.first_counter + 1 : bank.counter_count;
    }
    if (!bank.counter_count)
        return bank;
    bank.stride = pass->busy ? MAX(bank.counter_count, LEAST_STRIDE) : 0;
    TargetSet *set = pass->set;
    for (size_t i = 0; i < arrlenu(set->banks); i++) {
        CounterBank other = set->banks[i];
        if (!bank.exclusive && !other.exclusive && other.first_counter == bank.first_counter &&
            other.counter_count == bank.counter_count && other.stride == bank.stride &&
            other.by_leader == bank.by_leader)
            return other;
        bank.first_sum = other.first_sum + counter_bank_sums(&other);
    }
    assert(bank.first_sum + counter_bank_sums(&bank) <= COUNTER_SUMS);
    arrput(set->banks, bank);
    return bank;
}

void pass_list_finish(PassList *list) {
    graph_prune(&list->graph);
    for (size_t i = 0; i < list->graph.pass_count; i++)
        if (list->graph.passes[i].live)
            list->passes[i].bank = bank_for(&list->passes[i]);
    for (uint32_t i = 0; i < list->set_count; i++)
        for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
            if (target_uses(list->sets[i], R_QUEUE(queue)))
                queues_use(&list->sets[i]->queues, queue);
}

void pass_list_free(PassList *list) {
    for (uint32_t i = 0; i < list->set_count; i++)
        target_set_free(list->sets[i]);
    graph_free(&list->graph);
}
