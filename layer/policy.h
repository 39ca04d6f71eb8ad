/* What the settings ask for one shader. */
#ifndef SB_LAYER_POLICY_H
#define SB_LAYER_POLICY_H

#include "layer/settings.h"
#include "spirv/rewrite.h"

/* False if no shader's breaks are reported, so that devices can be left alone. */
bool sb_reports_breaks(const struct sb_settings *settings);
struct sb_constant_rule sb_constant_rule(const struct sb_settings *settings);

/* Options without a probe. With no entry point, the shader counts as chosen if any of them is. */
struct sb_rewrite_options sb_policy(struct sb_arena *arena, const struct sb_settings *settings,
                                    const struct sb_shader *shader,
                                    const struct sb_entry_point *entry);

#endif
