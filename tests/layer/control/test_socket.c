/* The control thread and its socket, with clients good and bad. */
#include "layer/debugger/outbox.h"
#include "os/client.h"
#include "tests/layer/control/client.h"

#include <errno.h>
#include <fcntl.h>
#include <json.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OK "\"ok\":true"
#define EVENT_BYTES 65536

static char fault[512];

/* An earlier process with this id may have crashed. */
__attribute__((constructor)) static void remove_stale_socket(void)
{
    unlink(address_of(getpid()));
}

static void start(void)
{
    sb_stop_control(); /* after a test that failed */
    memset(&toy, 0, sizeof toy);
    toy.live = true;
    REQUIRE(sb_start_control(&toy_handler, NULL, fault));
    assert_string_equal(fault, "");
}

static int new_client(void)
{
    return connect_to(address_of(getpid()));
}

static int new_debugger(void)
{
    int debugger = new_client();
    assert_contains(ask(debugger, "attach"), "\"debugger\":true");
    return debugger;
}

static bool has_socket(int pid)
{
    return access(address_of(pid), F_OK) == 0;
}

static void assert_ctl_is_served(void)
{
    char reply[1024];
    if (!sb_ask_program((uint32_t)getpid(), "status\n", reply, sizeof reply, fault))
        FAIL("%s", fault);
    assert_contains(reply, OK);
}

/* A thread that spun would tick thousands of times. */
static void assert_thread_rests(void)
{
    unsigned before = 0;
    EVENTUALLY((before = toy.ticks, sleep_ms(100), toy.ticks - before < 20));
}

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static int count_inherited_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++)
        count += fcntl(descriptor, F_GETFD) == 0;
    return count;
}

static void assert_succeeds(pid_t child)
{
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    assert_int_equal(status, 0);
}

UNIT_TEST(the_socket_lasts_from_the_first_start_to_the_last_stop)
{
    int descriptors = count_descriptors();
    int inherited = count_inherited_descriptors();
    sb_wake_control();
    sb_tell_debugger("{}\n", false);
    sb_abandon_control();
    assert_false(has_socket(getpid()));
    for (int round = 0; round < 2; round++) {
        start();
        REQUIRE(sb_start_control(&toy_handler, NULL, fault));
        sb_stop_control();
        int client = new_client();
        assert_contains(ask(client, "status"), OK);
        assert_int_equal(count_inherited_descriptors(), inherited);
        sb_stop_control();
        assert_null(hear(client));
        close(client);
        assert_false(has_socket(getpid()));
        assert_int_equal(count_descriptors(), descriptors);
    }
}

UNIT_TEST(replies_come_in_order_however_requests_are_cut)
{
    start();
    int client = new_client();
    say(client, "ena");
    assert_ctl_is_served();
    assert_false(toy.enabled);
    say(client, "ble\r\n\n  \nhelp\nStatus now\nDISABLE\ncontinue");
    shutdown(client, SHUT_WR);
    assert_contains(hear(client), "{\"reply\":\"enable\"," OK);
    assert_string_equal(hear(client),
                        "{\"reply\":null,\"ok\":false,\"error\":\"there is no request 'help'\"}");
    assert_contains(hear(client), "{\"reply\":\"status\",\"ok\":false");
    assert_contains(hear(client), "{\"reply\":\"disable\"," OK);
    assert_contains(hear(client), "{\"reply\":\"continue\"," OK);
    assert_null(hear(client));
    close(client);
    sb_stop_control();
}

UNIT_TEST(a_client_that_never_reads_its_replies_is_still_obeyed)
{
    start();
    int client = new_client();
    shutdown(client, SHUT_RD);
    say(client, "status\nstatus\nenable\n");
    close(client);
    EVENTUALLY(toy.enabled);
    assert_thread_rests();
    sb_stop_control();
}

