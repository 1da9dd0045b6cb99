// The schema, the parser and the manual describe one format.
#include "support/played.h"

#define SCHEMA "schemas/trace.schema.json"
#define SAMPLE "tests/trace/every_field.jsonl"

// The numbers of the lines that the schema refuses, each followed by a space.
static const char *refused_lines(const char *path) {
    return shell_ok("zstdcat -f %s | /usr/bin/python3 tests/trace/refused_lines.py " SCHEMA, path);
}

TEST(every_field_is_in_the_schema_the_sample_and_the_manual) {
    static const char *const names[] = {
#define FIELD(symbol, name, ...) name,
#include "trace/fields.def"
#undef FIELD
    };
    const char *schema = file_text(SCHEMA), *sample = file_text(SAMPLE), *manual = file_text("docs/traces.md");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_contains(schema, textf("\"%s\":", names[i]));
        assert_contains(sample, textf("\"%s\":", names[i]));
        assert_contains(manual, textf("`%s`", names[i]));
    }
}

static void check_both_accept(const char *path) {
    assert_string_equal(refused_lines(path), "");
    assert_true(number_at(vsmsim_json("info %s", path), "frames") > 0);
}

TEST(the_projects_traces_conform) {
    check_both_accept(SAMPLE);
    shell_ok("grep '^{\"' docs/traces.md > $SCRATCH/manual.jsonl");
    check_both_accept(scratch_path("manual.jsonl"));
    assert_string_equal(refused_lines("$(find . -path './traces/*.jsonl' ! -name '*.stats.*') " SAMPLE), "");
}

TEST(a_benchmark_trace_conforms) {
    shell_ok("%s $SCRATCH arena city --frames 3 --scale 0.01", data_path("bench/make-traces"));
    check_both_accept(scratch_path("arena.jsonl"));
    check_both_accept(scratch_path("city.jsonl"));
}

TEST(both_refuse_the_same_mistakes) {
    static const char *const events[] = {
        "{'op':'ad','id':1,'mesh':'box'}",
        "{'op':'add','id':1}",
        "{'op':'add','id':1.5,'mesh':'box'}",
        "{'op':'add','id':1,'mesh':'box','fov':90}",
        "{'op':'add','id':1,'mesh':'box','position':[1,2]}",
        "{'op':'add','id':1,'mesh':'box','wpo':{'speed':1}}",
        "{'op':'add','id':1,'mesh':'box','scale':1,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]}",
        "{'op':'mesh','id':1,'shape':'box','file':'a.glb'}",
        "{'op':'mesh','id':1,'positions':[]}",
        "{'op':'remove'}",
        "{'op':'light','id':1,'type':'spot','direction':[0,0,0]}",
        "{'op':'light','id':1,'type':'spot','scale':2}",
        "{'op':'camera','view':4}",
        "{'op':'camera','fov':180}",
    };
    const char *lines = "", *numbers = "";
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        const char *line = textf(FRAME(0, BOX_MESH ",%s"), events[i]);
        assert_contains(fault_of(quoted_file("bad", textf(TRACE_HEADER "%s", line))), "bad:2: ");
        lines = textf("%s%s", lines, line);
        numbers = textf("%s%zu ", numbers, i + 1);
    }
    assert_string_equal(refused_lines(quoted_file("all", lines)), numbers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_is_in_the_schema_the_sample_and_the_manual),
        cmocka_unit_test(the_projects_traces_conform),
        cmocka_unit_test(a_benchmark_trace_conforms),
        cmocka_unit_test(both_refuse_the_same_mistakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
