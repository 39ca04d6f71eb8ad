/* The Vulkan commands that the layer intercepts or calls. The hook of vkName is sb_Name. */
#ifndef SB_LAYER_COMMON_COMMAND_TABLE_H
#define SB_LAYER_COMMON_COMMAND_TABLE_H

#include "generated/vulkan_tables.h"

#include "base/compiler.h"

#include <vulkan/vulkan_core.h>

/* Needed even while the layer is inactive, to keep the chain whole. */
#define SB_INSTANCE_LIFE_HOOKS(X) X(DestroyInstance) X(CreateDevice)
#define SB_DEVICE_LIFE_HOOKS(X) X(GetDeviceProcAddr) X(DestroyDevice)

#define SB_INSTANCE_HOOKS(X)                                                                       \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceProperties2KHR)                                                             \
    X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT)
/* The layer serves these itself, so they are offered even if nothing below has them. */
#define SB_TOOL_HOOKS(X) X(GetPhysicalDeviceToolProperties) X(GetPhysicalDeviceToolPropertiesEXT)

#define SB_INSTANCE_CALLS(X)                                                                       \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceFeatures2KHR)                                                               \
    X(GetPhysicalDeviceMemoryProperties)                                                           \
    X(GetPhysicalDeviceProperties)

#define SB_SHADER_HOOKS(X)                                                                         \
    X(CreateShaderModule)                                                                          \
    X(DestroyShaderModule)                                                                         \
    X(GetShaderModuleIdentifierEXT)                                                                \
    X(GetShaderModuleCreateInfoIdentifierEXT)                                                      \
    X(GetPipelineKeyKHR)                                                                           \
    X(CreatePipelineBinariesKHR)                                                                   \
    X(GetPipelineBinaryDataKHR)                                                                    \
    X(ReleaseCapturedPipelineDataKHR)                                                              \
    X(DestroyPipelineBinaryKHR)                                                                    \
    X(DeferredOperationJoinKHR)                                                                    \
    X(GetDeferredOperationResultKHR)                                                               \
    X(GetDeferredOperationMaxConcurrencyKHR)                                                       \
    X(DestroyDeferredOperationKHR)                                                                 \
    X(CreateComputePipelines)                                                                      \
    X(CreateGraphicsPipelines)                                                                     \
    X(CreateRayTracingPipelinesKHR)                                                                \
    X(CreateRayTracingPipelinesNV)                                                                 \
    X(CreateShadersEXT)                                                                            \
    X(GetShaderBinaryDataEXT)                                                                      \
    X(DestroyShaderEXT)                                                                            \
    X(DestroyPipeline)

/* Device commands of an instance extension. The loader gets them from vkGetInstanceProcAddr, so
 * they are called on every device, also on one that cannot report hits. */
#define SB_DEBUG_UTILS_HOOKS(X)                                                                    \
    X(SetDebugUtilsObjectNameEXT)                                                                  \
    X(CmdBeginDebugUtilsLabelEXT)                                                                  \
    X(CmdEndDebugUtilsLabelEXT)                                                                    \
    X(QueueBeginDebugUtilsLabelEXT)                                                                \
    X(QueueEndDebugUtilsLabelEXT)

/* Offered, with SB_ACTION_COMMANDS, only on a device that can report hits. */
#define SB_TRACKING_HOOKS(X)                                                                       \
    SB_DEBUG_UTILS_HOOKS(X)                                                                        \
    X(AllocateCommandBuffers)                                                                      \
    X(FreeCommandBuffers)                                                                          \
    X(DestroyCommandPool)                                                                          \
    X(BeginCommandBuffer)                                                                          \
    X(EndCommandBuffer)                                                                            \
    X(CmdBindPipeline)                                                                             \
    X(CmdBindShadersEXT)                                                                           \
    X(CmdBeginRendering)                                                                           \
    X(CmdBeginRenderingKHR)                                                                        \
    X(CmdExecuteCommands)                                                                          \
    X(CreateIndirectExecutionSetEXT)                                                               \
    X(UpdateIndirectExecutionSetPipelineEXT)                                                       \
    X(UpdateIndirectExecutionSetShaderEXT)                                                         \
    X(CmdExecuteGeneratedCommandsEXT)                                                              \
    X(CmdExecuteGeneratedCommandsNV)                                                               \
    X(QueueSubmit)                                                                                 \
    X(QueueSubmit2)                                                                                \
    X(QueueSubmit2KHR)                                                                             \
    X(QueuePresentKHR)                                                                             \
    X(AcquireNextImageKHR)                                                                         \
    X(AcquireNextImage2KHR)                                                                        \
    X(WaitForPresentKHR)                                                                           \
    X(QueueWaitIdle)                                                                               \
    X(DeviceWaitIdle)                                                                              \
    X(WaitForFences)                                                                               \
    X(GetFenceStatus)                                                                              \
    X(WaitSemaphores)                                                                              \
    X(WaitSemaphoresKHR)                                                                           \
    X(GetSemaphoreCounterValue)                                                                    \
    X(GetSemaphoreCounterValueKHR)                                                                 \
    X(GetEventStatus)                                                                              \
    X(GetQueryPoolResults)

