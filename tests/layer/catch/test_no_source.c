/* Shaders that nobody can recompile: saving them, swapping them, and stopping in them. */
#include "tests/support/layer/resources.h"

#include <unistd.h>

#define GOOD_INDEX 3
#define FLOAT_THREE 0x40400000U
#define FLOAT_HALF 0x3f000000U

/* Runs it with a divisor of 2, and returns its hash. */
static const char *dump(const char *folder, const char *shader)
{
    set("DUMP", folder);
    START(0);
    run(compute(shader), 1, 2, GOOD_INDEX);
    compute(shader);
    assert_length(logged("shader"), 1);
    assert_int_equal(inbox.count, 0);
    return text("%s", at(logged("shader"), "/0/shader"));
}

static uint32_t result_with(const char *folder)
{
    stop();
    set("REPLACE", folder);
    START(0);
    compute("catch-one");
    run(compute("catch-one"), 1, 2, GOOD_INDEX);
    return gpu.data[1];
}

LAYER_TEST(a_dumped_shader_can_be_swapped_for_an_edited_one)
{
    char *folder = strdup(scratch_path("new/shaders"));
    char *path = strdup(text("%s/%s.spv", folder, dump(folder, "catch-one")));
    struct blob original = load_shader("catch-one");
    struct blob saved = read_file(path);
    assert_int_equal(saved.size, original.size);
    assert_memory_equal(saved.data, original.data, saved.size);
    assert_json(logged("shader"), "/0/dump", path);

    assert_int_equal(result_with(folder), FLOAT_HALF);
    assert_int_equal(inbox.count, 0);

    struct blob edited = load_shader("catch-other");
    write_file(path, edited.data, edited.size);
    assert_int_equal(result_with(folder), FLOAT_THREE);
    assert_contains(only_message("setting")->text, "runs in the place of");

    const struct blob unfit[] = {{edited.data, 10}, load_shader("triangle-vert")};
    for (size_t i = 0; i < COUNT(unfit); i++) {
        write_file(path, unfit[i].data, unfit[i].size);
        assert_int_equal(result_with(folder), FLOAT_HALF);
        assert_contains(only_message("setting")->text, "cannot run in its place");
    }
    free(unfit[1].data);
    free(edited.data);
    free(saved.data);
    free(original.data);
    free(path);
    free(folder);
}

LAYER_TEST(a_folder_that_cannot_be_used_is_said_once)
{
    set("DUMP", "/dev/null/shaders");
    START(0);
    compute("catch-one");
    compute("catch-other");
    assert_contains(only_message("setting")->text, "cannot save shaders in /dev/null/shaders");
}

static json_object *hits_at(const char *place)
{
    set("BREAK_AT", place);
    START(0);
    run(compute("catch-one-names"), 3, 0, GOOD_INDEX);
    stop();
    return logged("hit");
}

LAYER_TEST(a_breakpoint_takes_a_function_or_the_place_of_a_fault)
{
    set("CATCH", "inf");
    assert_json(hits_at("ratio()"), "/0/count", "3");
    uint64_t word = number_at(logged("catch"), "/0/word");
    json_object *hits = hits_at(text("%s:%u", at(logged("catch"), "/0/shader"), (unsigned)word));
    assert_int_equal(number_at(hits, "/0/word"), word);
    assert_json(hits, "/0/count", "3");
    assert_length(hits_at(text("%.8s:3", at(hits, "/0/shader"))), 0);
    assert_json(logged("breakpoint"), "/0/watched", "false");
    assert_length(hits_at("ration()"), 0);
}
