/* Shader objects, dynamic rendering and addressable buffers, on top of the layer's fixture. */
#ifndef SB_TESTS_OBJECTS_H
#define SB_TESTS_OBJECTS_H

#include "tests/support/layer/fixture.h"

struct modern {
    const char *extensions[3]; /* besides that for shader objects */
    void *features;
    enum activation activation;
    bool no_validation;
};

/* Starts Vulkan 1.4 with shader objects, dynamic rendering, push descriptors and device addresses,
 * or skips the test. */
#define START_MODERN(...) start_modern((struct modern){__VA_ARGS__})
void start_modern(struct modern modern);
/* Destroys what the functions below have made, and stops. */
void stop_modern(void);

/* With gpu.layout's set and push constants. The code lasts until stop_modern. */
VkShaderCreateInfoEXT object_info(VkShaderStageFlagBits stage, const char *shader);
/* The same for a binary, which the caller frees. */
VkShaderCreateInfoEXT binary_info(VkShaderStageFlagBits stage, struct blob binary);
struct blob save_object(VkShaderEXT shader);
VkShaderEXT keep_object(VkShaderEXT shader);
VkShaderEXT object_from(VkShaderCreateInfoEXT info);
/* `name` may be NULL. */
VkShaderEXT object(VkShaderStageFlagBits stage, const char *shader, const char *name);
void bind_object(VkCommandBuffer commands, VkShaderStageFlagBits stage, VkShaderEXT shader);
/* Dispatches a compute shader object once, and waits. */
void run_object(VkShaderEXT shader, uint32_t groups, uint32_t first, uint32_t second);

struct buffer addressable_buffer(VkDeviceSize size, VkBufferUsageFlags2 usage);

/* The triangle's shaders, for dynamic rendering to the canvas. */
VkPipeline rendering_pipeline(const char *name);
VkPipeline rendering_pipeline_with(const char *name, const void *next);
/* All the state that draws with shader objects need. */
void set_draw_state(VkCommandBuffer commands);
/* Clears the canvas unless the flags resume. */
void begin_rendering(VkCommandBuffer commands, VkRenderingFlags flags);
/* Ends the pass and the buffer, which copies the pixels to gpu.data. */
void finish_rendering(VkCommandBuffer commands);
/* Begun, with nothing bound, and not for simultaneous use. */
VkCommandBuffer begin_once(void);

/* The only logged hit of the pipeline or shader object with this name. */
json_object *hit_of(const char *name);

#endif
