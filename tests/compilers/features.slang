#include "shaderbreak.slang"
import shapes;

[[vk::binding(0)]] RWStructuredBuffer<uint> data;

struct Counter {
    uint count;
    [mutating] void add(uint amount)
    {
        count += amount;
        DebugAssert(count < 5); // in a method
    }
};

float total_area<T : IShape, let N : int>(T shapes[N])
{
    float total = 0;
    for (int i = 0; i < N; i++)
        total += shapes[i].area();
    DebugAssert(total < 1); // in a generic
    return total;
}

struct Node {
    Node *next;
    float weight;
};

[shader("compute")][numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint depth = data[0] + 1;
    {
        uint depth = 7;
        data[1] = depth;
    }
    float2x3 matrix = float2x3(1, 2, 3, 4, 5, 6) * depth;
    Square squares[2] = {{2.0 * depth}, {3.0}};
    float area = total_area(squares);
    Counter counter = {depth};
    counter.add(6);
    DebugAssert(depth == 0); // after the calls
    DebugAssert(false); // constant
    DebugAssert(depth == 1); // quiet
    DebugBreak(); // plain
    data[2] = uint(area + matrix[data[3]][2]) + counter.count + depth; // last
}

[shader("compute")][numthreads(1, 1, 1)]
void other()
{
    DebugAssert(data[0] == 1); // in the other entry point
}
