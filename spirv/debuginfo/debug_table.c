/* The table of debug instructions.
 *
 * To add a version: give each new instruction a ROW and each new operand an OPERAND, with
 * `.since`. Raise SB_NEWEST_DEBUG_INFO, and put new enumeration values in `ranges` in
 * spirv/check/operands.c. In tests/spirv/check/pairs/shader.txt, add a version-mismatch pair and
 * extend "every instruction"; move the tests that use the number as a newer version to the next
 * one. The test check.table compares this table with the grammars in SPIRV-Headers. */
#include "spirv/debuginfo/debug_table.h"

#define SHADER (1U << SB_SET_SHADER_DEBUG_INFO)
#define OPENCL (1U << SB_SET_OPENCL_DEBUG_INFO)
#define OLD (1U << SB_SET_OLD_DEBUG_INFO)

#define OPERAND(label, what, ...)                                                                  \
    {                                                                                              \
        .name = label, .kind = SB_KIND_##what, __VA_ARGS__                                         \
    }
#define ONE(label, what) OPERAND(label, what, .traits = 0)
#define OPTIONAL(label, what) OPERAND(label, what, .traits = SB_OPTIONAL)
#define MANY(label, what) OPERAND(label, what, .traits = SB_OPTIONAL | SB_REPEATS)
#define HOLDS(label, what) OPERAND(label, what, .traits = SB_CONTAINS)
#define ONLY(sets, label, what) OPERAND(label, what, .only_in = (sets))
#define NAME ONE("Name", STRING)
#define ITS_FLAGS ONE("Flags", FLAGS)
#define PLACE ONE("Source", SOURCE), ONE("Line", LINE), ONE("Column", COLUMN)
#define PARENT OPERAND("Parent", SCOPE, .traits = SB_NESTS_IN)
#define LINKAGE ONE("Linkage Name", STRING)
#define ROW(number, label, is, ...)                                                                \
    [number] = {.name = "Debug" #label, .class = SB_IS_##is, __VA_ARGS__}
#define TAKES(...) .operands = {__VA_ARGS__}
#define TAKES_NOTHING .operands = {{0}}

/* clang-format off */
static const struct sb_debug_spec instructions[] = {
    ROW(0, InfoNone, NONE, TAKES_NOTHING),
    ROW(1, CompilationUnit, UNIT, TAKES(
        ONLY(OLD, "Source", SOURCE), ONE("Version", NUMBER), ONE("DWARF Version", NUMBER),
        ONLY(SHADER | OPENCL, "Source", SOURCE), ONLY(SHADER | OPENCL, "Language", LANGUAGE))),
    ROW(2, TypeBasic, BASIC, TAKES(
        NAME, ONE("Size", FIXED_SIZE), ONE("Encoding", ENCODING), ONLY(SHADER, "Flags", FLAGS),
        OPERAND("FPEncoding", FP_ENCODING, .traits = SB_OPTIONAL, .only_in = SHADER,
                .since = 101))),
    ROW(3, TypePointer, TYPE, TAKES(
        ONE("Base Type", TYPE), ONE("Storage Class", STORAGE_CLASS), ITS_FLAGS)),
    ROW(4, TypeQualifier, ALIAS, TAKES(HOLDS("Base Type", TYPE), ONE("Type Qualifier", QUALIFIER))),
    ROW(5, TypeArray, TYPE, TAKES(
        HOLDS("Base Type", TYPE), ONE("Component Count", ARRAY_LENGTH),
        MANY("Component Count", ARRAY_LENGTH))),
    ROW(6, TypeVector, VECTOR, TAKES(
        HOLDS("Base Type", ELEMENT_TYPE), ONE("Component Count", VECTOR_SIZE))),
    ROW(7, Typedef, ALIAS, TAKES(NAME, HOLDS("Base Type", ELEMENT_TYPE), PLACE, PARENT)),
    ROW(8, TypeFunction, FUNCTION_TYPE, TAKES(
        ONLY(SHADER | OPENCL, "Flags", FLAGS), ONE("Return Type", RETURN_TYPE),
        MANY("Parameter Types", GENERIC_TYPE))),
    ROW(9, TypeEnum, TYPE, TAKES(
        NAME, HOLDS("Underlying Type", UNDERLYING_TYPE), PLACE, PARENT, ONE("Size", FIXED_SIZE),
        ITS_FLAGS, OPTIONAL("Value", ENUMERATOR), OPERAND("Name", STRING, .traits = SB_ENDS_PAIR))),
    ROW(10, TypeComposite, COMPOSITE, TAKES(
        NAME, ONE("Tag", TAG), PLACE, PARENT, ONLY(SHADER | OPENCL, "Linkage Name", STRING),
        ONE("Size", COMPOSITE_SIZE), ITS_FLAGS,
        OPERAND("Members", PART, .traits = SB_OPTIONAL | SB_REPEATS | SB_AHEAD | SB_CONTAINS))),
    ROW(11, TypeMember, MEMBER, TAKES(
        NAME, HOLDS("Type", GENERIC_TYPE), PLACE, ONLY(OPENCL | OLD, "Parent", COMPOSITE),
        ONE("Offset", OFFSET), ONE("Size", SIZE), ITS_FLAGS, OPTIONAL("Value", CONSTANT))),
    ROW(12, TypeInheritance, INHERITANCE, TAKES(
        ONLY(OPENCL | OLD, "Child", CLASS), HOLDS("Parent", CLASS), ONE("Offset", OFFSET),
        ONE("Size", SIZE), ITS_FLAGS)),
    ROW(13, TypePtrToMember, TYPE, TAKES(ONE("Member Type", GENERIC_TYPE), ONE("Parent", CLASS))),
    ROW(14, TypeTemplate, ALIAS, TAKES(
        HOLDS("Target", TEMPLATE_TARGET), MANY("Parameters", TEMPLATE_PARAMETER))),
    ROW(15, TypeTemplateParameter, TEMPLATE_PARAMETER, TAKES(
        NAME, ONE("Actual Type", TYPE), ONE("Value", TEMPLATE_VALUE), PLACE)),
    ROW(16, TypeTemplateTemplateParameter, TEMPLATE_PARAMETER, TAKES(
        NAME, ONE("Template Name", STRING), PLACE)),
    ROW(17, TypeTemplateParameterPack, PACK, TAKES(
        NAME, PLACE, MANY("Template Parameters", TEMPLATE_PARAMETER))),
    ROW(18, GlobalVariable, GLOBAL, TAKES(
        NAME, ONE("Type", TYPE), PLACE, PARENT, LINKAGE, ONE("Variable", GLOBAL_STORAGE), ITS_FLAGS,
        OPTIONAL("Static Member Declaration", MEMBER))),
    ROW(19, FunctionDeclaration, DECLARATION, TAKES(
        NAME, ONE("Type", FUNCTION_TYPE), PLACE, PARENT, LINKAGE, ITS_FLAGS)),
    ROW(20, Function, FUNCTION, TAKES(
        NAME, ONE("Type", FUNCTION_TYPE), PLACE, PARENT, LINKAGE, ITS_FLAGS,
        ONE("Scope Line", NUMBER),
        OPERAND("Function", OP_FUNCTION, .traits = SB_AHEAD, .only_in = OPENCL | OLD),
        OPTIONAL("Declaration", DECLARATION))),
    ROW(21, LexicalBlock, BLOCK, TAKES(PLACE, PARENT, OPTIONAL("Name", STRING))),
    ROW(22, LexicalBlockDiscriminator, RARE_SCOPE, TAKES(
        ONLY(SHADER | OPENCL, "Source", SOURCE), ONLY(OLD, "Scope", ENTITY),
        ONE("Discriminator", NUMBER), PARENT)),
    ROW(23, Scope, RECORD, .in_block = true, TAKES(
        ONE("Scope", SCOPE), OPTIONAL("Inlined At", INLINED_AT))),
    ROW(24, NoScope, RECORD, .in_block = true, TAKES_NOTHING),
    ROW(25, InlinedAt, INLINED_AT, TAKES(
        ONE("Line", NUMBER), ONE("Scope", SCOPE),
        OPERAND("Inlined", INLINED_AT, .traits = SB_OPTIONAL | SB_NESTS_IN))),
    ROW(26, LocalVariable, LOCAL, TAKES(
        NAME, ONE("Type", GENERIC_TYPE), PLACE, PARENT, ONLY(SHADER | OPENCL, "Flags", FLAGS),
        OPTIONAL("Arg Number", NUMBER))),
    ROW(27, InlinedVariable, RECORD, TAKES(ONE("Variable", LOCAL), ONE("Inlined", INLINED_AT))),
    ROW(28, Declare, RECORD, .in_block = true, TAKES(
        ONE("Local Variable", LOCAL), ONE("Variable", LOCAL_STORAGE), ONE("Expression", EXPRESSION),
        OPERAND("Indexes", INDEX, .traits = SB_OPTIONAL | SB_REPEATS, .only_in = SHADER))),
    ROW(29, Value, RECORD, .in_block = true, TAKES(
        ONLY(SHADER | OPENCL, "Local Variable", LOCAL), ONE("Value", VALUE),
        ONE("Expression", EXPRESSION), MANY("Indexes", INDEX))),
    ROW(30, Operation, OPERATION, TAKES(
        ONE("OpCode", OPCODE),
        OPERAND("Operands", OPERATION_ARGUMENT, .traits = SB_OPTIONAL | SB_REPEATS,
                .only_in = SHADER),
        OPERAND("Operands", NUMBER, .traits = SB_OPTIONAL | SB_REPEATS, .only_in = OPENCL | OLD))),
    ROW(31, Expression, EXPRESSION, TAKES(MANY("Operation", OPERATION))),
    ROW(32, MacroDef, MACRO, TAKES(
        ONE("Source", STRING), ONE("Line", NUMBER), NAME, OPTIONAL("Value", STRING))),
    ROW(33, MacroUndef, RECORD, TAKES(
        ONE("Source", STRING), ONE("Line", NUMBER), ONE("Macro", MACRO))),
    ROW(34, ImportedEntity, RECORD, .only_in = SHADER | OPENCL, TAKES(
        NAME, ONE("Tag", IMPORT_TAG), ONE("Source", SOURCE), ONE("Entity", ENTITY),
        ONE("Line", NUMBER), ONE("Column", NUMBER), PARENT)),
    ROW(35, Source, SOURCE, .only_in = SHADER | OPENCL, TAKES(
        ONE("File", STRING), OPTIONAL("Text", STRING))),
    ROW(36, ModuleINTEL, RARE_SCOPE, .only_in = OPENCL, TAKES(
        NAME, ONE("Source", SOURCE), PARENT, ONE("Line", LINE), ONE("ConfigurationMacros", STRING),
        ONE("IncludePath", STRING), ONE("APINotesFile", STRING), ONE("IsDeclaration", NUMBER))),

    ROW(101, FunctionDefinition, RECORD, .only_in = SHADER, .in_block = true, TAKES(
        ONE("Function", FUNCTION), ONE("Definition", OP_FUNCTION))),
    ROW(102, SourceContinued, RECORD, .only_in = SHADER, TAKES(ONE("Text", STRING))),
    ROW(103, Line, RECORD, .only_in = SHADER, .in_block = true, TAKES(
        ONE("Source", SOURCE), ONE("Line Start", LINE), ONE("Line End", NUMBER),
        ONE("Column Start", NUMBER), ONE("Column End", NUMBER))),
    ROW(104, NoLine, RECORD, .only_in = SHADER, .in_block = true, TAKES_NOTHING),
    ROW(105, BuildIdentifier, RECORD, .only_in = SHADER, TAKES(
        ONE("Identifier", STRING), ONE("Flags", BUILD_FLAGS))),
    ROW(106, StoragePath, RECORD, .only_in = SHADER, TAKES(ONE("Path", STRING))),
    ROW(107, EntryPoint, RECORD, .only_in = SHADER, TAKES(
        ONE("Entry Point", FUNCTION), ONE("Compilation Unit", UNIT),
        ONE("Compiler Signature", STRING), ONE("Command-line Arguments", STRING),
        OPERAND("Working Directory", STRING, .traits = SB_OPTIONAL, .since = 102))),
    ROW(108, TypeMatrix, TYPE, .only_in = SHADER, TAKES(
        HOLDS("Vector Type", VECTOR_TYPE), ONE("Vector Count", VECTOR_COUNT),
        ONE("Column Major", MAJOR))),
    ROW(109, TypeVectorIdEXT, TYPE, .only_in = SHADER, .since = 101, TAKES(
        HOLDS("Component Type", ELEMENT_TYPE), ONE("Component Count", DIMENSION))),
    ROW(110, TypeCooperativeMatrixKHR, TYPE, .only_in = SHADER, .since = 101, TAKES(
        HOLDS("Component Type", ELEMENT_TYPE), ONE("Scope", DIMENSION), ONE("Rows", DIMENSION),
        ONE("Columns", DIMENSION), ONE("Use", DIMENSION))),
};
/* clang-format on */

/* The sets of classes overlap. NOLINTBEGIN(misc-redundant-expression) */
#define IS SB_CLASS
#define FIXED_INT (IS(UINT32) | IS(SINT32) | IS(INT64))
#define ANY_INT32 (IS(UINT32) | IS(SINT32) | IS(SPEC_UINT32) | IS(SPEC_SINT32))
#define SPEC_INT (IS(SPEC_UINT32) | IS(SPEC_SINT32) | IS(SPEC_INT64))
#define WIDE_INT (FIXED_INT | SPEC_INT | IS(NULL_INT))
#define OP_CONSTANT (FIXED_INT | IS(SMALL_INT) | IS(FLOAT))
#define CORE_CONSTANT (OP_CONSTANT | WIDE_INT | IS(BOOL) | IS(CONSTANT))
#define ANY_CONSTANT (CORE_CONSTANT | IS(EXTENSION_CONSTANT))
#define STORAGE (IS(VARIABLE) | IS(UNTYPED_VARIABLE))
#define ANY_VALUE (ANY_CONSTANT | STORAGE | IS(PARAMETER) | IS(INT_VALUE) | IS(VALUE))
#define DEBUG_VARIABLE (IS(GLOBAL) | IS(LOCAL))
#define PLAIN_TYPE                                                                                 \
    (IS(BASIC) | IS(VECTOR) | IS(ALIAS) | IS(FUNCTION_TYPE) | IS(COMPOSITE) | IS(TYPE))
#define GENERIC_TYPE (PLAIN_TYPE | IS(TEMPLATE_PARAMETER))
#define ANY_TYPE (GENERIC_TYPE | IS(NONE))
#define LEXICAL_SCOPE (IS(UNIT) | IS(FUNCTION) | IS(BLOCK) | IS(COMPOSITE))
#define ANY_DEBUG (~(IS(NONE) - 1))
/* DebugInfoNone may stand for any debug instruction that was removed. */
#define RECORD(wanted, classes)                                                                    \
    {                                                                                              \
        wanted, (classes) | IS(NONE), classes                                                      \
    }

static const struct sb_kind_spec any_number = {"a 32-bit integer OpConstant",
                                               IS(UINT32) | IS(SINT32), IS(UINT32)};

/* clang-format off */
static const struct sb_kind_spec kinds[SB_KIND_COUNT] = {
    [SB_KIND_STRING] = {"an OpString", IS(STRING), IS(STRING)},
    [SB_KIND_SOURCE] = RECORD("a DebugSource", IS(SOURCE)),
    [SB_KIND_FIXED_SIZE] = {"a 32-bit or 64-bit integer OpConstant",
                            FIXED_INT | IS(NONE), FIXED_INT},
    [SB_KIND_SIZE] = {"a 32-bit or 64-bit integer constant", WIDE_INT | IS(NONE), FIXED_INT},
    [SB_KIND_COMPOSITE_SIZE] = {"a 32-bit or 64-bit integer constant, or DebugInfoNone",
                                WIDE_INT | IS(NONE), FIXED_INT | IS(NONE)},
    [SB_KIND_OFFSET] = {"an integer constant",
                        WIDE_INT | IS(SMALL_INT) | IS(NONE), FIXED_INT | IS(SMALL_INT)},
    [SB_KIND_ENUMERATOR] = {"an integer OpConstant", FIXED_INT, FIXED_INT},
    [SB_KIND_CONSTANT] = {"a constant", ANY_CONSTANT | IS(NONE), OP_CONSTANT},
    [SB_KIND_TEMPLATE_VALUE] = {"an integer constant, or DebugInfoNone",
                                WIDE_INT | IS(SMALL_INT) | IS(NONE),
                                FIXED_INT | IS(SMALL_INT) | IS(NONE)},
    [SB_KIND_OPERATION_ARGUMENT] = {"a 32-bit integer constant",
                                    ANY_INT32 | IS(NULL_INT), IS(UINT32)},
    [SB_KIND_ARRAY_LENGTH] = {"a 32-bit or 64-bit integer constant, a DebugGlobalVariable or a "
                              "DebugLocalVariable",
                              WIDE_INT | DEBUG_VARIABLE | IS(NONE),
                              FIXED_INT | SPEC_INT | DEBUG_VARIABLE},
    [SB_KIND_VECTOR_COUNT] = {"a 32-bit integer constant", ANY_INT32, IS(UINT32)},
    [SB_KIND_DIMENSION] = {"a 32-bit unsigned OpConstant or OpSpecConstant",
                           IS(UINT32) | IS(SPEC_UINT32), IS(UINT32) | IS(SPEC_UINT32)},
    [SB_KIND_MAJOR] = {"OpConstantTrue or OpConstantFalse", IS(BOOL), IS(BOOL)},
    [SB_KIND_TYPE] = {"a debug type, such as DebugTypeBasic", ANY_TYPE, PLAIN_TYPE},
    [SB_KIND_GENERIC_TYPE] = {"a debug type, such as DebugTypeBasic", ANY_TYPE, GENERIC_TYPE},
    [SB_KIND_UNDERLYING_TYPE] = {"a debug type or DebugInfoNone", ANY_TYPE, PLAIN_TYPE | IS(NONE)},
    [SB_KIND_RETURN_TYPE] = {"a debug type or OpTypeVoid",
                             ANY_TYPE | IS(VOID), GENERIC_TYPE | IS(VOID)},
    [SB_KIND_ELEMENT_TYPE] = {"a debug type, such as DebugTypeBasic", ANY_TYPE, IS(BASIC)},
    [SB_KIND_VECTOR_TYPE] = {"a DebugTypeVector", IS(VECTOR) | IS(ALIAS) | IS(NONE), IS(VECTOR)},
    [SB_KIND_FUNCTION_TYPE] = RECORD("a DebugTypeFunction", IS(FUNCTION_TYPE)),
    [SB_KIND_COMPOSITE] = RECORD("a DebugTypeComposite", IS(COMPOSITE)),
    [SB_KIND_CLASS] = {"the DebugTypeComposite of a class or structure",
                       IS(COMPOSITE) | IS(ALIAS) | IS(NONE), IS(COMPOSITE)},
    [SB_KIND_PART] = RECORD("a DebugTypeMember, DebugFunction or DebugTypeInheritance",
                            IS(MEMBER) | IS(FUNCTION) | IS(INHERITANCE)),
    [SB_KIND_MEMBER] = RECORD("a DebugTypeMember", IS(MEMBER)),
    [SB_KIND_TEMPLATE_TARGET] = RECORD("a DebugTypeComposite or DebugFunction",
                                       IS(COMPOSITE) | IS(FUNCTION)),
    [SB_KIND_TEMPLATE_PARAMETER] = {"a template parameter, such as DebugTypeTemplateParameter",
                                    IS(TEMPLATE_PARAMETER) | IS(PACK) | IS(NONE),
                                    IS(TEMPLATE_PARAMETER)},
    [SB_KIND_SCOPE] = {"a lexical scope: DebugCompilationUnit, DebugFunction, DebugLexicalBlock or "
                       "DebugTypeComposite",
                       LEXICAL_SCOPE | IS(RARE_SCOPE) | IS(NONE), LEXICAL_SCOPE},
    [SB_KIND_UNIT] = RECORD("a DebugCompilationUnit", IS(UNIT)),
    [SB_KIND_FUNCTION] = RECORD("a DebugFunction", IS(FUNCTION)),
    [SB_KIND_DECLARATION] = RECORD("a DebugFunctionDeclaration", IS(DECLARATION)),
    [SB_KIND_OP_FUNCTION] = {"an OpFunction",
                             IS(OP_FUNCTION) | IS(NONE), IS(OP_FUNCTION) | IS(NONE)},
    [SB_KIND_INLINED_AT] = RECORD("a DebugInlinedAt", IS(INLINED_AT)),
    [SB_KIND_GLOBAL_STORAGE] = {"a variable, a constant, a DebugExpression or DebugInfoNone",
                                STORAGE | ANY_CONSTANT | IS(EXPRESSION) | IS(NONE),
                                IS(VARIABLE) | CORE_CONSTANT | IS(NONE)},
    [SB_KIND_LOCAL] = RECORD("a DebugLocalVariable", IS(LOCAL)),
    [SB_KIND_LOCAL_STORAGE] = {"an OpVariable; DebugValue describes anything else",
                               STORAGE | IS(NONE), IS(VARIABLE)},
    [SB_KIND_VALUE] = {"the result of an instruction that makes a value",
                       ANY_VALUE | IS(NONE), ANY_VALUE | IS(NONE)},
    [SB_KIND_INDEX] = {"an integer",
                       WIDE_INT | IS(SMALL_INT) | IS(INT_VALUE) | IS(PARAMETER) | DEBUG_VARIABLE,
                       FIXED_INT | IS(SMALL_INT)},
    [SB_KIND_EXPRESSION] = RECORD("a DebugExpression", IS(EXPRESSION)),
    [SB_KIND_OPERATION] = RECORD("a DebugOperation", IS(OPERATION)),
    [SB_KIND_MACRO] = RECORD("a DebugMacroDef", IS(MACRO)),
    [SB_KIND_ENTITY] = RECORD("a debug instruction", ANY_DEBUG),
};
/* clang-format on */
/* NOLINTEND(misc-redundant-expression) */

static bool includes(unsigned only_in, enum sb_set set)
{
    return (only_in ? only_in : SHADER | OPENCL | OLD) & 1U << set;
}

const struct sb_debug_spec *sb_debug_spec(enum sb_set set, uint32_t number)
{
    const struct sb_debug_spec *spec =
        number < SB_COUNT(instructions) ? &instructions[number] : NULL;
    return spec && spec->name && includes(spec->only_in, set) ? spec : NULL;
}

const struct sb_kind_spec *sb_kind_spec(enum sb_operand_kind kind)
{
    return kinds[kind].wanted ? &kinds[kind] : &any_number;
}
