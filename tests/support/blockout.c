#include "support/blockout.h"

#include "base/file.h"

static const char *last_output;

// Appends the bytes to the buffer, and a view and an accessor for them.
static void add_accessor(char **buffer, const char **views, const char **accessors, const void *bytes, size_t size,
                         const char *fields) {
    size_t index = 0;
    for (const char *c = *views; *c; c++)
        index += *c == '{';
    *views =
        textf("%s%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu}", *views, index ? "," : "", arrlenu(*buffer), size);
    *accessors = textf("%s%s{'bufferView':%zu,%s}", *accessors, index ? "," : "", index, fields);
    memcpy(arraddnptr(*buffer, size), bytes, size);
}

// Returns the glTF's members that describe the buffer.
static const char *write_buffer(const char *name) {
    char *buffer = NULL;
    const char *views = "";
    const char *accessors = "";
    for (Shape shape = SHAPE_BOX; shape <= SHAPE_SPHERE; shape++) {
        Mesh *mesh = mesh_from_shape(shape);
        add_accessor(&buffer, &views, &accessors, mesh->positions, mesh->vertex_count * sizeof(vec3),
                     textf("'componentType':5126,'type':'VEC3','count':%u", mesh->vertex_count));
        add_accessor(&buffer, &views, &accessors, mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]),
                     textf("'componentType':5125,'type':'SCALAR','count':%u", 3 * mesh->triangle_count));
        mesh_free(mesh);
    }
    add_accessor(&buffer, &views, &accessors, (float[]){0, 2}, 8, "'componentType':5126,'type':'SCALAR','count':2");
    add_accessor(&buffer, &views, &accessors, (float[]){0, 0, 0, 4, 0, 0}, 24,
                 "'componentType':5126,'type':'VEC3','count':2");
    char *path = path_beside(name, "../shapes.bin");
    scratch_bytes(path, buffer, arrlenu(buffer));
    const char *members =
        textf("'buffers':[{'uri':'../shapes.bin','byteLength':%zu}],'bufferViews':[%s],'accessors':[%s]",
              arrlenu(buffer), views, accessors);
    free(path);
    arrfree(buffer);
    return members;
}

const char *blockout(const char *name, const char *roots, const char *nodes, const char *animations) {
    return quoted_file(
        name, textf("{'asset':{'version':'2.0'},'scenes':[{'nodes':[%s]}],'nodes':[%s],'animations':[%s],%s,"
                    "'meshes':[{'name':'cube','primitives':[{'attributes':{'POSITION':0},'indices':1}]},"
                    "{'name':'square','primitives':[{'attributes':{'POSITION':2},'indices':3}]},"
                    "{'name':'ball','primitives':[{'attributes':{'POSITION':4},'indices':5}]}],"
                    "'cameras':[{'type':'orthographic','orthographic':{'xmag':3,'ymag':2,'znear':0.5,'zfar':99}}],"
                    "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}}}",
                    roots, nodes, animations ? animations : "", write_buffer(name)));
}

const Scene *play_imported(const char *model, const char *options) {
    last_output = shell_ok("cd $SCRATCH && vsmsim import '%s' -o imported.jsonl %s 2>&1", model, options);
    return play_with((PlaybackOptions){scratch_path("imported.jsonl"), .without_clusters = true});
}

const char *import_output(void) {
    return last_output;
}
