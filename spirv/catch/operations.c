#include "spirv/catch/operations.h"

#include <spirv/unified1/GLSL.std.450.h>

struct row {
    uint8_t mixing, role, domain;
    bool is_listed;
};

#define EACH(role, domain)                                                                         \
    {                                                                                              \
        SB_MIXES_BY_COMPONENT, role, domain, true                                                  \
    }
#define ALL(role)                                                                                  \
    {                                                                                              \
        SB_MIXES_ALL, role, SB_TOTAL, true                                                         \
    }
#define PRODUCT                                                                                    \
    {                                                                                              \
        SB_MIXES_AS_PRODUCT, SB_PLAIN, SB_TOTAL, true                                              \
    }
#define STD(name) [GLSLstd450##name]

/* Those that are not listed go by component, and carry. */
static const struct row standard[GLSLstd450Count] = {
    STD(FSign) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(Fract) = EACH(SB_PLAIN, SB_TOTAL),
    STD(Degrees) = EACH(SB_PLAIN, SB_TOTAL),
    STD(Sin) = EACH(SB_PLAIN, SB_TOTAL),
    STD(Cos) = EACH(SB_PLAIN, SB_TOTAL),
    STD(Tan) = EACH(SB_RISKY, SB_TOTAL),
    STD(Asin) = EACH(SB_RISKY, SB_WITHIN_ONE),
    STD(Acos) = EACH(SB_RISKY, SB_WITHIN_ONE),
    STD(Atan) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(Sinh) = EACH(SB_RISKY, SB_TOTAL),
    STD(Cosh) = EACH(SB_RISKY, SB_TOTAL),
    STD(Tanh) = EACH(SB_RISKY, SB_TOTAL),
    STD(Asinh) = EACH(SB_RISKY, SB_TOTAL),
    STD(Acosh) = EACH(SB_RISKY, SB_AT_LEAST_ONE),
    STD(Atanh) = EACH(SB_RISKY, SB_INSIDE_ONE),
    STD(Atan2) = EACH(SB_RISKY, SB_NOT_BOTH_ZERO),
    STD(Pow) = EACH(SB_RISKY, SB_POWER),
    STD(Exp) = EACH(SB_RISKY, SB_TOTAL),
    STD(Log) = EACH(SB_RISKY, SB_POSITIVE),
    STD(Exp2) = EACH(SB_RISKY, SB_TOTAL),
    STD(Log2) = EACH(SB_RISKY, SB_POSITIVE),
    STD(Sqrt) = EACH(SB_RISKY, SB_NOT_NEGATIVE),
    STD(InverseSqrt) = EACH(SB_RISKY, SB_POSITIVE),
    STD(Determinant) = ALL(SB_PLAIN),
    STD(MatrixInverse) = ALL(SB_RISKY),
    STD(Modf) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(ModfStruct) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(FMin) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(FMax) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(FClamp) = EACH(SB_ABSORBS, SB_FLOAT_BOUNDS),
    STD(UClamp) = EACH(SB_CARRIES, SB_UNSIGNED_BOUNDS),
    STD(SClamp) = EACH(SB_CARRIES, SB_SIGNED_BOUNDS),
    STD(FMix) = EACH(SB_PLAIN, SB_TOTAL),
    STD(Step) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(SmoothStep) = EACH(SB_RISKY, SB_RISING_EDGES),
    STD(Fma) = EACH(SB_PLAIN, SB_TOTAL),
    STD(Frexp) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(FrexpStruct) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(Ldexp) = EACH(SB_RISKY, SB_TOTAL),
    STD(PackSnorm4x8) = ALL(SB_CARRIES),
    STD(PackUnorm4x8) = ALL(SB_CARRIES),
    STD(PackSnorm2x16) = ALL(SB_CARRIES),
    STD(PackUnorm2x16) = ALL(SB_CARRIES),
    STD(PackHalf2x16) = ALL(SB_CARRIES),
    STD(PackDouble2x32) = ALL(SB_ENTERS),
    STD(UnpackHalf2x16) = ALL(SB_ENTERS),
    STD(Length) = ALL(SB_PLAIN),
    STD(Distance) = ALL(SB_PLAIN),
    STD(Cross) = {SB_MIXES_AS_CROSS, SB_PLAIN, SB_TOTAL, true},
    STD(Normalize) = ALL(SB_RISKY),
    STD(FaceForward) = ALL(SB_ABSORBS),
    STD(Reflect) = ALL(SB_PLAIN),
    STD(Refract) = ALL(SB_RISKY),
    STD(InterpolateAtCentroid) = ALL(SB_ENTERS),
    STD(InterpolateAtSample) = ALL(SB_ENTERS),
    STD(InterpolateAtOffset) = ALL(SB_ENTERS),
    STD(NMin) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(NMax) = EACH(SB_ABSORBS, SB_TOTAL),
    STD(NClamp) = EACH(SB_ABSORBS, SB_FLOAT_BOUNDS),
};

