/* Times `shaderbreak check` beside spirv-val, and on modules of growing size. Both run as whole
 * processes, interleaved, on glslang's output for a generated shader. */
#include "tests/support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 15
#define SIZES 4
#define MEGABYTE 1e6
#define SAMPLE_FUNCTIONS 100

struct subject {
    char path[1024];
    double bytes;
    double seconds[ROUNDS];
    double peak_bytes;
};

static void write_function(FILE *file, int number)
{
    (void)fprintf(file,
                  "float step%d(Body body, float dt)\n{\n"
                  "    vec3 moved = body.position + body.velocity * dt;\n"
                  "    float energy = %d.0;\n"
                  "    for (int i = 0; i < 4; i++) {\n"
                  "        float part = dot(moved, body.velocity) * float(i);\n"
                  "        if (part > energy)\n"
                  "            energy += part / body.mass;\n"
                  "    }\n"
                  "    DebugAssert(energy >= 0.0);\n"
                  "    return energy;\n}\n",
                  number, number);
}

static void compile(struct subject *subject, int functions)
{
    const char *source = scratch_path("large.comp");
    FILE *file = fopen(source, "w");
    if (!file)
        die("cannot write %s", source);
    (void)fputs("#version 460\n#extension GL_GOOGLE_include_directive : require\n"
                "#include \"shaderbreak.glsl\"\n"
                "struct Body { vec3 position; vec3 velocity; float mass; };\n"
                "layout(binding = 0) buffer Data { float total; Body bodies[]; };\n",
                file);
    for (int i = 0; i < functions; i++)
        write_function(file, i);
    (void)fputs("void main()\n{\n    Body body = bodies[gl_GlobalInvocationID.x];\n", file);
    for (int i = 0; i < functions; i++)
        (void)fprintf(file, "    total += step%d(body, 0.5);\n", i);
    (void)fputs("}\n", file);

    (void)snprintf(subject->path, sizeof subject->path, "%s",
                   scratch_path(text("%d.spv", functions)));
    const char *include = text("-I%s/shaders", SOURCE_FOLDER);
    struct stat status;
    if (fclose(file) ||
        run_program((const char *[]){GLSLANG, "--quiet", "-V", "-gVS", include, source, "-o",
                                     subject->path, NULL},
                    NULL) ||
        stat(subject->path, &status))
        die("cannot compile %s", source);
    subject->bytes = (double)status.st_size;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* `second` is NULL or the program's first argument. The program must accept the module. */
static void measure(struct subject *subject, int round, const char *program, const char *second)
{
    pid_t child = fork();
    if (child == 0) {
        execl(program, program, second ? second : subject->path, second ? subject->path : NULL,
              (char *)NULL);
        _exit(127);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status)
        die("%s fails on %s", program, subject->path);
    subject->seconds[round] = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    subject->peak_bytes = (double)usage.ru_maxrss * 1024;
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* Of one subject's times, or with `base` of their ratios to its times in the same rounds. */
static double median(const struct subject *subject, const struct subject *base)
{
    double figures[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        figures[round] = subject->seconds[round] / (base ? base->seconds[round] : 1);
    qsort(figures, ROUNDS, sizeof *figures, ascending);
    return figures[ROUNDS / 2];
}

static void print_row(const char *name, const struct subject *subject, const struct subject *base)
{
    (void)printf("%-18s %7.1f MB %9.1f ms %8.1f MB %8.2fx %8.2fx %8.2fx\n", name,
                 subject->bytes / MEGABYTE, median(subject, NULL) * 1000,
                 subject->peak_bytes / MEGABYTE, subject->bytes / base->bytes,
                 median(subject, base), subject->peak_bytes / base->peak_bytes);
}

int main(void)
{
    static const double megabytes[SIZES] = {2, 5, 10, 20};
    struct subject sample = {0};
    struct subject ours[SIZES] = {0};
    compile(&sample, SAMPLE_FUNCTIONS);
    for (int i = 0; i < SIZES; i++)
        compile(&ours[i], (int)(megabytes[i] * MEGABYTE / sample.bytes * SAMPLE_FUNCTIONS));
    struct subject peer = ours[0];
    for (int round = 0; round < ROUNDS; round++) {
        measure(&peer, round, SPIRV_VAL, NULL);
        for (int i = 0; i < SIZES; i++)
            measure(&ours[i], round, SHADERBREAK, "check");
    }

    (void)printf(
        "Checking a module: median of %d interleaved rounds, and ratios to the first row\n\n"
        "%-18s %10s %12s %11s %9s %9s %9s\n",
        ROUNDS, "", "module", "CPU time", "peak memory", "size", "time", "memory");
    for (int i = 0; i < SIZES; i++)
        print_row("shaderbreak check", &ours[i], ours);
    print_row("spirv-val", &peer, ours);
    return 0;
}
