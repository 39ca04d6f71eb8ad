/* A lost device's memory is undefined, so no count is taken on trust. tally.comp hits as often as
 * its first push constant says. */
#include "spirv/abi/context.h"
#include "tests/support/layer/fixture.h"

#define HITS 8
#define RECORDS 4
/* The layer's first allocation is the stage's counters, and its second the rings. */
#define COUNTER_BYTES 256
#define FIRST_COUNTER 32

static uint32_t *memory;

static void run_unread(const char *attribution)
{
    set("ATTRIBUTION", attribution);
    set("SAMPLES", text("%d", RECORDS));
    START(0);
    spy.mapping_count = 0;
    gpu_submit(&gpu, record(compute("tally"), 1, HITS, 0), gpu.fence);
    spy_finish_work();
    memory = spy.mappings->start;
}

static void lose_device(void)
{
    spy.lose_device = true;
    assert_int_equal(vkQueueWaitIdle(gpu.queue), VK_ERROR_DEVICE_LOST);
}

static void assert_only_records_count(unsigned records)
{
    stop();
    assert_int_equal(logged_hits(), records);
    assert_int_equal(announced_hits(), records);
    assert_int_equal(inbox.count, records ? 2 : 1);
    assert_contains(inbox.messages[inbox.count - 1].text, "hits that left no record are missing");
    if (!records)
        return;
    assert_contains(inbox.messages->text, "note: the counter was lost");
    assert_json(logged("hit"), "/0/at_least", "true");
    assert_json(logged("hit"), "/0/best_effort", "true");
    assert_length(json_object_object_get(json_object_array_get_idx(logged("hit"), 0), "samples"),
                  records);
}

static const char *const modes[] = {"pipeline", "command"};
static const int fillings[] = {0, 0xff, 1};

LAYER_TEST(counters_that_survive_are_believed)
{
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        run_unread(modes[mode]);
        lose_device();
        assert_lacks(only_message("hit")->text, "the counter was lost");
        assert_int_equal(logged_hits(), HITS);
        assert_lacks(at(logged("hit"), "/0"), "at_least");
    }
}

LAYER_TEST(records_count_where_the_counters_are_overwritten)
{
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        for (size_t i = 0; i < COUNT(fillings); i++) {
            run_unread(modes[mode]);
            memset(memory, fillings[i], COUNTER_BYTES);
            lose_device();
            assert_only_records_count(RECORDS);
        }
    }
}

LAYER_TEST(memory_that_is_overwritten_as_a_whole_invents_nothing)
{
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        for (size_t i = 0; i < COUNT(fillings); i++) {
            run_unread(modes[mode]);
            memset(memory, fillings[i], spy.mappings->size);
            lose_device();
            assert_only_records_count(0);
        }
    }
}

LAYER_TEST(one_counter_alone_is_held_to_the_bound_and_to_its_records)
{
    run_unread("pipeline");
    assert_int_equal(memory[FIRST_COUNTER + SB_COUNTER_LOW], HITS);
    memset(memory + FIRST_COUNTER, 0xff, SB_COUNTER_WORDS * sizeof *memory);
    lose_device();
    assert_only_records_count(RECORDS);

    run_unread("pipeline");
    memset(memory + FIRST_COUNTER, 0, SB_COUNTER_WORDS * sizeof *memory);
    lose_device();
    assert_contains(only_message("hit")->text, "note: the counter was lost");
    assert_int_equal(logged_hits(), RECORDS);
}

/* A wait may succeed on a lost device. */
LAYER_TEST(the_same_holds_when_no_call_tells_of_the_loss)
{
    for (size_t i = 0; i < COUNT(fillings); i++) {
        run_unread("pipeline");
        memset(memory, fillings[i], COUNTER_BYTES);
        VK_OK(vkDeviceWaitIdle(gpu.device));
        assert_only_records_count(RECORDS);
    }
}
