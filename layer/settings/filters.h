/* The settings that choose checks and reports by lists: `catch`, `ignore`, `frames` and `labels`.
 */
#ifndef SB_LAYER_SETTINGS_FILTERS_H
#define SB_LAYER_SETTINGS_FILTERS_H

#include "layer/settings/settings.h"
#include "report/event.h"

/* After the last offer. */
void sb_parse_filters(struct sb_settings *settings);

bool sb_wants_frame(const struct sb_settings *settings, uint64_t frame);
/* False for no labels, if the setting has any. */
bool sb_wants_labels(const struct sb_settings *settings, const struct sb_label *labels,
                     size_t count);
bool sb_is_ignored(const struct sb_settings *settings, const struct sb_hit *hit);

#endif
