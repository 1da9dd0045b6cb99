#include "support/random_models.h"

#include "support/blockout.h"
#include "support/gltf_files.h"

#include <stb/stb_image_write.h>

// Enough triangles for several clusters and levels.
enum { SIDE = 13, VERTICES = SIDE * SIDE, QUADS = (SIDE - 1) * (SIDE - 1), MASK_SIDE = 16 };

// Accessors 0 to 5: a crumpled sheet that leans back, its uvs, joints, weights, morph target and indices.
static void add_sheet(GltfFile *file) {
    float positions[VERTICES][3], uvs[VERTICES][2], weights[VERTICES][4], bulges[VERTICES][3];
    uint8_t joints[VERTICES][4];
    uint16_t indices[QUADS][6];
    for (int i = 0, quad = 0; i < VERTICES; i++) {
        int column = i % SIDE, row = i / SIDE;
        float u = (float)column / (SIDE - 1), v = (float)row / (SIDE - 1);
        memcpy(positions[i], (float[]){u - 0.5F, v, (float)(i * i % 7) * 0.02F - v}, sizeof *positions);
        memcpy(uvs[i], (float[]){2 * u, 2 * v}, sizeof *uvs);
        memcpy(joints[i], (uint8_t[]){0, 1, 0, 0}, sizeof *joints);
        memcpy(weights[i], (float[]){1 - v, v, 0, 0}, sizeof *weights);
        memcpy(bulges[i], (float[]){0, u * v, 4 * u * (1 - u)}, sizeof *bulges);
        if (column + 1 < SIDE && row + 1 < SIDE)
            memcpy(indices[quad++], (uint16_t[]){i, i + 1, i + SIDE, i + 1, i + SIDE + 1, i + SIDE}, sizeof *indices);
    }
    gltf_add_floats(file, "VEC3", 3, *positions, sizeof positions);
    gltf_add_floats(file, "VEC2", 2, *uvs, sizeof uvs);
    gltf_add(file, textf("'componentType':5121,'type':'VEC4','count':%d", VERTICES), joints, sizeof joints);
    gltf_add_floats(file, "VEC4", 4, *weights, sizeof weights);
    gltf_add_floats(file, "VEC3", 3, *bulges, sizeof bulges);
    gltf_add_indices(file, *indices, sizeof indices);
}

// Accessor 6 holds times, and 7 to 10 the translations, rotations, morph weights and visibility at those.
static void add_keys(GltfFile *file) {
    ADD_SCALARS(file, 0, 0.5F, 1, 1.5F);
    ADD_VEC3S(file, 0, 0, 0, 2, 0, 1, 2, 0, 1, -1, 1, 0);
    ADD_VEC4S(file, 0, 0, 0, 1, 0, 0, 0.6F, 0.8F, 0.8F, 0, 0, 0.6F, 0, 0, 0, 1);
    ADD_SCALARS(file, 0, 1, -0.5F, 0);
    gltf_add(file, "'componentType':5121,'type':'SCALAR','count':4", (uint8_t[]){1, 0, 1, 1}, 4);
}

#define TEXTURED "'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}"
#define MOVES(sampler, node, path) "{'sampler':" #sampler ",'target':{'node':" #node ",'path':'" #path "'}}"

// Meshes 0 to 3 stand still and have the materials of those numbers. 4 is the flag, and 5 the sail.
static const char *meshes(void) {
    const char *sheet = "{'primitives':[{'indices':5,'attributes':{'POSITION':0,'TEXCOORD_0':1";
    const char *morphed = "'targets':[{'POSITION':4}]", *still = "";
    for (int material = 0; material < 4; material++)
        still = textf("%s%s},'material':%d}]},", still, sheet, material);
    return textf("'images':[{'uri':'mask.png'}],'textures':[{'source':0}],"
                 "'materials':[{'alphaMode':'MASK','doubleSided':true," TEXTURED "},{'alphaMode':'BLEND'," TEXTURED "},"
                 "{},{'extensions':{'KHR_materials_transmission':{'transmissionFactor':1}}}],"
                 "'meshes':[%s%s,'JOINTS_0':2,'WEIGHTS_0':3},'material':0,%s}]},%s},'material':2,%s}]}]",
                 still, sheet, morphed, sheet, morphed);
}

static const char *clips(const char *slide, const char *bend) {
    const char *samplers = "'samplers':[{'input':6,'output':7},{'input':6,'output':8},{'input':6,'output':9},"
                           "{'input':6,'output':10,'interpolation':'STEP'}]";
    return textf("'animations':[{'name':'slide',%s,'channels':[%s]},{'name':'bend',%s,'channels':[%s]}]", samplers,
                 slide, samplers, bend);
}

static void write_model(const char *name, const char *members) {
    GltfFile file = {0};
    add_sheet(&file);
    add_keys(&file);
    gltf_write_as(&file, textf("random/%s", name), textf("%s,%s", meshes(), members));
}

static void write_mask(void) {
    uint8_t texels[MASK_SIDE * MASK_SIDE][4] = {0};
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i][3] = (i % MASK_SIDE / 2 + i / MASK_SIDE / 3) % 3 ? UINT8_MAX : 0;
    stbi_write_png(scratch_path("random/mask.png"), MASK_SIDE, MASK_SIDE, 4, texels, 0);
}

// The flag and its two joints.
#define FLAG_NODES "'skins':[{'joints':[1,2]}],'nodes':[{'name':'flag','mesh':4,'skin':0},{'children':[2]},{}"
#define FLAG_BENDS MOVES(1, 2, rotation) "," MOVES(2, 0, weights)

static void write_level(void) {
    const char *nodes = FLAG_NODES
        ",{'name':'cart','mesh':2,'children':[4]},"
        "{'name':'lamp','translation':[0,3,0],'rotation':[-0.6,0,0,0.8],"
        "'extensions':{'KHR_lights_punctual':{'light':0}}},"
        "{'name':'eye','camera':0,'translation':[0,4,7],'rotation':[-0.28,0,0,0.96]},"
        "{'name':'hedge','mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':7}}}},"
        "{'name':'blinker','mesh':2,'translation':[-2,0,2],'extensions':{'KHR_node_visibility':{'visible':true}}}],"
        "'cameras':[{'type':'perspective','perspective':{'yfov':0.9,'znear':0.2}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','range':8,'spot':{}}]}}";
    const char *bend = FLAG_BENDS ",{'sampler':3,'target':{'path':'pointer','extensions':{'KHR_animation_pointer':"
                                  "{'pointer':'/nodes/7/extensions/KHR_node_visibility/visible'}}}}";
    write_model("level", textf("%s,%s", nodes, clips(MOVES(0, 3, translation), bend)));
}

void write_random_models(void) {
    if (file_exists(scratch_path("random/level.gltf")))
        return;
    blockout("random/rig.gltf", "0,1", "{" CUBE "},{" BALL ",'translation':[0,1,0]}", SLIDE("slide", 0));
    blockout("random/far.gltf", "0", "{" CUBE ",'scale':[1,2,1]}", SLIDE("slide", 0));
    write_mask();
    write_model("leaves", "'nodes':[{'mesh':0},{'mesh':1,'rotation':[0,0.6,0,0.8]},{'mesh':2,'scale':[0.2,1,1]},"
                          "{'mesh':3,'translation':[0,0.5,0]}]");
    write_model("flag", textf(FLAG_NODES "],%s", clips(MOVES(0, 2, translation), FLAG_BENDS)));
    write_model("sail", textf("'nodes':[{'mesh':5}],%s", clips(MOVES(0, 0, translation), MOVES(2, 0, weights))));
    write_level();
}
