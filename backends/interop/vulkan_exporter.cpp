#include "backends/interop/vulkan_exporter.hpp"

#define VK_NO_PROTOTYPES
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <array>

#include "backends/opengl/window_system.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

// Looks the function up by its own name, as a member of `State`.
#define VULKAN(function) reinterpret_cast<PFN_##function>(find(#function))

namespace crosspass {
namespace {

void check(VkResult result, std::string_view call) {
  if (result == VK_SUCCESS) return;
  const bool is_limit = result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_INCOMPATIBLE_DRIVER ||
                        result == VK_ERROR_EXTENSION_NOT_PRESENT;
  fail(is_limit ? ErrorCode::unsupported : ErrorCode::driver, "{} failed with error {}", call,
       static_cast<int>(result));
}

}  // namespace

struct VulkanExporter::State {
  PFN_vkGetInstanceProcAddr get_address =
      find_symbol<PFN_vkGetInstanceProcAddr>("libvulkan.so.1", "vkGetInstanceProcAddr");
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice hardware = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;

  ~State() {
    if (device != VK_NULL_HANDLE) VULKAN(vkDestroyDevice)(device, nullptr);
  }

  [[nodiscard]] PFN_vkVoidFunction find(const char* name) const { return get_address(instance, name); }

  void open_instance() {
    if (get_address == nullptr)
      unsupported("Vulkan, which allocates the memory, is not installed (install libvulkan1)");
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
    // There is one for the process, and it is never destroyed: that unloads the driver, which on NVIDIA
    // takes every EGL context with it.
    static VkInstance made = [&] {
      VkInstance handle = VK_NULL_HANDLE;
      check(VULKAN(vkCreateInstance)(&info, nullptr, &handle), "vkCreateInstance");
      return handle;
    }();
    instance = made;
  }

  void find_hardware(const std::string& uuid) {
    std::uint32_t count = 0;
    check(VULKAN(vkEnumeratePhysicalDevices)(instance, &count, nullptr), "vkEnumeratePhysicalDevices");
    std::vector<VkPhysicalDevice> all(count);
    check(VULKAN(vkEnumeratePhysicalDevices)(instance, &count, all.data()), "vkEnumeratePhysicalDevices");
    for (VkPhysicalDevice candidate : all) {
      VkPhysicalDeviceIDProperties ids{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
      VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                             .pNext = &ids};
      VULKAN(vkGetPhysicalDeviceProperties2)(candidate, &properties);
      if (hexadecimal(ids.deviceUUID) == uuid) hardware = candidate;
    }
    if (hardware == VK_NULL_HANDLE)
      unsupported("no Vulkan device has this GPU's UUID; install its Vulkan driver");
  }

  void open_device() {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const std::array extensions{VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = extensions.size(),
                                  .ppEnabledExtensionNames = extensions.data()};
    check(VULKAN(vkCreateDevice)(hardware, &info, nullptr, &device), "vkCreateDevice");
  }

  /// What an exportable storage buffer of this size needs.
  [[nodiscard]] VkMemoryRequirements requirements(std::size_t bytes) const {
    const VkExternalMemoryBufferCreateInfo external{
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
        .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .pNext = &external,
                                  .size = bytes,
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer = VK_NULL_HANDLE;
    check(VULKAN(vkCreateBuffer)(device, &info, nullptr, &buffer), "vkCreateBuffer");
    VkMemoryRequirements needs{};
    VULKAN(vkGetBufferMemoryRequirements)(device, buffer, &needs);
    VULKAN(vkDestroyBuffer)(device, buffer, nullptr);
    return needs;
  }

  [[nodiscard]] std::uint32_t device_local_type(std::uint32_t allowed) const {
    VkPhysicalDeviceMemoryProperties memory{};
    VULKAN(vkGetPhysicalDeviceMemoryProperties)(hardware, &memory);
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const bool local = (memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
      if (local && (allowed >> type & 1) != 0) return type;
    }
    unsupported("Vulkan cannot export device memory here");
  }

  std::unique_ptr<Object> allocate(std::size_t bytes) {
    const VkMemoryRequirements needs = requirements(bytes);
    const VkExportMemoryAllocateInfo exported{.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                              .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .pNext = &exported,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = device_local_type(needs.memoryTypeBits)};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    check(VULKAN(vkAllocateMemory)(device, &info, nullptr, &memory), "vkAllocateMemory");
    const auto open = [this, memory] {
      const VkMemoryGetFdInfoKHR request{.sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
                                         .memory = memory,
                                         .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
      int descriptor = -1;
      check(VULKAN(vkGetMemoryFdKHR)(device, &request, &descriptor), "vkGetMemoryFdKHR");
      return descriptor;
    };
    return std::make_unique<Object>(needs.size, open,
                                    [this, memory] { VULKAN(vkFreeMemory)(device, memory, nullptr); });
  }

  std::unique_ptr<Object> make_semaphore() {
    const VkExportSemaphoreCreateInfo exported{
        .sType = VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
        .handleTypes = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &exported};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    check(VULKAN(vkCreateSemaphore)(device, &info, nullptr, &semaphore), "vkCreateSemaphore");
    const auto open = [this, semaphore] {
      const VkSemaphoreGetFdInfoKHR request{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR,
                                            .semaphore = semaphore,
                                            .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
      int descriptor = -1;
      check(VULKAN(vkGetSemaphoreFdKHR)(device, &request, &descriptor), "vkGetSemaphoreFdKHR");
      return descriptor;
    };
    return std::make_unique<Object>(
        0, open, [this, semaphore] { VULKAN(vkDestroySemaphore)(device, semaphore, nullptr); });
  }
};

void VulkanExporter::Object::export_to(const std::function<void(int)>& importer) const {
  const int descriptor = open_();
  try {
    importer(descriptor);
  } catch (...) {
    ::close(descriptor);
    throw;
  }
}

VulkanExporter::VulkanExporter(const std::string& uuid) : state_(std::make_unique<State>()) {
  state_->open_instance();
  state_->find_hardware(uuid);
  state_->open_device();
}

VulkanExporter::~VulkanExporter() = default;

std::unique_ptr<VulkanExporter::Object> VulkanExporter::allocate(std::size_t bytes) {
  return state_->allocate(bytes);
}

std::unique_ptr<VulkanExporter::Object> VulkanExporter::make_semaphore() { return state_->make_semaphore(); }

}  // namespace crosspass
