#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#include "shaderbreak.glsl"
layout(buffer_reference) buffer Color { vec4 rgba; };
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Color color; Node next; };
layout(push_constant) uniform Push { Node head; };

void main()
{
    Node node = head; // Tests leave it null.
    DebugBreak();
}