/* Offered only where the settings ask for automatic checks. */
#define SB_CATCH_HOOKS(X)                                                                          \
    X(CreateBuffer)                                                                                \
    X(DestroyBuffer)                                                                               \
    X(GetBufferDeviceAddress)                                                                      \
    X(GetBufferDeviceAddressKHR)                                                                   \
    X(SignalSemaphore)                                                                             \
    X(SignalSemaphoreKHR)                                                                          \
    X(SetEvent)                                                                                    \
    SB_LAYOUT_HOOKS(X)

/* A device with variants has other hooks in front of these. */
#define SB_LAYOUT_HOOKS(X)                                                                         \
    X(CreateDescriptorSetLayout)                                                                   \
    X(DestroyDescriptorSetLayout)                                                                  \
    X(CreatePipelineLayout)                                                                        \
    X(DestroyPipelineLayout)

/* These have hooks only on a device with variants. */
#define SB_HELD_OBJECT_CALLS(X)                                                                    \
    X(CreateRenderPass)                                                                            \
    X(CreateRenderPass2)                                                                           \
    X(CreateRenderPass2KHR)                                                                        \
    X(CreateSampler)                                                                               \
    X(CreateSamplerYcbcrConversion)                                                                \
    X(CreateSamplerYcbcrConversionKHR)                                                             \
    X(DestroyRenderPass)                                                                           \
    X(DestroySampler)                                                                              \
    X(DestroySamplerYcbcrConversion)                                                               \
    X(DestroySamplerYcbcrConversionKHR)

#define SB_DEVICE_CALLS(X)                                                                         \
    X(AllocateMemory)                                                                              \
    X(BindBufferMemory)                                                                            \
    X(CmdPipelineBarrier)                                                                          \
    X(CmdPushConstants)                                                                            \
    X(CmdPushConstants2)                                                                           \
    X(CmdPushConstants2KHR)                                                                        \
    SB_HELD_OBJECT_CALLS(X)                                                                        \
    X(CmdBindResourceHeapEXT)                                                                      \
    X(CmdBindSamplerHeapEXT)                                                                       \
    X(CmdPreprocessGeneratedCommandsEXT)                                                           \
    X(CmdPushDataEXT)                                                                              \
    X(CreateIndirectCommandsLayoutEXT)                                                             \
    X(GetMemoryHostPointerPropertiesEXT)                                                           \
    X(CreateFence)                                                                                 \
    X(DestroyFence)                                                                                \
    X(FreeMemory)                                                                                  \
    X(GetBufferMemoryRequirements)                                                                 \
    X(MapMemory)                                                                                   \
    X(ResetFences)

/* An adapter is given the name alone, or an action's four columns. */
#define SB_FIRST(first, ...) first
#define SB_PASTE(left, right) SB_PASTE_EXPANDED(left, right)
#define SB_PASTE_EXPANDED(left, right) left##right
#define SB_NAMED(prefix, ...) SB_PASTE(prefix, SB_FIRST(__VA_ARGS__, unused))

#define SB_EVERY_INSTANCE_HOOK(X) SB_INSTANCE_LIFE_HOOKS(X) SB_INSTANCE_HOOKS(X) SB_TOOL_HOOKS(X)
#define SB_EVERY_DEVICE_HOOK(X)                                                                    \
    SB_DEVICE_LIFE_HOOKS(X)                                                                        \
    SB_SHADER_HOOKS(X) SB_TRACKING_HOOKS(X) SB_CATCH_HOOKS(X) SB_ACTION_COMMANDS(X)

#define SB_DECLARE_HOOK(...) SB_TYPEOF(SB_NAMED(vk, __VA_ARGS__)) SB_NAMED(sb_, __VA_ARGS__);
SB_DECLARE_HOOK(CreateInstance)
SB_EVERY_INSTANCE_HOOK(SB_DECLARE_HOOK)
SB_EVERY_DEVICE_HOOK(SB_DECLARE_HOOK)

/* The next layer's functions. NULL where it has none. */
#define SB_DECLARE_POINTER(...) SB_NAMED(PFN_vk, __VA_ARGS__) SB_FIRST(__VA_ARGS__, unused);
struct sb_instance_commands {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    SB_EVERY_INSTANCE_HOOK(SB_DECLARE_POINTER)
    SB_INSTANCE_CALLS(SB_DECLARE_POINTER)
};
struct sb_device_commands {
    SB_EVERY_DEVICE_HOOK(SB_DECLARE_POINTER)
    SB_DEVICE_CALLS(SB_DECLARE_POINTER)
};

#define SB_QUOTE(text) SB_QUOTE_EXPANDED(text)
#define SB_QUOTE_EXPANDED(text) #text
#define SB_COMMAND_NAME(...) SB_QUOTE(SB_NAMED(vk, __VA_ARGS__))

#endif
