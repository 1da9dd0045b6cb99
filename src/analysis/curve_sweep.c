// The stack of any policy whose ranking of pages does not depend on the pool's size, updated a frame at a time.
//
// With n requests, a pool of C <= n pages ends the frame with its hits and its first misses, and a larger one with
// all n and the best C - n of the other pages that it had. Either way one more slot admits one more page, which a
// sweep down the stack finds.
#include "analysis/curve_log.h"

#include "base/maths.h"
#include "base/memory.h"

#include <string.h>

// Names a page between two of its requests. Higher ranks stay longer; 0 is a hole.
typedef uint32_t Rank;

typedef struct {
    const RequestLog *log;
    RequestNumber *next; // by request: the page's following one, or `request_end`. NULL for LRU.
    RequestNumber request_end;
    size_t max_depth;
    Rank *stack;      // by depth, from 1
    uint32_t *depths; // by rank; 0 outside the stack
    // For the current frame.
    Rank *displaced; // a heap, from 1
    size_t displaced_count;
    RequestNumber *hit_at; // by depth
    bool *admitted;        // by request within the frame
} Sweep;

static Rank rank_before(const Sweep *sweep, RequestNumber request) {
    return sweep->next ? sweep->request_end - request : sweep->log->previous[request];
}

// The optimum lets go at once of a page that will not hit again.
static Rank rank_after(const Sweep *sweep, RequestNumber request) {
    return sweep->next ? sweep->request_end - sweep->next[request] : request;
}

static void place(Sweep *sweep, size_t depth, Rank rank) {
    sweep->stack[depth] = rank;
    sweep->depths[rank] = rank ? (uint32_t)depth : 0;
}

// Returns the depth at which it lay, or 0.
static uint32_t take_out(Sweep *sweep, Rank rank) {
    uint32_t depth = sweep->depths[rank];
    sweep->stack[depth] = 0;
    return depth;
}

static void displace(Sweep *sweep, Rank rank) {
    size_t node = ++sweep->displaced_count;
    for (; node > 1 && sweep->displaced[node / 2] < rank; node /= 2)
        sweep->displaced[node] = sweep->displaced[node / 2];
    sweep->displaced[node] = rank;
    sweep->depths[rank] = 0;
}

// Returns the best displaced page. `rank` joins the others unless it is a hole.
static Rank exchange_best(Sweep *sweep, Rank rank) {
    Rank *heap = sweep->displaced;
    Rank best = heap[1];
    sweep->depths[rank] = 0;
    if (!rank)
        rank = heap[sweep->displaced_count--];
    size_t node = 1;
    for (size_t child = 2; child <= sweep->displaced_count; node = child, child *= 2) {
        child += child < sweep->displaced_count && heap[child + 1] > heap[child];
        if (heap[child] < rank)
            break;
        heap[node] = heap[child];
    }
    heap[node] = rank;
    return best;
}

static void admit_requests(Sweep *sweep, const LoggedFrame *frame, size_t top) {
    RequestNumber first_waiting = frame->first;
    memset(sweep->admitted, 0, frame->end - frame->first);
    sweep->displaced_count = 0;
    for (size_t depth = 1; depth <= top; depth++) {
        RequestNumber request = sweep->hit_at[depth];
        if (request < first_waiting) {
            while (sweep->admitted[first_waiting - frame->first])
                first_waiting++;
            request = first_waiting++;
        }
        sweep->admitted[request - frame->first] = true;
        if (sweep->stack[depth])
            displace(sweep, sweep->stack[depth]);
        place(sweep, depth, rank_after(sweep, request));
    }
}

static void settle_displaced(Sweep *sweep, size_t top) {
    for (size_t depth = top + 1; depth <= sweep->max_depth && sweep->displaced_count > 0; depth++)
        if (sweep->stack[depth] < sweep->displaced[1])
            place(sweep, depth, exchange_best(sweep, sweep->stack[depth]));
}

static void sweep_frame(Sweep *sweep, const LoggedFrame *frame, bool counted, uint64_t *hits) {
    for (size_t drop = frame->first_drop; drop < frame->end_drop; drop++)
        take_out(sweep, rank_after(sweep, sweep->log->drops[drop]));
    for (RequestNumber request = frame->first; request < frame->end; request++) {
        uint32_t depth = take_out(sweep, rank_before(sweep, request));
        sweep->hit_at[depth] = request;
        hits[depth] += counted;
    }
    size_t top = MIN(frame->end - frame->first, sweep->max_depth);
    admit_requests(sweep, frame, top);
    settle_displaced(sweep, top);
}

static RequestNumber *find_next_requests(const RequestLog *log, RequestNumber end) {
    RequestNumber *next = reallocate(NULL, end * sizeof *next);
    for (RequestNumber request = 0; request < end; request++) {
        next[request] = end;
        next[log->previous[request]] = request;
    }
    return next;
}

void count_hits_by_sweep(const RequestLog *log, Eviction eviction, size_t max_depth, size_t first_counted,
                         uint64_t **hits) {
    RequestNumber end = (RequestNumber)arrlenu(log->previous);
    Sweep sweep = {
        .log = log,
        .next = eviction == EVICT_NEEDED_LAST ? find_next_requests(log, end) : NULL,
        .request_end = end,
        .max_depth = max_depth,
        .stack = NEW_ARRAY(Rank, max_depth + 1),
        .depths = NEW_ARRAY(uint32_t, end),
        .displaced = NEW_ARRAY(Rank, max_depth + 1),
        .hit_at = NEW_ARRAY(RequestNumber, max_depth + 1),
        .admitted = NEW_ARRAY(bool, end),
    };
    counts_reach(hits, max_depth);
    for (size_t index = 0; index < arrlenu(log->frames); index++)
        sweep_frame(&sweep, &log->frames[index], index >= first_counted, *hits);
    (*hits)[0] = 0; // misses were counted there
    free(sweep.next);
    free(sweep.stack);
    free(sweep.depths);
    free(sweep.displaced);
    free(sweep.hit_at);
    free(sweep.admitted);
}
