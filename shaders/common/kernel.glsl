// What every compute shader starts with: its bindings, queues and counters.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require

#include "common/bindings.glsl"

layout(local_size_x_id = 1) in;

#define LANE gl_LocalInvocationID.x
#define LANES gl_WorkGroupSize.x

uint group_index() {
    return arguments.first + gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

uint thread_index() {
    return group_index() * LANES + LANE;
}

// `count`, or 0 after a halt.
uint unless_halted(uint count) {
    return halted() ? 0u : count;
}

uint queue_length(uint queue) {
    return unless_halted(CONTROL.queues[queue].count);
}

// For a pass that takes a group for each item: the item to read. lavapipe loads from an address that a whole group
// shares even in code that no thread runs. So an idle group reads item 0, which was written if the pass runs at all.
uint group_item(uint queue, out bool working) {
    working = group_index() < queue_length(queue);
    return group_index() * uint(working);
}

// Counts `amount` more items, and grows the consumer's dispatch to cover them, or halts if they do not fit. Returns the
// first. One atomic in a loop does both, as in add_to_bank().
uint queue_grow(uint queue, uint amount) {
    uint first = 0u;
    uint added = amount;
    for (uint word = 3u; added != 0u; word = 1u) {
        uint old = atomicAdd(AS(WordArray, u.target.control).at[queue * 4u + word], added);
        first = word == 3u ? old : first;
        uint shift = u.target.queue_row_shift[queue];
        uvec2 rows = (uvec2(first, first + amount) + (1u << shift) - 1u) >> shift;
        bool fits = first + amount <= u.target.queue_capacity[queue] && first + amount > first;
        added = word == 3u && fits ? rows.y - rows.x : 0u;
        if (!fits)
            u.halt.at[0] = 1u;
    }
    return first;
}

// Room for `amount` items, or NONE if that is 0 or they do not fit. The order of items is not defined.
// `queue` must be the same throughout the subgroup.
uint queue_reserve(uint queue, uint amount) {
    // One thread can ask for the whole subgroup only where the others are sure to wait for its answer.
    const bool pooled = (VARIANT & VARIANT_RECONVERGES) != 0u;
    uint total = pooled ? subgroupAdd(amount) : amount;
    uint before = pooled ? subgroupExclusiveAdd(amount) : 0u;
    uint first = 0u;
    if (!pooled || subgroupElect())
        first = queue_grow(queue, total);
    first = pooled ? subgroupBroadcastFirst(first) : first;
    uint capacity = u.target.queue_capacity[queue];
    return amount != 0u && first <= capacity && total <= capacity - first ? first + before : NONE;
}

void queue_push_word(uint queue, bool wanted, uint word) {
    uint index = queue_reserve(queue, uint(wanted));
    if (index != NONE)
        ITEMS(WordArray, queue)[index] = word;
}

// `counter` must be the same throughout the subgroup.
void count_in_bank(uint bank, uint counter, uint amount) {
    uint total = subgroupAdd(amount);
    if (subgroupElect())
        add_to_bank(bank, counter, total);
}

// For passes that run once a frame.
void count(uint counter, uint amount) {
    count_in_bank(0u, counter, amount);
}

// For passes that run again after a halt.
void count_in_pass(uint counter, uint amount) {
    if (!CAMERA)
        count_in_bank(1u + arguments.post * BANKS_PER_PASS + group_index() % BANKS_PER_PASS, counter, amount);
}
