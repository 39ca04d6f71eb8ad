/* Torn lines, and the names of logs. */
#include "report/log_lines.h"
#include "tests/support/unit.h"

#include <string.h>

#define EVENT "{\"format\":1,\"event\":\"end\"}"
#define TORN "{\"format\":1,\"event\":\"hi"

static bool is_torn(const char *line)
{
    char *copy = sb_format(&arena, "%s", line);
    bool torn = sb_is_torn_line(copy, copy + strlen(copy));
    assert_string_equal(copy, line);
    return torn;
}

UNIT_TEST(every_start_of_an_event_is_torn)
{
    for (int size = 1; size < (int)strlen(EVENT); size++)
        assert_true(is_torn(sb_format(&arena, "%.*s", size, EVENT)));
    assert_true(is_torn(TORN TORN));
}

UNIT_TEST(a_whole_event_or_other_text_is_not_torn)
{
    static const char *const lines[] = {EVENT, TORN EVENT, EVENT TORN, "{\"other\":", "text"};
    for (size_t i = 0; i < SB_COUNT(lines); i++)
        assert_false(is_torn(lines[i]));
}

UNIT_TEST(a_log_is_known_by_its_setting)
{
    assert_string_equal(sb_log_path(&arena, "%p-%p1", 42), "42-421");
    assert_true(sb_is_log_path("%p-%p1", "42-421"));
    assert_false(sb_is_log_path("%p-%p1", "42-1"));
}
