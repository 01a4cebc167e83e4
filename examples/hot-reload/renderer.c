#include "renderer.h"

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define MUST(call) must(call, #call)
#define INFO(Type, TYPE, ...) &(Type){.sType = VK_STRUCTURE_TYPE_##TYPE, __VA_ARGS__}

static const VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
static const VkRect2D area = {{0, 0}, {FRAME_SIZE, FRAME_SIZE}};
static const VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static VkPhysicalDevice gpu;
static VkDevice device;
static VkQueue queue;
static VkCommandBuffer commands;
static VkImage image;
static VkImageView view;
static VkBuffer readback;
static void *pixels;
static VkPipelineLayout layout;
static VkShaderModule shaders[2];
static VkPipeline pipeline;

static void must(VkResult result, const char *call) {
    if (result >= VK_SUCCESS) return;
    fprintf(stderr, "%.40s... failed with %d\n", call, result);
    exit(1);
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(gpu, &kinds);
    uint32_t kind = 0;
    while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & flags) != flags) kind++;
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size, .memoryTypeIndex = kind), NULL, &memory));
    return memory;
}

/* Takes the first device, and its first queue family, which in practice does graphics. */
static void open_device(void) {
    VkInstance instance;
    MUST(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
        .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3)), NULL, &instance));
    uint32_t count = 1;
    MUST(vkEnumeratePhysicalDevices(instance, &count, &gpu));
    must(count ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED, "finding a Vulkan device");
    MUST(vkCreateDevice(gpu, INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO,
        .pNext = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .dynamicRendering = VK_TRUE),
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1})),
        NULL, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);

    VkCommandPool pool;
    MUST(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT), NULL, &pool));
    MUST(vkAllocateCommandBuffers(device, INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool, .commandBufferCount = 1), &commands));
}

void renderer_start(void) {
    open_device();
    VkMemoryRequirements needs;
    MUST(vkCreateImage(device, INFO(VkImageCreateInfo, IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D, .format = format, .extent = {FRAME_SIZE, FRAME_SIZE, 1},
        .mipLevels = 1, .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT), NULL, &image));
    vkGetImageMemoryRequirements(device, image, &needs);
    MUST(vkBindImageMemory(device, image, allocate(needs, 0), 0));
    MUST(vkCreateImageView(device, INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO,
        .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format, .subresourceRange = whole), NULL, &view));

    MUST(vkCreateBuffer(device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO,
        .size = 4 * FRAME_SIZE * FRAME_SIZE, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT), NULL, &readback));
    vkGetBufferMemoryRequirements(device, readback, &needs);
    VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    MUST(vkBindBufferMemory(device, readback, memory, 0));
    MUST(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &pixels));
    MUST(vkCreatePipelineLayout(device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .flags = 0), NULL, &layout));
}

/* No frame is in flight here. An engine would keep the old pipeline until its frames are done. */
void renderer_set_shader(stage which, const uint32_t *code, size_t size) {
    vkDestroyShaderModule(device, shaders[which], NULL);
    MUST(vkCreateShaderModule(device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO,
        .codeSize = size, .pCode = code), NULL, &shaders[which]));
    if (!shaders[VERTEX] || !shaders[FRAGMENT]) return;

    VkPipelineShaderStageCreateInfo stages[2];
    for (int i = 0; i < 2; i++) {
        stages[i] = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .module = shaders[i], .pName = "main",
            .stage = i == VERTEX ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_FRAGMENT_BIT);
    }
    vkDestroyPipeline(device, pipeline, NULL);
    MUST(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO,
            .colorAttachmentCount = 1, .pColorAttachmentFormats = &format),
        .stageCount = 2, .pStages = stages, .layout = layout,
        .pVertexInputState = INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, .flags = 0),
        .pInputAssemblyState = INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1, .pViewports = &(VkViewport){0, 0, FRAME_SIZE, FRAME_SIZE, 0, 1}, .scissorCount = 1, .pScissors = &area),
        .pRasterizationState = INFO(VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
        .pMultisampleState = INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        .pColorBlendState = INFO(VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1, .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf})),
        NULL, &pipeline));
}

static void barrier(VkImageLayout from, VkImageLayout to) {
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
        1, INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = any, .dstAccessMask = any), 0, NULL,
        1, INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .srcAccessMask = any, .dstAccessMask = any,
            .oldLayout = from, .newLayout = to, .image = image, .subresourceRange = whole));
}

const uint8_t *renderer_draw(void) {
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    if (!pipeline) return NULL;
    MUST(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
    barrier(VK_IMAGE_LAYOUT_UNDEFINED, general);
    vkCmdBeginRendering(commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea = area, .layerCount = 1, .colorAttachmentCount = 1,
        .pColorAttachments = INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO,
            .imageView = view, .imageLayout = general, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR)));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    barrier(general, general);
    vkCmdCopyImageToBuffer(commands, image, general, readback, 1, &(VkBufferImageCopy){
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {FRAME_SIZE, FRAME_SIZE, 1}});
    barrier(general, general);
    MUST(vkEndCommandBuffer(commands));
    MUST(vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(queue));
    return pixels;
}
