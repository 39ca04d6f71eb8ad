#include "tests/layer/generator.h"

#include "tests/support/checks.h"

#include <stdio.h>

#define MAX_SCOPE 14 /* with 7 leaves each, they fit in a snapshot */
#define MAX_DEPTH 2
#define MAIN (GENERATED_FUNCTIONS - 1)

enum {
    UINT,
    FLOAT,
    INT,
    BOOL,
    VEC3,
    IVEC2,
    MAT2,
    ARRAY,
    PAIR,
    NEST
};

static const struct generated_type types[] = {
    [UINT] = {"uint", "$", {{'u', "", ""}}},
    [FLOAT] = {"float", "$", {{'f', "", ""}}},
    [INT] = {"int", "$", {{'i', "", ""}}},
    [BOOL] = {"bool", "$", {{'b', "", ""}}},
    [VEC3] = {"vec3", "vec3($, $, $)", {{'f', ".x", "/0"}, {'f', ".y", "/1"}, {'f', ".z", "/2"}}},
    [IVEC2] = {"ivec2", "ivec2($, $)", {{'i', ".x", "/0"}, {'i', ".y", "/1"}}},
    [MAT2] = {"mat2",
              "mat2($, $, $, $)",
              {{'f', "[0].x", "/0/0"},
               {'f', "[0].y", "/0/1"},
               {'f', "[1].x", "/1/0"},
               {'f', "[1].y", "/1/1"}}},
    [ARRAY] = {"int[3]",
               "int[3]($, $, $)",
               {{'i', "[0]", "/0"}, {'i', "[1]", "/1"}, {'i', "[2]", "/2"}}},
    [PAIR] = {"Pair",
              "Pair($, ivec2($, $))",
              {{'f', ".a", "/a"}, {'i', ".b.x", "/b/0"}, {'i', ".b.y", "/b/1"}}},
    [NEST] = {"Nest",
              "Nest(Pair($, ivec2($, $)), uint[2]($, $), $)",
              {{'f', ".p.a", "/p/a"},
               {'i', ".p.b.x", "/p/b/0"},
               {'i', ".p.b.y", "/p/b/1"},
               {'u', ".n[0]", "/n/0"},
               {'u', ".n[1]", "/n/1"},
               {'b', ".ok", "/ok"}}},
};

struct generator {
    uint64_t random;
    FILE *out;
    struct generated_shader *shader;
    unsigned line, names, calls_left, breaks_left, loops;
    int function;
    size_t count, block_start;
    struct generated_variable scope[MAX_GENERATED_VARIABLES];
    const struct generated_type *shared[MAIN]; /* the type of each function's inout parameter */
};

#define SAY(g, ...) ((void)fprintf((g)->out, __VA_ARGS__))

static void write_block(struct generator *g, unsigned depth, unsigned statements);

static unsigned below(struct generator *g, size_t bound)
{
    return next_random(&g->random) % (unsigned)bound;
}

static void end_line(struct generator *g)
{
    SAY(g, "\n");
    REQUIRE(++g->line + 1 < MAX_GENERATED_LINES);
}

static size_t leaf_count(const struct generated_type *type)
{
    size_t count = 1;
    while (type->leaves[count].scalar)
        count++;
    return count;
}

static bool is_hidden(const struct generator *g, size_t index)
{
    for (size_t later = index + 1; later < g->count; later++)
        if (strcmp(g->scope[later].name, g->scope[index].name) == 0)
            return true;
    return false;
}

/* A variable with a value, of that type unless it is NULL. NULL if none turns up. */
static const struct generated_variable *pick(struct generator *g, const struct generated_type *type,
                                             bool to_write)
{
    for (size_t tries = 0, index = below(g, g->count + 1); tries < g->count; tries++) {
        const struct generated_variable *variable = &g->scope[index = (index + 1) % g->count];
        if (!is_hidden(g, index) && !variable->is_unset && !(to_write && variable->is_constant) &&
            (!type || variable->type == type))
            return variable;
    }
    return NULL;
}

