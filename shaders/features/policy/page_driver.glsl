// Calls an eviction or invalidation policy's functions, with a thread for each slot of the pool.

uint policy_rank(Page page, float absent) {
    return 0u;
}

uint policy_schedule(Page page, float absent) {
    return REDRAW_NOW;
}

void policy_on_allocate(Page page, float absent) {
}
void policy_on_hit(Page page, float absent) {
}
void policy_on_evict(Page page, float absent) {
}
void policy_on_drop(Page page, float absent) {
}

void policy_judge(uint slot) {
    PageFacts facts = policy_uniforms.facts.at[slot].page;
    Page page = policy_page(facts, slot, policy_uniforms.states.at[slot]);
    uint decision = 0u;
    if (POLICY_PHASE == POLICY_PHASE_RANK && policy_has(facts, FACT_RESIDENT))
        decision = policy_rank(page, 0u);
    if (POLICY_PHASE == POLICY_PHASE_SCHEDULE && policy_has(facts, FACT_STATIC_INVALID | FACT_DYNAMIC_INVALID))
        decision = policy_schedule(page, 0u);
    policy_uniforms.decisions.at[slot * policy_uniforms.decision_stride] = decision;
    policy_uniforms.states.at[slot] = page.state;
}

void policy_call_hooks(uint slot) {
    SlotFacts facts = policy_uniforms.facts.at[slot];
    bool remembers = policy_uniforms.has_memories != 0u;
    Page page = policy_page(facts.page, slot, policy_uniforms.states.at[slot]);
    Page gone = policy_page(facts.gone, slot, page.state);
    if (policy_has(facts.gone, FACT_DROPPED))
        policy_on_drop(gone, 0u);
    if (policy_has(facts.gone, FACT_EVICTED)) {
        policy_on_evict(gone, 0u);
        if (remembers)
            policy_uniforms.memories.at[facts.gone.entry] = gone.memory;
    }
    if (policy_has(facts.page, FACT_HIT))
        policy_on_hit(page, 0u);
    if (policy_has(facts.page, FACT_ALLOCATED)) {
        page.state = uvec4(0u);
        if (remembers && page.returned)
            page.memory = policy_uniforms.memories.at[facts.page.entry];
        policy_on_allocate(page, 0u);
    }
    policy_uniforms.states.at[slot] = page.state;
}

void main() {
    frame = Frame(policy_uniforms.tick, policy_uniforms.slot_count, policy_uniforms.cut != 0u, policy_uniforms.camera,
                  policy_uniforms.forward);
    uint slot = gl_GlobalInvocationID.x;
    bool working = !is_after_halt(policy_step, policy_uniforms.halt.at[0]) &&
                   !is_after_halt(policy_step, policy_uniforms.halt.at[1]);
    if (POLICY_PHASE == POLICY_PHASE_FRAME)
        policy_start_frame(working);
    else if (!working || slot >= policy_uniforms.slot_count)
        return;
    else if (POLICY_PHASE == POLICY_PHASE_HOOKS)
        policy_call_hooks(slot);
    else
        policy_judge(slot);
}
