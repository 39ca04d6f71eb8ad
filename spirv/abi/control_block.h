/* The switchboard: the words by which the host steers all of a device's shaders while they run.
 * As in a context, they start zeroed and none has two writers. Pauses are numbered from 1. */
#ifndef SB_SPIRV_ABI_CONTROL_BLOCK_H
#define SB_SPIRV_ABI_CONTROL_BLOCK_H

#include "spirv/sites/breakpoints.h"

enum sb_switch {
    /* The host's. */
    SB_SWITCH_ENABLED,    /* IsDebuggingEnabled: 0 or 1 */
    SB_SWITCH_EPOCH,      /* a site pauses once in each; 0 for no pauses at all */
    SB_SWITCH_FOLLOWED,   /* the sb_invocation_key of one that may pause again anywhere, or 0 */
    SB_SWITCH_RELEASED,   /* the last pause that is over; the next may begin */
    SB_SWITCH_BEAT,       /* keeps changing while the host looks after a pause */
    SB_SWITCH_PATIENCE,   /* the rounds that a shader waits for it to change */
    SB_SWITCH_MUTED = 32, /* for each breakpoint: not 0 while it is switched off */

    /* The device's. */
    SB_SWITCH_CLAIMED = SB_SWITCH_MUTED + SB_MAX_BREAKPOINTS, /* the last pause that has begun */
    SB_SWITCH_CONTEXT_LOW,
    SB_SWITCH_CONTEXT_HIGH,
    SB_SWITCH_SITE,
    SB_SWITCH_WAITING, /* the pause that the three above, and its record, are complete for */
    /* The last pause that ended with no release, for each of the two ways. */
    SB_SWITCH_STALLED,
    SB_SWITCH_CUT_SHORT, /* by the driver */
    SB_SWITCH_COUNT,
};

#endif
