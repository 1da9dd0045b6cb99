#include "analysis/explain/rounding.h"

#include "base/memory.h"

#include <string.h>

__extension__ typedef unsigned __int128 Product;

typedef struct {
    Part part;
    uint64_t remainder;
    size_t place;
} Rounded;

uint64_t scaled(uint64_t part, uint64_t total, uint64_t whole) {
    return whole ? (uint64_t)((Product)part * total / whole) : 0;
}

static int compare_remainders(const void *left, const void *right) {
    const Rounded *a = left, *b = right;
    if (a->remainder != b->remainder)
        return a->remainder > b->remainder ? -1 : 1;
    int by_id = a->part.id && b->part.id ? strverscmp(a->part.id, b->part.id) : 0;
    return by_id ? by_id : (a->place > b->place) - (a->place < b->place);
}

void round_parts(Part *parts, uint64_t total) {
    size_t count = arrlenu(parts);
    uint64_t whole = 0, left = total;
    for (size_t i = 0; i < count; i++)
        whole += parts[i].amount->picoseconds;
    Rounded *rounded = NEW_ARRAY(Rounded, count);
    for (size_t i = 0; i < count; i++) {
        Amount *amount = parts[i].amount;
        amount->cost = scaled(amount->picoseconds, total, whole);
        left -= amount->cost;
        rounded[i] = (Rounded){parts[i], whole ? (uint64_t)((Product)amount->picoseconds * total % whole) : 0, i};
    }
    qsort(rounded, count, sizeof *rounded, compare_remainders);
    for (size_t i = 0; i < count && i < left && whole; i++)
        rounded[i].part.amount->cost++;
    free(rounded);
    arrfree(parts);
}
