"""Runs a WGSL compute shader once with wgpu, and prints what it wrote."""

import sys
from pathlib import Path

import wgpu
import wgpu.backends.wgpu_native.extras as native

native.set_instance_extras(backends=["Vulkan"], flags=["Debug"])
source = Path(sys.argv[1])
device = wgpu.gpu.request_adapter_sync().request_device_sync()
module = device.create_shader_module(label=source.name, code=source.read_text())
pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
data = device.create_buffer(size=16, usage="STORAGE|COPY_SRC")
group = device.create_bind_group(
    layout=pipeline.get_bind_group_layout(0), entries=[{"binding": 0, "resource": {"buffer": data}}]
)
encoder = device.create_command_encoder()
commands = encoder.begin_compute_pass()
commands.set_pipeline(pipeline)
commands.set_bind_group(0, group)
commands.dispatch_workgroups(1)
commands.end()
device.queue.submit([encoder.finish()])
print(device.queue.read_buffer(data).cast("I").tolist())