UNIT_TEST(there_is_one_debugger_and_only_it_gets_events)
{
    start();
    int other = new_client();
    assert_contains(ask(other, "break a.comp:1"), "only the debugger may send 'break'");
    assert_false(sb_has_debugger());
    int debugger = new_debugger();
    assert_contains(ask(other, "attach"), "attached already");
    assert_contains(ask(other, "ready"), "only the debugger");
    assert_int_equal(toy.answers, 1);
    assert_contains(ask(debugger, "break  a b.comp:1 if x "), "\"a b.comp:1 if x\"");
    sb_tell_debugger("{\"event\":\"hit\"}\n", true);
    assert_string_equal(hear(debugger), "{\"event\":\"hit\"}");
    assert_contains(ask(other, "status"), OK);
    assert_int_equal(toy.departures, 0);

    close(debugger);
    EVENTUALLY(toy.departures == 1);
    assert_false(sb_has_debugger());
    assert_contains(ask(other, "attach"), OK);
    sb_stop_control();
    assert_int_equal(toy.departures, 2);
    close(other);
}

UNIT_TEST(a_handler_with_no_memory_still_gets_a_reply_out)
{
    start();
    toy.lacks_memory = true;
    int client = new_client();
    assert_contains(ask(client, "status"), "{\"reply\":\"status\",\"ok\":false");
    toy.lacks_memory = false;
    assert_contains(ask(client, "status"), OK);
    close(client);
    sb_stop_control();
}

UNIT_TEST(garbage_gets_errors_in_json)
{
    start();
    int client = new_client();
    uint64_t random = 1;
    for (int round = 0; round < 200; round++) {
        size_t length = round % 20 ? 2 + next_random(&random) % 60 : 100000;
        char *line = sb_alloc(&arena, length + 1, 1);
        for (size_t i = 1; i < length; i++)
            while ((line[i] = (char)next_random(&random)) == '\n')
                continue;
        line[0] = '?';
        line[length] = '\n';
        REQUIRE(send(client, line, length + 1, 0) == (ssize_t)length + 1);
        const char *reply = hear(client);
        assert_contains(reply, length > 4096 ? "longer than 4096 bytes" : "\"ok\":false");
        struct json_object *tree = json_tokener_parse(reply);
        assert_non_null(tree);
        json_object_put(tree);
    }
    assert_int_equal(toy.answers, 0);
    assert_contains(ask(client, "status"), OK);
    close(client);
    sb_stop_control();
}

UNIT_TEST(idle_clients_make_room_but_the_debugger_stays)
{
    start();
    int debugger = new_debugger();
    int idle[3 * SB_MAX_CLIENTS];
    for (size_t i = 0; i < COUNT(idle); i++)
        idle[i] = new_client();
    assert_ctl_is_served();
    assert_null(hear(idle[0]));
    assert_contains(ask(idle[COUNT(idle) - 1], "status"), OK);
    assert_contains(ask(debugger, "ready"), OK);
    for (size_t i = 0; i < COUNT(idle); i++)
        close(idle[i]);
    close(debugger);
    sb_stop_control();
}

UNIT_TEST(a_stuck_client_is_held_back_and_loses_nothing)
{
    start();
    int stuck = new_client();
    size_t sent = 0;
    size_t more = 0;
    do {
        sent += more = flood(stuck, "status\nstatus\nstatus\nstatus\n", 10000);
        assert_thread_rests();
        REQUIRE(sent < 10000);
    } while (more);
    assert_true(toy.answers < 4 * sent);
    assert_ctl_is_served();
    for (size_t i = 0; i < 4 * sent; i++)
        assert_contains(hear(stuck), OK);
    close(stuck);
    sb_stop_control();
}

UNIT_TEST(floods_do_not_starve_the_tick)
{
    start();
    toy.answer_ms = 2;
    sb_wake_control();
    unsigned ticks = toy.ticks;
    EVENTUALLY(toy.ticks > ticks + 3);
    int clients[8];
    for (size_t i = 0; i < COUNT(clients); i++) {
        clients[i] = new_client();
        flood(clients[i], "status\n", 200);
    }
    assert_ctl_is_served();
    EVENTUALLY(toy.answers > 50);
    assert_int_equal(toy.most_answers_since_tick, 1);
    sb_stop_control();
    for (size_t i = 0; i < COUNT(clients); i++)
        close(clients[i]);
}

