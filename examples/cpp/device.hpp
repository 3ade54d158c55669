// The engine's device, its one pass, and a frame that ends in a picture. Nothing here knows of ashfx.

#pragma once

#ifdef USE_VOLK
#include <volk.h>
#else
#include <vulkan/vulkan.h>
#endif

#include <cstdint>
#include <functional>
#include <vector>

// Throws unless the call worked.
void check(VkResult result);

// A Vulkan struct that is zero but for its type.
template <class T> T zeroed(VkStructureType type) {
    T value{};
    value.sType = type;
    return value;
}

struct Buffer {
    VkBuffer handle;
    void *mapped;
};

class Device {
public:
    static constexpr VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_4_BIT;

    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice handle = VK_NULL_HANDLE;
    uint32_t queue_family = 0;
    VkRenderPass pass = VK_NULL_HANDLE;
    VkExtent2D extent;

    // With `validate`, every warning and error of the validation layer is printed and counted.
    Device(VkExtent2D size, bool validate);
    Device(const Device &) = delete;
    ~Device();

    static int validation_messages;

    // The first memory type among `type_bits` that has `flags`, or UINT32_MAX.
    uint32_t memory_type(uint32_t type_bits, VkMemoryPropertyFlags flags) const;

    // A mapped buffer that lasts as long as the device. `data` may be null.
    Buffer buffer(const void *data, size_t size, VkBufferUsageFlags usage);

    // Has the destructor destroy an object, in the reverse order of these calls.
    template <class T, class Destroy> T own(T object, Destroy destroy) {
        cleanups.push_back([this, object, destroy] { destroy(handle, object, nullptr); });
        return object;
    }

    // Records a frame, waits for it, and returns its sRGB pixels, of four bytes each.
    using Recorder = std::function<void(VkCommandBuffer)>;
    const uint8_t *render(const Recorder &before_pass, const Recorder &in_pass);

private:
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    VkQueue queue = VK_NULL_HANDLE;
    VkCommandBuffer cmd = VK_NULL_HANDLE;
    VkFramebuffer framebuffer = VK_NULL_HANDLE;
    VkImage picture = VK_NULL_HANDLE;
    Buffer pixels{};
    std::vector<std::function<void()>> cleanups;

    void create_instance(bool validate);
    void create_device();
    void create_pass();
    VkDeviceMemory allocate(const VkMemoryRequirements &requirements, VkMemoryPropertyFlags flags);
    VkImageView attachment(const VkAttachmentDescription &description, VkImageUsageFlags usage);
};
