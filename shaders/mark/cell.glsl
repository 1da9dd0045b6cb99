// A group marks a cell of samples. Nearly every sample finds its bits already set, so threads only read until one
// of them has something to write.

const uint THREAD_SAMPLES = MARK_CELL_SIZE * MARK_CELL_SIZE / LANES;
const bool FROXELS = (VARIANT & VARIANT_FROXELS) != 0u;

// How many this thread takes. That is none in a configuration that lacks this grid, or this variant's froxels, since
// one dispatch serves them all.
uint samples_to_mark() {
    bool idle = MANY && (grid.size.x == 0u || (FROXELS && !rule(RULE_FROXELS)));
    return unless_halted(idle ? 0u : THREAD_SAMPLES);
}

Receiver thread_receiver(uint n, out uvec2 at) {
    const uint columns = min(LANES, MARK_CELL_SIZE);
    uint row = LANE / columns * THREAD_SAMPLES + n;
    at = gl_WorkGroupID.xy * MARK_CELL_SIZE +
         uvec2(LANE % columns + row / MARK_CELL_SIZE * columns, row % MARK_CELL_SIZE);
    Receiver receiver = receiver_at(at);
    // Hair always marks by its samples.
    return FROXELS && receiver.surface != SURFACE_HAIR ? froxel_corner(receiver, at) : receiver;
}

// What a sample asks of one light: its own texel, and those a border's width away along one diagonal.
struct SampleRequest {
    uint mip_view;
    uint table;
    uvec2 texels[3];
    uint unmarked; // a bit for each texel whose request or mask bit is not set yet
};

// The includer's: where the receiver falls, with a mip view of NONE if it needs no shadow.
MapPoint point_of(Receiver receiver);

SampleRequest request_of(uint n, bool masked, float border) {
    uvec2 at;
    MapPoint point = point_of(thread_receiver(n, at));
    uint mip = point.mip_view % MAP_MIPS;
    vec2 diagonal = vec2(border, has(at.x ^ at.y, 1u) ? border : -border);
    SampleRequest request = SampleRequest(point.mip_view, point.table, uvec2[](uvec2(0u), uvec2(0u), uvec2(0u)), 0u);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec2 texel = i == 0 ? point.texel : i == 1 ? point.texel + diagonal : point.texel - diagonal;
        request.texels[i] = uvec2(clamp(texel, vec2(0.0), vec2((MAP_SIZE >> mip) - 1u)));
        uvec2 page = request.texels[i] >> PAGE_SHIFT;
        uvec2 bit =
            masked ? mask_bit(point.table, mip, request.texels[i]) : request_bit(point.table, mip, page, REQUEST_PIXEL);
        if (point.mip_view != NONE && (i == 0 || page != request.texels[0] >> PAGE_SHIFT) &&
            !has(EITHER(WordArray, masked, masks_address, request_bits_address).at[bit.x], bit.y))
            request.unmarked |= 1u << i;
    }
    return request;
}

void write_request(SampleRequest request, bool masked) {
    for (uint left = request.unmarked; left != 0u; left &= left - 1u) {
        uvec2 texel = has(left, 1u) ? request.texels[0] : has(left, 2u) ? request.texels[1] : request.texels[2];
        uvec2 bit = mask_bit(request.table, request.mip_view % MAP_MIPS, texel);
        // Only the first bit in a mask's word needs to go on to the page.
        if (!masked || atomicOr(WordArray(masks_address).at[bit.x], bit.y) == 0u)
            request_page(request.mip_view, request.table, texel >> PAGE_SHIFT, REQUEST_PIXEL);
    }
}

void mark_samples(uint samples, bool masked, float border) {
    for (uint n = 0u; n < samples;) {
        SampleRequest request;
        do
            request = request_of(n++, masked, border);
        while (n < samples && !subgroupAny(request.unmarked != 0u));
        write_request(request, masked);
    }
}