/* The same holds from the first conversion to the last operation on bits. */
static const struct row core[SpvOpBitCount + 1] = {
    [SpvOpConvertFToU] = EACH(SB_CARRIES, SB_FITS_UNSIGNED),
    [SpvOpConvertFToS] = EACH(SB_CARRIES, SB_FITS_SIGNED),
    [SpvOpQuantizeToF16] = EACH(SB_RISKY, SB_TOTAL),
    [SpvOpBitcast] = EACH(SB_ENTERS, SB_TOTAL),
    [SpvOpFAdd] = EACH(SB_PLAIN, SB_TOTAL),
    [SpvOpFSub] = EACH(SB_PLAIN, SB_TOTAL),
    [SpvOpFMul] = EACH(SB_PLAIN, SB_TOTAL),
    [SpvOpUDiv] = EACH(SB_CARRIES, SB_NO_ZERO_DIVISOR),
    [SpvOpSDiv] = EACH(SB_CARRIES, SB_NO_SIGNED_OVERFLOW),
    [SpvOpFDiv] = EACH(SB_RISKY, SB_TOTAL),
    [SpvOpUMod] = EACH(SB_CARRIES, SB_NO_ZERO_DIVISOR),
    [SpvOpSRem] = EACH(SB_CARRIES, SB_NO_SIGNED_OVERFLOW),
    [SpvOpSMod] = EACH(SB_CARRIES, SB_NO_SIGNED_OVERFLOW),
    [SpvOpFRem] = EACH(SB_RISKY, SB_TOTAL),
    [SpvOpFMod] = EACH(SB_RISKY, SB_TOTAL),
    [SpvOpVectorTimesScalar] = EACH(SB_PLAIN, SB_TOTAL),
    [SpvOpMatrixTimesScalar] = EACH(SB_PLAIN, SB_TOTAL),
    [SpvOpVectorTimesMatrix] = PRODUCT,
    [SpvOpMatrixTimesVector] = PRODUCT,
    [SpvOpMatrixTimesMatrix] = PRODUCT,
    [SpvOpOuterProduct] = PRODUCT,
    [SpvOpDot] = ALL(SB_PLAIN),
    [SpvOpAny] = ALL(SB_CARRIES),
    [SpvOpAll] = ALL(SB_CARRIES),
    [SpvOpShiftRightLogical] = EACH(SB_CARRIES, SB_SHIFT_IN_WIDTH),
    [SpvOpShiftRightArithmetic] = EACH(SB_CARRIES, SB_SHIFT_IN_WIDTH),
    [SpvOpShiftLeftLogical] = EACH(SB_CARRIES, SB_SHIFT_IN_WIDTH),
    [SpvOpBitFieldInsert] = EACH(SB_CARRIES, SB_FIELD_IN_WIDTH),
    [SpvOpBitFieldSExtract] = EACH(SB_CARRIES, SB_FIELD_IN_WIDTH),
    [SpvOpBitFieldUExtract] = EACH(SB_CARRIES, SB_FIELD_IN_WIDTH),
};

