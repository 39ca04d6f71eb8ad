#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_bfloat16 : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint rows = 16;
layout(binding = 0) buffer Data { bfloat16_t values[]; };

void main()
{
    coopmat<bfloat16_t, gl_ScopeSubgroup, rows, 16, gl_MatrixUseA> tile;
    coopMatLoad(tile, values, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(tile, values, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}
