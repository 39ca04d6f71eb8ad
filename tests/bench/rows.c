#include "tests/bench/rows.h"

#define DRAWS 10000
#define PER_COMMAND(target)                                                                        \
    {                                                                                              \
        "... with `attribution=command`", target, "ATTRIBUTION", "command", false                  \
    }
#define MUTED(value, target)                                                                       \
    {                                                                                              \
        "... with `debugging=" value "`", target, "DEBUGGING", value, true                         \
    }
#define CATCHING(title, target, bounds_target, coverage_target)                                    \
    {                                                                                              \
        {title ", `catch=all`", target, "CATCH", "all", false},                                    \
            {"... with `catch=bounds`", bounds_target, "CATCH", "bounds", false},                  \
        {                                                                                          \
            "... with `coverage=true`", coverage_target, "COVERAGE", "true", true                  \
        }                                                                                          \
    }

/* Shaders are glslang's -gVS output with a few locals. A site is a DebugAssert, so the cost of
 * its condition counts against both layers; the peer has a debugPrintfEXT in its place. */
/* clang-format off */
const struct row rows[] = {
    /* 131,072 invocations run a loop of 256 rounds, a number that comes from a push constant.
     * The next three have a lighter body and a constant number. Lavapipe unrolls those unless a
     * site makes the body too large, which is the peer's cost in hot-32. */
    {"hot", TIME, &loop_work, {"hot", .size = 2048}, 4, 31,
     {{"Hot loop, site never hit", .target = "1.5x"}, MUTED("live", ""), MUTED("off", "1.02x")}},
    {"hot-16", TIME, &loop_work, {"short-16", .size = 2048, .fixed_rounds = 16}, 0, 15,
     {{"... of 16 rounds, a constant", .target = "1.25x"}}},
    {"hot-32", TIME, &loop_work, {"short-32", .size = 2048, .fixed_rounds = 32}, 4, 15,
     {{"... of 32 rounds, a constant", .target = "1.25x"}}},
    {"hot-unroll", TIME, &loop_work, {"short-unroll", .size = 2048, .fixed_rounds = 32}, 0, 15,
     {{"... of 32, marked `[[unroll]]`", .target = "1.25x"}}},
    /* Each invocation hits once. */
    {"flood", TIME, &flood_work, {"hot", .size = 15625}, 10, 31,
     {{"A million hits, counted exactly", .target = "5x"}}},

    /* Timed from vkBeginCommandBuffer, which resets the last round's commands, to the end.
     * Lavapipe records a bind and a draw in about 12 ns, so a few nanoseconds in each hook show
     * as 1.5x, and the push of attribution=command costs it three times as much as the draw. */
    {"record", TIME, &draw_work, {.size = DRAWS, .phases = RECORD}, 10, 51,
     {{"Record 10,000 draws with pushes", .target = "1.5x"}, PER_COMMAND("3x")}},
    {"record-binds", TIME, &draw_work, {.size = DRAWS, .phases = RECORD, .change = BIND}, 10, 51,
     {{"... with binds in place of pushes", .target = ""}, PER_COMMAND("")}},
    {"record-bare", TIME, &draw_work, {.size = DRAWS, .phases = RECORD, .change = NOTHING}, 0, 51,
     {{"... with nothing between them", .target = ""}, PER_COMMAND("")}},
    /* Submitting the draws of `record`, and waiting. A discrete GPU's own memory is not counted. */
    {"run", TIME, &draw_work, {.size = DRAWS, .phases = RUN}, 10, 41,
     {{"Run 10,000 draws with pushes", .target = "1.25x"}, PER_COMMAND(""), MUTED("off", "1.02x")}},
    {"memory", PEAK_MEMORY, &draw_work, {.size = DRAWS, .phases = RECORD | RUN}, 10, 5,
     {{"Peak memory for them", .target = "+16 MB"}, PER_COMMAND("+16 MB")}},

    /* The layer numbers every draw, since a pipeline with sites may yet come. By callgrind that
     * takes 22 instructions, or 39 once one is bound; a push and a draw take lavapipe 261. */
    {"plain", TIME, &draw_work, {.size = DRAWS, .phases = CREATE | RECORD | RUN, .has_no_sites = true}, 10, 41,
     {{"No sites: create, record, submit", .target = "1.02x"}}},
    {"plain-create", TIME, &draw_work, {.phases = CREATE, .has_no_sites = true}, 0, 31,
     {{"... only create, and draw once", .target = ""}}},
    {"plain-record", TIME, &draw_work, {.size = DRAWS, .phases = RECORD, .has_no_sites = true}, 0, 51,
     {{"... only record", .target = ""}}},

    /* From vkCreateShaderModule to the end of the first dispatch, with all sites in one
     * function. With debugging=live, a stage with up to 16 sites has the code to pause from the
     * start. */
    {"create-1", TIME, &creation_work, {.size = 1}, 0, 31,
     {{"Create and first run, 1 site", .target = "the peer"}, MUTED("live", "")}},
    {"create-100", TIME, &creation_work, {.size = 100}, 0, 7,
     {{"Create and first run, 100 sites", .target = "half the peer"}, MUTED("live", "")}},
    {"create-1000", LONG_TIME, &creation_work, {.size = 1000}, 1, 3,
     {{"Create and first run, 1,000 sites", .target = "the peer"}}},

    /* The peer is GPU-assisted validation at its defaults, which looks for no NaNs and skips no
     * bad access. After each row a buffer's range is cut short, which each layer must report. */
    {"catch-light", TIME, &catch_work, {"shipped-lighting", .size = 200, .phases = RUN}, 1, 31,
     CATCHING("Run 32 lights", "2x, the peer", "1.3x", "1.3x")},
    {"catch-gemm", TIME, &catch_work, {"shipped-gemm", .size = 30, .phases = RUN}, 1, 31,
     CATCHING("Run a matrix product", "2x, the peer", "1.3x", "1.3x")},
    {"catch-light-c", TIME, &catch_work, {"shipped-lighting", .phases = CREATE}, 0, 15,
     CATCHING("Create the first", "4x, the peer", "", "3x")},
    {"catch-gemm-c", TIME, &catch_work, {"shipped-gemm", .phases = CREATE}, 0, 15,
     CATCHING("Create the second", "4x, the peer", "", "3x")},

    {"trace-run", TIME, &trace_work, {"long", .size = 4096}, 0, 15,
     {{"500 lines, one invocation traced", "2x", "TRACE", "global_id.x == 5", false}}},
    {"trace-create", TIME, &trace_work, {"long", .phases = CREATE}, 0, 3,
     {{"... create and first run", "10x", "TRACE", "global_id.x == 5", false}}},
    /* A command buffer that runs no shader is submitted and waited for, while that many
     * pipelines with sites exist. */
    {"submit-1", TIME, &submit_work, {.size = 1}, 0, 51,
     {{"Empty submit, 1 pipeline", .target = "the peer"}}},
    {"submit-1000", TIME, &submit_work, {.size = MOST_PIPELINES}, 3, 51,
     {{"Empty submit, 1,000 pipelines", .target = "the peer"}}},

    {"size", LIBRARY_SIZE, NULL, {0}, 1, 1,
     {{"Library on disk, stripped", .target = "1 MB"}}},
    {0},
};
/* clang-format on */
