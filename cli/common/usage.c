/* Options, help and complaints. */
#include "cli/common/cli.h"
#include "report/strings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct complaint {
    struct sb_arena arena;
    char text[8192];
};

static void print_complaint(void *context)
{
    struct complaint *complaint = context;
    (void)fprintf(stderr, "shaderbreak: %s\n", sb_printable(&complaint->arena, complaint->text));
}

SB_PRINTF(1, 0) static void complain(const char *format, va_list arguments)
{
    struct complaint complaint = {0};
    (void)vsnprintf(complaint.text, sizeof complaint.text, format, arguments);
    /* Where both streams go to one place, the complaint follows what came before it. */
    (void)fflush(stdout);
    if (!sb_arena_run(&complaint.arena, print_complaint, &complaint))
        (void)fputs("shaderbreak: out of memory\n", stderr);
    (void)fflush(stderr);
    sb_arena_free(&complaint.arena);
}

enum sb_status sb_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return SB_STATUS_TROUBLE;
}

void sb_say(const char *text)
{
    sb_complain("%s", text);
}

enum sb_status sb_bad_usage(const struct sb_subcommand *subcommand, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "Try 'shaderbreak %s%s--help'.\n", subcommand ? subcommand->name : "",
                  subcommand ? " " : "");
    return SB_STATUS_TROUBLE;
}

_Noreturn static void exit_after_printing(void)
{
    if (fflush(stdout) || ferror(stdout))
        exit(sb_complain("cannot write the output: %s", strerror(errno)));
    exit(SB_STATUS_OK);
}

int sb_next_option(const struct sb_subcommand *subcommand, int argc, char **argv,
                   const struct sb_option *options)
{
    const char *letters = subcommand->short_options ? subcommand->short_options : ":h";
    int option = sb_scan_option(argc, argv, letters, options);
    if (option == 'h') {
        (void)printf("Usage: shaderbreak %s %s\n%s\n\n%s", subcommand->name, subcommand->arguments,
                     subcommand->summary, subcommand->details);
        exit_after_printing();
    }
    if (option == ':')
        exit(sb_bad_usage(subcommand, "the option '%s' needs a value", argv[sb_optind - 1]));
    if (option != '?')
        return option;
    if (strcmp(argv[sb_optind - 1], "--version") == 0) {
        (void)puts("shaderbreak " SB_VERSION);
        exit_after_printing();
    }
    if (argv[sb_optind - 1][1] != '-')
        exit(sb_bad_usage(subcommand, "there is no option '%.2s'", argv[sb_optind - 1]));
    exit(sb_bad_usage(subcommand, "there is no option '%s'", argv[sb_optind - 1]));
}
