/* Android has no /tmp, so its control socket has an abstract name. */
#include "os/client.h"
#include "tests/layer/control/toy.h"
#include "tests/support/unit.h"

#include <unistd.h>

UNIT_TEST(the_socket_is_no_file_and_goes_with_the_stop)
{
    uint32_t pid = (uint32_t)getpid();
    char fault[512];
    char reply[1024];
    const char *file = sb_format(&arena, "/tmp/shaderbreak-%u/%u", geteuid(), pid);
    unlink(file); /* an earlier process with this id may have crashed */
    REQUIRE(sb_start_control(&toy_handler, NULL, fault));
    assert_string_equal(fault, "");
    assert_int_equal(access(file, F_OK), -1);
    int connection = sb_socket_connect(text("@shaderbreak-%u", pid));
    REQUIRE(connection >= 0 && close(connection) == 0);
    REQUIRE(sb_ask_program(pid, "status\n", reply, sizeof reply, fault));
    assert_contains(reply, "\"ok\":true");

    sb_stop_control();
    assert_false(sb_ask_program(pid, "status\n", reply, sizeof reply, fault));
    assert_contains(fault, "has no control socket");
}
