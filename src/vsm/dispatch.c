#include "vsm/dispatch.h"

#include "base/memory.h"
#include "vsm/frame.h"
#include "vsm/units.h"

#include <assert.h>
#include <string.h>

void dispatch_add(Frame *frame, const Pass *pass, Dispatch dispatch) {
    if (!dispatch.indirect.handle && (!dispatch.columns || !dispatch.rows))
        return;
    dispatch.pass = pass;
    uint32_t rules = frame->targets[pass->set->index].block.configurations->rules.flags;
    if (pass->follows_masks)
        dispatch.variant |=
            flag_if(rules & RULE_ALPHA_MASKS, VARIANT_MASKS) | flag_if(rules & RULE_PLAIN_MASKS, VARIANT_PLAIN_MASKS);
    if (!dispatch.list) {
        dispatch.list = frame->all_configurations;
        dispatch.configurations = dispatch.once || pass->once ? 1 : configuration_count(pass->set);
    }
    if (!dispatch.own_uniforms && pass->own_uniforms)
        dispatch.own_uniforms = *pass->own_uniforms;
    arrput(frame->dispatches, dispatch);
}

void dispatch_add_for_active(Frame *frame, const Pass *pass, Dispatch dispatch, Active active, uint32_t number) {
    ActiveSet *set = active.upload.host;
    if (set && dispatch.columns && dispatch.rows) {
        assert(dispatch.columns <= MAX_GROUPS && number < MAX_MARKED_GRIDS);
        set->dispatches[number] = (uvec4){dispatch.columns, dispatch.rows, configuration_count(pass->set), 0};
        dispatch.indirect =
            gpu_place_after(active.upload.place, offsetof(ActiveSet, dispatches) + number * sizeof(uvec4));
        dispatch.list = active.upload.place.address + offsetof(ActiveSet, members);
    }
    dispatch_add(frame, pass, dispatch);
}

static bool can_be_one(const Dispatch *a, const Dispatch *b) {
    return a->code.words == b->code.words && a->variant == b->variant && a->index == b->index;
}

void dispatch_add_grouped(Frame *frame, const Pass *pass, const Dispatch *each) {
    uint32_t count = configuration_count(pass->set);
    bool taken[MAX_CONFIGURATIONS] = {false};
    for (uint32_t first = 0; first < count; first++) {
        Dispatch dispatch = each[first];
        uint32_t members[MAX_CONFIGURATIONS];
        for (uint32_t i = first; i < count; i++) {
            if (taken[i] || !each[i].columns || !can_be_one(&each[i], &each[first]))
                continue;
            taken[i] = true;
            members[dispatch.configurations++] = i;
            dispatch.columns = MAX(dispatch.columns, each[i].columns);
            dispatch.rows = MAX(dispatch.rows, each[i].rows);
            dispatch.own_uniforms = each[i].own_uniforms;
            dispatch.after_barrier |= each[i].after_barrier;
        }
        if (!dispatch.configurations)
            continue;
        uint32_t list = gpu_batch_uniforms(frame->batch, members, dispatch.configurations * sizeof *members);
        dispatch.list = gpu_batch_uniforms_address(frame->batch, list);
        dispatch_add(frame, pass, dispatch);
    }
}

uint32_t largest_count(const Frame *frame, const Pass *pass, size_t offset) {
    const char *block = (const char *)&frame->targets[pass->set->index].block;
    uint32_t copies = offset < offsetof(UniformBlock, configurations) ? 1 : configuration_count(pass->set);
    uint32_t largest = 0;
    for (uint32_t i = 0; i < copies; i++)
        largest = MAX(largest, *(const uint32_t *)(block + offset + i * sizeof(Uniforms)));
    return largest;
}

static bool has_rules(const Frame *frame, const Pass *pass) {
    const Uniforms *uniforms = frame->targets[pass->set->index].block.configurations;
    for (uint32_t i = 0; i < configuration_count(pass->set); i++)
        if ((uniforms[i].rules.flags & (pass->rules | pass->without_rules)) == pass->rules)
            return true;
    return false;
}

static Dispatch for_queue(const Frame *frame, const Pass *pass) {
    const TargetFrame *target = &frame->targets[pass->set->index];
    uint64_t queue = pass->size.queue;
    if (!queues_are_indirect(&pass->set->queues))
        return (Dispatch){.columns = queues_guess_groups(&pass->set->queues, pass->size.queue),
                          .rows = 1,
                          .variant = VARIANT_GUESSED};
    return (Dispatch){.indirect = gpu_place_after(target->dispatches.place, queue * sizeof(uvec4)),
                      .variant = flag_if(configuration_count(pass->set) > 1, VARIANT_QUEUED),
                      .list = pass->set->queues.rows.address + queue * MAX_GROUPS * sizeof(uint)};
}

void dispatch_add_all(Frame *frame, const Pass *pass) {
    const PassSize *size = &pass->size;
    if (!has_rules(frame, pass) || (pass->has_work && !pass->has_work(pass, frame)))
        return;
    if (size->source == SIZE_FROM_CALLBACK) {
        pass->add_dispatches(pass, frame);
    } else if (size->source == SIZE_FROM_QUEUE) {
        dispatch_add(frame, pass, for_queue(frame, pass));
    } else if (size->source == SIZE_ONE_GROUP) {
        dispatch_add(frame, pass, (Dispatch){.columns = 1, .rows = 1});
    } else {
        uint32_t columns =
            groups_for(largest_count(frame, pass, size->items_at), size->thread_each ? pass->threads : 1);
        dispatch_add(frame, pass, (Dispatch){.columns = columns, .rows = 1});
    }
}
