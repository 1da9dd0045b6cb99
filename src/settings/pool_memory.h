// The memory that the engine gives a page pool.
#pragma once

// Two layers of 128 by 128 depths, at 4 bytes each.
enum { POOL_PAGE_BYTES = 2 * 128 * 128 * 4 };

static inline double pool_mebibytes(double pages) {
    return pages * POOL_PAGE_BYTES / (1 << 20);
}
