#include "layer/device/instance.h"

#include "layer/common/map.h"

struct sb_registry sb_instances;

struct sb_instance *sb_instance_of(const void *dispatchable)
{
    return sb_look_up(&sb_instances, SB_PARENT_KEY(dispatchable));
}
