#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#include "shaderbreak.glsl"
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { vec4 value; Node next; };
layout(push_constant) uniform Push { Node head; };

void main()
{
    Node node = head.next;
    DebugAssert(node.value.x > 0.0);
    node.next.value = node.value;
}
