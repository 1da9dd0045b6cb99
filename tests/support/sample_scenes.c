#include "support/sample_scenes.h"

#include "support/gltf_files.h"

#include <limits.h>
#include <stb/stb_image_write.h>

void write_masked_card(GltfWrap wrap_u, GltfWrap wrap_v) {
    uint64_t seed = 6;
    uint8_t pixels[15][4] = {0};
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        pixels[i][3] = (uint8_t)random_below(&seed, 256);
    stbi_write_png(scratch_path("mask.png"), 5, 3, 4, pixels, 0);
    GltfFile file = {0};
    ADD_VEC3S(&file, -1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1);
    ADD_FLOATS(&file, "VEC2", 2, -1.3F, -1.3F, -1.3F, 2.1F, 2.1F, 2.1F, 2.1F, -1.3F);
    ADD_INDICES(&file, 0, 1, 2, 0, 2, 3);
    gltf_write(&file, textf("'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':2,"
                            "'material':0}]}],'nodes':[{'mesh':0}],'images':[{'uri':'mask.png'}],"
                            "'samplers':[{'wrapS':%d,'wrapT':%d}],'textures':[{'source':0,'sampler':0}],"
                            "'materials':[{'alphaMode':'MASK','doubleSided':true,"
                            "'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}]",
                            wrap_u, wrap_v));
}

const char *figure_mesh(void) {
    char path[PATH_MAX];
    assert_non_null(realpath("traces/double-shadow/figure.gltf", path));
    return textf("{'op':'mesh','id':'figure','file':'%s'},", path);
}

const char *busy_trace(void) {
    enum { CLUTTER = 240 };
    write_masked_card(REPEAT, MIRRORED_REPEAT);
    trace_begin(160, 90);
    trace_add_clutter(7, CLUTTER, (Vec3){0}, 14, NULL);
    trace_at(0, MODEL, figure_mesh(), GROUND, SUN, ONLOOKER,
             ADD("roof", "box", "'position':[-4,5,-2],'scale':[9,0.2,9]"),
             ADD("cart", "box", "'position':[4,4,0],'scale':[5,0.2,5]"),
             ADD("walker", "figure", "'position':[1,0,5],'animation':'pace'"),
             ADD("boulder", "sphere", "'position':[5,1,-3],'nanite':false,'auto_lods':true"),
             ADD("sign", "box", "'position':[-1,1,4],'nanite':false,'draw_distance':9"),
             ADD("post", "box", "'position':[7,1,-4],'draw_distance':9"),
             ADD("pond", "plane", "'position':[-3,0.2,4],'scale':4,'surface':'water'"),
             LIGHT("spot", "spot", "'position':[0,9,0],'direction':[0,-1,-0.1],'range':16"),
             LIGHT("point", "point", "'position':[3,2,3],'range':5"),
             LIGHT("rect", "rect", "'position':[-5,2,0],'direction':[1,-1,0],'range':6"),
             LIGHT("far", "point", "'position':[0,2,-90],'range':4"));
    for (int i = 0; i < 40; i++)
        trace_add(0, ADD("leaf%d", "model", "'position':[%d,3.%d,%d],'scale':0.4,'nanite':%s,'wpo':{'amplitude':0.3}"),
                  i, i % 8 - 4, i, i / 8, i % 2 ? "true" : "false");
    uint64_t seed = 1;
    for (int frame = 2; frame < 8; frame++) {
        for (int id = frame; id < CLUTTER; id += 4)
            trace_add(frame, UPDATE("%d", "'position':[%g,1,%g]"), id, random_between(&seed, -9, 9),
                      random_between(&seed, -9, 9));
        trace_add(frame, UPDATE("cart", "'position':[%d,4,0]"), 6 - frame);
        if (frame == 4)
            trace_at(frame, UPDATE("roof", "'position':[2,5,-6]"), CAMERA("'position':[9,3,-5],'cut':true"));
        if (frame >= 6)
            trace_add(frame, LIGHT("sun", "directional", "'direction':[0.4%d,-1,0.3]"), frame);
    }
    return trace_end(7);
}
