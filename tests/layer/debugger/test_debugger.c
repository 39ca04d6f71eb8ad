/* What the layer does for a client that has attached. */
#include "tests/support/layer/clients.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define PAUSES 20
#define ROUND "/samples/0/stack/0/locals/2"

static void start_attached(void)
{
    set("DEBUGGING", "live");
    set("STDERR", "never");
    START(0);
    attach();
}

static void detach(void)
{
    hang_up();
    while (strcmp(at(ctl("status"), "/debugger"), "true") == 0)
        usleep(1000);
}

LAYER_TEST(a_client_that_dies_frees_the_gpu_for_good)
{
    need_long_waits();
    start_attached();
    VkPipeline stations = compute("stations");
    launch(record(stations, 4, 1 | 2, 3));
    assert_json(await_event("pause"), "/line", "17");
    assert_false(has_finished());
    hang_up();
    finish();
    assert_int_equal(gpu.data[255], 255 * 3 + 3);
    assert_json(logged("resume"), "/0/reason", "detach");
    assert_json(ctl("status"), "/enabled", "false");
    ctl("enable");
    run(stations, 4, 1, 0);
    assert_length(logged("pause"), 1);
}

LAYER_TEST(a_late_debugger_is_told_of_the_pause)
{
    need_long_waits();
    set("ON_HIT", "pause");
    set("STDERR", "never");
    START(0);
    launch(record(compute("stations"), 1, 1, 0));
    await_pause();
    attach();
    json_object *pause = await_event("pause");
    assert_json(pause, "/samples/0/paused", "true");
    char hash[32];
    (void)snprintf(hash, sizeof hash, "%s", at(pause, "/shader"));
    assert_contains(at(ask(text("source %s stations.comp", hash)), "/text"), "// line 24");
    assert_json(ask(text("source %s other.comp", hash)), "/ok", "false");
    assert_json(ask("continue"), "/released", "1");
    finish();
    detach();
}

LAYER_TEST(the_same_invocation_stops_in_each_round)
{
    need_long_waits();
    start_attached();
    launch(record(compute("stations"), 4, 2, 3));
    char invocation[64] = "";
    for (int round = 0; round < 3; round++) {
        json_object *pause = await_event("pause");
        if (!round)
            (void)snprintf(invocation, sizeof invocation, "%s", at(pause, "/samples/0/invocation"));
        assert_json(pause, "/samples/0/invocation", invocation);
        assert_json(pause, ROUND "/name", "round");
        assert_json(pause, ROUND "/value", text("%d", round));
        ask("continue");
    }
    finish();
    assert_length(logged("pause"), 3);
    assert_int_equal(logged_hits(), 4 * 64 * 3);
    detach();
}

LAYER_TEST(a_breakpoint_is_set_for_later_pipelines_and_switched)
{
    need_long_waits();
    start_attached();
    VkShaderModule module = gpu_module(&gpu, "stations-no-break");
    json_object *reply = ask("break stations.comp:23 if id == 9");
    assert_json(reply, "/placed", "false");
    assert_json(reply, "/needs_restart", "false");
    VkPipeline stations = keep(gpu_compute_with(&gpu, module, NULL));
    assert_json(await_event("breakpoint"), "/line", "24");

    assert_json(ask("unbreak stations.comp:23 if id == 9"), "/ok", "true");
    run(stations, 1, 0, 0);
    assert_int_equal(logged_hits(), 0);
    assert_json(ask("break stations.comp:23 if id == 9"), "/line", "24");
    assert_json(ask("break stations.comp:19 if false"), "/rebuilds", "true");
    assert_json(ask("break other.comp:19"), "/rebuilds", "false");
    launch(record(stations, 1, 0, 1));
    assert_json(await_event("pause"), "/samples/0/invocation/global_id", "[9,0,0]");
    detach();
    finish();
    run(stations, 1, 0, 0);
    assert_int_equal(logged_hits(), 1);
}

LAYER_TEST(bad_breakpoints_and_too_many_are_refused)
{
    start_attached();
    assert_contains(at(ask("break stations.comp"), "/error"), "file:line");
    assert_contains(at(ask("unbreak stations.comp:1"), "/error"), "no breakpoint");
    for (int line = 1; line <= 256; line++)
        assert_json(ask(text("break other.comp:%d", line)), "/ok", "true");
    assert_contains(at(ask("break other.comp:257"), "/error"), "limit");
    assert_json(ask("break other.comp:256"), "/ok", "true");
    detach();
}

LAYER_TEST(after_a_pause_runs_out_the_snapshot_is_left_alone)
{
    need_spinning();
    need_long_loops();
    set("PAUSE_TIMEOUT", "0.05");
    start_attached();
    VkPipeline stations = compute("stations");
    run(stations, 1, 1, 0);
    assert_json(await_event("resume"), "/pause", "1");
    run(stations, 1, 1, 0);
    assert_length(logged("pause"), 1);
    ask("continue");
    run(stations, 1, 1, 0);
    assert_length(logged("pause"), 2);
    detach();
}

static atomic_bool has_submitted_all;

static void *come_and_go(void *unused)
{
    static const char requests[] = "attach\ncontinue\ncontinue\n";
    for (unsigned seed = 1; !has_submitted_all;) {
        int socket = connect_to_self();
        for (int i = rand_r(&seed) % 8; i >= 0; i--) {
            (void)send(socket, requests, strlen(requests), MSG_NOSIGNAL);
            usleep((unsigned)rand_r(&seed) % 20000);
        }
        close(socket);
    }
    return unused;
}

LAYER_TEST(every_hit_and_pause_is_logged_once_while_debuggers_come_and_go)
{
    need_long_waits();
    set("DEBUGGING", "live");
    set("BREAKS", "always");
    set("STDERR", "never");
    for (int by_command = 0; by_command < 2; by_command++) {
        set("ATTRIBUTION", by_command ? "command" : "pipeline");
        START(.no_messenger = true);
        VkCommandBuffer commands = record(compute("stations"), 4, 1 | 2, 3);
        pthread_t debugger;
        has_submitted_all = false;
        pthread_create(&debugger, NULL, come_and_go, NULL);
        uint64_t submissions = 0;
        for (; json_object_array_length(logged("pause")) < PAUSES; submissions += 2) {
            gpu_submit(&gpu, commands, VK_NULL_HANDLE);
            gpu_run(&gpu, commands);
        }
        has_submitted_all = true;
        pthread_join(debugger, NULL);
        stop();
        assert_int_equal(logged_hits(), submissions * 4 * 64 * (1 + 3));
        json_object *pauses = logged("pause");
        assert_in_range(json_object_array_length(pauses), PAUSES, UINT32_MAX);
        assert_length(logged("resume"), json_object_array_length(pauses));
    }
}
