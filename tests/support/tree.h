/* Where a test program finds things. All lies around the program, in the build tree or in the
 * hardware bundle, so either can be moved. tests/Tree.cmake links in what lies elsewhere. */
#ifndef SB_TESTS_TREE_H
#define SB_TESTS_TREE_H

/* The absolute form of a path below the parent of the program's folder. It lasts until exit. */
const char *tree_path(const char *relative);

#define SOURCE_FOLDER tree_path("source")
#define SHADER_FOLDER tree_path("shaders")
#define LAYERS_FOLDER tree_path("tests/layers")
#define SHADERBREAK tree_path("tools/bin/shaderbreak")
#define GLSLANG tree_path("tools/bin/glslang")
#define SPIRV_AS tree_path("tools/bin/spirv-as")
#define SPIRV_DIS tree_path("tools/bin/spirv-dis")
#define SPIRV_OPT tree_path("tools/bin/spirv-opt")
#define SPIRV_VAL tree_path("tools/bin/spirv-val")
#define SDK_VULKAN_LOADER tree_path("tools/loader/libvulkan.so.1")

#endif
