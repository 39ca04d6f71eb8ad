// CHECK(x) is the site of every shader here: an assert, the peer's printf, or nothing at all.
// It fires for every x when the limit is 0, and for none when the limit is 2^31.
#if defined(PRINTF)
#extension GL_EXT_debug_printf : require
#ifndef PRINTED
#define PRINTED(x) "%u", x
#endif
#define CHECK(x) if (x >> 1 >= push.limit) debugPrintfEXT(PRINTED(x))
#elif defined(NO_SITES)
#define CHECK(x)
#else
#include "shaderbreak.glsl"
#define CHECK(x) DebugAssert(x >> 1 < push.limit)
#endif

layout(push_constant) uniform Push { uint rounds, limit; } push;

// The benchmark replaces this word, to make a module that no cache has seen.
#define SALT 0x5a175a17u

// Invocations that share a word of `data` write the same value to it.
#define WORDS 16384
