/* The choice of memory types, with this file playing drivers that have several. */
#include "layer/device/device.h"
#include "layer/device/memory.h"
#include "tests/support/unit.h"

#include <stdlib.h>

#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define MAPPED (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT
#define AMD_ONLY VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD
#define DISCRETE LOCAL, MAPPED, LOCAL | MAPPED, MAPPED | CACHED
#define TYPE_SHIFT 40

static struct driver {
    VkMemoryPropertyFlags types[8];      /* up to the first 0 */
    uint32_t full, unmappable, unsuited; /* sets of types */
    bool has_coherence;                  /* the feature is on */
    VkDeviceSize buffer_size;
    uint32_t last_type;
    int memories;
} driver;

static VKAPI_ATTR void VKAPI_CALL get_types(VkPhysicalDevice physical,
                                            VkPhysicalDeviceMemoryProperties *properties)
{
    (void)physical;
    for (uint32_t i = 0; driver.types[i]; i++)
        properties->memoryTypes[properties->memoryTypeCount++].propertyFlags = driver.types[i];
}

static VKAPI_ATTR VkResult VKAPI_CALL create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkBuffer *buffer)
{
    (void)device, (void)allocator;
    driver.buffer_size = info->size;
    *buffer = (VkBuffer)&driver;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_buffer(VkDevice device, VkBuffer buffer,
                                                 const VkAllocationCallbacks *allocator)
{
    (void)device, (void)buffer, (void)allocator;
}

static VKAPI_ATTR void VKAPI_CALL get_requirements(VkDevice device, VkBuffer buffer,
                                                   VkMemoryRequirements *requirements)
{
    (void)device, (void)buffer;
    *requirements = (VkMemoryRequirements){driver.buffer_size, 256, ~driver.unsuited};
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkDeviceMemory *memory)
{
    (void)device, (void)allocator;
    if (driver.full & 1U << info->memoryTypeIndex)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    driver.last_type = info->memoryTypeIndex;
    driver.memories++;
    *memory = malloc(info->allocationSize);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL free_memory(VkDevice device, VkDeviceMemory memory,
                                              const VkAllocationCallbacks *allocator)
{
    (void)device, (void)allocator;
    driver.memories -= memory != VK_NULL_HANDLE;
    free(memory);
}

static VKAPI_ATTR VkResult VKAPI_CALL map(VkDevice device, VkDeviceMemory memory,
                                          VkDeviceSize offset, VkDeviceSize size,
                                          VkMemoryMapFlags flags, void **data)
{
    (void)device, (void)offset, (void)size, (void)flags;
    *data = memory;
    return driver.unmappable & 1U << driver.last_type ? VK_ERROR_MEMORY_MAP_FAILED : VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_memory(VkDevice device, VkBuffer buffer,
                                                  VkDeviceMemory memory, VkDeviceSize offset)
{
    (void)device, (void)buffer, (void)memory, (void)offset;
    return VK_SUCCESS;
}

/* An address tells the type of its memory. */
static VKAPI_ATTR VkDeviceAddress VKAPI_CALL get_address(VkDevice device,
                                                         const VkBufferDeviceAddressInfo *info)
{
    (void)device, (void)info;
    return (VkDeviceAddress)driver.last_type << TYPE_SHIFT;
}

static int type_of(const struct sb_allocation *allocation)
{
    return allocation ? (int)(allocation->address >> TYPE_SHIFT) : -1;
}

/* The types that the two kinds of allocation get. The second round reuses what the first freed. */
static const char *choice(struct driver played, size_t bytes)
{
    driver = played;
    struct sb_instance instance = {.next.GetPhysicalDeviceMemoryProperties = get_types};
    struct sb_memory pools = {0};
    struct sb_device device = {.instance = &instance,
                               .memory = &pools,
                               .abilities.coherent_memory = driver.has_coherence,
                               .next = {.CreateBuffer = create_buffer,
                                        .DestroyBuffer = destroy_buffer,
                                        .GetBufferMemoryRequirements = get_requirements,
                                        .AllocateMemory = allocate,
                                        .FreeMemory = free_memory,
                                        .MapMemory = map,
                                        .BindBufferMemory = bind_memory,
                                        .GetBufferDeviceAddressKHR = get_address}};
    sb_memory_init(&device, VK_NULL_HANDLE, &(VkDeviceCreateInfo){0});
    const char *said[2];
    for (int round = 0; round < 2; round++) {
        struct sb_allocation *cached = sb_allocate(&device, bytes);
        struct sb_allocation *local = sb_allocate_local(&device, bytes);
        said[round] =
            text("cached %d, local %d, in %d", type_of(cached), type_of(local), driver.memories);
        sb_release_allocation(&device, cached);
        sb_release_allocation(&device, local);
    }
    sb_memory_free(&device);
    assert_int_equal(driver.memories, 0);
    assert_string_equal(said[0], said[1]);
    return said[0];
}
#define assert_choice(expected, ...)                                                               \
    assert_string_equal(choice((struct driver){.types = __VA_ARGS__}, 16), expected)

UNIT_TEST(a_discrete_gpu_gets_both_kinds)
{
    assert_choice("cached 3, local 2, in 2", {DISCRETE});
    assert_string_equal(choice((struct driver){.types = {DISCRETE}}, 1 << 20),
                        "cached 3, local 2, in 2");
    assert_choice("cached 1, local 0, in 2", {LOCAL | MAPPED, MAPPED});
}

UNIT_TEST(one_block_serves_where_nothing_is_gained)
{
    assert_choice("cached 1, local 1, in 1", {LOCAL | MAPPED, LOCAL | MAPPED | CACHED});
    assert_choice("cached 0, local 0, in 1", {LOCAL | MAPPED});
    assert_choice("cached 2, local 2, in 1", {LOCAL, MAPPED, MAPPED | CACHED});
}

UNIT_TEST(a_type_that_fails_is_passed_over)
{
    assert_choice("cached 3, local 3, in 2", {DISCRETE}, .full = 1 << 2);
    assert_choice("cached 3, local 3, in 2", {DISCRETE}, .unmappable = 1 << 2);
    assert_choice("cached 3, local 3, in 2", {DISCRETE}, .unsuited = 1 << 2);
    assert_choice("cached 1, local 2, in 2", {DISCRETE}, .full = 1 << 3);
    assert_choice("cached -1, local -1, in 0", {DISCRETE}, .full = UINT32_MAX);
}

UNIT_TEST(types_that_need_a_feature_or_a_flush_are_never_taken)
{
    assert_choice(
        "cached 2, local 2, in 1",
        {LOCAL | MAPPED | AMD_ONLY, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | CACHED, MAPPED});
}

UNIT_TEST(device_coherent_types_come_first_once_the_feature_is_on)
{
#define RADEON DISCRETE, LOCAL | MAPPED | AMD_ONLY, MAPPED | CACHED | AMD_ONLY
    assert_choice("cached 3, local 2, in 2", {RADEON});
    assert_choice("cached 5, local 4, in 2", {RADEON}, .has_coherence = true);
    assert_choice("cached 5, local 5, in 2", {RADEON}, .has_coherence = true, .full = 1 << 4);
    assert_choice("cached 3, local 2, in 2", {RADEON}, .has_coherence = true, .full = 3 << 4);
}
