// The doctor's shader for debugger control. While it waits at the break, the host enables debugging.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_debug_printf : require
#include "shaderbreak.glsl"
layout(local_size_x = 1) in;
layout(push_constant) uniform Push { uint stride, salt; } push;

void main()
{
    uint salt = push.salt;
    bool before = IsDebuggingEnabled();
    DebugBreak();
    debugPrintfEXT("%u %u", uint(before), uint(IsDebuggingEnabled()));
}
