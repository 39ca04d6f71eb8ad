@group(0) @binding(0) var<storage, read_write> data: array<u32>;

struct Pair { low: u32, weight: vec2<f32> }

fn scaled(value: u32, factor: u32) -> u32 {
    var total = value;
    for (var i = 0u; i < factor; i++) {
        total += i;
    }
    let pair = Pair(total, vec2(0.5, f32(value)));
    return pair.low * 2u + u32(pair.weight.y); // in scaled
}

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = id.x;
    var sum = index + 10u;
    var grid = array(mat2x3(1.0, 2.0, 3.0, 4.0, 5.0, f32(index + 4u)));
    var step = vec2(0.5, f32(index));
    sum += scaled(sum, 3u);
    data[index] = sum; // in main
}
