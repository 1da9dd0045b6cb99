// A group draws part of one triangle row by row. It solves for each row's ends, so a sliver costs what it covers
// rather than its box.

// Threads that share a row, so that a GPU can combine their writes.
const int COLUMNS = CPU ? 1 : 8;

struct Spans {
    Triangle triangle;
    ivec4 rect;
    vec3 steps; // for each edge, how far its crossing moves along x as its equation grows by 1
};

Spans spans_within(Triangle triangle, ivec4 rect) {
    Spans spans = Spans(triangle, rect, vec3(0.0));
    [[unroll]] for (int i = 0; i < 3; i++) {
        spans.steps[i] = -reciprocal(triangle.edges[i].x == 0 ? 1.0 : float(triangle.edges[i].x));
    }
    return spans;
}

// Threads that share a row would all solve for it. Instead each solves for other rows, beforehand.
shared ivec2 solved_rows[CPU ? 1u : PAGE_SIZE];

// A row's first and last covered x. A float finds the nearest sample to each crossing, and the exact
// test decides.
ivec2 solve_row(Spans spans, int y) {
    ivec2 span = spans.rect.xz;
    [[unroll]] for (int i = 0; i < 3; i++) {
        ivec3 edge = spans.triangle.edges[i];
        int side = edge.y * y + edge.z;
        int x = int(clamp(float(side) * spans.steps[i] + 0.5, 0.0, float(PAGE_SIZE - 1u)));
        int outside = int(edge.x * x + side < 0);
        span.x = max(span.x, edge.x > 0 ? x + outside : 0);
        span.y = min(span.y, edge.x < 0 ? x - outside : edge.x == 0 && outside != 0 ? -1 : span.y);
    }
    return span;
}

// Every thread calls.
Spans spans_of(SpanJob job, bool working) {
    Spans spans =
        spans_within(job.triangle, working ? ivec4(unpack_page(job.rect), unpack_page(job.rect >> 16)) : EMPTY_RECT);
    if (!CPU) {
        for (int y = spans.rect[1] + int(LANE); y <= spans.rect[3]; y += int(LANES))
            solved_rows[y] = solve_row(spans, y);
        barrier();
    }
    return spans;
}

#define EACH_ROW(y, spans) \
    for (int y = spans.rect[1] + int(LANE) / COLUMNS; y <= spans.rect[3]; y += int(LANES) / COLUMNS)

ivec2 row_span(Spans spans, int y) {
    return CPU ? solve_row(spans, y) : solved_rows[y];
}
