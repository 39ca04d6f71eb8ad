/* What a hit reports must be what the shader itself wrote down, or unavailable.
 * SHADERBREAK_TEST_SEEDS=FIRST-LAST runs other shaders than the usual few. */
#include "tests/layer/fixture.h"
#include "tests/layer/generator.h"

#include <stdio.h>

#define AREA_WORDS ((size_t)GENERATED_FUNCTIONS * SNAPSHOT_WORDS)

struct build {
    const char *name;
    bool optimized, quiet, by_breakpoints;
    unsigned leaves, available, samples;
};

struct trial {
    struct generated_shader shader;
    uint32_t truth[GPU_DATA_WORDS];
    struct build *build;
    unsigned seed;
};

static void run_tool(const char *const *arguments)
{
    struct blob output;
    if (run_program(arguments, &output))
        FAIL("%s: %.1500s", arguments[0], (char *)output.data);
    free(output.data);
}

static void compile(const struct build *build)
{
    const char *module = scratch_path("generated.spv");
    run_tool(NAMES(GLSLANG, "-V", "-gVS", text("-I%s/shaders", SOURCE_FOLDER),
                   build->quiet ? "-DQUIET" : "-DLOUD",
                   build->by_breakpoints ? "-DNO_BREAKS" : "-DBREAKS",
                   scratch_path("generated.comp"), "-o", module));
    if (build->optimized)
        run_tool(NAMES(SPIRV_OPT, "-O", module, "-o", module));
}

static void run_compiled(void)
{
    struct blob code = read_file(scratch_path("generated.spv"));
    run(compute_from(code), 1, 0, 0);
    free(code.data);
}

static json_object *local_named(json_object *frame, const char *name)
{
    json_object *locals = json_object_object_get(frame, "locals");
    for (size_t i = 0; i < json_object_array_length(locals); i++)
        if (strcmp(at(locals, text("/%zu/name", i)), name) == 0)
            return json_object_array_get_idx(locals, i);
    return NULL;
}

static uint32_t bits_of(json_object *value, char scalar)
{
    float real = (float)json_object_get_double(value);
    uint32_t bits = (uint32_t)json_object_get_int64(value);
    REQUIRE(json_object_is_type(value, json_type_boolean) == (scalar == 'b'));
    REQUIRE(scalar != 'i' || json_object_get_int64(value) == (int32_t)bits);
    if (scalar == 'f')
        memcpy(&bits, &real, sizeof bits);
    return bits;
}

static size_t compare_variable(struct trial *trial, json_object *frame,
                               const struct generated_variable *variable, const uint32_t *words)
{
    struct build *build = trial->build;
    json_object *local = local_named(frame, variable->name);
    const char *place = text("seed %u, %s, line %s, %s", trial->seed, build->name,
                             at(frame, "/line"), variable->name);
    if (!local && !variable->is_global)
        FAIL("%s is not listed", place);
    size_t count = 0;
    for (const struct generated_leaf *leaf = variable->type->leaves; leaf->scalar;
         leaf++, count++) {
        json_object *value = NULL;
        char pointer[32];
        (void)snprintf(pointer, sizeof pointer, "/value%s", leaf->pointer);
        if (!local || !words)
            continue;
        json_pointer_get(local, pointer, &value);
        if (value && (variable->is_unset || bits_of(value, leaf->scalar) != words[count]))
            FAIL("%s%s is 0x%x, but %s", place, leaf->access, words[count],
                 json_object_get_string(local));
        if (!value && !json_object_object_get(local, "unavailable"))
            FAIL("%s has no reason in %s", place, json_object_get_string(local));
        if (!value && !variable->is_unset && !build->optimized)
            FAIL("%s%s is set, but %s", place, leaf->access, json_object_get_string(local));
        build->leaves += !variable->is_unset;
        build->available += value != NULL;
    }
    return variable->is_unset ? 0 : count;
}