static void write_bits(struct generator *g, const struct generated_variable *variable,
                       const struct generated_leaf *leaf)
{
    SAY(g, "%s(%s%s)", leaf->scalar == 'f' ? "floatBitsToUint" : "uint", variable->name,
        leaf->access);
}

static void write_hash(struct generator *g)
{
    SAY(g, "((%s%uu", below(g, 4) ? "id * " : "", below(g, 99999));
    for (unsigned terms = below(g, 3); terms--;) {
        const struct generated_variable *variable = pick(g, NULL, false);
        if (!variable)
            continue;
        SAY(g, " + %uu * ", 2 * below(g, 9999) + 1);
        write_bits(g, variable, &variable->type->leaves[below(g, leaf_count(variable->type))]);
    }
    SAY(g, ") %% 1021u)");
}

/* Floats are small multiples of a quarter, so that no compiler can round them differently. */
static void write_scalar(struct generator *g, char scalar)
{
    SAY(g, "%s",
        scalar == 'f'   ? "(0.25 * float"
        : scalar == 'i' ? "(-500 + int"
        : scalar == 'b' ? "(510u < "
                        : "(");
    write_hash(g);
    SAY(g, ")");
}

static void write_value(struct generator *g, const struct generated_type *type)
{
    const struct generated_variable *same = below(g, 3) ? NULL : pick(g, type, false);
    if (same && type == &types[IVEC2])
        SAY(g, "%s.yx * %s + ", same->name, same->name);
    if (same && type != &types[IVEC2]) {
        SAY(g, "%s%s", same->name, type == &types[VEC3] ? ".zxy" : "");
        return;
    }
    const struct generated_leaf *leaf = type->leaves;
    for (const char *at = type->constructor; *at; at++) {
        if (*at == '$')
            write_scalar(g, leaf++->scalar);
        else
            SAY(g, "%c", *at);
    }
}

static struct generated_variable *declare(struct generator *g, const struct generated_type *type,
                                          const char *name)
{
    struct generated_variable *variable = &g->scope[g->count++];
    *variable = (struct generated_variable){.type = type};
    (void)snprintf(variable->name, sizeof variable->name, "%s", name);
    return variable;
}

static const char *new_name(struct generator *g)
{
    size_t outer = below(g, g->block_start + 1);
    if (outer < g->block_start && !is_hidden(g, outer) && !g->scope[outer].is_global &&
        !below(g, 3))
        return text("%s", g->scope[outer].name);
    return text("v%u", g->names++);
}

static void write_declaration(struct generator *g)
{
    const struct generated_type *type = &types[below(g, COUNT(types))];
    const char *name = new_name(g);
    unsigned kind = below(g, 8);
    SAY(g, "%s%s %s", kind == 0 && type <= &types[BOOL] ? "const " : "", type->name, name);
    if (kind < 5) {
        /* With id in it, so that a const one is not folded into a constant that has no variable. */
        SAY(g, kind ? " = " : " = id == 99u ? ");
        write_value(g, type);
        if (!kind) {
            SAY(g, " : ");
            write_value(g, type);
        }
        SAY(g, ";");
        declare(g, type, name)->is_constant = !kind;
        return;
    }
    struct generated_variable *variable = declare(g, type, name);
    variable->is_unset = true;
    SAY(g, ";");
    if (kind == 7)
        return;
    end_line(g);
    if (type == &types[ARRAY]) {
        SAY(g, "for (int k = 0; k < 3; k++) %s[k] = k + ", variable->name);
        write_scalar(g, 'i');
        SAY(g, ";");
    } else if (kind == 5) {
        for (const struct generated_leaf *leaf = type->leaves; leaf->scalar; leaf++) {
            SAY(g, "%s%s = ", variable->name, leaf->access);
            write_scalar(g, leaf->scalar);
            SAY(g, "; ");
        }
    } else {
        SAY(g, "if ");
        write_scalar(g, 'b');
        for (int branch = 0; branch < 2; branch++) {
            SAY(g, "%s %s = ", branch ? " else" : "", variable->name);
            write_value(g, type);
            SAY(g, ";");
        }
    }
    variable->is_unset = false;
}

