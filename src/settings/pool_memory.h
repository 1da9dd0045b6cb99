// The memory that the engine gives a page pool (docs/model.md, 1.2).
#pragma once

#include <math.h>

// The pool is a texture as wide as a device allows, so it grows by rows of this many pages.
enum { POOL_ROW_PAGES = 128 };

// A page has two layers of 128 by 128 depths, and an HZB of 64 by 64 with mips. Each depth takes 4 bytes.
#define POOL_ROW_MEBIBYTES (POOL_ROW_PAGES * (2 * 128 * 128 + 64 * 64 * 4 / 3.0) * 4 / (1 << 20))
// The page table, the page flags and the requests, whatever the pool's size.
#define POOL_TABLE_MEBIBYTES (3 * 6)

// The pool to recommend for this many pages, since the rest of its last row costs nothing more.
static inline double pool_in_whole_rows(double pages) {
    return ceil(pages / POOL_ROW_PAGES) * POOL_ROW_PAGES;
}

// To a tenth.
static inline double pool_mebibytes(double pages) {
    double rows = ceil(pages / POOL_ROW_PAGES);
    return rows == 0 ? 0 : round((rows * POOL_ROW_MEBIBYTES + POOL_TABLE_MEBIBYTES) * 10) / 10;
}

// The largest pool whose pool_mebibytes() is at most this, or 0.
static inline double pool_within(double mebibytes) {
    double pages = fmax(ceil((mebibytes - POOL_TABLE_MEBIBYTES) / POOL_ROW_MEBIBYTES), 0) * POOL_ROW_PAGES;
    // A size in whole bytes may fall just short of the tenth that it was given as.
    return pool_mebibytes(pages) <= mebibytes + 1e-5 ? pages : pages - POOL_ROW_PAGES;
}
