#include "shaderbreak.slang"
struct Matrices { row_major float2x3 rows; column_major float2x3 columns; float2x3 usual; };
struct Node { Node *next; float weight; };
[[vk::binding(0)]] RWStructuredBuffer<uint> data;
[shader("compute")][numthreads(1, 1, 1)]
void main()
{
    float2x3 usual = float2x3(1, 2, 3, 4, 5, 6) * (data[0] + 1);
    row_major float2x3 rows = usual;
    column_major float2x3 columns = usual;
    Matrices all = {rows, columns, usual};
    Node *node = (Node *)(uint64_t(data[1]) + 0x1230);
    Node copy = {node, 0.5};
    DebugBreak();
    data[2] = uint(all.rows[data[3]][2] + all.columns[data[3]][2] + copy.weight) + uint(uint64_t(copy.next));
}
