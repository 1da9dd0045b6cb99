// A box within a draw.

Footprint part_footprint(Draw draw, vec3 center, vec3 extent) {
    Footprint part = footprint_of(view_box(draw.rows, center, extent, draw.growth, BOX_MARGIN), draw.corner, draw.size,
                                  has(draw.flags, DRAW_PERSPECTIVE), has(draw.flags, DRAW_SUN));
    if (part.nearest < draw.farthest)
        part.rect = EMPTY_RECT;
    return part;
}

// Nothing is drawn on pages outside the draw's own rectangle, which is what invalidation covers.
ivec4 within_draw(Draw draw, ivec4 rect) {
    return intersect(rect, unpack_rect(draw.rect));
}
