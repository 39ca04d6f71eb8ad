#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main()
{
    debugPrintfEXT("tag %c count %d", 65, 3);
}
