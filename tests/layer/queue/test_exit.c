/* An application that exits without waiting or cleaning up. Each case runs in a child. */
#include "tests/support/layer/fixture.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Leaving everything behind is the point here. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's hook */
SPY_EXPORT int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return 1;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Gives what the child printed. It must end well. */
static const char *in_child(void (*application)(void))
{
    (void)fflush(stdout);
    capture_stderr();
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGSEGV, SIG_DFL); /* cmocka would catch it, and run on in the child */
        alarm(120);
        application();
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    const char *printed = captured_stderr();
    if (status)
        FAIL("the child's wait status is %#x; it printed:\n%s", status, printed);
    return printed;
}

/* The validation layer's own exit handler can hang in a forked child. */
static void start_application(void)
{
    START(.no_validation = true);
}

static void submit_unseen(uint32_t hits)
{
    gpu_submit(&gpu, record(compute("tally"), 1, hits, 0), VK_NULL_HANDLE);
    spy_finish_work();
}

static void hit_and_leave(void)
{
    start_application();
    submit_unseen(3);
}

/* With stderr=auto, a report that a messenger took would not be printed. */
LAYER_TEST(hits_that_nobody_waited_for_go_to_stderr_and_the_log)
{
    const char *printed = in_child(hit_and_leave);
    assert_contains(printed, "hit 3 times");
    assert_contains(printed, "the work was not seen to finish");
    assert_value(printed, 0, "doubled", "6");
    assert_int_equal(logged_hits(), 3);
    assert_json(logged("hit"), "/0/best_effort", "true");
    assert_json(logged("hit"), "/0/command/candidates", "1");
    assert_length(logged("end"), 0);
}

static void pause_and_leave(void)
{
    set("ON_HIT", "pause");
    set("PAUSE_TIMEOUT", "600");
    /* As a static destructor would. It outlasts the alarm if the pause does. */
    (void)atexit(spy_finish_work);
    start_application();
    gpu_submit(&gpu, record(compute("tally"), 1, 3, 0), VK_NULL_HANDLE);
    while (!json_object_array_length(logged("pause")))
        usleep(50000);
}

LAYER_TEST(an_exit_lets_a_paused_shader_go_and_removes_the_socket)
{
    need_spinning();
    assert_contains(in_child(pause_and_leave), "), paused\n");
    assert_int_equal(
        access(text("/tmp/shaderbreak-%u/%s", getuid(), at(logged("pause"), "/0/pid")), F_OK), -1);
}

/* The control thread gets stuck in printing the pause, with its locks held. */
static void fork_while_the_control_thread_prints(void)
{
    set("ON_HIT", "pause");
    set("PAUSE_TIMEOUT", "0.2");
    start_application();
    VkCommandBuffer commands = record(compute("tally"), 1, 3, 0);
    int ends[2];
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    while (write(ends[1], "", 1) > 0)
        ;
    REQUIRE(fcntl(ends[1], F_SETFL, 0) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    gpu_submit(&gpu, commands, VK_NULL_HANDLE);
    while (!json_object_array_length(logged("pause")))
        usleep(10000);
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        struct gpu second;
        bool opened = gpu_open_instance(&second, &(struct gpu_options){0});
        gpu_close_instance(&second);
        _exit(!opened);
    }
    int status = -1;
    waitpid(child, &status, 0);
    unlink(text("/tmp/shaderbreak-%u/%d", getuid(), getpid()));
    _exit(status != 0);
}

LAYER_TEST(a_forked_child_can_make_an_instance_whatever_the_control_thread_was_doing)
{
    need_spinning();
    assert_string_equal(in_child(fork_while_the_control_thread_prints), "");
}

static void miss_and_leave(void)
{
    start_application();
    submit_unseen(0);
}

LAYER_TEST(an_exit_with_no_hits_is_quiet)
{
    assert_string_equal(in_child(miss_and_leave), "");
}