static void tell_events(size_t bytes, bool droppable)
{
    const char *event = sb_format(&arena, "%*s\n", EVENT_BYTES - 1, "{}");
    for (size_t i = 0; i < bytes / EVENT_BYTES; i++)
        sb_tell_debugger(event, droppable);
}

UNIT_TEST(a_slow_debugger_is_told_what_it_missed_and_can_still_continue)
{
    start();
    int debugger = new_debugger();
    toy.paused = true;
    tell_events(2 * SB_OUTBOX_LAGGING, true);
    sb_tell_debugger("{\"event\":\"pause\"}\n", false);
    say(debugger, "continue\n");
    EVENTUALLY(!toy.paused);

    size_t heard = 0;
    const char *line = NULL;
    while (*(line = hear(debugger)) == ' ')
        heard++;
    assert_true(heard >= SB_OUTBOX_LAGGING / EVENT_BYTES);
    assert_string_equal(line, text("{\"event\":\"lagged\",\"count\":%zu}",
                                   2 * SB_OUTBOX_LAGGING / EVENT_BYTES - heard));
    assert_string_equal(hear(debugger), "{\"event\":\"pause\"}");
    assert_contains(hear(debugger), "\"released\":2");
    close(debugger);
    sb_stop_control();
}

UNIT_TEST(a_debugger_that_never_reads_is_cut_off)
{
    start();
    int debugger = new_debugger();
    tell_events(SB_OUTBOX_LIMIT, false);
    assert_ctl_is_served();
    assert_true(sb_has_debugger());
    tell_events(SB_OUTBOX_LAGGING, false);
    EVENTUALLY(toy.departures == 1);
    close(debugger);
    sb_stop_control();
}

UNIT_TEST(a_debugger_that_stops_writing_has_left_even_with_events_unread)
{
    start();
    int debugger = new_debugger();
    tell_events(SB_OUTBOX_LAGGING, true);
    shutdown(debugger, SHUT_WR);
    EVENTUALLY(toy.departures == 1);
    assert_thread_rests();
    close(debugger);
    sb_stop_control();
}

UNIT_TEST(a_debugger_that_stops_reading_for_good_has_left_and_raises_no_sigpipe)
{
    start();
    int debugger = new_debugger();
    shutdown(debugger, SHUT_RD);
    sb_tell_debugger("{}\n", true);
    EVENTUALLY(toy.departures == 1);
    close(debugger);
    sb_stop_control();
}

static void *count_bytes(void *client)
{
    static size_t total;
    char bytes[4096];
    total = 0;
    for (ssize_t count; (count = recv(*(int *)client, bytes, sizeof bytes, 0)) > 0;)
        total += (size_t)count;
    return &total;
}

UNIT_TEST(a_stop_sends_what_is_queued_but_not_for_ever)
{
    start();
    int debugger = new_debugger();
    size_t bytes = (size_t)8 * EVENT_BYTES;
    tell_events(bytes, true);
    pthread_t reader;
    void *total = NULL;
    REQUIRE(pthread_create(&reader, NULL, count_bytes, &debugger) == 0);
    sb_stop_control();
    pthread_join(reader, &total);
    assert_int_equal(*(size_t *)total, bytes);
    close(debugger);

    start();
    debugger = new_debugger();
    tell_events(SB_OUTBOX_LAGGING, true);
    sb_abandon_control();
    assert_false(has_socket(getpid()));
    sb_stop_control();
    assert_true(*(size_t *)count_bytes(&debugger) < SB_OUTBOX_LAGGING);
    close(debugger);
}

