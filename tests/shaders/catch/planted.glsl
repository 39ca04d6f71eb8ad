// Each `case` is a bug while push.is_bad is set, and its own clean twin while it is not. A comment
// `//! CHECK OPERATION OPERANDS` marks what must be reported; a case with none must stay quiet.
#include "shaderbreak.glsl"
#if defined(COMPUTE) && defined(WIDE)
layout(local_size_x = 16) in;
#endif
layout(binding = 0) buffer Data { float f[64]; int i[64]; vec4 v[8]; uint u[]; } data;
layout(push_constant) uniform Push { uint bug, is_bad; uvec2 address; } push;
// The sum keeps an optimizer from folding the bug away.
#define PICK(bad, good) ((push.is_bad != 0 ? (bad) : (good)) + int(push.bug >> 10))
#define ZERO PICK(0.0, 1.0)
// A 0 that no optimizer knows.
#define NOUGHT data.f[63]
// An ordinary site beside the checks.
#define BEGIN DebugAssert(push.is_bad < 2)
// The test puts a NaN and an infinity there.
#define NAN_AT PICK(60, 62)
#define INFINITY_AT PICK(61, 62)
