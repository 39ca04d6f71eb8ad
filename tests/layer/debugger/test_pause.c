/* on_hit=pause: an invocation waits on the GPU, and everything that ends its wait. */
#include "tests/support/layer/clients.h"

#include <fcntl.h>
#include <unistd.h>

#define GROUPS 16
#define INVOCATIONS (GROUPS * 64)
#define ROUNDS 3

enum {
    FIRST_SITE = 1,
    LOOP_SITE = 2,
    PRINTS = 8
};

static VkPipeline start_pausing(void)
{
    need_spinning();
    set("ON_HIT", "pause");
    START(0);
    return compute("stations");
}

static void assert_results(void)
{
    for (uint32_t id = 0; id < INVOCATIONS; id++)
        assert_int_equal(gpu.data[id], id * 3 + ROUNDS * (ROUNDS - 1) / 2);
}

static const struct message *last_message(const char *kind)
{
    for (unsigned i = inbox.count; i--;)
        if (strcmp(inbox.messages[i].id, text("SHADERBREAK-%s", kind)) == 0)
            return &inbox.messages[i];
    FAIL("there is no message of the kind %s", kind);
}

LAYER_TEST(a_dispatch_waits_for_continue_and_is_reported_meanwhile)
{
    need_long_waits();
    set("HANG_MS", "20");
    set("STDERR", "never");
    launch(record(start_pausing(), GROUPS, FIRST_SITE | PRINTS, ROUNDS));
    json_object *status = await_pause();
    assert_json(status, "/paused/0/file", "stations.comp");
    assert_json(status, "/paused/0/line", "17");
    assert_false(has_finished());
    assert_contains(
        last_message("pause")->text,
        text("stations.comp:17: paused on the GPU for up to 60 s; `shaderbreak ctl %d continue`",
             getpid()));
    assert_true(pthread_equal(last_message("pause")->thread, pthread_self()));

    json_object *pause = logged("pause");
    assert_json(pause, "/0/samples/0/paused", "true");
    assert_json(pause, "/0/best_effort", "false");
    assert_in_range(json_object_array_length(
                        json_object_object_get(json_object_array_get_idx(pause, 0), "samples")),
                    1, 4);
    unsigned long id = strtoul(at(pause, "/0/samples/0/invocation/global_id/0"), NULL, 10);
    assert_value(hit_at("stations.comp:17"), 0, "sum", text("%lu", id * 3));
    assert_contains(hit_at("stations.comp:17"), text("(%lu, 0, 0), paused", id));

    assert_json(ctl("continue"), "/released", "1");
    finish();
    assert_results();
    assert_int_equal(logged_hits(), INVOCATIONS);
    assert_length(logged("pause"), 1);
    assert_json(logged("resume"), "/0/reason", "continue");
    assert_json(ctl("continue"), "/released", "0");
    stop();
    assert_int_equal(announced_hits(), INVOCATIONS);
}

LAYER_TEST(with_no_hit_nothing_pauses)
{
    run(start_pausing(), GROUPS, 0, ROUNDS);
    assert_results();
    assert_int_equal(inbox.count, 0);
    assert_length(logged("pause"), 0);
}

LAYER_TEST(each_site_pauses_once_in_each_submission)
{
    need_long_waits();
    VkPipeline stations = start_pausing();
    for (int submission = 0; submission < 2; submission++) {
        launch(record(stations, 1, FIRST_SITE | LOOP_SITE, ROUNDS));
        assert_json(await_pause(), "/paused/0/line", "17");
        ctl("continue");
        assert_json(await_pause(), "/paused/0/line", "21");
        ctl("continue");
        finish();
    }
    assert_length(logged("pause"), 4);
    assert_int_equal(logged_hits(), 2 * 64 * (1 + ROUNDS));
}

LAYER_TEST(outside_vulkan_it_is_printed_and_messengers_hear_later)
{
    need_long_waits();
    VkCommandBuffer commands = record(start_pausing(), 1, FIRST_SITE, 0);
    capture_stderr();
    launch(commands);
    await_pause();
    unsigned heard = inbox.count;
    ctl("continue");
    finish();
    const char *printed = captured_stderr();
    assert_int_equal(heard, 0);
    assert_int_equal(count_occurrences(printed, "paused on the GPU"), 1);
    assert_int_equal(count_occurrences(printed, ", paused\n"), 1);
    assert_true(pthread_equal(last_message("pause")->thread, pthread_self()));
    assert_int_equal(announced_hits(), 64);
}

