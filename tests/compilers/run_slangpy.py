"""Calls a Slang function on two arrays with SlangPy, and prints what it returned."""

import sys

import numpy
import slangpy

options = {
    "debug_info": slangpy.SlangDebugInfoLevel.standard,
    "include_paths": [sys.argv[1], slangpy.SHADER_PATH],
}
device = slangpy.Device(type=slangpy.DeviceType.vulkan, compiler_options=options)
module = slangpy.Module.load_from_file(device, "blend.slang")
a, b = (numpy.array(each, dtype=numpy.float32) for each in ([0, 1, 2, 3], [4, 9, 6, 7]))
print(module.blend(a, b, _result="numpy").tolist())
