#include "cli/common/cli.h"
#include "os/files.h"
#include "os/os.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct sb_subcommand *const subcommands[] = {
    &sb_check_subcommand,     &sb_ctl_subcommand,    &sb_doctor_subcommand, &sb_info_subcommand,
    &sb_run_subcommand,       &sb_report_subcommand, &sb_strip_subcommand,  &sb_dap_subcommand,
    &sb_shaders_subcommand,   &sb_show_subcommand,   &sb_trace_subcommand,  &sb_install_subcommand,
    &sb_uninstall_subcommand,
};

static void print_help(void)
{
    (void)puts("Usage: shaderbreak COMMAND [ARGUMENT]...\n"
               "Asserts and breakpoints for Vulkan shaders.\n\nCommands:");
    for (size_t i = 0; i < SB_COUNT(subcommands); i++)
        (void)printf("  %-10s  %s\n", subcommands[i]->name, subcommands[i]->summary);
    (void)puts("\nOptions:\n"
               "  -h, --help  Print this help; after a command, that command's.\n"
               "  --version   Print the version.");
}

struct arguments {
    struct sb_arena arena;
    const struct sb_subcommand *subcommand;
    char **given;
    struct sb_paths words;
};

static void expand(void *context)
{
    struct arguments *arguments = context;
    for (char **word = arguments->given; *word; word++)
        if (arguments->subcommand->keeps_wildcards)
            SB_PUSH(&arguments->arena, arguments->words.list, *word);
        else
            sb_os_expand(&arguments->arena, *word, &arguments->words);
    SB_PUSH(&arguments->arena, arguments->words.list, NULL);
}

static enum sb_status start(const struct sb_subcommand *subcommand, char **argv)
{
    /* Like argv, it lasts for as long as the process. */
    static struct arguments arguments;
    arguments = (struct arguments){.subcommand = subcommand, .given = argv};
    if (!sb_arena_run(&arguments.arena, expand, &arguments))
        return sb_complain("%s", arguments.arena.failure);
    return subcommand->run((int)arguments.words.list.count - 1,
                           (char **)arguments.words.list.items);
}

static enum sb_status dispatch(int argc, char **argv)
{
    if (argc < 2)
        return sb_bad_usage(NULL, "a command is missing");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help();
        return SB_STATUS_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        (void)puts("shaderbreak " SB_VERSION);
        return SB_STATUS_OK;
    }
    for (size_t i = 0; i < SB_COUNT(subcommands); i++)
        if (strcmp(argv[1], subcommands[i]->name) == 0)
            return start(subcommands[i], argv + 1);
    return sb_bad_usage(NULL, "there is no %s '%s'", argv[1][0] == '-' ? "option" : "command",
                        argv[1]);
}

int main(int argc, char **argv)
{
    sb_os_prepare_standard_streams();
    enum sb_status status = dispatch(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        status = sb_complain("cannot write the output: %s", strerror(errno));
    return (int)status;
}