LAYER_TEST(a_pause_runs_out_once_and_keeps_its_record)
{
    need_long_loops();
    set("PAUSE_TIMEOUT", "0.2");
    VkPipeline stations = start_pausing();
    for (size_t submissions = 1; submissions <= 2; submissions++) {
        run(stations, GROUPS, FIRST_SITE | LOOP_SITE, ROUNDS);
        assert_results();
        assert_length(logged("pause"), submissions);
        assert_contains(last_message("pause")->text, "the pause ran out after 0.2 s");
    }
    assert_json(logged("pause"), "/1/samples/0/paused", "true");
    assert_json(logged("resume"), "/1/reason", "timeout");
    assert_int_equal(logged_hits(), 2 * INVOCATIONS * (1 + ROUNDS));
}

/* The control thread gets stuck in the driver, so only the shader can end the pause. */
LAYER_TEST(the_shader_gives_up_on_a_dead_host)
{
    need_long_waits();
    set("PAUSE_TIMEOUT", "0.2");
    set("STDERR", "never");
    VkCommandBuffer commands = record(start_pausing(), 1, FIRST_SITE, 0);
    spy.fence_status_hangs = true;
    launch(commands);
    spy_finish_work();
    spy.fence_status_hangs = false;
    finish();
    assert_json(logged("resume"), "/0/reason", "stalled");
    assert_json(logged("pause"), "/0/samples/0/paused", "true");
    assert_int_equal(logged_hits(), 64);
}