LAYER_TEST(on_hit_does_not_turn_an_exit_into_a_crash)
{
    set("ON_HIT", "abort");
    assert_contains(in_child(hit_and_leave), "hit 3 times");
}

static void hit_for_eleven_frames(void)
{
    start_application();
    VkCommandBuffer commands = record(compute("tally"), 1, 2, 0);
    for (int frame = 0; frame < 11; frame++)
        gpu_run(&gpu, commands);
}

LAYER_TEST(counts_that_were_held_back_are_printed)
{
    const char *printed = in_child(hit_for_eleven_frames);
    assert_int_equal(count_occurrences(printed, "DebugBreak in"), 1);
    assert_contains(printed, "hit 2 times");
    assert_lacks(printed, "may be incomplete");
    assert_int_equal(logged_hits(), 22);
}

static void leave_a_shader_spinning(void)
{
    start_application();
    gpu_submit(&gpu, record(compute("spin"), 1, 1, 0), VK_NULL_HANDLE);
    while (!((volatile uint32_t *)gpu.data)[1])
        usleep(1000);
}

LAYER_TEST(a_hung_shader_does_not_hold_up_the_exit)
{
    need_spinning();
    assert_value(in_child(leave_a_shader_spinning), 0, "clue", "40");
}

static size_t count_running_threads(void)
{
    glob_t threads;
    REQUIRE(glob("/proc/self/task/*/stat", 0, NULL, &threads) == 0);
    size_t count = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char state = 'S';
        FILE *file = fopen(threads.gl_pathv[i], "r");
        count += file && fscanf(file, "%*[^)]) %c", &state) == 1 && state != 'S';
        if (file)
            (void)fclose(file);
    }
    globfree(&threads);
    return count;
}

static void fork_and_leave(void)
{
    hit_and_leave();
    /* The driver's exit handlers would wait for a lock that one of its threads held at the fork. */
    while (count_running_threads() > 1)
        usleep(1000);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        exit(0);
    }
    int status = -1;
    if (waitpid(child, &status, 0) != child || status)
        die("the forked child's wait status is %#x", status);
}

LAYER_TEST(a_forked_child_leaves_the_reports_to_its_parent)
{
    set("BREAK_AT", "other.comp:1");
    const char *printed = in_child(fork_and_leave);
    assert_int_equal(count_occurrences(printed, "hit 3 times"), 1);
    assert_int_equal(count_occurrences(printed, "has matched no shader"), 1);
    assert_int_equal(logged_hits(), 3);
}

static void lose_the_mapping(void)
{
    const size_t bytes = 1 << 20;
    start_application();
    spy.false_mapping =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    compute("tally");
    mprotect(spy.false_mapping, bytes, PROT_NONE);
}

LAYER_TEST(memory_that_the_driver_has_taken_away_is_not_touched)
{
    assert_contains(in_child(lose_the_mapping), "can no longer be read");
}

static void leave_from_under_the_layer(void)
{
    start_application();
    spy.exit_in_create_fence = true;
    submit_unseen(3);
    die("the layer made no fence");
}

LAYER_TEST(an_exit_while_the_layer_holds_its_lock_does_not_hang)
{
    assert_contains(in_child(leave_from_under_the_layer), "can no longer be read");
}

static void fill_the_disk(void)
{
    start_application();
    /* The limit holds for stderr's file too, so the log gets a head start. */
    if (truncate(scratch_path("log.jsonl"), 1 << 16))
        die("cannot grow the log");
    VkCommandBuffer commands = record(compute("tally"), 1, 1, 0);
    gpu_run(&gpu, commands);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 16, 1 << 16});
    gpu_submit(&gpu, commands, VK_NULL_HANDLE);
    spy_finish_work();
}

LAYER_TEST(a_disk_that_is_full_at_exit_is_told_to_stderr_and_not_to_a_messenger)
{
    const char *printed = in_child(fill_the_disk);
    assert_int_equal(count_occurrences(printed, "cannot write the log"), 1);
    assert_contains(printed, "hit 1 time");
}
