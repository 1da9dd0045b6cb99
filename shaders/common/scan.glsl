// Prefix sums over a group, which give queues an order where it shows. Every thread of the group must call.

const uint SCAN_ROW = LANES > 256u ? 32u : 16u;
shared uint scan_values[LANES];
shared uint scan_rows[32];

// The sum of `value` over the threads before this one.
uint group_prefix(uint value, out uint total) {
    uint rows = (LANES + SCAN_ROW - 1u) / SCAN_ROW;
    barrier();
    scan_values[LANE] = value;
    barrier();
    if (LANE < rows) {
        uint sum = 0u;
        for (uint i = LANE * SCAN_ROW; i < min((LANE + 1u) * SCAN_ROW, LANES); i++) {
            uint next = scan_values[i];
            scan_values[i] = sum;
            sum += next;
        }
        scan_rows[LANE] = sum;
    }
    barrier();
    uint before = scan_values[LANE];
    total = 0u;
    for (uint row = 0u; row < rows; row++) {
        uint sum = scan_rows[row];
        before += row < LANE / SCAN_ROW ? sum : 0u;
        total += sum;
    }
    return before;
}

// This thread's share of `count` items, as first and end. Shares are in thread order.
uvec2 share_of(uint count) {
    uint size = (count + LANES - 1u) / LANES;
    return min(uvec2(LANE, LANE + 1u) * size, count);
}
