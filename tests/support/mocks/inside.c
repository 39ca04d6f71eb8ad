#include "tests/support/mocks/inside.h"

#include "layer/device/device.h"

#include <string.h>

bool lacks_next_command(VkDevice device, const char *name)
{
    const struct sb_device *self = sb_device_of(device);
#define ROW(...) {SB_COMMAND_NAME(__VA_ARGS__), !next->SB_FIRST(__VA_ARGS__, unused)},
    struct row {
        const char *name;
        bool is_null;
    };
    const struct sb_device_commands *next = &self->next;
    const struct row rows[] = {SB_EVERY_DEVICE_HOOK(ROW) SB_DEVICE_CALLS(ROW)};
    for (size_t i = 0; i < SB_COUNT(rows); i++)
        if (strcmp(rows[i].name, name) == 0)
            return rows[i].is_null;
    return false;
}
