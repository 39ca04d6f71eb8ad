/* Reads options as GNU's getopt_long does, which not every C library has. */
#ifndef SB_CLI_COMMON_OPTIONS_H
#define SB_CLI_COMMON_OPTIONS_H

#include <stdbool.h>

/* A list of them ends with a zeroed one. A name may be cut short while it stays the only match. */
struct sb_option {
    const char *name;
    int key; /* what is returned for it */
    bool takes_value;
};

/* The first argument that is not read yet, from 1, and the last option's value. */
extern int sb_optind;
extern char *sb_optarg;

/* The next option's key or letter; '?' if there is no such option, or ':' if its value is missing,
 * with the argument at `sb_optind - 1`. -1 at the end, with the operands from `sb_optind` on.
 *
 * In `letters`, a colon follows each that takes a value, and a plus in front ends the options at
 * the first operand. Letters are not grouped: the rest of the argument is the value, or is unread.
 */
int sb_scan_option(int argc, char **argv, const char *letters, const struct sb_option *options);

#endif