UNIT_TEST(a_request_that_ends_the_program_still_gets_its_reply)
{
    void (*const endings[])(void) = {sb_stop_control, sb_abandon_control};
    for (size_t i = 0; i < COUNT(endings); i++) {
        start();
        toy.answer_ms = 20;
        int client = new_client();
        say(client, "continue\n");
        EVENTUALLY(toy.answers);
        endings[i]();
        shutdown(client, SHUT_RD);
        const char *reply = hear(client);
        assert_true(reply && strstr(reply, OK));
        close(client);
        sb_stop_control();
    }
}

UNIT_TEST(an_elevated_process_has_the_thread_and_nothing_else)
{
    struct sb_program_listener listener;
    REQUIRE(sb_listen_for_programs(&listener, fault));
    toy.is_elevated = true;
    toy.ticks = 0;
    REQUIRE(sb_start_control(&toy_handler, listener.address, fault));
    toy.is_elevated = false;
    assert_contains(fault, "more rights than its user");
    assert_false(has_socket(getpid()));
    assert_int_equal(sb_accept_program(&listener, NULL), -1);
    EVENTUALLY(toy.ticks);
    sb_stop_control();
    sb_stop_listening(&listener);
}

UNIT_TEST(with_no_descriptors_left_the_thread_rests_and_recovers)
{
    start();
    assert_thread_rests();
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    int last = dup(STDERR_FILENO);
    close(last);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)last + 1, limit.rlim_max}) == 0);
    int client = new_client();
    say(client, "status\n");
    assert_thread_rests();
    unsigned answers = toy.answers;
    REQUIRE(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    assert_int_equal(answers, 0);
    assert_contains(hear(client), OK);
    close(client);
    sb_stop_control();
}

UNIT_TEST(the_thread_takes_no_signals)
{
    start();
    sigset_t set;
    sigset_t before;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, &before);
    assert_false(sigismember(&before, SIGUSR1));
    kill(getpid(), SIGUSR1);
    assert_ctl_is_served();
    assert_int_equal(sigtimedwait(&set, NULL, &(struct timespec){0}), SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    sb_stop_control();
}

UNIT_TEST(a_forked_child_leaves_its_parents_socket_alone)
{
    int descriptors = count_descriptors();
    start();
    int debugger = new_debugger();
    assert_thread_rests();
    pid_t child = fork();
    if (!child) {
        alarm(PATIENCE_SECONDS);
        bool has_nothing = count_descriptors() == descriptors + 1 && !sb_has_debugger();
        sb_tell_debugger("{}\n", false);
        sb_wake_control();
        sb_abandon_control();
        sb_stop_control();
        _exit(!has_nothing);
    }
    assert_succeeds(child);
    assert_contains(ask(debugger, "status"), OK);
    assert_ctl_is_served();
    close(debugger);
    sb_stop_control();
}

UNIT_TEST(a_stale_socket_is_replaced_and_a_live_one_is_not)
{
    char address[SB_ADDRESS_BYTES];
    REQUIRE(sb_socket_address("", (uint32_t)getpid(), true, address, fault));
    int listener = sb_socket_listen(address, fault);
    REQUIRE(sb_start_control(&toy_handler, NULL, fault));
    assert_contains(fault, text("the control socket %s cannot be made", address));
    sb_stop_control();
    assert_true(has_socket(getpid()));

    close(listener);
    assert_int_equal(sb_connect_to_program((uint32_t)getpid(), fault), -1);
    assert_contains(fault, "has only a stale control socket");
    start();
    assert_ctl_is_served();
    sb_stop_control();
}

static void *start_and_call(void *address)
{
    toy.live = sb_start_control(&toy_handler, address, fault);
    return NULL;
}

