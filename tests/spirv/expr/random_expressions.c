#include "tests/spirv/expr/random_expressions.h"

#include "base/strings.h"
#include "spirv/expr/type_names.h"
#include "tests/support/checks.h"

#define DEPTH 3
#define MAX_BYTES 400

/* Floats stay far from overflow and from the subnormals that a device may flush. */
static struct sb_number random_number(uint64_t *random, struct sb_number type)
{
    static const uint64_t edges[] = {
        0, 1, 2, UINT64_MAX, 31, 32, INT32_MAX, UINT64_C(1) << 31, UINT64_C(1) << 63};
    uint64_t choice = next_random(random) % 8;
    int64_t small = (int64_t)(next_random(random) % 41) - 20;
    if (sb_is_float(type.kind))
        return sb_real_number(type.kind, (double)small / (choice < 4 ? 2 : 7));
    type.bits = type.kind == SB_BOOL ? choice % 2
                : choice < 2         ? edges[next_random(random) % COUNT(edges)]
                : choice < 3         ? next_random(random) * 0x9e3779b97f4a7c15
                : choice < 6         ? (uint64_t)small % 4
                                     : (uint64_t)small;
    type.bits = sb_as_unsigned(type);
    return type;
}

static struct sb_datum random_datum(struct sb_arena *arena, uint64_t *random,
                                    struct sb_named_type type)
{
    struct sb_datum datum = {.form = type.vectors          ? SB_FORM_ARRAY
                                     : type.components > 1 ? SB_FORM_VECTOR
                                                           : SB_FORM_SCALAR,
                             .type = sb_write_type_name(arena, type)};
    if (datum.form == SB_FORM_SCALAR) {
        datum.number = random_number(random, type.scalar);
        return datum;
    }
    datum.parts.count = type.vectors ? type.vectors : type.components;
    datum.parts.items = sb_alloc(arena, datum.parts.count, sizeof datum);
    SB_EACH (part, datum.parts)
        *part = random_datum(
            arena, random,
            (struct sb_named_type){type.scalar, .components = type.vectors ? type.components : 1});
    return datum;
}

struct sb_data random_variables(struct sb_arena *arena, uint64_t *random)
{
    static const char *const declared[][2] = {{"int", "i"},   {"ivec3", "iv"}, {"ivec3", "list"},
                                              {"uint", "u"},  {"uvec3", "uv"}, {"float", "f"},
                                              {"float", "g"}, {"vec3", "v"},   {"mat3x2", "m"},
                                              {"bool", "b"},  {"double", "d"}, {"int64_t", "l"}};
    struct sb_data all = {sb_alloc(arena, COUNT(declared), sizeof *all.items), COUNT(declared)};
    for (size_t i = 0; i < all.count; i++) {
        struct sb_named_type type;
        REQUIRE(sb_read_type_name(declared[i][0], &type));
        all.items[i] = random_datum(arena, random, type);
        all.items[i].name = declared[i][1];
    }
    all.items[2].form = SB_FORM_ARRAY;
    all.items[2].type = "int[3]";
    return all;
}

/* `$` and a letter stand for an expression: a Bool, an Integer, a Float, a Wide number, or a vector
 * of three bools (C), integers (J) or floats (V). The first alternatives need no others. */
