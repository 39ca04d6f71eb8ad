#version 450
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint data[]; };

void main()
{
    uint secret_value = data[0];
    debugPrintfEXT("value is %u", secret_value);
}
