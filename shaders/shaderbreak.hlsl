// Asserts and breakpoints for HLSL, compiled by DXC with -spirv. For DXIL they compile to nothing.
//
//   DebugBreak()            Reports that this line was reached.
//   IsDebuggingEnabled()    False unless the shaderbreak layer, or the application, sets it.
//   DebugAssert(condition)  Breaks if debugging is enabled and the condition is false.
//
// A hit names the line that used them.
// Define SHADERBREAK_DISABLE to compile them out, or SHADERBREAK_CONSTANT_ID to move the constant.
#ifndef SHADERBREAK_HLSL
#define SHADERBREAK_HLSL

#if defined(SHADERBREAK_DISABLE) || !defined(__spirv__)

#define DebugBreak()
#define IsDebuggingEnabled() false
#define DebugAssert(condition)

#else

#ifndef SHADERBREAK_CONSTANT_ID
#define SHADERBREAK_CONSTANT_ID 2039
#endif

// With debug info, DXC refuses a line that a macro has made longer. Hence the short names.
[[vk::ext_extension("SPV_KHR_non_semantic_info")]]
[[vk::ext_instruction(1, "NonSemantic.DebugBreak")]]
void sb_break();
#define DebugBreak() sb_break()

[[vk::constant_id(SHADERBREAK_CONSTANT_ID)]] const bool IsDebuggingEnabled = false;

#if __HLSL_VERSION >= 2021
bool _sb() { return IsDebuggingEnabled; }
// The layer knows this name, and makes each call a site.
bool _sba(bool holds)
{
    if (!holds)
        sb_break();
    return holds;
}
#define DebugAssert _sb()&&_sba
#else
// Here && evaluates both sides. Every `if` has its `else`, so a caller's `else` stays the caller's.
#define DebugAssert(condition) if (!IsDebuggingEnabled()) {} else if (condition) {} else DebugBreak()
#endif

#define IsDebuggingEnabled() IsDebuggingEnabled

#endif
#endif
