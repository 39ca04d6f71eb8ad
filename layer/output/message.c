#include "layer/output/message.h"

#include "report/strings.h"

#include <string.h>
#include <xxhash.h>

static const VkDebugUtilsLabelEXT *convert_labels(struct sb_arena *arena, struct sb_labels labels,
                                                  uint32_t *count)
{
    VkDebugUtilsLabelEXT *converted = sb_alloc(arena, labels.count, sizeof *converted);
    for (size_t i = 0; i < labels.count; i++) {
        converted[i].sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT;
        converted[i].pLabelName = sb_valid_utf8(arena, labels.items[i].name);
        memcpy(converted[i].color, labels.items[i].color, sizeof converted[i].color);
    }
    *count = (uint32_t)labels.count;
    return labels.count ? converted : NULL;
}

static void describe_hit(struct sb_arena *arena, const struct sb_hit *hit,
                         VkDebugUtilsMessengerCallbackDataEXT *data)
{
    const struct {
        VkObjectType type;
        struct sb_object object;
    } involved[] = {
        {hit->in_shader_object ? VK_OBJECT_TYPE_SHADER_EXT : VK_OBJECT_TYPE_PIPELINE,
         hit->pipeline},
        {VK_OBJECT_TYPE_COMMAND_BUFFER, hit->command.buffer},
        {VK_OBJECT_TYPE_QUEUE, hit->command.queue},
    };
    VkDebugUtilsObjectNameInfoEXT *objects = sb_alloc(arena, SB_COUNT(involved), sizeof *objects);
    for (size_t i = 0; i < SB_COUNT(involved); i++)
        if (involved[i].object.handle)
            objects[data->objectCount++] = (VkDebugUtilsObjectNameInfoEXT){
                .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                .objectType = involved[i].type,
                .objectHandle = involved[i].object.handle,
                .pObjectName = sb_valid_utf8(arena, involved[i].object.name),
            };
    data->pObjects = objects;
    data->pCmdBufLabels = convert_labels(arena, hit->command.labels, &data->cmdBufLabelCount);
    data->pQueueLabels = convert_labels(arena, hit->command.queue_labels, &data->queueLabelCount);
}

bool sb_make_message(struct sb_arena *arena, const struct sb_event *event,
                     struct sb_message *message)
{
    static const VkDebugUtilsMessageSeverityFlagBitsEXT severities[] = {
        [SB_NOTE] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
        [SB_WARNING] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        [SB_ERROR] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    };
    *message = (struct sb_message){
        .severity = severities[SB_WARNING],
        .type = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
        .data = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
                 .pMessage = sb_event_text(arena, event)},
    };
    if (!message->data.pMessage)
        return false;

    const char *id = "SHADERBREAK-setting";
    if (sb_is_from_site(event))
        describe_hit(arena, &event->hit, &message->data);
    if (event->kind == SB_EVENT_HIT) {
        id = "SHADERBREAK-hit";
    } else if (event->kind == SB_EVENT_CATCH) {
        id = "SHADERBREAK-catch";
    } else if (event->kind == SB_EVENT_TRACE) {
        id = "SHADERBREAK-trace";
    } else if (event->kind == SB_EVENT_PRINTF) {
        id = "SHADERBREAK-printf";
        message->severity = severities[SB_NOTE];
    } else if (event->kind == SB_EVENT_SETTING_NOTE) {
        message->severity = severities[SB_NOTE];
    } else if (event->kind == SB_EVENT_DROPPED) {
        id = "SHADERBREAK-dropped";
    } else if (event->kind == SB_EVENT_PAUSE || event->kind == SB_EVENT_RESUME) {
        id = "SHADERBREAK-pause";
    } else if (event->kind == SB_EVENT_SHADER || event->kind == SB_EVENT_IDLE_TRACE ||
               (event->kind == SB_EVENT_BREAKPOINT && !event->breakpoint.is_placed)) {
        id = "SHADERBREAK-unwatched";
    } else if (event->kind == SB_EVENT_FINDING) {
        enum sb_rule rule = event->finding.finding->rule;
        id = sb_format(arena, "SHADERBREAK-check-%s", sb_rule_name(rule));
        message->severity = severities[sb_rule_severity(rule)];
        message->type = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
    }
    message->data.pMessageIdName = id;
    message->data.messageIdNumber = (int32_t)XXH32(id, strlen(id), 0);
    return true;
}
