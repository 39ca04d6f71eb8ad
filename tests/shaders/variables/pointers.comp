#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#include "prelude.glsl"

layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; int value; };
layout(buffer_reference) buffer Colour { vec4 rgba; };
struct Cursor { Node at; int steps; };

void stop(uint when)
{
    if (when == push.second)
        DebugBreak();
}

void main()
{
    stop(1u);
    // Nothing is at these addresses, so following one would crash.
    Node node = Node(uvec2(0x10u + data[0], 0xdeadu));
    Colour colour = Colour(uvec2(0u, data[0]));
    Cursor cursor = Cursor(node, 2);
    stop(0u);
}
