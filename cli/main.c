#include "cli/common/cli.h"
#include "os/os.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct sb_subcommand *const subcommands[] = {
    &sb_check_subcommand,   &sb_ctl_subcommand,    &sb_doctor_subcommand, &sb_info_subcommand,
    &sb_run_subcommand,     &sb_report_subcommand, &sb_strip_subcommand,  &sb_dap_subcommand,
    &sb_shaders_subcommand, &sb_show_subcommand,   &sb_trace_subcommand,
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
            return subcommands[i]->run(argc - 1, argv + 1);
    return sb_bad_usage(NULL, "there is no %s '%s'", argv[1][0] == '-' ? "option" : "command",
                        argv[1]);
}

int main(int argc, char **argv)
{
    sb_os_reserve_standard_streams();
    enum sb_status status = dispatch(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        status = sb_complain("cannot write the output: %s", strerror(errno));
    return (int)status;
}
