"""The generator writes GLSL. These turn its lines into the same lines of Slang or HLSL."""

import re
from dataclasses import dataclass

import model

MACROS = ["#define PLUS ++", "#define DOUBLE(what) what *= 2u", "#define TOUCH v1 += 3u"]
GLSL_PREAMBLE = [
    "#version 430",
    "#extension GL_GOOGLE_include_directive : require",
    "#extension GL_EXT_control_flow_attributes : require",
    '#include "shaderbreak.glsl"',
    f"layout(local_size_x = {model.INVOCATIONS}) in;",
    "layout(binding = 0) buffer Data { uint data[]; };",
    *MACROS,
    "struct Pair { float a; ivec2 b; };",
    "struct Nest { Pair p; uint n[2]; bool ok; };",
    "uint g0 = 7u;",
]
HLSL_PREAMBLE = [
    "[[vk::binding(0)]] RWStructuredBuffer<uint> data;",
    *MACROS,
    "typedef int Ints[3];",
    "typedef uint Uints[2];",
    "struct Pair { float a; int2 b; };",
    "struct Nest { Pair p; uint n[2]; bool ok; };",
    "Ints make_ints(int x, int y, int z) { Ints made = {x, y, z}; return made; }",
    "Uints make_uints(uint x, uint y) { Uints made = {x, y}; return made; }",
    "Pair make_pair(float a, int2 b) { Pair made = {a, b}; return made; }",
    "Nest make_nest(Pair p, Uints n, bool ok) { Nest made = {p, n, ok}; return made; }",
    "static uint g0 = 7u;",
    "static uint3 gid;",
]
HLSL_WORDS = {
    r"\bint\[3\]\(": "make_ints(",
    r"\buint\[2\]\(": "make_uints(",
    r"\bint\[3\]": "Ints",
    r"\bPair\(": "make_pair(",
    r"\bNest\(": "make_nest(",
    r"\buvec": "uint",
    r"\bivec": "int",
    r"\bvec": "float",
    r"\bmat2": "float2x2",
    r"\[\[unroll\]\]": "[unroll]",
    "gl_GlobalInvocationID": "gid",
    r"void main\(\) {": f"[numthreads({model.INVOCATIONS}, 1, 1)] "
    "void main(uint3 id : SV_DispatchThreadID) { gid = id;",
}


@dataclass(frozen=True)
class Language:
    suffix: str

    @property
    def is_glsl(self) -> bool:
        return self.suffix == "comp"

    @property
    def passes_references(self) -> bool:
        """DXC makes no copy of a local variable that is an `out` or `inout` argument."""
        return self.suffix == "hlsl"

    @property
    def preamble(self) -> list[str]:
        header = f'#include "shaderbreak.{self.suffix}"'
        return GLSL_PREAMBLE if self.is_glsl else [header, *HLSL_PREAMBLE]

    @property
    def own_variables(self) -> list[str]:
        """Those that the model does not have."""
        return [] if self.is_glsl else ["id", "gid"]

    def spell(self, text: str) -> str:
        for pattern, replacement in {} if self.is_glsl else HLSL_WORDS.items():
            text = re.sub(pattern, replacement, text)
        return text


GLSL, SLANG, HLSL = Language("comp"), Language("slang"), Language("hlsl")
LANGUAGES = {"glsl": GLSL, "slang": SLANG, "hlsl": HLSL}