static void write_assignment(struct generator *g)
{
    const struct generated_variable *variable = pick(g, NULL, true);
    const struct generated_leaf *leaf =
        &variable->type->leaves[below(g, leaf_count(variable->type))];
    SAY(g, "%s", variable->name);
    if (below(g, 2)) {
        SAY(g, " = ");
        write_value(g, variable->type);
    } else {
        SAY(g,
            "%s = ", variable->type == &types[ARRAY] && below(g, 2) ? "[id % 3u]" : leaf->access);
        write_scalar(g, leaf->scalar);
    }
    SAY(g, ";");
}

static void write_snapshot(struct generator *g, int callee, unsigned line)
{
    struct snapshot *snapshot = &g->shader->snapshots[line];
    unsigned word = (unsigned)g->function * SNAPSHOT_WORDS;
    *snapshot = (struct snapshot){.callee = callee};
    SAY(g, "PUT(%uu, %uu) ", word++, line);
    for (size_t i = 0; i < g->count; i++) {
        if (is_hidden(g, i))
            continue;
        snapshot->variables[snapshot->count++] = g->scope[i];
        for (const struct generated_leaf *leaf = g->scope[i].type->leaves;
             !g->scope[i].is_unset && leaf->scalar; leaf++) {
            SAY(g, "PUT(%uu, ", word++);
            write_bits(g, &g->scope[i], leaf);
            SAY(g, ") ");
        }
    }
}

static void write_break(struct generator *g)
{
    SAY(g, "if (++tick == id) { ");
    write_snapshot(g, -1, g->line + 1);
    end_line(g);
    SAY(g, "STOP; }");
}

static void write_call(struct generator *g)
{
    int callee = below(g, 2) ? g->function - 1 : (int)below(g, (size_t)g->function);
    const struct generated_variable *shared = pick(g, g->shared[callee], true);
    if (!shared || shared->is_global) {
        const char *name = text("v%u", g->names++);
        SAY(g, "%s %s = ", g->shared[callee]->name, name);
        write_value(g, g->shared[callee]);
        SAY(g, ";");
        end_line(g);
        shared = declare(g, g->shared[callee], name);
    }
    SAY(g, "if (tick < id) { ");
    write_snapshot(g, callee, g->line);
    SAY(g, "} g0 = f%d(%s, ", callee, shared->name);
    write_scalar(g, 'f');
    SAY(g, ", ");
    write_scalar(g, 'i');
    SAY(g, ");");
}

static void write_compound(struct generator *g, unsigned depth)
{
    size_t count = g->count;
    if (below(g, 2)) {
        const char *name = text("v%u", g->names++);
        SAY(g, "for (uint %s = 0u; %s < 2u + id %% 2u; %s++) ", name, name, name);
        declare(g, &types[UINT], name)->is_constant = true;
        /* The counter is in the body's own scope, so nothing there may take its name. */
        SAY(g, "{ ");
        g->loops++;
        write_block(g, depth + 1, 3);
        g->loops--;
        SAY(g, " }");
    } else {
        SAY(g, "if ");
        write_scalar(g, 'b');
        write_block(g, depth + 1, 3);
        if (below(g, 2)) {
            SAY(g, " else ");
            write_block(g, depth + 1, 2);
        }
    }
    g->count = count;
}

static void write_jump(struct generator *g)
{
    SAY(g, "if ");
    write_scalar(g, 'b');
    if (g->loops)
        SAY(g, "%s", below(g, 2) ? " break;" : " continue;");
    else
        SAY(g, "%s", g->function == MAIN ? " {}" : " return g0;");
}

