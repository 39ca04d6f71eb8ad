/* os/os.h keeps the same promises on each platform. os.sh prepares its folder. It does without
 * cmocka, which is not packaged for Windows. */
#include "os/os.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct sb_arena arena;
static int passed, failed;

static void check(bool holds, const char *claim)
{
    ++*(holds ? &passed : &failed);
    if (!holds)
        (void)printf("not true: %s\n", claim);
}
#define CHECK(claim) check(claim, #claim)

static bool ends_with(const char *text, const char *end)
{
    return text && strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static void test_globs(void)
{
    static const char *const matching[][2] = {
        {"*", ""},        {"*.FRAG", "a/b.frag"}, {"a*b*c", "abxbxc"}, {"?.c", "x.c"},
        {"[a-c]1", "B1"}, {"[!a-c]1", "d1"},      {"[]x]", "]"},       {"[a-]", "-"},
        {"a\\b", "a\\b"}, {"[x", "[x"},           {"a;b", "a;b"},
    };
    static const char *const others[][2] = {
        {"", "a"}, {"?", ""}, {"*.*", "ab"}, {"a*b", "abc"}, {"[a-c]", "d"}, {"[^a]", "A"},
    };
    for (size_t i = 0; i < SB_COUNT(matching); i++)
        check(sb_os_glob_matches(matching[i][0], matching[i][1]), matching[i][0]);
    for (size_t i = 0; i < SB_COUNT(others); i++)
        check(!sb_os_glob_matches(others[i][0], others[i][1]), others[i][0]);
}

static void note_path(const char *path, void *context)
{
    const char **seen = context;
    *seen = sb_format(&arena, "%s%s;", *seen, path);
}

static void test_files(void)
{
    static const char name[] = "tree/\xe2\x82\xac.log";
    int one = sb_os_open_for_append(name);
    int other = sb_os_open_for_append(name);
    CHECK(!sb_os_append(one, "1\n") && !sb_os_append(other, "2\n") && !sb_os_append(one, "3\n"));
    struct sb_file file = sb_os_read_file(&arena, name, 6);
    CHECK(file.size == 6 && ends_with(file.bytes, "1\n2\n3\n"));
    sb_os_close(one);
    sb_os_close(other);
    CHECK(sb_os_read_file(&arena, name, 5).error == EFBIG);
    CHECK(sb_os_read_file(&arena, "tree", 5).error == EISDIR);
    CHECK(sb_os_read_file(&arena, "absent", 5).error == ENOENT);
    CHECK(sb_os_open_for_append("absent/log") == -1 && errno == ENOENT);
    CHECK(sb_os_is_folder("tree") && !sb_os_is_folder(name) && !sb_os_is_folder("absent"));
    CHECK(ends_with(sb_os_real_path(&arena, "tree/b/../\xe2\x82\xac.log"), name));
    CHECK(!sb_os_real_path(&arena, "absent") && errno == ENOENT);

    const char *seen = "";
    CHECK(sb_os_walk("tree", note_path, (void *)&seen) == 0);
    CHECK(strcmp(seen, "tree/a;tree/b/c;tree/\xe2\x82\xac.log;") == 0);
    CHECK(sb_os_walk("absent", note_path, (void *)&seen) == ENOENT);
}

static void test_process(void)
{
    bool listed = false;
    for (char *const *entry = sb_os_environment(&arena); *entry; entry++)
        listed |= strcmp(*entry, "PRICE=5\xe2\x82\xac") == 0;
    CHECK(listed);
    CHECK(sb_os_has_variable("PRICE") && !sb_os_has_variable("NO_PRICE"));
    CHECK(!*sb_os_properties(&arena));
    CHECK(sb_os_is_readable(&listed) && !sb_os_is_readable(NULL));
    CHECK(sb_os_glob_matches("platforms_os*", sb_os_library_of(test_globs)));
    CHECK(sb_os_glob_matches("2*-[01]?-[0-3]?T[0-2]?:??:??.???Z", sb_os_time(&arena)));
    uint64_t earlier = sb_os_nanoseconds();
    CHECK(earlier && sb_os_nanoseconds() >= earlier);
    sb_os_trap();
}

static void test_all(void *unused)
{
    (void)unused;
    test_globs();
    test_files();
    test_process();
}

int main(void)
{
    CHECK(sb_arena_run(&arena, test_all, NULL));
    sb_arena_free(&arena);
    (void)printf("os: %d passed, %d failed\n", passed, failed);
    return failed != 0;
}
