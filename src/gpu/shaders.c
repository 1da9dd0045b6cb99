#include "base/memory.h"
#include "gpu/kernel.h"

#include <string.h>

// Defines `shaders`, sorted by name.
#include "shader_table.inc"

const GpuShader *gpu_shaders(size_t *count) {
    *count = COUNT_OF(shaders);
    return shaders;
}

static int compare_name(const void *name, const void *shader) {
    return strcmp(name, ((const GpuShader *)shader)->name);
}

Spirv gpu_shader(const char *name) {
    const GpuShader *shader = bsearch(name, shaders, COUNT_OF(shaders), sizeof *shaders, compare_name);
    if (!shader)
        abort();
    return shader->code;
}
