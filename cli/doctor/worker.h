/* The doctor's calls to Vulkan. Each job runs in a process of its own, since a driver may crash or
 * hang, and writes its answer to a file, since drivers and layers print. */
#ifndef SB_CLI_DOCTOR_WORKER_H
#define SB_CLI_DOCTOR_WORKER_H

#include <stdbool.h>
#include <stdint.h>

/* A trial is this many dispatches, then as many draws, in one command buffer. */
#define SB_TRIAL_COMMANDS 2U
#define SB_TRIAL_INVOCATIONS 256U /* of a dispatch */
#define SB_TRIAL_VERTICES 3U
#define SB_TRIAL_SIDE 16U /* of the framebuffer */
/* The push constants of the nth dispatch, and of the nth draw. */
#define SB_TRIAL_STRIDE(n) (2U + (n))
#define SB_TRIAL_SALT(n) (1001U + 1000U * (n))

#define SB_MAX_DOCTOR_DEVICES 64

/* Both processes run the same program, so the file is this struct. Strings end in 0. */
struct sb_worker_answer {
    char trouble[512];         /* empty, or why the job was given up */
    char control_trouble[512]; /* empty, or why the layer could not be asked */
    uint32_t loader_version;
    char loader_path[4096];
    bool had_instance;
    char layer_path[4096]; /* of the copy of our layer that was loaded, or empty */
    uint32_t device_count;
    struct sb_doctor_device {
        char name[256], driver[520];
        uint32_t api_version;
        bool draws; /* it has a graphics queue */
        bool is_cpu;
    } devices[SB_MAX_DOCTOR_DEVICES];
};

#define SB_LIBRARY_JOB "library="
#define SB_CONTROL_JOB "control="

/* `job` is "loader", "devices", SB_LIBRARY_JOB and the path of a layer to load, or the index of the
 * device to run a trial on, after SB_CONTROL_JOB for the control trial. False if the answer
 * could not be written. */
bool sb_doctor_work(const char *job, const char *answer_path);

#endif
