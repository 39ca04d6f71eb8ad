/* Gets events out: to the application's messengers, to stderr, to the log and to a
 * debugger. Thread-safe. Messengers need a Vulkan call of the application's, and no lock held. */
#ifndef SB_LAYER_OUTPUT_DELIVERY_H
#define SB_LAYER_OUTPUT_DELIVERY_H

#include "layer/output/log_file.h"
#include "layer/settings/settings.h"
#include "report/event.h"

#include "layer/common/locks.h"

#include <stdatomic.h>
#include <vulkan/vulkan_core.h>

#define SB_RENDERDOC_LIBRARY "*renderdoc*"

struct sb_outlets {
    const struct sb_settings *settings;
    /* NULL unless the instance is under debugger control. */
    bool (*has_debugger)(void);
    void (*tell_debugger)(const char *line, bool droppable);
    struct sb_log_file log;
    atomic_bool log_failed, log_dropped_lines, log_was_restored; /* each is said once */
    struct sb_mutex lock; /* guards the messengers; never held while one is called */
    struct sb_messenger *messengers;
};

void sb_outlets_init(struct sb_outlets *outlets, const struct sb_settings *settings);
/* Opens the log, and adds the messengers chained to `info` under the null handle. */
void sb_open_outlets(struct sb_outlets *outlets, const VkInstanceCreateInfo *info);
void sb_close_outlets(struct sb_outlets *outlets);

void sb_add_messenger(struct sb_outlets *outlets, VkDebugUtilsMessengerEXT handle,
                      const VkDebugUtilsMessengerCreateInfoEXT *info);
void sb_remove_messenger(struct sb_outlets *outlets, VkDebugUtilsMessengerEXT handle);

#define SB_NO_DEVICE ((struct sb_moment){0})

/* To the log and the debugger. */
void sb_log(struct sb_outlets *outlets, struct sb_moment moment, const struct sb_event *event);
void sb_log_to_file(struct sb_outlets *outlets, struct sb_moment moment,
                    const struct sb_event *event);
void sb_log_for_debugger(struct sb_outlets *outlets, struct sb_moment moment,
                         const struct sb_event *event);
/* The line that the debugger gets. A job of the arena. */
const char *sb_debugger_line(struct sb_arena *arena, const struct sb_outlets *outlets,
                             struct sb_moment moment, const struct sb_event *event);
/* To messengers and stderr, if the event has a text form. */
void sb_announce(struct sb_outlets *outlets, const struct sb_event *event);
/* sb_log, then sb_announce. */
void sb_report(struct sb_outlets *outlets, struct sb_moment moment, const struct sb_event *event);
void sb_report_setting(struct sb_outlets *outlets, const char *message);

/* For a thread that must report under a lock: from the first call on, its messengers are not called
 * until the second. Only for events that are not from a site. */
void sb_postpone_messengers(void);
void sb_call_postponed_messengers(void);

/* Whom the calling thread announces to. Outside a Vulkan call it may not be messengers. */
enum sb_audience {
    SB_EVERYONE,
    SB_NO_MESSENGERS,    /* at exit */
    SB_MESSENGERS_LATER, /* on the control thread and the courier */
    SB_MESSENGERS_ONLY,  /* for what that has printed already */
};
void sb_set_audience(enum sb_audience chosen);
enum sb_audience sb_audience(void);

#endif
