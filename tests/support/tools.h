/* Runs `shaderbreak strip` and the SPIR-V tools on files. Paths that come back are from text(). */
#ifndef SB_TESTS_TOOLS_H
#define SB_TESTS_TOOLS_H

#include "tests/support/checks.h"

#define IDENTIFIER "0123456789abcdef0123456789abcdef01234567"
#define OTHER_IDENTIFIER "ffffffffffffffffffffffffffffffff"

/* Makes a new, empty working folder. */
void enter_new_folder(void);
const char *built(const char *shader);

/* What the last TOOL printed, until the next one. */
extern const char *printed;
int run_tool(const char *const *arguments);
#define TOOL(...) run_tool((const char *const[]){__VA_ARGS__, NULL})
#define MUST(...) (TOOL(__VA_ARGS__) ? FAIL("a tool failed: %s", printed) : (void)0)
#define STRIP(input, output, folder)                                                               \
    TOOL(SHADERBREAK, "strip", input, "-o", output, "--symbols", folder)

/* Makes the folders on the way. */
void copy(const char *from, const char *to);
bool same_files(const char *one, const char *other);
size_t count_files(const char *folder);
/* Fails unless the folder holds just one file, at any depth. */
const char *only_file(const char *folder);
/* Valid until the next TOOL. */
const char *disassembly(const char *path);
void assemble(const char *assembly, const char *path);
/* A copy, which the caller frees, with the first `from` replaced. Fails if there is none. */
char *replaced(const char *original, const char *from, const char *to);

/* A build of split.spvasm.in. A NULL string leaves its instruction out. */
struct split {
    const char *identifier, *storage_path;
    bool shipped, other_code, other_line, possible_duplicates;
};
void write_split(const char *path, struct split split);
#define SPLIT(path, ...) write_split(path, (struct split){__VA_ARGS__})

#endif