UNIT_TEST(a_start_calls_the_debugger_and_waits_for_ready)
{
    struct sb_program_listener listener;
    REQUIRE(sb_listen_for_programs(&listener, fault));
    for (int gets_ready = 0; gets_ready < 2; gets_ready++) {
        toy.live = false;
        pthread_t starter;
        REQUIRE(pthread_create(&starter, NULL, start_and_call, listener.address) == 0);
        int program = -1;
        uint32_t pid = 0;
        EVENTUALLY((program = sb_accept_program(&listener, &pid)) >= 0);
        assert_int_equal(pid, getpid());
        assert_contains(ask(make_blocking(program), "attach"), OK);
        assert_contains(ask(program, "break a.comp:1"), OK);
        assert_false(toy.live);
        if (gets_ready)
            assert_contains(ask(program, "ready"), OK);
        close(program);
        pthread_join(starter, NULL);
        assert_true(toy.live);
        assert_string_equal(fault, gets_ready ? "" : "the debugger hung up before it was ready");
        sb_stop_control();
    }

    sb_stop_listening(&listener);
    REQUIRE(sb_start_control(&toy_handler, listener.address, fault));
    assert_contains(fault, text("the debugger at %s cannot be reached: No such", listener.address));
    assert_ctl_is_served();
    sb_stop_control();
}

/* A user that nobody has, and so a folder that is this test's alone. Only root can become one. */
static uid_t stranger(void)
{
    uid_t user = 40000 + (uid_t)getpid() % 20000;
    while (access(text("/tmp/shaderbreak-%u", user), F_OK) == 0)
        user++;
    if (seteuid(user) || seteuid(0))
        SKIP("only root can act as another user");
    return user;
}

static void start_as(uid_t user)
{
    REQUIRE(seteuid(user) == 0);
    bool runs = sb_start_control(&toy_handler, NULL, fault);
    sb_stop_control();
    REQUIRE(seteuid(0) == 0 && runs);
}

UNIT_TEST(a_folder_that_is_not_the_users_own_is_refused)
{
    uid_t user = stranger();
    const char *folder = sb_format(&arena, "/tmp/shaderbreak-%u", user);
    const char *target = sb_format(&arena, "%s-target", folder);
    REQUIRE(mkdir(folder, 0777) == 0 && chmod(folder, 0777) == 0);
    start_as(user);
    assert_string_equal(fault,
                        text("%s cannot hold control sockets: another user owns it", folder));

    REQUIRE(chown(folder, user, 0) == 0 && rename(folder, target) == 0);
    REQUIRE(symlink(target, folder) == 0 && lchown(folder, user, 0) == 0);
    start_as(user);
    assert_contains(fault, "it is a symbolic link");

    REQUIRE(unlink(folder) == 0 && rename(target, folder) == 0);
    start_as(user);
    assert_string_equal(fault, "");
    struct stat status;
    REQUIRE(stat(folder, &status) == 0 && rmdir(folder) == 0);
    assert_int_equal(status.st_mode & 0777, 0700);
}

/* Root gets past the folder's mode, so only the peer's credentials stand in the way. */
UNIT_TEST(another_user_is_refused_at_both_ends)
{
    uid_t user = stranger();
    int leash[2];
    REQUIRE(pipe(leash) == 0);
    pid_t child = fork();
    if (!child) {
        close(leash[1]);
        bool ran = setuid(user) == 0 && sb_start_control(&toy_handler, NULL, fault) &&
                   read(leash[0], fault, 1) == 0;
        sb_stop_control();
        _exit(!ran);
    }
    const char *folder = sb_format(&arena, "/tmp/shaderbreak-%u", user);
    const char *address = sb_format(&arena, "%s/%d", folder, child);
    int connection = -1;
    EVENTUALLY((connection = sb_socket_connect(address)) >= 0 || errno == EPERM);
    assert_int_equal(connection, -1);
    assert_int_equal(sb_connect_to_program((uint32_t)child, fault), -1);
    assert_contains(fault, "belongs to another user");

    int root = connect_to(address);
    flood(root, "status\n", 1);
    assert_null(hear(root));
    close(root);

    char reply[1024];
    REQUIRE(seteuid(user) == 0);
    bool answered = sb_ask_program((uint32_t)child, "status\n", reply, sizeof reply, fault);
    REQUIRE(seteuid(0) == 0 && answered);
    assert_contains(reply, OK);
    close(leash[0]);
    close(leash[1]);
    assert_succeeds(child);
    REQUIRE(rmdir(folder) == 0);
}
