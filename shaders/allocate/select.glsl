// Radix selection by one group. A key is three words, most significant first, and w is 0 for an item that takes no
// part. Keys must differ. Each thread reads only its own share, and the group must have at least 256 threads.

shared uint histogram[256];
shared uint differing_bits[3];
shared uint common_bits[3];
shared uvec3 chosen_bucket; // digit, keys in lower buckets, keys in it

bool key_at_most(uvec4 key, uvec3 limit) {
    return key.w != 0u && (key.x != limit.x ? key.x < limit.x : key.y != limit.y ? key.y < limit.y : key.z <= limit.z);
}

uvec3 find_differing_bits(QuadArray keys, uvec2 share) {
    barrier();
    if (LANE < 3u) {
        differing_bits[LANE] = 0u;
        common_bits[LANE] = NONE;
    }
    barrier();
    uvec3 some = uvec3(0u);
    uvec3 every = uvec3(NONE);
    for (uint i = share.x; i < share.y; i++) {
        uvec4 key = keys.at[i];
        some |= key.w != 0u ? key.xyz : uvec3(0u);
        every &= key.w != 0u ? key.xyz : uvec3(NONE);
    }
    [[unroll]] for (int word = 0; word < 3; word++) {
        atomicOr(differing_bits[word], some[word]);
        atomicAnd(common_bits[word], every[word]);
    }
    barrier();
    return uvec3(differing_bits[0] & ~common_bits[0], differing_bits[1] & ~common_bits[1],
                 differing_bits[2] & ~common_bits[2]);
}

// A limit that exactly `wanted` of the `total` keys are at most. Without `wanted` the result means nothing.
uvec3 limit_of_lowest(QuadArray keys, uvec2 share, uint wanted, uint total) {
    if (wanted == 0u || wanted >= total)
        return uvec3(NONE);
    uvec3 undecided = find_differing_bits(keys, share);
    uvec3 limit = uvec3(common_bits[0], common_bits[1], common_bits[2]);
    while (wanted < total && undecided != uvec3(0u)) {
        uvec3 word = undecided.x != 0u ? uvec3(1, 0, 0) : undecided.y != 0u ? uvec3(0, 1, 0) : uvec3(0, 0, 1);
        uvec3 open = undecided * word;
        uint shift = uint(max(findMSB(open.x | open.y | open.z) - 7, 0));
        if (LANE < 256u)
            histogram[LANE] = 0u;
        barrier();
        for (uint i = share.x; i < share.y; i++) {
            uvec4 key = keys.at[i];
            uvec3 part = key.xyz * word;
            if (key.w != 0u && (key.xyz & ~undecided) == limit)
                atomicAdd(histogram[((part.x | part.y | part.z) >> shift) & 255u], 1u);
        }
        barrier();
        uint here = LANE < 256u ? histogram[LANE] : 0u;
        uint below = group_prefix(here, total);
        if (below < wanted && wanted <= below + here)
            chosen_bucket = uvec3(LANE, below, here);
        barrier();
        limit |= word * (chosen_bucket.x << shift);
        undecided &= ~(word * (255u << shift));
        wanted -= chosen_bucket.y;
        total = chosen_bucket.z;
    }
    return limit | undecided;
}
