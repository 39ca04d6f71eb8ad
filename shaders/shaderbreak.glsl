// Asserts and breakpoints for GLSL. Include this after #version, with GL_GOOGLE_include_directive.
//
//   DebugBreak()            Reports that this line was reached.
//   IsDebuggingEnabled()    False unless the shaderbreak layer, or the application, sets it.
//   DebugAssert(condition)  Breaks if debugging is enabled and the condition is false.
//
// None of them is a function of this file, so a hit names the line that used it.
// Define SHADERBREAK_DISABLE to compile them out, or SHADERBREAK_CONSTANT_ID to move the constant.
#ifndef SHADERBREAK_GLSL
#define SHADERBREAK_GLSL

#ifdef SHADERBREAK_DISABLE

#define DebugBreak()
#define IsDebuggingEnabled() false
#define DebugAssert(condition)

#else

#extension GL_EXT_spirv_intrinsics : require

#ifndef SHADERBREAK_CONSTANT_ID
#define SHADERBREAK_CONSTANT_ID 2039
#endif

spirv_instruction(extensions = ["SPV_KHR_non_semantic_info"], set = "NonSemantic.DebugBreak", id = 1)
void DebugBreak();

layout(constant_id = SHADERBREAK_CONSTANT_ID) const bool IsDebuggingEnabled = false;
#define IsDebuggingEnabled() IsDebuggingEnabled

// Every `if` has its `else`, so a caller's `else` stays the caller's.
#define DebugAssert(condition) if (!IsDebuggingEnabled()) {} else if (condition) {} else DebugBreak()

#endif
#endif
