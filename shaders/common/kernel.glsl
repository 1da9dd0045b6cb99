// What every compute shader starts with: its bindings, queues and counters.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require

#define LIST_ENTRY arguments.configurations.at[QUEUED ? gl_WorkGroupID.y : gl_WorkGroupID.z]
#include "common/bindings.glsl"

layout(local_size_x_id = 1) in;

#define LANE gl_LocalInvocationID.x
#define LANES gl_WorkGroupSize.x

// Under a guessed size, the group that this one stands for at present.
uint group_in_turn = gl_WorkGroupID.x;

uint group_index() {
    if (GUESSED)
        return group_in_turn;
    uint row = QUEUED ? list_entry >> CONFIGURATION_ROW_SHIFT : gl_WorkGroupID.y;
    return arguments.first + row * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

uint thread_index() {
    return group_index() * LANES + LANE;
}

// `count`, or 0 after a halt.
uint unless_halted(uint count) {
    return halted() ? 0u : count;
}

uint queue_length(uint queue) {
    return unless_halted(CONTROL.queue_counts[queue]);
}

// A shader's main() is what one group does. If the host has guessed too few groups for the queue, each takes several
// turns at that.
void run_group();

void take_turns() {
    uint shift = GUESSED ? frame.queue_row_shift[arguments.queue] : 0u;
    uint end = GUESSED ? (queue_length(arguments.queue) + (1u << shift) - 1u) >> shift : 0u;
    if (GUESSED && group_in_turn >= end)
        return;
    for (;;) {
        run_group();
        group_in_turn += gl_NumWorkGroups.x;
        if (!GUESSED || group_in_turn >= end)
            break;
        barrier();
    }
}

// For a software driver the host makes this call run_group() instead (src/gpu/kernel.c).
void main() {
    take_turns();
}
#define main run_group

// For a pass that takes a group for each item: the item to read. lavapipe loads from an address that a whole group
// shares even in code that no thread runs. So an idle group reads item 0, which was written if the pass runs at all.
uint group_item(uint queue, out bool working) {
    working = GUESSED || group_index() < queue_length(queue);
    return group_index() * uint(working);
}

// Counts `amount` more items, and adds rows to the consumer's dispatch to cover them, or halts if they do not fit.
// Returns the first item. One atomic in a loop does both, because lavapipe pays for every atomic in the code, even
// when it is skipped.
uint queue_grow(uint queue, uint amount) {
    uint first = 0u, first_row = 0u;
    uvec2 rows = uvec2(0u);
    uint added = amount;
    for (bool counting = true; added != 0u; counting = false) {
        WordArray words = EITHER(WordArray, counting, u.target.control, frame.queue_dispatches);
        first_row = atomicAdd(words.at[counting ? queue : queue * 4u + 1u], added);
        first = counting ? first_row : first;
        bool fits = first + amount <= frame.queue_capacity[queue] && first + amount > first;
        uint shift = frame.queue_row_shift[queue];
        rows = fits ? (uvec2(first, first + amount) + (1u << shift) - 1u) >> shift : uvec2(0u);
        added = counting && INDIRECT ? rows.y - rows.x : 0u;
        if (!fits)
            frame.halt.at[0] = CONTROL.halted_step = arguments.step;
    }
    for (uint row = rows.x; MANY && row < rows.y; row++)
        frame.queue_rows.at[queue * MAX_GROUPS + first_row++] = row << CONFIGURATION_ROW_SHIFT | configuration;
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
    uint capacity = frame.queue_capacity[queue];
    return amount != 0u && first <= capacity && total <= capacity - first ? first + before : NONE;
}

void queue_push_word(uint queue, bool wanted, uint word) {
    uint index = queue_reserve(queue, uint(wanted));
    if (index != NONE)
        ITEMS(WordArray, queue)[index] = word;
}

#define SUM_OF(counter) \
    CONTROL.counters[arguments.counter_base + (counter) + group_index() % COUNTER_COPIES * arguments.counter_stride]

// For one thread. The carry takes a second turn of the loop, for the same reason as in queue_grow().
void add_to_counter(uint counter, uint amount) {
    for (uint word = 0u; amount != 0u; word++)
        amount = uint(atomicAdd(SUM_OF(counter)[word], amount) > ~amount && word == 0u);
}

// `counter` must be the same throughout the subgroup. Drawing the cameras counts nothing.
void count(uint counter, uint amount) {
    if (CAMERA)
        return;
    uint total = subgroupAdd(amount);
    if (subgroupElect())
        add_to_counter(counter, total);
}

// For one item of a queue or a pool. Those are too few to carry, so nothing waits for the atomic's answer.
void count_if(uint counter, bool condition) {
    if (CAMERA)
        return;
    uint total = subgroupBallotBitCount(subgroupBallot(condition));
    if (subgroupElect() && total != 0u)
        atomicAdd(SUM_OF(counter)[0], total);
}

// As two calls of count(), in the time of one: each counter is added to by a thread of its own, if there are two.
void count_both(uint first, uint first_amount, uint second, uint second_amount) {
    if (CAMERA)
        return;
    uvec2 totals = subgroupAdd(uvec2(first_amount, second_amount));
    uvec4 present = subgroupBallot(true);
    uint threads = subgroupBallotBitCount(present);
    for (uint i = subgroupBallotExclusiveBitCount(present); i < 2u; i += threads)
        add_to_counter(i == 0u ? first : second, i == 0u ? totals.x : totals.y);
}
