// What an instance with these flags adds to its chunk.

uint counts_of(uint flags) {
    uint bytes = flag_if(has(flags, INSTANCE_VISIBLE), CHUNK_VISIBLE) |
                 flag_if(has(flags, INSTANCE_CASTS), CHUNK_CASTS) |
                 flag_if(has(flags, INSTANCE_BY_DISTANCE), CHUNK_BY_DISTANCE);
    return bytes & 0x010101u;
}

uint non_nanite_casters_of(uint flags) {
    return uint((flags & (INSTANCE_CASTS | INSTANCE_NANITE)) == INSTANCE_CASTS);
}