static void write_statements(struct generator *g, unsigned depth, unsigned statements)
{
    for (; statements--; end_line(g)) {
        unsigned kind = below(g, 10);
        if (kind < 3 && g->count < MAX_SCOPE)
            write_declaration(g);
        else if (kind < 5 && depth < MAX_DEPTH)
            write_compound(g, depth);
        else if (kind == 5 && g->breaks_left)
            g->breaks_left--, write_break(g);
        else if (kind == 6 && g->calls_left)
            g->calls_left--, write_call(g);
        else if (kind == 7 && depth)
            write_jump(g);
        else
            write_assignment(g);
    }
}

static void write_block(struct generator *g, unsigned depth, unsigned statements)
{
    size_t count = g->count;
    size_t block_start = g->block_start;
    g->block_start = count;
    SAY(g, " {");
    end_line(g);
    write_statements(g, depth, statements);
    SAY(g, "}");
    g->count = count;
    g->block_start = block_start;
}

static void write_function(struct generator *g, int function)
{
    size_t globals = g->count;
    g->function = function;
    g->breaks_left = 1;
    g->calls_left = function > 0;
    if (function == MAIN) {
        SAY(g, "void main() {");
    } else {
        const struct generated_type *shared = g->shared[function] = &types[below(g, COUNT(types))];
        SAY(g, "uint f%d(inout %s a, float b, const in int c) {", function, shared->name);
        declare(g, shared, "a");
        declare(g, &types[FLOAT], "b");
        declare(g, &types[INT], "c")->is_constant = true;
    }
    end_line(g);
    write_statements(g, 0, 5);
    if (function)
        write_call(g);
    end_line(g);
    write_statements(g, 0, 2);
    write_break(g);
    end_line(g);
    SAY(g, "%s",
        function == MAIN ? text("data[id * %du + %du] = ", GENERATED_FUNCTIONS * SNAPSHOT_WORDS,
                                SNAPSHOT_WORDS - 1)
                         : "return ");
    write_hash(g);
    SAY(g, " + g0; }");
    end_line(g);
    g->count = globals;
}

void generate_shader(uint64_t seed, struct generated_shader *shader)
{
    size_t size = 0;
    memset(shader, 0, sizeof *shader);
    struct generator g = {seed, open_memstream(&shader->text, &size), shader, .line = 1};
    const char *const preamble[] = {
        "#version 450",
        "#extension GL_GOOGLE_include_directive : require",
        "#include \"shaderbreak.glsl\"",
        text("layout(local_size_x = %d) in;", GENERATED_INVOCATIONS),
        "layout(binding = 0) buffer Data { uint data[]; };",
        "#define id gl_GlobalInvocationID.x",
        text("#define PUT_ALWAYS(word, value) data[id * %du + word] = value;",
             GENERATED_FUNCTIONS * SNAPSHOT_WORDS),
        "#ifdef QUIET",
        "#define PUT(word, value)",
        "#else",
        "#define PUT PUT_ALWAYS",
        "#endif",
        "#ifdef NO_BREAKS",
        text("#define STOP PUT_ALWAYS(%du, 1u)", SNAPSHOT_WORDS - 2),
        "#else",
        text("#define STOP PUT_ALWAYS(%du, 1u) DebugBreak()", SNAPSHOT_WORDS - 2),
        "#endif",
        "struct Pair { float a; ivec2 b; };",
        "struct Nest { Pair p; uint n[2]; bool ok; };",
        "uint tick = 0u, g0 = 7u;",
        "vec3 g1 = vec3(1.0, 2.0, 3.0);",
    };
    for (size_t i = 0; i < COUNT(preamble); i++, end_line(&g))
        SAY(&g, "%s", preamble[i]);
    declare(&g, &types[UINT], "g0")->is_global = true;
    declare(&g, &types[VEC3], "g1")->is_global = true;
    for (int function = 0; function < GENERATED_FUNCTIONS; function++)
        write_function(&g, function);
    REQUIRE(fclose(g.out) == 0);
}
