#version 450
#extension GL_GOOGLE_include_directive : require
#if defined(TASK) || defined(MESH)
#extension GL_EXT_mesh_shader : require
#endif
#include "planted.glsl"
// A triangle over the top left half. Bugs are numbered through all the stages.
#define IN(number, bad, good) (push.bug == number ? PICK(bad, good) : (good))
#define CORNER(n) vec4(n == 1 ? 1.1 : -1, n == 2 ? 1.1 : -1, 0.25, 1)

#if defined(VERT)
layout(location = 0) out float weight;
void main()
{
    BEGIN;
    gl_Position = CORNER(gl_VertexIndex);
    float weights[3] = float[](1.0, 1.0, 1.0);
    weight = NOUGHT / IN(1, 0.0, 1.0); // it is overwritten
    weight = weights[IN(2, 3, 2)]; //!2 bounds Load [3,3]
}
#elif defined(TESC)
layout(vertices = 3) out;
void main()
{
    BEGIN;
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelOuter[gl_InvocationID] = 1;
    gl_TessLevelInner[0] = float(min(1, 1 / IN(8, 0, 1))); //!8 div SDiv [1,0]
}
#elif defined(TESE)
layout(triangles) in;
layout(location = 0) out float unread;
void main()
{
    BEGIN;
    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
    unread = 1.0 / IN(9, 0.0, 1.0); //!9 inf FDiv [1,0]
}
#elif defined(GEOM)
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) out float weight;
layout(location = 1) out float unread;
void main()
{
    BEGIN;
    for (int n = 0; n < 3; n++) {
        gl_Position = gl_in[n].gl_Position;
        weight = 1.0;
        unread = NOUGHT / (n == 1 ? IN(10, 0.0, 1.0) : 1.0); //!10 nan FDiv [0,0]
        EmitVertex();
    }
    unread = 1.0 / IN(11, 0.0, 1.0); // it is never emitted
}
#elif defined(TASK)
taskPayloadSharedEXT float scale;
void main()
{
    BEGIN;
    scale = 1.0;
    EmitMeshTasksEXT(1, 1, data.u[IN(12, 20000, 0)] + 1); //!12 bounds Load [20000,16224]
}
#elif defined(MESH)
layout(triangles, max_vertices = 3, max_primitives = 1) out;
taskPayloadSharedEXT float scale;
layout(location = 0) out float weight[];
layout(location = 1) out float unread[];
void main()
{
    BEGIN;
    SetMeshOutputsEXT(3, 1);
    for (int n = 0; n < 3; n++) {
        gl_MeshVerticesEXT[n].gl_Position = CORNER(n);
        weight[n] = scale;
        unread[n] = 1.0 / IN(13, 0.0, 1.0); //!13 inf FDiv [1,0]
    }
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}
#elif defined(FRAG)
layout(location = 0) in float weight;
layout(location = 0) out vec4 color;
void main()
{
    BEGIN;
    vec2 pixel = floor(gl_FragCoord.xy);
    vec3 h = normalize(vec3(pixel - IN(3, 2.0, -1.0), 0)); //!3 nan Normalize [[0,0,0]]
    // Only a helper invocation is at (9, 8).
    float edge = NOUGHT / length(pixel - IN(7, vec2(9, 8), vec2(-1)));
    color = vec4(h + dFdx(pixel.x), edge + weight);
    color.a += NOUGHT / IN(4, 0.0, 1.0);
    float tint = data.f[IN(5, 64, 0)]; //!5 bounds Load [64,64]
    if (push.bug == 4 || (push.bug == 5 && tint == 0.0))
        discard;
    if (push.bug == 6) {
        color.r = sqrt(IN(6, -1.0, 1.0)) > 0.5 ? 1.0 : 0.0; //!6 undefined Sqrt [-1]
        return;
    }
    color.g += tint;
}
#endif