static const struct {
    char letter;
    unsigned plain;
    const char *alternatives; /* with ; between */
} grammar[] = {
    {'B', 3,
     "b;true;(i < 2);($I < $I);($I >= $I);($I == $I);($F <= $F);($F > $I);($F != $F);($W < $W);($W "
     "== $I);($V == $V);($J != $J);"
     "($B && $B);($B || $B);($B ^^ $B);!$B;($B ? $B : $B);($B == "
     "$B);any($C);all($C);bool($I);$C.y;isnan(g / f);isinf(v / iv);"
     "isfinite(d / i);(($I & 3) == 4);(u < 0);(i > 2 && i < $I)"},
    {'I', 10,
     "i;u;iv.y;uv[2];list[1];3;-2;1u;0x1f;list.length();($I + $I);($I - $I);($I * $I);($I / "
     "$I);($I % $I);($I & $I);($I | $I);($I ^ $I);"
     "($I << $I);($I >> ($I & 31));~$I;-($I + i);($B ? $I : "
     "$I);int($F);uint($F);(int)$W;uint($B);abs($I);sign($I);min($I, $I);max($I, $I);"
     "clamp($I, $I, $I);list[$I & 3];iv[i];$J[u % 3];$J.z;dot($J, "
     "$J);bitCount($I);findLSB($I);findMSB($I);firstbithigh($I);"
     "floatBitsToInt(f + 0.1);(i + 2 * u - 1 << 1 | 4 ^ i & 7)"},
    {'F', 7,
     "f;g;v.z;m[2].y;0.5;-1.25;0.1;($F + $F);($F - $I % 99);($F * $F);($F / (abs($F) + 1));($F % "
     "1.5);-($F + f);($B ? $F : $I % 9);float($I % 999);"
     "float(d);floor($F);ceil($F);trunc($F);round($F);fract($F);abs($F);sign($F);min($F, "
     "$F);max($F, $I % 9);clamp($F, -1, 1);saturate($F);"
     "mod($F, 3);mix($F, $F, $F);step($F, $F);smoothstep(-2, 3, $F);sqrt(abs($F));dot($V, "
     "$V);length($V);distance($V, $V);$V.g;"
     "(m * $V).x;m[u % 3][i & 1];fma($F, $F, $F);asfloat(0x3fc00000 | $I & 255)"},
    {'W', 3,
     "l;d;(l + 5000000000);(d * 0.1);(l * $I);(l / $I);(l % $I);(l >> $I);(l ^ "
     "$I);uint64_t($I);int64_t($F);double(l);(d + $F);floor(d * $F);"
     "min($W, $W);abs($W);($B ? $W : $W);sqrt(abs(d))"},
    {'C', 1,
     "bvec3(b, i, f);($V < $V);($J >= $I);lessThan($J, $V);equal($J, $J);not($C);($C & $C);or($C, "
     "$B);bool3($J);$C.zxx;select($C, $C, $B)"},
    {'J', 3,
     "iv;uv;iv.zzx;($J + $I);($J * $J);($J / $J);($J & $J);($J << ($J & "
     "7));~$J;ivec3($V);uvec3($I, $J.xy);int3($C);min($J, $I);abs($J);"
     "($C ? $J : $I);((int3)$I)"},
    {'V', 3,
     "v;v.bgr;f.xxx;($V + $V);($V * $F);($F - $V);vec3($F, $I % 9, $B);vec3($V.xy, $F);float3($J % "
     "99);cross($V, $V);reflect($V, $V);"
     "normalize(abs($V) + 1);max($V, $F);mix($V, $V, $C);lerp($V, $V, $F);frac($V);($V.xy * "
     "m);(mat3($F) * $V);(transpose(m) * m)[1];"
     "mul(float3x3($V, $V, v), $V);($B ? $V : $F)"},
};

static void expand(struct sb_string *text, uint64_t *random, char letter, unsigned depth)
{
    size_t row = 0;
    while (grammar[row].letter != letter)
        row++;
    const char *at = grammar[row].alternatives;
    size_t plain = grammar[row].plain;
    bool is_plain = !depth || (depth < DEPTH && next_random(random) % 4 == 0);
    size_t choice = is_plain
                        ? next_random(random) % plain
                        : plain + next_random(random) % (count_occurrences(at, ";") + 1 - plain);
    while (choice--)
        at = strchr(at, ';') + 1;
    for (; *at && *at != ';'; at++) {
        /* Brackets keep a literal's point from a swizzle's, and a minus from another. */
        bool needs_brackets = *at == '$' && at[2] == '.';
        sb_append(text, needs_brackets ? "(" : "");
        if (*at == '$')
            expand(text, random, *++at, depth - 1);
        else
            sb_append(text, (const char[]){*at, 0});
        sb_append(text, needs_brackets ? ")" : "");
    }
}

const char *random_expression(struct sb_arena *arena, uint64_t *random, bool is_condition)
{
    for (;;) {
        struct sb_string text = {.arena = arena};
        expand(&text, random,
               grammar[is_condition ? 0 : next_random(random) % COUNT(grammar)].letter, DEPTH);
        if (text.bytes.count < MAX_BYTES)
            return text.bytes.items;
    }
}

const char *random_splice(struct sb_arena *arena, uint64_t *random)
{
    const char *first = random_expression(arena, random, false);
    const char *second = random_expression(arena, random, false);
    const char *start = strpbrk(first + next_random(random) % strlen(first), "(,[");
    if (!start++)
        return first;
    const char *end = start;
    for (int depth = 0; *end && (depth || !strchr(",)]", *end)); end++)
        depth += (strchr("([", *end) != NULL) - (strchr(")]", *end) != NULL);
    return sb_format(arena, "%.*s%s%s", (int)(start - first), first, second, end);
}
