/* A small RGBA8 image to draw triangles into. */
#ifndef SB_TESTS_CANVAS_H
#define SB_TESTS_CANVAS_H

#include "tests/support/gpu.h"

#define CANVAS_SIZE 16

struct canvas {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
};

void canvas_open(const struct gpu *gpu, struct canvas *canvas);
void canvas_close(const struct gpu *gpu, struct canvas *canvas);

/* Everything but the stages. It points to static state. */
VkGraphicsPipelineCreateInfo canvas_pipeline_info(const struct gpu *gpu,
                                                  const struct canvas *canvas);
VkPipeline canvas_pipeline(const struct gpu *gpu, const struct canvas *canvas, const char *vertex,
                           const char *fragment);
void canvas_begin(const struct canvas *canvas, VkCommandBuffer commands);
/* Copies the pixels to gpu->data. */
void canvas_copy(const struct gpu *gpu, const struct canvas *canvas, VkCommandBuffer commands);
/* Ends the pass, and copies them. */
void canvas_end(const struct gpu *gpu, const struct canvas *canvas, VkCommandBuffer commands);
/* A whole pass of one triangle, as instance 7. */
void canvas_draw(const struct gpu *gpu, const struct canvas *canvas, VkCommandBuffer commands,
                 VkPipeline pipeline);

#endif
