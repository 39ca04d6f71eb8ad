// Asserts and breakpoints for Slang, compiled to SPIR-V. Use #include: `import` carries no macros.
//
//   DebugBreak()            Reports that this line was reached.
//   IsDebuggingEnabled()    False unless the shaderbreak layer, or the application, sets it.
//   DebugAssert(condition)  Breaks if debugging is enabled and the condition is false.
//
// A hit names the line that used them. Write DebugBreak() for Slang's own debugBreak(), which has
// no form in SPIR-V.
// Define SHADERBREAK_DISABLE to compile them out, or SHADERBREAK_CONSTANT_ID to move the constant.
#ifndef SHADERBREAK_SLANG
#define SHADERBREAK_SLANG

#if defined(SHADERBREAK_DISABLE)

#define DebugBreak()
#define IsDebuggingEnabled() false
#define DebugAssert(condition)

#else

#ifndef SHADERBREAK_CONSTANT_ID
#define SHADERBREAK_CONSTANT_ID 2039
#endif

[[vk::spirv_instruction(1, "NonSemantic.DebugBreak")]]
void DebugBreak();

[[vk::constant_id(SHADERBREAK_CONSTANT_ID)]] const bool IsDebuggingEnabled = false;
#define IsDebuggingEnabled() IsDebuggingEnabled

// Every `if` has its `else`, so a caller's `else` stays the caller's.
#define DebugAssert(condition) if (!IsDebuggingEnabled()) {} else if (condition) {} else DebugBreak()

#endif
#endif
