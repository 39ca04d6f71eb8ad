#include "cli/common/options.h"

#include <string.h>

int sb_optind = 1;
char *sb_optarg;

/* Moves the argument in front of the operands that were stepped over. */
static char *take(char **argv, int at)
{
    char *word = argv[at];
    for (; at > sb_optind; at--)
        argv[at] = argv[at - 1];
    return argv[sb_optind++] = word;
}

static const struct sb_option *find(const struct sb_option *options, const char *name,
                                    size_t length)
{
    const struct sb_option *found = NULL;
    unsigned matches = 0;
    for (; options->name; options++) {
        if (strncmp(options->name, name, length) != 0)
            continue;
        if (!options->name[length])
            return options;
        found = options;
        matches++;
    }
    return matches == 1 ? found : NULL;
}

int sb_scan_option(int argc, char **argv, const char *letters, const struct sb_option *options)
{
    int at = sb_optind;
    for (; at < argc && (argv[at][0] != '-' || !argv[at][1]); at++)
        if (*letters == '+')
            return -1;
    if (at >= argc)
        return -1;
    char *word = take(argv, at);
    if (strcmp(word, "--") == 0)
        return -1;

    struct sb_option option = {0};
    if (word[1] == '-') {
        char *equals = strchr(word, '=');
        const struct sb_option *found = find(options, word + 2, strcspn(word + 2, "="));
        if (!found || (equals && !found->takes_value))
            return '?';
        option = *found;
        sb_optarg = equals ? equals + 1 : NULL;
    } else {
        const char *letter = strchr("+:", word[1]) ? NULL : strchr(letters, word[1]);
        if (!letter)
            return '?';
        option = (struct sb_option){.key = *letter, .takes_value = letter[1] == ':'};
        sb_optarg = option.takes_value && word[2] ? word + 2 : NULL;
    }
    if (option.takes_value && !sb_optarg) {
        if (at + 1 == argc)
            return ':';
        sb_optarg = take(argv, at + 1);
    }
    return option.key;
}