LAYER_TEST(a_full_stderr_stops_neither_the_heartbeat_nor_the_socket)
{
    need_long_waits();
    VkCommandBuffer commands = record(start_pausing(), 1, FIRST_SITE, 0);
    int ends[2];
    char bytes[4096] = {0};
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    while (write(ends[1], bytes, sizeof bytes) > 0)
        ;
    int real_stderr = dup(STDERR_FILENO);
    REQUIRE(fcntl(ends[1], F_SETFL, 0) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    launch(commands);
    await_pause();
    ctl("continue");
    spy_finish_work();
    dup2(real_stderr, STDERR_FILENO);
    while (read(ends[0], bytes, sizeof bytes) > 0)
        ;
    finish();
    stop();
    assert_json(logged("resume"), "/0/reason", "continue");
    assert_int_equal(logged_hits(), 64);
    close(real_stderr);
    close(ends[0]);
    close(ends[1]);
}

LAYER_TEST(a_driver_that_ends_loops_is_named_once)
{
    if (!ends_long_loops())
        SKIP("this driver lets loops run");
    /* In disguise it is not known to do so, and spoils the shader's own loop. */
    for (int disguised = 0; disguised < 2; disguised++) {
        spy.pose_as_gpu = disguised;
        set("PAUSE_TIMEOUT", "60");
        VkPipeline stations = start_pausing();
        run(stations, GROUPS, FIRST_SITE, ROUNDS);
        assert_contains(last_message("pause")->text,
                        disguised ? "own loops short too" : "could not wait");
        /* The message before that one began the pause. */
        const struct message *begun = last_message("pause") - 1;
        while (begun > inbox.messages && strcmp(begun->id, "SHADERBREAK-pause") != 0)
            begun--;
        assert_contains(begun->text, disguised ? "continue` ends that" : "cannot wait");
        assert_json(logged("resume"), "/0/reason", "driver");
        assert_json(logged("pause"), "/0/samples/0/paused", "true");
        if (!disguised)
            assert_results();
        run(stations, GROUPS, FIRST_SITE, ROUNDS);
        assert_results();
        assert_length(logged("pause"), 1);
        assert_int_equal(logged_hits(), 2 * INVOCATIONS);
    }
}

LAYER_TEST(a_gpu_waits_for_less_than_its_watchdog)
{
    need_long_loops();
    spy.pose_as_gpu = true;
    for (int is_integrated = 0; is_integrated < 2; is_integrated++) {
        spy.pose_as_integrated = is_integrated;
        run(start_pausing(), GROUPS, FIRST_SITE | LOOP_SITE, ROUNDS);
        assert_results();
        assert_length(logged("pause"), 1);
        assert_json(logged("pause"), "/0/timeout_ms", is_integrated ? "100" : "500");
        assert_length(logged("resume"), 1);
    }
}

LAYER_TEST(by_command_it_names_the_dispatch)
{
    set("ATTRIBUTION", "command");
    set("PAUSE_TIMEOUT", "50 ms");
    VkPipeline stations = start_pausing();
    VkCommandBuffer commands = gpu_begin(&gpu);
    for (uint32_t i = 0; i < 3; i++) {
        gpu_push(&gpu, commands, i == 1 ? FIRST_SITE : 0, 0);
        gpu_dispatch(commands, stations, GROUPS);
    }
    gpu_end(commands);
    for (int submissions = 1; submissions <= 2; submissions++) {
        gpu_run(&gpu, commands);
        assert_int_equal(logged_hits(), submissions * INVOCATIONS);
    }
    assert_json(logged("pause"), "/0/command/index", "1");
    assert_json(logged("pause"), "/0/samples/0/paused", "true");
}

LAYER_TEST(with_no_samples_it_pauses_and_counts)
{
    set("SAMPLES", "0");
    set("PAUSE_TIMEOUT", "0.05");
    for (int by_command = 0; by_command < 2; by_command++) {
        set("ATTRIBUTION", by_command ? "command" : "pipeline");
        run(start_pausing(), 1, FIRST_SITE, 0);
        assert_json(logged("pause"), "/0/samples", "[]");
        assert_int_equal(logged_hits(), 64);
    }
}

LAYER_TEST(a_fragment_pauses_and_the_image_is_the_same)
{
    need_spinning();
    uint32_t images[2][CANVAS_SIZE * CANVAS_SIZE];
    set("PAUSE_TIMEOUT", "0.05");
    for (int pauses = 0; pauses < 2; pauses++) {
        set("ON_HIT", pauses ? "pause" : "report");
        START(0);
        draw_triangle("triangle-vert", "triangle-frag", 0, 2);
        memcpy(images[pauses], gpu.data, sizeof *images);
        assert_length(logged("pause"), pauses);
        assert_int_equal(logged_hits(), 1);
    }
    assert_json(logged("pause"), "/0/samples/0/invocation/frag_coord/0", "3.5");
    assert_memory_equal(images[0], images[1], sizeof *images);
}

/* -1 if the first stalled: a GPU's patience is soon spent on a busy CPU. */
static long time_for_second_pause(VkPipeline stations)
{
    attach();
    launch(record(stations, 1, FIRST_SITE | LOOP_SITE, 1));
    await_event("pause");
    ask("continue");
    long ms = -1;
    if (strcmp(at(await_event("resume"), "/reason"), "continue") == 0)
        ms = strtol(at(await_event("pause"), "/timeout_ms"), NULL, 10);
    hang_up();
    finish();
    return ms;
}

LAYER_TEST(a_timeout_that_a_watchdog_allows_is_shared_and_a_longer_one_is_not)
{
    need_long_waits();
    spy.pose_as_gpu = true;
    set("STDERR", "never");
    for (int is_long = 0; is_long < 2; is_long++) {
        set("PAUSE_TIMEOUT", is_long ? "60" : "10");
        long ms = -1;
        for (int tries = 0; ms < 0 && tries < 50; tries++)
            ms = time_for_second_pause(start_pausing());
        assert_in_range(ms, is_long ? 60000 : 0, is_long ? 60000 : 9999);
    }
}

LAYER_TEST(an_earlier_submission_that_ends_during_a_pause_does_not_renew_it)
{
    need_long_waits();
    set("PAUSE_TIMEOUT", "10");
    set("STDERR", "never");
    VkPipeline stations = start_pausing();
    spy.fences_lag = true;
    gpu_submit(&gpu, record(stations, 1, 0, 0), VK_NULL_HANDLE);
    launch(record(stations, 1, LOOP_SITE, 20000));
    await_pause();
    spy.fences_lag = false;
    ctl("continue");
    finish();
    assert_length(logged("pause"), 1);
}

/* The control thread looks first, unless the loss is known before the shader runs. */
LAYER_TEST(the_hit_that_waited_is_kept_when_the_device_is_lost)
{
    set("PAUSE_TIMEOUT", "0.05");
    set("STDERR", "never");
    VkCommandBuffer commands = record(start_pausing(), 1, FIRST_SITE, 0);
    spy.lose_device = true;
    assert_int_equal(vkGetFenceStatus(gpu.device, gpu.fence), VK_ERROR_DEVICE_LOST);
    spy.lose_device = false;
    assert_json(ctl("status"), "/pausing", "true");
    gpu_run(&gpu, commands);
    assert_json(ctl("status"), "/pausing", "false");
    stop();
    assert_int_equal(logged_hits(), 64);
    assert_json(logged("pause"), "/0/samples/0/paused", "true");
    assert_json(logged("resume"), "/0/reason", "driver");
}
