/* Carries out the format of a DebugPrintf. */
#ifndef SB_REPORT_PRINTF_H
#define SB_REPORT_PRINTF_H

#include "spirv/abi/decode.h"

/* Any bytes may be the format, and NULL too. The result is in the arena, and not yet safe to print.
 */
const char *sb_format_printf(struct sb_arena *arena, const char *format, struct sb_data arguments);

#endif
