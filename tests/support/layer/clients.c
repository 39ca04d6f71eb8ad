#include "tests/support/layer/clients.h"

#include "os/socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define POLL_MICROSECONDS 5000
#define MOST_POLLS 4000

static FILE *connection;
static json_object *latest, *backlog;

static json_object *keep_latest(json_object *line)
{
    json_object_put(latest);
    return latest = line;
}

static int run_ctl_on(const char *verb, const char *breakpoint, json_object **reply)
{
    char pid[16];
    (void)snprintf(pid, sizeof pid, "%d", getpid());
    struct blob output;
    int status = run_program(NAMES(SHADERBREAK, "ctl", "--json", pid, verb, breakpoint), &output);
    if (reply)
        *reply = keep_latest(json_tokener_parse(output.data));
    free(output.data);
    return status;
}

int run_ctl(const char *verb, json_object **reply)
{
    return run_ctl_on(verb, NULL, reply);
}

json_object *ctl_on(const char *verb, const char *breakpoint)
{
    json_object *reply = NULL;
    assert_int_equal(run_ctl_on(verb, breakpoint, &reply), 0);
    return reply;
}

json_object *ctl(const char *verb)
{
    return ctl_on(verb, NULL);
}

json_object *await_pause(void)
{
    for (int i = 0; i < MOST_POLLS; i++) {
        json_object *status = ctl("status");
        if (json_object_array_length(json_object_object_get(status, "paused")))
            return status;
        usleep(POLL_MICROSECONDS);
    }
    FAIL("nothing has paused");
}

static const char *own_address(void)
{
    static char address[SB_ADDRESS_BYTES];
    char fault[512];
    REQUIRE(sb_socket_address("", (uint32_t)getpid(), true, address, fault));
    return address;
}

bool has_socket(void)
{
    return access(own_address(), F_OK) == 0;
}

int connect_to_self(void)
{
    return sb_socket_connect(own_address());
}

void attach(void)
{
    hang_up();
    int socket = connect_to_self();
    const struct timeval patience = {.tv_sec = 30};
    REQUIRE(socket >= 0 && fcntl(socket, F_SETFL, 0) == 0);
    REQUIRE(setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    REQUIRE(connection = fdopen(socket, "r"));
    backlog = json_object_new_array();
    assert_json(ask("attach"), "/debugger", "true");
}

void hang_up(void)
{
    if (connection)
        (void)fclose(connection);
    json_object_put(backlog);
    connection = NULL;
    backlog = NULL;
}

static json_object *read_line(void)
{
    char *line = NULL;
    size_t room = 0;
    json_object *parsed = getline(&line, &room, connection) > 0 ? json_tokener_parse(line) : NULL;
    free(line);
    REQUIRE(parsed);
    return parsed;
}

json_object *ask(const char *request)
{
    REQUIRE(dprintf(fileno(connection), "%s\n", request) > 0);
    for (;;) {
        json_object *line = read_line();
        if (json_object_object_get_ex(line, "reply", NULL))
            return keep_latest(line);
        json_object_array_add(backlog, line);
    }
}

json_object *await_event(const char *kind)
{
    for (;;) {
        if (!json_object_array_length(backlog))
            json_object_array_add(backlog, read_line());
        keep_latest(json_object_get(json_object_array_get_idx(backlog, 0)));
        json_object_array_del_idx(backlog, 0, 1);
        if (strcmp(at(latest, "/event"), kind) == 0)
            return latest;
    }
}

void launch(VkCommandBuffer commands)
{
    gpu_submit(&gpu, commands, gpu.fence);
}

bool has_finished(void)
{
    return vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, 50000000) == VK_SUCCESS;
}

void finish(void)
{
    VK_OK(vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, 30000000000));
    VK_OK(vkResetFences(gpu.device, 1, &gpu.fence));
}
