/* The CLI's reader of options against the C library's getopt_long. */
#include "cli/common/options.h"
#include "tests/support/unit.h"

#include <getopt.h>
#include <string.h>

#define MAX_WORDS 7

static const struct sb_option ours[] = {{"help", 'h', false},    {"android", 'a', true},
                                        {"output", 'o', true},   {"android-layer", 'A', true},
                                        {"no-wait", 'n', false}, {0}};
static const struct option theirs[] = {
    {"help", no_argument, NULL, 'h'},         {"android", required_argument, NULL, 'a'},
    {"output", required_argument, NULL, 'o'}, {"android-layer", required_argument, NULL, 'A'},
    {"no-wait", no_argument, NULL, 'n'},      {0}};

/* The last option read: -1 if all were right. */
static int compare(int argc, char **left, const char *letters)
{
    char *right[MAX_WORDS + 1];
    memcpy(right, left, sizeof right);
    sb_optind = 1;
    optind = 0;
    for (;;) {
        int key = sb_scan_option(argc, left, letters, ours);
        assert_int_equal(key, getopt_long(argc, right, letters, theirs, NULL));
        if (key == '?' || key == ':')
            return key;
        if (key == -1)
            break;
        assert_ptr_equal(sb_optarg, optarg);
    }
    assert_int_equal(sb_optind, optind);
    for (int i = sb_optind; i < argc; i++)
        assert_ptr_equal(left[i], right[i]);
    return -1;
}

UNIT_TEST(random_command_lines_are_read_as_getopt_long_reads_them)
{
    static char *const words[] = {
        "one",       "two",        "",         "-",      "--",      "-h",        "-o",
        "-ofile",    "-o=",        "--output", "--out=", "--o=a=b", "--android", "--android-",
        "--no-wait", "--no-wait=", "--andr",   "-x",     "-:",      "--=x",      "---"};
    unsigned whole = 0;
    unsigned unknown = 0;
    unsigned cut = 0;
    uint32_t state = 1;
    for (unsigned round = 0; round < 100000; round++) {
        char *argv[MAX_WORDS + 1] = {"command"};
        int argc = 1 + (int)(round % MAX_WORDS);
        for (int i = 1; i < argc; i++) {
            state = state * 1664525 + 1013904223;
            argv[i] = words[(state >> 16) % COUNT(words)];
        }
        int last = compare(argc, argv, round % 2 ? "+:ho:" : ":ho:");
        ++*(last == '?' ? &unknown : last == ':' ? &cut : &whole);
    }
    assert_true(whole > 1000 && unknown > 1000 && cut > 1000);
}
