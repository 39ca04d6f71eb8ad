/* The parser of control requests, and its fuzz target on seeded input. */
#include "layer/debugger/request.h"
#include "tests/layer/control/fuzz.h"
#include "tests/support/unit.h"

static const char *parse(const char *line)
{
    struct sb_request request;
    const char *error = sb_parse_request(&arena, line, strlen(line), &request);
    if (error)
        return error;
    return sb_format(&arena, "%s(%s)", request.name, request.argument ? request.argument : "");
}

UNIT_TEST(case_and_space_do_not_matter)
{
    assert_string_equal(parse("status"), "status()");
    assert_string_equal(parse(" \tConTinue \r"), "continue()");
    assert_string_equal(parse("BREAK\tMy File.comp:3 if a  < 2 \r"),
                        "break(My File.comp:3 if a  < 2)");
}

UNIT_TEST(an_error_names_its_cause)
{
    assert_string_equal(parse("stat"), "there is no request 'stat'");
    assert_string_equal(parse("statuses"), "there is no request 'statuses'");
    assert_string_equal(parse("enable 1"), "'enable' takes no argument");
    assert_string_equal(parse("source \r"), "'source' must be followed by SHADER FILE");
    assert_string_equal(parse(" "), "the request is empty");
    assert_string_equal(sb_parse_request(&arena, "status\0", 7, &(struct sb_request){0}),
                        "the request is not a line of text");
}

UNIT_TEST(the_limit_does_not_count_the_line_ending)
{
    assert_string_equal(parse(sb_format(&arena, "%4096s", "ready")), "ready()");
    assert_string_equal(parse(sb_format(&arena, "%4096s\r", "ready")), "ready()");
    assert_contains(parse(sb_format(&arena, "%4097s", "ready")), "longer than 4096 bytes");
}

UNIT_TEST(any_stream_in_any_pieces_means_what_its_lines_mean)
{
    static const char *const tokens[] = {"\n",       "\n",      "\r\n",  "\r",     " ",    "status",
                                         "\nbreak ", "UNBREAK", "ready", "a.comp", ":3",   " if ",
                                         "x < 1",    "(",       "\xff",  "\x1b",   "\"\\", ""};
    uint64_t random = 1;
    for (int round = 0; round < 1500; round++) {
        SB_ARRAY(char) stream = {0};
        SB_PUSH(&arena, stream, (char)next_random(&random));
        for (unsigned count = next_random(&random) % 16; count--;) {
            const char *token = tokens[next_random(&random) % COUNT(tokens)];
            if (next_random(&random) % 40 == 0)
                token = sb_format(&arena, "\n%*s", 4094 + (int)(next_random(&random) % 6), token);
            do /* the empty token stands for a zero byte */
                SB_PUSH(&arena, stream, *token);
            while (*token && *++token);
        }
        fuzz_control((const uint8_t *)stream.items, stream.count);
    }
}
