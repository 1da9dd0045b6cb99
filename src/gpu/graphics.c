#include "gpu/graphics.h"

#include "base/memory.h"
#include "gpu/barrier.h"

struct GpuGraphics {
    Gpu *gpu;
    VkRect2D area;
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
    VkQueryPool fragments;
    VkPipeline pipelines[2]; // by whether they cull back faces
};

static void create_targets(GpuGraphics *graphics) {
    Gpu *gpu = graphics->gpu;
    VkRenderPassCreateInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS},
    };
    if (!GPU_CALL(gpu, vkCreateRenderPass, gpu->device, &pass, NULL, &graphics->render_pass))
        return;
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = graphics->render_pass,
                                           .width = graphics->area.extent.width,
                                           .height = graphics->area.extent.height,
                                           .layers = 1};
    VkQueryPoolCreateInfo query = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1};
    (void)(GPU_CALL(gpu, vkCreateFramebuffer, gpu->device, &framebuffer, NULL, &graphics->framebuffer) &&
           GPU_CALL(gpu, vkCreateQueryPool, gpu->device, &query, NULL, &graphics->fragments));
}

static void create_pipeline(GpuGraphics *graphics, const VkPipelineShaderStageCreateInfo stages[2], bool culls) {
    Gpu *gpu = graphics->gpu;
    float size = (float)graphics->area.extent.width;
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){.sType =
                                                          VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                 .viewportCount = 1,
                                                 .pViewports = &(VkViewport){0, 0, size, size, 0, 1},
                                                 .scissorCount = 1,
                                                 .pScissors = &graphics->area},
        .pRasterizationState = &(
            VkPipelineRasterizationStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                    .cullMode = culls ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE,
                                                    .frontFace = VK_FRONT_FACE_CLOCKWISE,
                                                    .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .layout = gpu->pipeline_layout,
        .renderPass = graphics->render_pass,
    };
    (void)GPU_CALL(gpu, vkCreateGraphicsPipelines, gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                   &graphics->pipelines[culls]);
}

GpuGraphics *gpu_graphics_create(Gpu *gpu, GpuGraphicsOptions options) {
    GpuGraphics *graphics = NEW(GpuGraphics);
    *graphics = (GpuGraphics){.gpu = gpu, .area.extent = {options.size, options.size}};
    if (!gpu->info.has_graphics && !gpu_failed(gpu))
        error_set(&gpu->failure, STATUS_SYSTEM_FAILED, "%s cannot run the hardware rasterizer", gpu->info.name);
    create_targets(graphics);
    VkSpecializationInfo constants = {2, (VkSpecializationMapEntry[]){{0, 0, 4}, {2, 4, 4}}, 8,
                                      (uint32_t[]){options.variant, gpu_heaps_read(&gpu->heaps)}};
    VkPipelineShaderStageCreateInfo stages[2];
    for (int i = 0; i < 2; i++)
        stages[i] = (VkPipelineShaderStageCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT,
            .module = gpu_exact_module(gpu, gpu_shader(i ? options.fragment_shader : options.vertex_shader)),
            .pName = "main",
            .pSpecializationInfo = &constants};
    for (int i = 0; i < 2; i++)
        create_pipeline(graphics, stages, i);
    for (int i = 0; i < 2; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    return graphics;
}

void gpu_graphics_free(GpuGraphics *graphics) {
    if (!graphics)
        return;
    VkDevice device = graphics->gpu->device;
    for (int i = 0; i < 2; i++)
        vkDestroyPipeline(device, graphics->pipelines[i], NULL);
    vkDestroyQueryPool(device, graphics->fragments, NULL);
    vkDestroyFramebuffer(device, graphics->framebuffer, NULL);
    vkDestroyRenderPass(device, graphics->render_pass, NULL);
    free(graphics);
}

void gpu_graphics_begin(const GpuGraphics *graphics, GpuBatch *batch) {
    VkCommandBuffer commands = gpu_batch_commands(batch, VK_PIPELINE_BIND_POINT_GRAPHICS);
    if (!commands)
        return;
    VkRenderPassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = graphics->render_pass,
                                  .framebuffer = graphics->framebuffer,
                                  .renderArea = graphics->area};
    vkCmdResetQueryPool(commands, graphics->fragments, 0, 1);
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    // lavapipe 22.3 crashes if a query begins before any pipeline is bound.
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, graphics->pipelines[0]);
    vkCmdBeginQuery(commands, graphics->fragments, 0, VK_QUERY_CONTROL_PRECISE_BIT);
}

void gpu_graphics_draw(const GpuGraphics *graphics, GpuBatch *batch, bool cull_back_faces, GpuPlace draw) {
    VkCommandBuffer commands = gpu_batch_commands(batch, VK_PIPELINE_BIND_POINT_GRAPHICS);
    if (!commands)
        return;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, graphics->pipelines[cull_back_faces]);
    vkCmdDrawIndirect(commands, draw.handle, draw.offset, 1, 0);
}

void gpu_graphics_end(const GpuGraphics *graphics, GpuBatch *batch, GpuPlace count) {
    VkCommandBuffer commands = gpu_batch_commands(batch, VK_PIPELINE_BIND_POINT_GRAPHICS);
    if (!commands)
        return;
    vkCmdEndQuery(commands, graphics->fragments, 0);
    vkCmdEndRenderPass(commands);
    // The copy is a transfer, into a buffer that earlier commands read.
    gpu_record_barrier(commands);
    vkCmdCopyQueryPoolResults(commands, graphics->fragments, 0, 1, count.handle, count.offset, sizeof(uint64_t),
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}
