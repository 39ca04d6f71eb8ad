#version 450
// A local id needs no check where the workgroup's size, as it is specialized, proves it in range.
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(binding = 0) buffer Data { uint columns[16], rows[2], cells[32]; } data;

void main()
{
    data.columns[gl_LocalInvocationID.x] = 1;
    data.rows[gl_LocalInvocationID.y] = 1;
    data.cells[gl_LocalInvocationIndex] = 1;
}
