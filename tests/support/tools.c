#include "tests/support/tools.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const char *printed;

void enter_new_folder(void)
{
    static unsigned count;
    const char *folder = scratch_path(text("work-%u", count++));
    REQUIRE(mkdir(folder, 0700) == 0 && chdir(folder) == 0);
}

const char *built(const char *shader)
{
    return text("%s/%s.spv", SHADER_FOLDER, shader);
}

int run_tool(const char *const *arguments)
{
    static struct blob output;
    free(output.data);
    int status = run_program(arguments, &output);
    printed = output.data;
    return status;
}

void copy(const char *from, const char *to)
{
    MUST("install", "-D", "-m", "644", from, to);
}

bool same_files(const char *one, const char *other)
{
    struct blob files[] = {read_file(one), read_file(other)};
    bool same =
        files[0].size == files[1].size && memcmp(files[0].data, files[1].data, files[0].size) == 0;
    free(files[0].data);
    free(files[1].data);
    return same;
}

static struct {
    size_t count;
    char last[4096];
} seen;

static int see_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if (kind == FTW_F && S_ISREG(status->st_mode)) {
        seen.count++;
        (void)snprintf(seen.last, sizeof seen.last, "%s", path);
    }
    return 0;
}

size_t count_files(const char *folder)
{
    seen.count = 0;
    REQUIRE(nftw(folder, see_file, 8, FTW_PHYS) == 0);
    return seen.count;
}

const char *only_file(const char *folder)
{
    assert_int_equal(count_files(folder), 1);
    return text("%s", seen.last);
}

const char *disassembly(const char *path)
{
    MUST(SPIRV_DIS, "--raw-id", path);
    return printed;
}

void assemble(const char *assembly, const char *path)
{
    write_file(scratch_path("input.spvasm"), assembly, strlen(assembly));
    MUST(SPIRV_AS, "--target-env", "vulkan1.1", scratch_path("input.spvasm"), "-o",
         scratch_path("assembled.spv"));
    copy(scratch_path("assembled.spv"), path);
}

char *replaced(const char *original, const char *from, const char *to)
{
    const char *found = strstr(original, from);
    REQUIRE(found);
    size_t before = strlen(original) - strlen(found);
    char *result = NULL;
    REQUIRE(asprintf(&result, "%.*s%s%s", (int)before, original, to,
                     original + before + strlen(from)) >= 0);
    return result;
}

static void edit(char **assembly, const char *from, const char *to)
{
    char *result = replaced(*assembly, from, to);
    free(*assembly);
    *assembly = result;
}

static void drop_lines(char *assembly, const char *marker)
{
    for (char *found; (found = strstr(assembly, marker));) {
        char *end = strchr(found, '\n');
        while (found > assembly && found[-1] != '\n')
            found--;
        memset(found, ' ', (size_t)(end - found));
    }
}

void write_split(const char *path, struct split split)
{
    char *assembly = read_file(tree_path("source/tests/shaders/symbols/split.spvasm.in")).data;
    edit(&assembly, "@SIZE@", split.other_code ? "2" : "1");
    edit(&assembly, "@IDENTIFIER@", split.identifier ? split.identifier : "");
    edit(&assembly, "@PATH@", split.storage_path ? split.storage_path : "");
    if (split.other_line)
        edit(&assembly, "%uint 12", "%uint 13");
    if (split.possible_duplicates)
        edit(&assembly, "%identifier %zero", "%identifier %one");
    if (!split.identifier)
        drop_lines(assembly, "%identifier");
    if (!split.storage_path)
        drop_lines(assembly, "%path");
    if (split.shipped)
        drop_lines(assembly, "; debug");
    assemble(assembly, path);
    free(assembly);
}
