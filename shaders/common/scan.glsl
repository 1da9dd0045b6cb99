// Prefix sums over a group, which give queues an order where it shows. Every thread of the group must call.

const uint SCAN_ROW = LANES > 256u ? 32u : 16u;
const uint SCAN_ROWS = (LANES + SCAN_ROW - 1u) / SCAN_ROW;
// A gap after each row keeps the rows in different banks of a GPU's shared memory.
shared uint scan_values[SCAN_ROWS * (SCAN_ROW + 1u)];
shared uint scan_rows[SCAN_ROWS + 1u];

// Replaces each of `count` values by the sum of those before it, and puts their total in `sum`.
#define SCAN(values, first, count, sum) \
    { \
        uint running = 0u; \
        for (uint i = first; i < first + count; i++) { \
            uint next = values[i]; \
            values[i] = running; \
            running += next; \
        } \
        sum = running; \
    }

// The sum of `value` over the threads before this one. LANES must be a power of two.
uint group_prefix(uint value, out uint total) {
    uint row = LANE / SCAN_ROW;
    barrier();
    scan_values[LANE + row] = value;
    barrier();
    if (LANE < SCAN_ROWS)
        SCAN(scan_values, LANE * (SCAN_ROW + 1u), min(SCAN_ROW, LANES), scan_rows[LANE])
    barrier();
    if (LANE == 0u)
        SCAN(scan_rows, 0u, SCAN_ROWS, scan_rows[SCAN_ROWS])
    barrier();
    total = scan_rows[SCAN_ROWS];
    return scan_values[LANE + row] + scan_rows[row];
}

// This thread's share of `count` items, as first and end. Shares are in thread order.
uvec2 share_of(uint count) {
    uint size = (count + LANES - 1u) / LANES;
    return min(uvec2(LANE, LANE + 1u) * size, count);
}
