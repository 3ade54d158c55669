#ifdef USE_VOLK
#define VOLK_IMPLEMENTATION
#endif
#include "device.hpp"

#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>

int Device::validation_messages = 0;

#ifdef __SANITIZE_ADDRESS__
// The validation layer 1.3.239 leaks some of its own state.
extern "C" const char *__lsan_default_suppressions() {
    return "leak:libVkLayer_khronos_validation";
}
#endif

void check(VkResult result) {
    if (result != VK_SUCCESS) throw std::runtime_error("Vulkan failed with " + std::to_string(result));
}

namespace {

VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                      const VkDebugUtilsMessengerCallbackDataEXT *data, void *) {
    std::fprintf(stderr, "%s\n", data->pMessage);
    Device::validation_messages++;
    return VK_FALSE;
}

template <class T, class Call> std::vector<T> enumerate(Call call) {
    uint32_t count = 0;
    call(&count, nullptr);
    std::vector<T> all(count);
    call(&count, all.data());
    return all;
}

bool has(const std::vector<VkExtensionProperties> &extensions, const std::string &name) {
    for (const auto &extension : extensions) {
        if (name == extension.extensionName) return true;
    }
    return false;
}

} // namespace

Device::Device(VkExtent2D size, bool validate) : extent(size) {
    create_instance(validate);
    create_device();
    create_pass();
    pixels = buffer(nullptr, size_t{4} * size.width * size.height, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
}

Device::~Device() {
    vkDeviceWaitIdle(handle);
    for (; !cleanups.empty(); cleanups.pop_back()) cleanups.back()();
    vkDestroyDevice(handle, nullptr);
    if (messenger) {
        const auto destroy = vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT");
        reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(destroy)(instance, messenger, nullptr);
    }
    // This unloads the driver, whose globals AddressSanitizer would then report as leaks.
#ifndef __SANITIZE_ADDRESS__
    vkDestroyInstance(instance, nullptr);
#endif
}

void Device::create_instance(bool validate) {
#ifdef USE_VOLK
    check(volkInitialize());
#endif
    auto application = zeroed<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.apiVersion = VK_API_VERSION_1_1;
    auto info = zeroed<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    info.pApplicationInfo = &application;

    std::vector<const char *> extensions;
    const auto offered = enumerate<VkExtensionProperties>(
        [](uint32_t *count, auto all) { vkEnumerateInstanceExtensionProperties(nullptr, count, all); });
    // Without this, the loader hides MoltenVK.
    if (has(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    auto checks = zeroed<VkValidationFeaturesEXT>(VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT);
    checks.enabledValidationFeatureCount = 1;
    checks.pEnabledValidationFeatures = &synchronization;
    if (validate) {
        extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
        extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
        info.pNext = &checks;
    }
    info.enabledExtensionCount = uint32_t(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();
    check(vkCreateInstance(&info, nullptr, &instance));
#ifdef USE_VOLK
    volkLoadInstance(instance);
#endif

    if (validate) {
        auto listen = zeroed<VkDebugUtilsMessengerCreateInfoEXT>(VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
        listen.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
        listen.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT;
        listen.pfnUserCallback = report;
        const auto create = vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT");
        check(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(create)(instance, &listen, nullptr, &messenger));
    }
}

void Device::create_device() {
    const auto devices = enumerate<VkPhysicalDevice>(
        [&](uint32_t *count, auto all) { vkEnumeratePhysicalDevices(instance, count, all); });
    if (devices.empty()) throw std::runtime_error("there is no Vulkan device");
    physical_device = devices[0];
    const auto families = enumerate<VkQueueFamilyProperties>(
        [&](uint32_t *count, auto all) { vkGetPhysicalDeviceQueueFamilyProperties(physical_device, count, all); });
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while ((families.at(queue_family).queueFlags & needed) != needed) queue_family++;

    const float priority = 1;
    auto queue_info = zeroed<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queue_info.queueFamilyIndex = queue_family;
    queue_info.queueCount = 1;
    queue_info.pQueuePriorities = &priority;
    auto info = zeroed<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue_info;
    const char *portability = "VK_KHR_portability_subset";
    const auto offered = enumerate<VkExtensionProperties>(
        [&](uint32_t *count, auto all) { vkEnumerateDeviceExtensionProperties(physical_device, nullptr, count, all); });
    info.enabledExtensionCount = has(offered, portability) ? 1 : 0;
    info.ppEnabledExtensionNames = &portability;
    check(vkCreateDevice(physical_device, &info, nullptr, &handle));
    vkGetDeviceQueue(handle, queue_family, 0, &queue);

    auto pool_info = zeroed<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool_info.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    pool_info.queueFamilyIndex = queue_family;
    auto cmd_info = zeroed<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    check(vkCreateCommandPool(handle, &pool_info, nullptr, &cmd_info.commandPool));
    own(cmd_info.commandPool, vkDestroyCommandPool);
    cmd_info.commandBufferCount = 1;
    check(vkAllocateCommandBuffers(handle, &cmd_info, &cmd));
}

uint32_t Device::memory_type(uint32_t type_bits, VkMemoryPropertyFlags flags) const {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical_device, &memory);
    for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
        if ((type_bits >> type & 1) && (memory.memoryTypes[type].propertyFlags & flags) == flags) return type;
    }
    return UINT32_MAX;
}

VkDeviceMemory Device::allocate(const VkMemoryRequirements &requirements, VkMemoryPropertyFlags flags) {
    auto info = zeroed<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    info.allocationSize = requirements.size;
    info.memoryTypeIndex = memory_type(requirements.memoryTypeBits, flags);
    VkDeviceMemory memory;
    check(vkAllocateMemory(handle, &info, nullptr, &memory));
    return own(memory, vkFreeMemory);
}

Buffer Device::buffer(const void *data, size_t size, VkBufferUsageFlags usage) {
    auto info = zeroed<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = size;
    info.usage = usage;
    Buffer made{};
    check(vkCreateBuffer(handle, &info, nullptr, &made.handle));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(handle, own(made.handle, vkDestroyBuffer), &requirements);
    const auto memory = allocate(requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(handle, made.handle, memory, 0));
    check(vkMapMemory(handle, memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
    if (data) std::memcpy(made.mapped, data, size);
    return made;
}

VkImageView Device::attachment(const VkAttachmentDescription &description, VkImageUsageFlags usage) {
    auto info = zeroed<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO);
    info.imageType = VK_IMAGE_TYPE_2D;
    info.format = description.format;
    info.extent = {extent.width, extent.height, 1};
    info.mipLevels = info.arrayLayers = 1;
    info.samples = description.samples;
    info.usage = usage;
    VkImage image;
    check(vkCreateImage(handle, &info, nullptr, &image));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(handle, own(image, vkDestroyImage), &requirements);
    check(vkBindImageMemory(handle, image, allocate(requirements, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    if (usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) picture = image;

    auto view_info = zeroed<VkImageViewCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO);
    view_info.image = image;
    view_info.viewType = VK_IMAGE_VIEW_TYPE_2D;
    view_info.format = description.format;
    view_info.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    if (usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT) {
        view_info.subresourceRange.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    }
    VkImageView view;
    check(vkCreateImageView(handle, &view_info, nullptr, &view));
    return own(view, vkDestroyImageView);
}

void Device::create_pass() {
    // Every device has one of the two formats with stencil.
    VkFormatProperties precise;
    vkGetPhysicalDeviceFormatProperties(physical_device, VK_FORMAT_D32_SFLOAT_S8_UINT, &precise);
    const bool has_precise = (precise.optimalTilingFeatures & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT) != 0;

    const auto clear = VK_ATTACHMENT_LOAD_OP_CLEAR, skip = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    const auto keep = VK_ATTACHMENT_STORE_OP_STORE, drop = VK_ATTACHMENT_STORE_OP_DONT_CARE;
    const auto any = VK_IMAGE_LAYOUT_UNDEFINED;
    const VkAttachmentReference color{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}, resolved{2, color.layout};
    const VkAttachmentReference depth{1, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
    const VkAttachmentDescription attachments[] = {
        {0, VK_FORMAT_R8G8B8A8_SRGB, samples, clear, drop, skip, drop, any, color.layout},
        {0, has_precise ? VK_FORMAT_D32_SFLOAT_S8_UINT : VK_FORMAT_D24_UNORM_S8_UINT, samples, clear, drop, clear, drop,
         any, depth.layout},
        {0, VK_FORMAT_R8G8B8A8_SRGB, VK_SAMPLE_COUNT_1_BIT, skip, keep, skip, drop, any, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL},
    };
    VkSubpassDescription subpass{};
    subpass.colorAttachmentCount = 1;
    subpass.pColorAttachments = &color;
    subpass.pResolveAttachments = &resolved;
    subpass.pDepthStencilAttachment = &depth;
    // The picture is copied out after the pass.
    const VkSubpassDependency copy{0, VK_SUBPASS_EXTERNAL, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, VK_ACCESS_TRANSFER_READ_BIT, 0};
    const VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 3, attachments, 1, &subpass, 1, &copy};
    check(vkCreateRenderPass(handle, &info, nullptr, &pass));
    own(pass, vkDestroyRenderPass);

    const VkImageView views[] = {
        attachment(attachments[0], VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
        attachment(attachments[1], VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
        attachment(attachments[2], VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT),
    };
    const VkFramebufferCreateInfo framebuffer_info{
        VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 3, views, extent.width, extent.height, 1};
    check(vkCreateFramebuffer(handle, &framebuffer_info, nullptr, &framebuffer));
    own(framebuffer, vkDestroyFramebuffer);
}

const uint8_t *Device::render(const Recorder &before_pass, const Recorder &in_pass) {
    const auto begin = zeroed<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    check(vkBeginCommandBuffer(cmd, &begin));
    before_pass(cmd);

    VkClearValue clears[2];
    clears[0].color = {{0.03f, 0.035f, 0.06f, 1}};
    clears[1].depthStencil = {1, 0};
    const VkRenderPassBeginInfo pass_info{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{0, 0}, extent}, 2, clears};
    vkCmdBeginRenderPass(cmd, &pass_info, VK_SUBPASS_CONTENTS_INLINE);
    in_pass(cmd);
    vkCmdEndRenderPass(cmd);

    const VkBufferImageCopy all{0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, {extent.width, extent.height, 1}};
    vkCmdCopyImageToBuffer(cmd, picture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, pixels.handle, 1, &all);
    const VkMemoryBarrier read{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &read, 0, nullptr, 0, nullptr);
    check(vkEndCommandBuffer(cmd));

    auto submit = zeroed<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    submit.commandBufferCount = 1;
    submit.pCommandBuffers = &cmd;
    check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(queue));
    return static_cast<const uint8_t *>(pixels.mapped);
}
