// The whole pipeline against fresh drawings. `make verify-random` tries many more seeds, and keeps the traces.
#include "features/policy/code.h"
#include "settings/names.h"
#include "support/played.h"
#include "support/random_trace.h"
#include "trace/reader.h"
#include "trace/values.h"

#define SEEDS 7

TEST(without_accepted_staleness_every_texel_is_fresh) {
    for (uint32_t seed = 1; seed <= SEEDS; seed++)
        assert_true(number_at(vsmsim_json("verify %s", random_trace(seed, true)), "stale_pixels") == 0);
}

TEST(all_other_staleness_has_a_reason) {
    double stale = 0;
    const char *reasons = "";
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        const cJSON *verdict = vsmsim_json("verify %s", random_trace(seed, false)), *total;
        stale += number_at(verdict, "stale_pixels");
        cJSON_ArrayForEach(total, json_at(verdict, "totals")) reasons =
            textf("%s %s", reasons, text_at(total, "reason"));
    }
    assert_true(stale > 0);
    assert_contains(reasons, "mesh_lod");
    assert_contains(reasons, "draw_distance");
}

// What a range of seeds has used.
typedef struct {
    char *text;
    FieldSet fields;
    bool ops[OP_COUNT];
    bool changed[SETTING_COUNT]; // by a `set` event
} Usage;

static void note_event(Usage *usage, const Event *event) {
    usage->ops[event->op] = true;
    usage->fields |= event->given;
    if (event->given & BIT(WPO))
        usage->fields |= event->instance.wind->given;
    if (event->given & BIT(DOF))
        usage->fields |= event->camera.dof->given;
    if (event->given & BIT(LODS) && event->arrays.lods.count > 0)
        usage->fields |= BIT(LOD_MESH) | BIT(SCREEN_SIZE);
    for (size_t i = 0; event->op == OP_SET && i < event->settings.count; i++) {
        SettingName name = setting_name_find(((const SettingText *)event->settings.items)[i].name);
        assert_true(name.kind == NAME_SETTING || name.kind == NAME_PARAMETER);
        usage->changed[name.id] = true;
    }
}

static const Usage *usage_of_seeds(void) {
    static Usage usage;
    if (usage.text)
        return &usage;
    size_t length;
    FILE *stream = open_text_stream(&usage.text, &length);
    for (uint32_t seed = 1; seed <= 120; seed++) {
        const char *path = random_trace_of_length(seed, false, 200);
        fputs(file_text(path), stream);
        TraceReader *reader = trace_reader_open(path, NULL, &(Error){0});
        assert_non_null(reader);
        for (List lines; (lines = trace_reader_next(reader)).count > 0;) {
            const TraceLine *first = lines.items;
            for (const TraceLine *line = first; line < first + lines.count; line++) {
                assert_null(line->fault);
                for (size_t i = 0; i < line->events.count; i++)
                    note_event(&usage, (const Event *)line->events.items + i);
            }
        }
        trace_reader_close(reader);
    }
    fclose(stream);
    return &usage;
}

static void assert_written(const char *part) {
    if (!strstr(usage_of_seeds()->text, part))
        fail_msg("no random trace has %s", part);
}

TEST(the_traces_use_every_op_field_and_named_value) {
    const Usage *usage = usage_of_seeds();
    for (Op op = 0; op < OP_COUNT; op++)
        assert_true(usage->ops[op]);
    for (FieldId id = 0; id < FIELD_COUNT; id++) {
        const Field *field = trace_field(id);
        // The fields of the header and of lines come last. Those of events share some names.
        assert_written(textf("\"%s\":", field->name));
        if (id < FIELD_FORMAT && !(usage->fields >> id & 1))
            fail_msg("no event has field %u, %s", id, field->name);
        for (const char *const *choice = field->choices; choice && *choice; choice++)
            assert_written(textf("\"%s\":\"%s\"", field->name, *choice));
    }
}

TEST(the_traces_change_every_setting_midway) {
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (!usage_of_seeds()->changed[id])
            fail_msg("no `set` event has %s", setting_table[id].name);
}

TEST(the_traces_use_every_shipped_policy_and_parameter) {
    size_t count;
    const ShippedPolicy *shipped = policies_shipped(&count);
    for (const ShippedPolicy *policy = shipped; policy < shipped + count; policy++) {
        const char *setting = setting_table[policy_setting(policy->kind)].name;
        assert_written(textf("\"%s\":\"%s\"", setting, policy->name));
        PolicyTraits traits = policy_traits(policy->code);
        for (size_t i = 0; i < traits.parameter_count; i++)
            assert_written(textf("\"%s.%s\":", setting, traits.parameters[i].name));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_accepted_staleness_every_texel_is_fresh),
        cmocka_unit_test(all_other_staleness_has_a_reason),
        cmocka_unit_test(the_traces_use_every_op_field_and_named_value),
        cmocka_unit_test(the_traces_change_every_setting_midway),
        cmocka_unit_test(the_traces_use_every_shipped_policy_and_parameter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
