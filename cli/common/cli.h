/* What the subcommands share. */
#ifndef SB_CLI_COMMON_CLI_H
#define SB_CLI_COMMON_CLI_H

#include "cli/common/options.h"
#include "spirv/analysis/shader.h"

#include <stdlib.h>

/* The highest that applies is the exit status. */
enum sb_status {
    SB_STATUS_OK,
    SB_STATUS_FAILED,
    SB_STATUS_TROUBLE, /* unreadable input, bad usage, or output that could not be written */
};

static inline void sb_worsen(enum sb_status *status, enum sb_status other)
{
    if (other > *status)
        *status = other;
}

static inline const char *sb_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* An empty variable counts as not set. */
static inline const char *sb_variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

struct sb_subcommand {
    const char *name;
    const char *arguments, *summary, *details; /* for --help */
    const char *short_options;                 /* for sb_scan_option, if there are more than ":h" */
    bool keeps_wildcards;                      /* its arguments are not the names of files */
    /* `argv[0]` is the subcommand's name. */
    enum sb_status (*run)(int argc, char **argv);
};

extern const struct sb_subcommand sb_doctor_subcommand;
extern const struct sb_subcommand sb_check_subcommand, sb_info_subcommand;
extern const struct sb_subcommand sb_ctl_subcommand;
extern const struct sb_subcommand sb_report_subcommand;
extern const struct sb_subcommand sb_trace_subcommand;
extern const struct sb_subcommand sb_dap_subcommand;
extern const struct sb_subcommand sb_strip_subcommand;
extern const struct sb_subcommand sb_run_subcommand;
extern const struct sb_subcommand sb_install_subcommand, sb_uninstall_subcommand;
extern const struct sb_subcommand sb_shaders_subcommand, sb_show_subcommand;

/* Prints a line to stderr, safely whatever the arguments hold. Returns SB_STATUS_TROUBLE. */
enum sb_status sb_complain(const char *format, ...) SB_PRINTF(1, 2);
/* The same, for a caller that takes a function of one string. */
void sb_say(const char *text);
/* As sb_complain, with a pointer to the subcommand's help, or to the program's for NULL. */
enum sb_status sb_bad_usage(const struct sb_subcommand *subcommand, const char *format, ...)
    SB_PRINTF(2, 3);

/* Every subcommand's options start with this one. */
#define SB_HELP_OPTION                                                                             \
    {                                                                                              \
        "help", 'h', false                                                                         \
    }
/* sb_scan_option, but it ends the process after --help, --version or an option that is wrong. */
int sb_next_option(const struct sb_subcommand *subcommand, int argc, char **argv,
                   const struct sb_option *options);

/* The caller frees the shader. NULL, after a complaint, if the file cannot be read. */
struct sb_shader *sb_load_shader(const char *path);
/* The status that a shader's findings call for. */
enum sb_status sb_status_of(const struct sb_shader *shader);

struct sb_input {
    void *data;
    size_t size;
};
/* The caller frees the data. False, after a complaint, if the file cannot be read. */
bool sb_read_input(const char *path, struct sb_input *bytes);

#endif
