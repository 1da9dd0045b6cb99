// Most threads of a subgroup add to the same sum, so one of them adds for all that have its lowest key. Returns what
// this thread is left to add. A key of NONE adds nothing.
uint pooled_amount(uint key, uint amount) {
    uint lowest = subgroupMin(key);
    uint total = subgroupAdd(key == lowest ? amount : 0u);
    uint first = subgroupMin(key == lowest ? gl_SubgroupInvocationID : NONE);
    return key == NONE ? 0u : key != lowest ? amount : gl_SubgroupInvocationID == first ? total : 0u;
}