uint32_t sb_standard_function(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_import *import = sb_import_of(module, inst);
    bool is_standard = import && strcmp(import->name, "GLSL.std.450") == 0;
    return is_standard && inst->words[4] < GLSLstd450Count ? inst->words[4] : 0;
}

const char *sb_operation_name(const struct sb_module *module, const struct sb_inst *inst)
{
    uint32_t function = sb_standard_function(module, inst);
    const struct sb_opcode *opcode = sb_opcode(inst->op);
    if (sb_is_break(module, inst))
        return "DebugBreak";
    if (sb_is_printf(module, inst))
        return "DebugPrintf";
    return function ? sb_standard_names[function] : opcode ? opcode->name + strlen("Op") : "?";
}

static uint32_t width_of(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *type = sb_type_of(module, id);
    if (type && type->op == SpvOpTypeVector)
        type = sb_definition(module, type->words[2]);
    return type ? sb_word(type, 2) : 0;
}

static struct row row_of(const struct sb_module *module, const struct sb_inst *inst)
{
    static const struct row usual = EACH(SB_CARRIES, SB_TOTAL);
    uint32_t function = sb_standard_function(module, inst);
    SpvOp op = inst->op;
    if (function)
        return standard[function].is_listed ? standard[function] : usual;
    if (op == SpvOpFConvert && width_of(module, inst->id) < width_of(module, inst->words[3]))
        return (struct row)EACH(SB_RISKY, SB_TOTAL);
    if ((op == SpvOpConvertSToF || op == SpvOpConvertUToF) && width_of(module, inst->id) < 32)
        return (struct row)EACH(SB_RISKY, SB_TOTAL);
    if (op >= SpvOpConvertFToU && op <= SpvOpBitCount)
        return core[op].is_listed ? core[op] : usual;
    if ((op >= SpvOpDPdx && op <= SpvOpFwidthCoarse) ||
        (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformFMax))
        return (struct row)EACH(SB_RELAYS, SB_TOTAL);
    if (sb_uses_image(inst) || (op >= SpvOpSDot && op <= SpvOpSUDotAccSat))
        return (struct row)ALL(SB_ENTERS);
    return (struct row){SB_MIXES_NONE, SB_ENTERS, SB_TOTAL, true};
}

struct sb_operation sb_operation_of(const struct sb_module *module, const struct sb_inst *inst)
{
    struct row row = row_of(module, inst);
    bool is_group = inst->op >= SpvOpGroupNonUniformIAdd && inst->op <= SpvOpGroupNonUniformFMax;
    return (struct sb_operation){row.mixing, row.role, row.domain,
                                 inst->op == SpvOpExtInst || is_group ? 5 : 3};
}

bool sb_is_atomic(const struct sb_inst *inst)
{
    return (inst->op >= SpvOpAtomicLoad && inst->op <= SpvOpAtomicXor) ||
           inst->op == SpvOpAtomicFAddEXT || inst->op == SpvOpAtomicFMinEXT ||
           inst->op == SpvOpAtomicFMaxEXT;
}

bool sb_uses_image(const struct sb_inst *inst)
{
    SpvOp op = inst->op;
    return (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageQuerySamples &&
            op != SpvOpImage) ||
           (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather) ||
           op == SpvOpImageSparseRead;
}

const struct sb_inst *sb_image_type_of(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *type = sb_type_of(module, id);
    if (type && type->op == SpvOpTypePointer)
        type = sb_definition(module, type->words[3]);
    if (type && type->op == SpvOpTypeSampledImage)
        type = sb_definition(module, type->words[2]);
    return type && type->op == SpvOpTypeImage ? type : NULL;
}

uint32_t sb_coordinates_of(const struct sb_inst *image_type)
{
    SpvDim dim = image_type->words[3];
    bool is_storage = image_type->words[7] == 2;
    if (dim == SpvDimCube && is_storage)
        return 3; /* the layer counts faces */
    uint32_t axes = dim == SpvDim1D || dim == SpvDimBuffer ? 1
                    : dim == SpvDim3D || dim == SpvDimCube ? 3
                                                           : 2;
    return axes + (image_type->words[5] != 0);
}
