/* Pipeline binaries. None ever holds an address: those of a watched pipeline are taken from a plain
 * copy that is not instrumented. Keys steer the application away from binaries that have sites, and
 * a mark on their data gives them away if it loads them all the same. */
#ifndef SB_LAYER_PIPELINES_PIPELINE_BINARIES_H
#define SB_LAYER_PIPELINES_PIPELINE_BINARIES_H

#include "layer/pipelines/pipeline_info.h"

/* For every pipeline that was created, once its watches have been added. `has_sites` is about its
 * own stages. Takes the plain copy, if there is one, and reports a pipeline that was loaded with
 * sites.
 */
void sb_note_binary_source(struct sb_device *device, VkPipeline pipeline,
                           const struct sb_pipeline_info *info, bool has_sites, VkPipeline plain);
void sb_forget_binary_source(struct sb_device *device, VkPipeline pipeline);
void sb_free_binary_records(struct sb_device *device);

#endif
