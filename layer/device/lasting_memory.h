/* Memory that outlasts the process: a file of the setting `crash_folder`, mapped and imported. */
#ifndef SB_LAYER_DEVICE_LASTING_MEMORY_H
#define SB_LAYER_DEVICE_LASTING_MEMORY_H

#include "layer/device/device.h"

#define SB_MAX_PATH_BYTES 4096

struct sb_lasting_memory {
    void *mapped; /* NULL if there is none */
    size_t bytes;
    uint32_t file; /* its number */
};

/* The path of one of this device's files. False if it is too long. */
bool sb_crash_file(const struct sb_device *device, uint64_t number, const char *suffix,
                   char path[SB_MAX_PATH_BYTES]);
/* For a buffer that was made for host allocations, of coherent types alone. False, with nothing
 * kept, if it cannot be had.
 */
bool sb_import_lasting_memory(struct sb_device *device, const VkMemoryRequirements *requirements,
                              uint32_t file, struct sb_lasting_memory *lasting,
                              VkDeviceMemory *memory);
/* After the device's memory is freed. Takes a zeroed one. */
void sb_free_lasting_memory(const struct sb_device *device,
                            const struct sb_lasting_memory *lasting);

#endif
