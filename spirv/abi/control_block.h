/* The control block: the words by which the host controls all of a device's shaders while they run.
 * As in a context, they start zeroed and none has two writers. Pauses are numbered from 1. */
#ifndef SB_SPIRV_ABI_CONTROL_BLOCK_H
#define SB_SPIRV_ABI_CONTROL_BLOCK_H

#define SB_MAX_BREAKPOINTS 256

enum sb_control_word {
    /* The host's. */
    SB_CONTROL_ENABLED,    /* IsDebuggingEnabled: 0 or 1 */
    SB_CONTROL_EPOCH,      /* a site pauses once in each; 0 for no pauses at all */
    SB_CONTROL_FOLLOWED,   /* the sb_invocation_key of one that may pause again anywhere, or 0 */
    SB_CONTROL_RELEASED,   /* the last pause that is over; the next may begin */
    SB_CONTROL_HEARTBEAT,  /* keeps changing while the host looks after a pause */
    SB_CONTROL_PATIENCE,   /* the rounds that a shader waits for it to change */
    SB_CONTROL_MUTED = 32, /* for each breakpoint: not 0 while it is switched off */

    /* The device's. */
    SB_CONTROL_CLAIMED = SB_CONTROL_MUTED + SB_MAX_BREAKPOINTS, /* the last pause that has begun */
    SB_CONTROL_CONTEXT_LOW,
    SB_CONTROL_CONTEXT_HIGH,
    SB_CONTROL_SITE,
    SB_CONTROL_WAITING, /* the pause that the three above, and its record, are complete for */
    /* The last pause that ended with no release, for each of the two ways. */
    SB_CONTROL_STALLED,
    SB_CONTROL_CUT_SHORT, /* by the driver */
    SB_CONTROL_COUNT,
};

#endif
