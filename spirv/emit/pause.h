/* Emits the code by which one invocation of a device waits at a site until the host releases it.
 *
 * That invocation writes its record to the plan's `paused` channel, so a flood cannot displace it,
 * and does not count itself: the host adds the one hit when it takes the pause. */
#ifndef SB_SPIRV_EMIT_PAUSE_H
#define SB_SPIRV_EMIT_PAUSE_H

#include "spirv/emit/control_reads.h"
#include "spirv/emit/transport.h"

struct sb_pause_code {
    struct sb_transport *transport;
    const struct sb_control_block *control_block;
    uint32_t claim, wait; /* the functions that all sites share */
};

struct sb_pause_code sb_declare_pause_code(struct sb_transport *transport,
                                           struct sb_entry_inputs *inputs,
                                           const struct sb_control_block *control_block);

/* These emit at the builder's cursor. The first gives the pause's number if this invocation is to
 * wait, and else 0. The second does nothing for 0. */
uint32_t sb_emit_claim(const struct sb_pause_code *pause_code, const struct sb_planned_site *site);
void sb_emit_wait(const struct sb_pause_code *pause_code, const struct sb_planned_site *site,
                  uint32_t pause);

#endif
