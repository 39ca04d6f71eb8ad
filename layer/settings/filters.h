/* The settings that choose checks and reports by lists: `catch`, `ignore`, `frames` and `labels`.
 */
#ifndef SB_LAYER_SETTINGS_FILTERS_H
#define SB_LAYER_SETTINGS_FILTERS_H

#include "layer/settings/settings.h"
#include "report/event.h"

/* Reads the list that has just been offered, if it is one of those. */
void sb_parse_filter(struct sb_settings *settings, enum sb_setting setting, const char *origin);

bool sb_wants_frame(const struct sb_settings *settings, uint64_t frame);
/* False for no labels, if the setting has any. */
bool sb_wants_labels(const struct sb_settings *settings, const struct sb_label *labels,
                     size_t count);
bool sb_is_ignored(const struct sb_settings *settings, const struct sb_hit *hit);

#endif