/* The globals come first in every snapshot, and are as they were at the break in every frame. */
static void compare_sample(struct trial *trial, json_object *sample)
{
    const uint32_t *area =
        &trial->truth[strtoul(at(sample, "/invocation/global_id/0"), NULL, 10) * AREA_WORDS];
    json_object *stack = json_object_object_get(sample, "stack");
    const uint32_t *at_break = NULL;
    int callee = -1;
    for (size_t depth = 0; depth < json_object_array_length(stack); depth++) {
        json_object *frame = json_object_array_get_idx(stack, depth);
        const char *name = at(frame, "/function");
        int function = strcmp(name, "main") == 0 ? GENERATED_FUNCTIONS - 1 : name[1] - '0';
        const uint32_t *words = &area[(size_t)function * SNAPSHOT_WORDS];
        const struct snapshot *snapshot = &trial->shader.snapshots[words[0]];
        assert_json(frame, "/line", text("%u", words[0]));
        assert_int_equal(snapshot->callee, callee);
        at_break = at_break ? at_break : words;
        size_t listed = local_named(frame, "tick") != NULL;
        for (size_t i = 0, word = 1; i < snapshot->count; i++) {
            const struct generated_variable *variable = &snapshot->variables[i];
            word += compare_variable(trial, frame, variable,
                                     (variable->is_global ? at_break : words) + word);
            listed += local_named(frame, variable->name) != NULL;
        }
        assert_length(json_object_object_get(frame, "locals"), listed);
        callee = function;
    }
    assert_int_equal(callee, GENERATED_FUNCTIONS - 1);
    trial->build->samples++;
}

static void try_build(struct trial *trial, struct build *build)
{
    trial->build = build;
    compile(build);
    const char *lines = "";
    for (int line = 0; build->by_breakpoints && line < MAX_GENERATED_LINES; line++)
        if (trial->shader.snapshots[line].callee < 0)
            lines = text("%s,generated.comp:%d", lines, line);
    set("BREAK_AT", lines);
    START(0);
    run_compiled();
    for (size_t word = 0; word < GPU_DATA_WORDS; word++)
        if (!build->quiet || word % AREA_WORDS == SNAPSHOT_WORDS - 1)
            assert_int_equal(gpu.data[word], trial->truth[word]);
    stop();
    json_object *hits = logged("hit");
    REQUIRE(json_object_array_length(hits) > 0);
    for (size_t i = 0; i < json_object_array_length(hits); i++) {
        json_object *samples =
            json_object_object_get(json_object_array_get_idx(hits, i), "samples");
        /* The optimizer has found that the breakpoint's own line never runs. */
        if (build->by_breakpoints && strcmp(strchr(at(hits, text("/%zu/breakpoint", i)), ':') + 1,
                                            at(hits, text("/%zu/line", i))) != 0)
            continue;
        assert_json(hits, text("/%zu/count", i), text("%zu", json_object_array_length(samples)));
        for (size_t n = 0; n < json_object_array_length(samples); n++)
            compare_sample(trial, json_object_array_get_idx(samples, n));
    }
}

LAYER_TEST(reports_equal_what_generated_shaders_write_down)
{
    struct build builds[] = {
        {.name = "plain"},
        {.name = "optimized", .optimized = true},
        {.name = "optimized and quiet", .optimized = true, .quiet = true},
        {.name = "optimized, by breakpoints", .optimized = true, .by_breakpoints = true},
        {.name = "optimized and quiet, by breakpoints",
         .optimized = true,
         .quiet = true,
         .by_breakpoints = true},
    };
    static struct trial trial;
    const char *seeds = getenv("SHADERBREAK_TEST_SEEDS");
    char *rest = NULL;
    unsigned long first = strtoul(seeds ? seeds : "1-3", &rest, 10);
    unsigned long last = *rest ? strtoul(rest + 1, NULL, 10) : first;
    set("SAMPLES", text("%d", GENERATED_INVOCATIONS));
    for (trial.seed = (unsigned)first; trial.seed <= last; trial.seed++) {
        generate_shader(trial.seed, &trial.shader);
        write_file(scratch_path("generated.comp"), trial.shader.text, strlen(trial.shader.text));
        free(trial.shader.text);
        compile(builds);
        set("DEBUGGING", "off");
        set("BREAK_AT", "");
        START(0);
        run_compiled();
        memcpy(trial.truth, gpu.data, sizeof trial.truth);
        set("DEBUGGING", "on");
        for (size_t i = 0; i < COUNT(builds); i++)
            try_build(&trial, &builds[i]);
    }
    for (size_t i = 0; i < COUNT(builds); i++) {
        print_message("%s: %u of %u scalars available, in %u samples\n", builds[i].name,
                      builds[i].available, builds[i].leaves, builds[i].samples);
        assert_int_equal(builds[i].samples, builds[0].samples);
        assert_true(builds[i].available > 0);
    }
}
