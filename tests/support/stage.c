#include "support/stage.h"

static FILE *trace_stream;
static char *trace_text;
static size_t trace_length;

void trace_begin(int width, int height) {
    trace_stream = open_text_stream(&trace_text, &trace_length);
    fprintf(trace_stream, "{'format':'vsmsim-trace','version':1,'resolution':[%d,%d]}\n", width, height);
    trace_add(0, BOX_MESH ",{'op':'mesh','id':'plane','shape':'plane'},{'op':'mesh','id':'sphere','shape':'sphere'}");
}

void trace_add(int frame, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *events;
    int length = vasprintf(&events, format, arguments);
    va_end(arguments);
    assert_true(length >= 0);
    length -= length && events[length - 1] == ',';
    fprintf(trace_stream, "{'frame':%d,'events':[%.*s]}\n", frame, length, events);
    free(events);
}

const char *joined_texts(const char *const *texts) {
    const char *joined = "";
    while (*texts)
        joined = textf("%s%s", joined, *texts++);
    return joined;
}

const char *trace_end(int last_frame) {
    static int written;
    fprintf(trace_stream, "{'frame':%d}\n", last_frame);
    fclose(trace_stream);
    const char *path = quoted_file(textf("trace%d.jsonl", written++), trace_text);
    free(trace_text);
    return path;
}

double random_between(uint64_t *seed, double low, double high) {
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return low + (high - low) * ldexp((double)(*seed >> 11), -53);
}

int random_below(uint64_t *seed, int end) {
    return (int)random_between(seed, 0, end);
}

uint32_t murmur_mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return x ^ x >> 16;
}

void trace_add_clutter(uint64_t seed, int count, Vec3 center, double reach, const char *fields) {
    for (int i = 0; i < count; i++) {
        double n[10];
        for (size_t j = 0; j < COUNT_OF(n); j++)
            n[j] = random_between(&seed, -1, 1);
        trace_add(0,
                  "{'op':'add','id':%d,'mesh':'%s','position':[%.4f,%.4f,%.4f],'scale':[%.3f,%.3f,%.3f],"
                  "'rotation':[%.3f,%.3f,%.3f,%.3f],%s}",
                  i, i % 4 ? "box" : "sphere", center.x + n[0] * reach, center.y + 1.5 + n[1] * 1.5,
                  center.z + n[2] * reach, (1 + n[3] * 0.8) * (i % 3 ? 1 : -1), 1 + n[4] * 0.8, 1 + n[5] * 0.8, n[6],
                  n[7], n[8], n[9],
                  fields      ? fields
                  : i % 5 < 2 ? "'nanite':false"
                              : "'nanite':true");
    }
}

void trace_add_mesh(const char *id, Outline *outline, bool two_sided) {
    fprintf(trace_stream, "{'frame':0,'events':[{'op':'mesh','id':'%s','two_sided':%s,'positions':[", id,
            two_sided ? "true" : "false");
    for (size_t i = 0; i < arrlenu(outline->positions); i++)
        fprintf(trace_stream, "%s%.9g,%.9g,%.9g", i ? "," : "", outline->positions[i].x, outline->positions[i].y,
                outline->positions[i].z);
    fputs("],'indices':[", trace_stream);
    for (size_t i = 0; i < arrlenu(outline->indices); i++)
        fprintf(trace_stream, "%s%d", i ? "," : "", outline->indices[i]);
    fputs("]}]}\n", trace_stream);
    arrfree(outline->positions);
    arrfree(outline->indices);
}

void outline_add_quad(Outline *outline, int a, int b, int c, int d) {
    const int triangles[2][3] = {{a, b, c}, {a, c, d}};
    for (int i = 0; i < 2; i++) {
        const int *corners = triangles[i];
        if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
            memcpy(arraddnptr(outline->indices, 3), corners, sizeof triangles[i]);
    }
}
