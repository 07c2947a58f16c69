"""The interpreter's arithmetic, against known values and against lavapipe.

A case is `TYPE INSTRUCTION OPERAND... = RESULT`, or several steps joined by `;`, where `_` is the
step before and `_0` the first. An operand has the result's kind of scalar unless it starts with
another and a colon. `1,2` is a vector, `1,2/3,4` a matrix by columns, and `0..9*3` three random
numbers. `f#` and `u#` stand for each width, `f%` for 16 and 32. `~` is RelaxedPrecision."""

import math
import random
import re
import struct
import unittest

from support import CommandTest
from test_run import LAVAPIPE

EXACT = """
u# IAdd -1 3 = 2 | u#x2 ISub 1,5 2,3 = -1,2 | u# IMul -3 5 = -15 | u# IMul MIN 2 = 0
u# UDiv -1 2 = MAX | u# UMod -1 4 = 3 | u#x2 SDiv -7,7 2,-1 = -3,-7 | u# SRem 7 4 = 3
u# SMod 9 4 = 1 | u#x2 SNegate 5,MIN = -5,MIN | u# Not 5 = -6 | u# BitwiseAnd 12 10 = 8
u# BitwiseOr 12 10 = 14 | u# BitwiseXor 12 10 = 6 | u# ShiftLeftLogical -1 u8:3 = -8
u# ShiftRightLogical -1 u64:1 = MAX | u#x2 ShiftRightArithmetic -8,8 u16:2,2 = -2,2
u#+u# IAddCarry -1 2 = 1,1 | u#x2+u#x2 ISubBorrow 1,3 2,3 = -1,0,1,0
u#+u# UMulExtended -1 -1 = 1,-2 | u#+u# SMulExtended -2 3 = -6,-1
u32 BitReverse 6 = 0x60000000 | u32x2 BitCount -1,5 = 32,2 | u8 BitCount u32:7 = 3
u32x2 BitFieldInsert -1,0 0,-1 u8:4 u64:8 = 0xfffff00f,0xff0 | u32 BitFieldInsert 1 2 0 32 = 2
u32 BitFieldSExtract 0xf0 4 4 = -1 | u32 BitFieldUExtract 0xf0 4 4 = 15
u32 BitFieldSExtract -1 32 0 = 0 | u32x3 FindILsb 0,1,12 = -1,0,2
u32x3 FindUMsb 0,5,-1 = -1,2,31 | u32x4 FindSMsb 0,-1,5,-5 = -1,-1,2,2
u#x2 SAbs -5,MIN = 5,MIN | u#x3 SSign -5,0,5 = -1,0,1 | u# UMin -1 2 = 2 | u# UMax -1 2 = -1
u# SMin -1 2 = -1 | u# SMax -1 2 = 2 | u# UClamp -1 2 9 = 9 | u# SClamp -5 -2 9 = -2
boolx2 IEqual u#:1,2 u#:1,3 = 1,0 | boolx2 INotEqual u#:1,2 u#:1,3 = 0,1
boolx3 ULessThan u#:-1,1,1 u#:1,1,2 = 0,0,1 | boolx3 ULessThanEqual u#:-1,1,1 u#:1,1,2 = 0,1,1
boolx3 SLessThan u#:-1,1,2 u#:1,1,1 = 1,0,0 | boolx3 SLessThanEqual u#:-1,1,2 u#:1,1,1 = 1,1,0
boolx3 UGreaterThan u#:-1,1,1 u#:1,1,2 = 1,0,0 | boolx3 SGreaterThan u#:-1,1,2 u#:1,1,1 = 0,0,1
boolx3 UGreaterThanEqual u#:-1,1,1 u#:1,1,2 = 1,1,0
boolx3 SGreaterThanEqual u#:-1,1,2 u#:1,1,1 = 0,1,1
boolx3 LogicalAnd 0,1,1 0,0,1 = 0,0,1 | boolx3 LogicalOr 0,1,1 0,0,1 = 0,1,1
boolx2 LogicalEqual 0,1 0,0 = 1,0 | boolx2 LogicalNotEqual 0,1 0,0 = 0,1
boolx2 LogicalNot 0,1 = 1,0 | bool Any 0,1 = 1 | bool Any 0,0 = 0 | bool All 0,1 = 0
u32 SDot u8:-1,2,3,4 u8:-5,1,1,-1 = 6 | u32 UDot u8:-1,2,0,0 u8:2,1,0,0 = 512
u32 SUDot u8:-1,0,0,0 u8:-1,0,0,0 = -255 | u32 SDot 0x02ff 0x03fb PACKED = 11
u# SDotAccSat 1,2 3,4 MAX = MAX | u# SDotAccSat -1,2 3,-4 MIN = MIN
u# UDotAccSat 1,2 3,4 -5 = -1 | u# SUDotAccSat -1,2 3,4 -9 = -4

u8 UConvert u64:0x1234 = 0x34 | u64 UConvert u8:-1 = 255 | u64 SConvert u16:-2 = -2
u#x2 ConvertFToS f32:-7.9,100.5 = -7,100 | u32x2 ConvertFToU f#:-0.5,200.5 = 0,200
u8 ConvertFToS f32:-128.5 = -128 | u64 ConvertFToS f64:-9223372036854775808 = MIN
u64 ConvertFToU f32:9223372036854775808 = MIN | f# ConvertSToF u8:-3 = -3
f# ConvertUToF u8:-3 = 253 | f32 ConvertUToF u64:MIN = 9223372036854775808
f16 FConvert f64:1.5 = 1.5 | f64 FConvert f16:-65504 = -65504 | f32 QuantizeToF16 0.75 = 0.75
u32 Bitcast f32:1 = 0x3f800000 | u32 Bitcast u8:1,2,3,4 = 0x04030201
u16x4 Bitcast u32:0x20001,0x40003 = 1,2,3,4 | f16x2 Bitcast u32:0xc0003c00 = 1,-2
u32 PackUnorm4x8 f32:-1,0.2,1,9 = 0xffff3300 | u32 PackSnorm4x8 f32:-9,0,0.25,1 = 0x7f200081
u32 PackUnorm2x16 f32:0.25,1 = 0xffff4000 | u32 PackSnorm2x16 f32:-1,0.25 = 0x20008001
u32 PackHalf2x16 f32:1,-2 = 0xc0003c00 | f32x2 UnpackHalf2x16 u32:0xc0003c00 = 1,-2
f64 PackDouble2x32 u32:0,0x3ff80000 = 1.5 | u32x2 UnpackDouble2x32 f64:1.5 = 0,0x3ff80000

f# FAdd 1.5 2 = 3.5 | f#x2 FSub 1,2 4,0.5 = -3,1.5 | f# FMul -1.5 6 = -9 | f# FNegate 2 = -2
f#x2 FRem -7,7 2,-2 = -1,1 | f#x2 FMod -7,7 2,-2 = 1,-1 | f# Fma 2 3 4 = 10
f32 FAdd 16777215 1 = 16777216 | f64 FAdd 16777216 1 = 16777217 | f32 ~FAdd 1024 1 = 1025
f#x2 Round 1.25,-1.75 = 1,-2 | f#x2 RoundEven 2.5,-3.5 = 2,-4 | f# Trunc -1.75 = -1
f# Floor -1.25 = -2 | f# Ceil 1.25 = 2 | f# Fract -1.25 = 0.75 | f# FAbs -3 = 3
f#x2 FSign -3,0.5 = -1,1 | f# FMin 1 -2 = -2 | f# FMax 1 -2 = 1 | f# NMin 1 -2 = -2
f# NMax 1 -2 = 1 | f#x3 FClamp 0,2,9 1,1,1 3,3,3 = 1,2,3 | f# NClamp 9 1 3 = 3
f# FMix 2 6 0.25 = 3 | f#x2 Step 1,1 1,2 = 1,1 | f# SmoothStep 1 2 3 = 1
f# Ldexp 1.5 u32:3 = 12 | f32 Ldexp 1.5 u8:-1 = 0.75 | f#+f# ModfStruct -2.75 = -0.75,-2
f#x2+u32x2 FrexpStruct 12,-0.25 = 0.75,-0.5,4,-1
bool IsNan f#:1 = 0 | bool IsInf f#:1 = 0
f#x2 VectorTimesScalar 1,2 3 = 3,6 | f#x2x2 MatrixTimesScalar 1,2/3,4 2 = 2,4,6,8
f# Dot 1,2,3 4,5,6 = 32 | f#x3 VectorTimesMatrix 1,2 1,2/3,4/5,6 = 5,11,17
f#x2 MatrixTimesVector 1,2/3,4/5,6 1,2,3 = 22,28 | f#x3x2 Transpose 1,2/3,4/5,6 = 1,3,5,2,4,6
f#x2x2 MatrixTimesMatrix 1,2/3,4/5,6 1,2,3/4,5,6 = 22,28,49,64
f#x3x2 OuterProduct 1,2,3 4,5 = 4,8,12,5,10,15 | f#x3 Cross 1,2,3 4,5,7 = -1,5,-3
f#x2 FaceForward 1,2 1,0 1,0 = -1,-2 | f#x2 FaceForward 1,2 -1,0 1,0 = 1,2
f#x2 Reflect 1,-2 0,1 = 1,2
f32x2x2 CopyObject 1,2/3,4; f32x2 CompositeExtract _ FIRST; f32x2 VectorTimesMatrix _ _0 = 5,11

f32 FDiv 7 2; f32 Floor _ = 3 | f32 FDiv 7 2; u32 ConvertFToS _ = 3
f32 Sin 1; f32 FMax _ 2 = 2 | f32 Sin 9; u32 Bitcast _; u32 BitwiseAnd _ 0 = 0
f32 Sin 9; bool IsNan _; bool LogicalOr _ 1 = 1
f32 FDiv 1 3; f32 FSub _ _; f32 FAbs _; bool FOrdGreaterThanEqual _ f32:0 = 1
i32 ~IAdd -32767 -1 = -32768 | u32 ~IAdd 65534 1 = 65535 | i32 ~ShiftRightArithmetic -8 15 = -1
u32 ~UDiv 65535 2 = 32767 | i32 ~SMin -1 2 = -1
"""

ORDERS = {
    "Equal": "0,1,0",
    "NotEqual": "1,0,1",
    "LessThan": "1,0,0",
    "LessThanEqual": "1,1,0",
    "GreaterThan": "0,0,1",
    "GreaterThanEqual": "0,1,1",
}
COMPARISONS = {kind + name: ORDERS[name] for kind in ("FOrd", "FUnord") for name in ORDERS}
EXACT += "".join(f"boolx3 {name} f#:1,2,3 f#:2,2,2 = {to}\n" for name, to in COMPARISONS.items())

APPROXIMATE = """
f# FSub 2 2 = 0 | f# FMul -2 0 = 0 | f# Step 2 1 = 0 | f32 FMul 1e-40 1 = 1e-40
f# FDiv 6 3 = 2 | f32 FAdd 16777216 1 = 16777217 | f16 FAdd 2048 1 = 2049 | f# FMul 0.1 0.7 = 0.07
f32 ~FAdd 2048 1 = 2049 | f32 ConvertSToF u32:16777217 = 16777217 | f16 FConvert f32:0.1 = 0.1
f32 QuantizeToF16 0.1 = 0.0999755859375 | f32x2 UnpackHalf2x16 u32:0x8001 = -5.9604645e-8,0
f32x4 UnpackUnorm4x8 u32:0xff663300 = 0,0.2,0.4,1 | f32x2 UnpackUnorm2x16 u32:0xffff3333 = 0.2,1
f32x4 UnpackSnorm4x8 u32:0x7f008101 = 0.007874016,-1,0,1
f32x2 UnpackSnorm2x16 u32:0x7fff8001 = -1,1 | f# SmoothStep 0 4 1 = 0.15625
f% Radians 90 = 1.5707963 | f% Degrees 1 = 57.29578 | f% Sin 1 = 0.841471 | f% Cos 1 = 0.5403023
f% Tan 1 = 1.5574077 | f% Asin 0.5 = 0.5235988 | f% Acos 0.5 = 1.0471976 | f% Atan 1 = 0.7853982
f% Atan2 1 -1 = 2.3561945 | f% Sinh 1 = 1.1752012 | f% Cosh 1 = 1.5430806 | f% Tanh 1 = 0.7615942
f% Asinh 1 = 0.8813736 | f% Acosh 2 = 1.3169579 | f% Atanh 0.5 = 0.5493061 | f% Pow 2 3 = 8
f% Pow 0 2 = 0 | f% Exp 1 = 2.7182818 | f% Exp2 3 = 8 | f% Log 2 = 0.6931472 | f% Log2 8 = 3
f# Sqrt 9 = 3 | f# InverseSqrt 4 = 0.5 | f# Length 3,4 = 5 | f# Distance 1,1 4,5 = 5
f#x2 Normalize 3,4 = 0.6,0.8 | f#x2 Refract 0.6,-0.8 0,1 0.7 = 0.42,-0.9075241
f#x2 Refract 1,0 0,1 2 = 0,0 | f# Determinant 1,2/3,4 = -2 | f# Determinant 2,0,1/1,3,0/0,1,4 = 25
f# Determinant 0,1,0,0/2,0,0,0/0,0,3,1/0,0,1,2 = -10
f#x2x2 MatrixInverse 1,2/3,4 = -2,1,1.5,-0.5
f#x3x3 MatrixInverse 1,0,0/2,1,0/0,3,1 = 1,0,0,-2,1,0,6,-3,1
f32 FSub 1e9 1e9; f32 FAdd _ 1 = 1
f32 FSub 1e9 1e9; f32 Ldexp _ u32:1; f32 FAdd _ 1 = 1
f32 FAdd 0x1.000002p-120 0x1p-121; f32 FMul _ 0x3p100 = 4.2915348e-6
"""

NOT_JUDGED = """
f# FAdd inf 1 | f# FMul nan 0 | f# FDiv 1 0 | f32 FMul 1e30 1e30 | f16 FAdd 65504 65504
f32 FDiv 1 2e38 | f16 FDiv 1 32768 | f32 ~FMul 200 200 | f# FMod 6 3 | f# FRem 6 3 | f# Round 2.5
f# NMin nan 1 | bool IsNan f#:nan | bool IsInf f#:inf | bool FUnordEqual f#:nan f#:1
bool FOrdGreaterThan f32:1e-40 f32:0 | f32 Ceil 1e-40 | f16 FSign 1e-6 | f16 FConvert f32:1e5
f% Sin 4 | f% Cos -4 | f% Tan 1.5707 | f% Asin 2 | f% Acosh 0.5 | f% Atanh 1 | f% Atan2 0 0
f% Atan2 0 -1 | f% Pow -2 2 | f% Pow 0 0 | f% Log 0 | f% Exp 100 | f# Sqrt -1 | f# InverseSqrt 0
f#x2 Normalize 0,0 | f#x2x2 MatrixInverse 1,2/2,4 | f# SmoothStep 2 1 0 | f32 Ldexp 0.25 u32:128
f32+u32 FrexpStruct 1e-40 | u32 ConvertFToS f32:nan | f16 ConvertUToF u32:70000
u32 PackHalf2x16 f32:0.1,1 | u32 PackUnorm4x8 f32:0.5,0,0,0 | u32x2 UnpackDouble2x32 f64:nan
f32 FDiv 6 3; u32 ConvertFToS _ | f32 FDiv 6 3; bool FOrdEqual _ f32:2
f32 FSub 2 2; u32 Bitcast _; u32 IAdd _ 1 | f16 FMix 40000 -40000 0
f32 FSub 0.1 0.1; f32 FMul _ 0.7; bool FOrdGreaterThanEqual _ f32:0
f32x2 FSub 0.1,0.1 0.1,0.1; f32 Dot _ 0.7,0.7; bool FOrdGreaterThanEqual _ f32:0
i32 ~IAdd 32767 1 | u32 ~ISub 0 1 | u32 ~ShiftRightLogical 256 16 | i32 ~ShiftRightLogical -1 20
i32 ~BitCount -1 | u32 ~SMin 40000 1 | bool ~ULessThan i32:-1 i32:7 | i32 ~BitFieldUExtract -1 12 8
u32+u32 ~UMulExtended 300 300 | u32+u32 ~IAddCarry 65535 1
"""

UNDEFINED = """
u# UDiv 1 0 = divisor is zero | u32 SMod 1 0 = divisor is zero | u# SDiv MIN -1 = divided by -1
u8 ConvertFToS f32:128 = does not fit | u32 ConvertFToU f32:-1 = does not fit
u64 ConvertFToS f64:9223372036854775808 = does not fit | u32 SRem -7 2 = OpSRem
u32 SMod 7 -2 = OpSMod | u8 ShiftLeftLogical 1 u32:8 = OpShiftLeftLogical
u32 ShiftRightArithmetic 1 32 = OpShiftRightArithmetic | u32 BitFieldUExtract 1 30 3 = OpBitField
u32 UClamp 1 3 2 = UClamp | u32 SClamp 1 0 -1 = SClamp | f32 FClamp 1 3 2 = FClamp
f32 FMod 1 0 = OpFMod | u8 SDotAccSat 100,100 1,1 -100 = OpSDotAccSat
u32 ShiftLeftLogical 1 32; f32 ConvertUToF _; f32 Sin _; f32 FMul _ 0 = OpShiftLeftLogical
u32 ~ShiftLeftLogical 1 32 = OpShiftLeftLogical
"""

# The true value, and the error that Vulkan allows there.
TOLERANCES = [
    ("f32 FDiv 5 3", 5 / 3, 2.5 * 2**-23),
    ("f16 FDiv 5 3", 5 / 3, 2.5 * 2**-10),
    ("f32 ~FDiv 5 3", 5 / 3, 2.5 * 2**-10),
    ("f64 FDiv 5 3", 5 / 3, 2.5 * 2**-23),
    ("f32 InverseSqrt 3", 3**-0.5, 2 * 2**-24),
    ("f32 Sqrt 3", 3**0.5, 5.5 * 2**-23),
    ("f32 Exp 10", math.exp(10), 23 * 2**-9),
    ("f16 Exp2 2.5", 2**2.5, 6 * 2**-8),
    ("f32 Log 1", 0, 2**-21),
    ("f16 Log2 1", 0, 2**-7),
    ("f32 Log2 10", math.log2(10), 3 * 2**-22),
    ("f32 Sin 3", math.sin(3), 2**-11),
    ("f16 Cos 1.5", math.cos(1.5), 2**-7),
    ("f32 Atan 2", math.atan(2), 4096 * 2**-23),
    ("f16 Atan2 2 1", math.atan(2), 5 * 2**-10),
]


def each(names, case):
    return "".join(case.replace("@", name) + "\n" for name in names.split())


RANDOM_INTEGERS = (
    each("IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor UMin UMax SMin SMax", "u# @ ANY ANY")
    + each("SNegate Not SAbs SSign", "u#x2 @ ANY*2")
    + each("UDiv UMod SDiv", "u# @ ANY 1..MAX")
    + each("SRem SMod", "u# @ 0..MAX 1..99")
    + each("ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic", "u# @ ANY u32:0..7")
    + each("IAddCarry ISubBorrow UMulExtended SMulExtended", "u32x2+u32x2 @ ANY*2 ANY*2")
    + each("BitReverse BitCount FindILsb FindUMsb FindSMsb", "u32 @ ANY")
    + each("BitFieldSExtract BitFieldUExtract", "u32x2 @ ANY*2 0..16 0..16")
    + each("UClamp SClamp", "u# @ -99..99 0..9 9..50")
    + each("IEqual INotEqual ULessThan SLessThan UGreaterThan", "bool @ u#:-2..2 u#:-2..2")
    + each("SGreaterThan ULessThanEqual SLessThanEqual", "bool @ u#:-2..2 u#:-2..2")
    + each("UGreaterThanEqual SGreaterThanEqual", "bool @ u#:-2..2 u#:-2..2")
    + each("LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", "bool @ 0..1 0..1")
    + each("Any All", "bool @ 0..1*3")
    + each("UConvert SConvert", "u64 @ u8:ANY | u16 @ u32:ANY")
    + "bool LogicalNot 0..1 | u32 BitFieldInsert ANY ANY 0..16 0..16 | u16x4 Bitcast u64:ANY"
)
RANDOM_DOTS = each("SDot UDot SUDot", "u32 @ u8:ANY*4 u8:ANY*4 | u32 @ ANY ANY PACKED") + each(
    "SDotAccSat UDotAccSat SUDotAccSat", "u32 @ u8:ANY*4 u8:ANY*4 ANY"
)
RANDOM_CONVERSIONS = (
    each("ConvertSToF ConvertUToF", "f# @ u8:ANY | f32 @ u#:ANY | f64 @ u64:ANY")
    + "u# ConvertFToS f32:-99..99 | u32 ConvertFToU f#:0..999 | f32 QuantizeToF16 -99..99\n"
    + each("f16 f64", "@ FConvert f32:-99..99 | f32 FConvert @:-99..99")
    + each("Snorm Unorm", "u32 Pack@4x8 f32:-2..2*4 | u32 Pack@2x16 f32:-2..2*2")
    + each("Snorm Unorm", "f32x4 Unpack@4x8 u32:ANY | f32x2 Unpack@2x16 u32:ANY")
    + "f32x2 UnpackHalf2x16 u32:ANY | f32x2 Floor 1..99*2; u32 PackHalf2x16 _\n"
    + "u32x2 UnpackDouble2x32 f64:-9..9; f64 PackDouble2x32 _"
)
RANDOM_FLOATS = (
    each("FAdd FSub FMul FDiv FRem FMod FMin FMax NMin NMax Step", "f# @ -9..9 -9..9")
    + each("FNegate Round Trunc Floor Ceil Fract FAbs FSign", "f# @ -9..9")
    # No ties for doubles: lavapipe (Mesa 22.3 and 26.2) rounds them toward zero, 1.5 to 1.
    + "f% RoundEven -9..9 | f64 RoundEven 1.7..2.3\n"
    + each("Fma FMix", "f# @ -9..9 -9..9 -2..2")
    + each("FClamp NClamp", "f# @ -9..9 -4..0 0..4")
    + each("Sqrt InverseSqrt", "f# @ 0..99")
    + each(" ".join(COMPARISONS), "bool @ f#:-2..2 f#:-2..2")
    + each("IsNan IsInf", "bool @ f#:-9..9")
    + each("~FAdd ~FMul ~FDiv", "f32 @ -9..9 -9..9")
    + "f# SmoothStep -4..0 1..4 -5..5 | f#+f# ModfStruct -9..9\n"
    + "f% Ldexp -9..9 u32:-8..8 | f#+u32 FrexpStruct -9..9"
)
RANDOM_FUNCTIONS = (
    each("Radians Degrees Sin Cos Tan Atan Sinh Cosh Tanh Asinh Exp Exp2", "f% @ -3..3")
    + each("Asin Acos Atanh", "f% @ -1..1")
    + each("Log Log2", "f% @ 0..4")
    + "f% Acosh 1..9 | f% Atan2 -9..9 -9..9 | f% Pow 0..4 -3..3"
)
RANDOM_LINEAR = """
f#x3 VectorTimesScalar -4..4*3 -4..4 | f#x2x3 MatrixTimesScalar -4..4*2*3 -4..4
f# Dot -4..4*4 -4..4*4 | f#x2 VectorTimesMatrix -4..4*3 -4..4*3*2
f#x3 MatrixTimesVector -4..4*3*2 -4..4*2 | f#x2x2 MatrixTimesMatrix -4..4*2*3 -4..4*3*2
f#x2x3 OuterProduct -4..4*2 -4..4*3 | f#x2x3 Transpose -4..4*3*2 | f# Length -4..4*3
f# Distance -4..4*2 -4..4*2 | f#x3 Normalize -4..4*3 | f#x3 Cross -4..4*3 -4..4*3
f#x2 FaceForward -4..4*2 -4..4*2 -4..4*2 | f#x2 Reflect -4..4*2 -4..4*2
f#x2 Refract -1..1*2 -1..1*2 0..2 | f# Determinant -2..2*3*3 | f32 Determinant -2..2*4*4
f#x2x2 MatrixInverse -2..2*2*2 | f32x3x3 MatrixInverse -2..2*3*3
"""

GLSL = re.compile(
    r"Round|Trunc|Floor|Ceil|Fract|[FS](Abs|Sign)|[FNSU](Min|Max|Clamp)|FMix|(Smooth)?Step|Fma"
    r"|Radians|Degrees|A?([Ss]in|[Cc]os|[Tt]an)|Pow|Exp|Log2?$|(Inverse)?Sqrt|Determinant"
    r"|MatrixInverse|Modf|Frexp|Ldexp|Pack|Unpack|Length|Distance|Cross|Normalize|FaceForward"
    r"|Reflect|Refract|Find"
)
LITERALS = {"PACKED": "PackedVectorFormat4x8Bit", "FIRST": "0"}
CAPABILITIES = """Shader Int8 Int16 Int64 Float16 Float64 StorageBuffer8BitAccess
StorageBuffer16BitAccess"""
DOT_CAPABILITIES = "DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked"
SLOT = 8
INVOCATIONS = 64
ASSEMBLY = """{capabilities}
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %in %out
OpExecutionMode %main LocalSize {invocations} 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpMemberDecorate %in_block 0 NonWritable
{declarations}
%to_index = OpTypePointer Input %u32
%index = OpVariable %to_index Input
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%main = OpFunction %void None %procedure
%entry = OpLabel
%me = OpLoad %u32 %index
{body}
OpReturn
OpFunctionEnd
"""


def cases_in(table):
    for case in filter(None, map(str.strip, re.split(r"[|\n]", table))):
        widths = (8, 16, 32, 64) if "u#" in case else (16, 32, 64) if "#" in case else (16, 32)
        yield from dict.fromkeys(re.sub("[#%]", str(width), case) for width in widths)


def width_of(scalar):
    return 32 if scalar == "bool" else int(scalar[1:])


def number(scalar, text):
    if scalar[0] == "f":
        return float.fromhex(text) if "p" in text else float(text)
    sign = 1 << width_of(scalar) - 1
    return -sign if text == "MIN" else sign - 1 if text == "MAX" else int(text, 0)


def slot_format(scalar):
    letters = {16: "e6x", 32: "f4x", 64: "d"} if scalar[0] == "f" else {}
    return "<" + letters.get(width_of(scalar), "Q")


def wrapped(scalar, value):
    return value if scalar[0] == "f" else value % (1 << width_of(scalar))


def draw(scalar, text, chance):
    if ".." not in text:
        return number(scalar, text)
    low, high = (number(scalar, end) for end in text.split(".."))
    if scalar[0] != "f":
        return chance.choice([low, high] + [chance.randint(low, high)] * 6)
    value = chance.uniform(low, high)
    # Round numbers make exact results and ties.
    return chance.choice([value, value, round(value * 4) / 4 or value])


class Module:
    """Each invocation loads its operands from slots in one buffer and stores to another."""

    def __init__(self, cases):
        self.declared, self.decorations, self.body = {}, [], []
        self.inputs, self.outputs = [], []
        for self.case in cases:
            steps = []
            for step in self.case.split(" = ")[0].split(";"):
                kind, name, *operands = step.split()
                steps.append(self.compute(kind, name, operands, steps))
            self.store(kind, steps[-1])
        self.declare_buffer("in", 0, self.inputs)
        self.declare_buffer("out", 1, self.outputs)

    def declare(self, name, definition):
        self.declared.setdefault(name, f"%{name} = {definition}")
        return f"%{name}"

    def parts(self, kind):
        if "+" in kind:
            return kind.split("+")
        part, _, count = kind.rpartition("x")
        return [part] * int(count) if part else []

    def type(self, kind):
        parts = [self.type(part) for part in self.parts(kind)]
        if "+" in kind:
            return self.declare(kind.replace("+", "_"), "OpTypeStruct " + " ".join(parts))
        if parts:
            opcode = "OpTypeVector" if kind.count("x") == 1 else "OpTypeMatrix"
            return self.declare(kind, f"{opcode} {parts[0]} {len(parts)}")
        forms = {"b": "Bool", "f": "Float {}", "u": "Int {} 0", "i": "Int {} 1"}
        return self.declare(kind, "OpType" + forms[kind[0]].format(kind[1:]))

    def constant(self, value):
        return self.declare(f"c{value}", f"OpConstant {self.type('u32')} {value}")

    def emit(self, opcode, kind, *operands):
        self.body.append(f"%v{len(self.body)} = {opcode} {self.type(kind)} {' '.join(operands)}")
        return f"%v{len(self.body) - 1}"

    def slot(self, buffer, scalar, index):
        pointer = self.declare(f"to_{scalar}", f"OpTypePointer StorageBuffer {self.type(scalar)}")
        name, path = f"%{buffer}{index}", f"{self.constant(0)} %me {self.constant(index)}"
        self.body.append(f"{name} = OpAccessChain {pointer} %{buffer} {path}")
        return name

    def declare_buffer(self, name, binding, slots):
        row = self.declare(f"{name}_row", "OpTypeStruct " + " ".join(f"%{s[1]}" for s in slots))
        rows = self.declare(f"{name}_rows", f"OpTypeRuntimeArray {row}")
        block = self.declare(f"{name}_block", f"OpTypeStruct {rows}")
        pointer = self.declare(f"to_{name}", f"OpTypePointer StorageBuffer {block}")
        self.declare(name, f"OpVariable {pointer} StorageBuffer")
        self.decorations += [
            *(f"OpMemberDecorate {row} {i} Offset {i * SLOT}" for i in range(len(slots))),
            f"OpDecorate {rows} ArrayStride {len(slots) * SLOT}",
            f"OpDecorate {block} Block\nOpMemberDecorate {block} 0 Offset 0",
            f"OpDecorate %{name} DescriptorSet 0\nOpDecorate %{name} Binding {binding}",
        ]

    def load(self, kind, texts):
        if self.parts(kind):
            parts = [self.load(part, texts) for part in self.parts(kind)]
            return self.emit("OpCompositeConstruct", kind, *parts)
        if kind == "bool":
            return self.emit("OpINotEqual", kind, self.load("u32", texts), self.constant(0))
        self.inputs.append((self.case, kind, next(texts)))
        return self.emit("OpLoad", kind, self.slot("in", kind, len(self.inputs) - 1))

    def store(self, kind, value):
        for i, part in enumerate(self.parts(kind)):
            self.store(part, self.emit("OpCompositeExtract", part, value, str(i)))
        if kind == "bool":
            self.store("u32", self.emit("OpSelect", "u32", value, *map(self.constant, (1, 0))))
        elif not self.parts(kind):
            pointer = self.slot("out", kind, len(self.outputs))
            self.body.append(f"OpStore {pointer} {value}")
            self.outputs.append((self.case, kind))

    def operand(self, scalar, text, steps):
        if text[0] == "_":
            return steps[int(text[1:] or -1)]
        if text in LITERALS:
            return LITERALS[text]
        scalar, text = text.split(":") if ":" in text else (scalar, text)
        text, *sizes = text.replace("ANY", "MIN..MAX").split("*")
        columns = [column.split(",") for column in text.split("/")]
        texts = sum(columns, []) * math.prod(map(int, sizes))
        sizes = sizes or [str(size) for size in (len(columns[0]), len(columns)) if size > 1]
        return self.load("x".join([scalar, *sizes]), iter(texts))

    def compute(self, kind, name, texts, steps):
        operands = [self.operand(re.split("[x+]", kind)[0], text, steps) for text in texts]
        bare = name.lstrip("~")
        if GLSL.match(bare):
            result = self.emit("OpExtInst", kind, "%glsl", bare, *operands)
        else:
            result = self.emit(f"Op{bare}", kind, *operands)
        if bare != name:
            self.decorations.append(f"OpDecorate {result} RelaxedPrecision")
        return result

    def text(self, invocations):
        dots = any(re.search(r"Op[SU]+Dot", line) for line in self.body)
        capabilities = CAPABILITIES.split() + DOT_CAPABILITIES.split() * dots
        return ASSEMBLY.format(
            capabilities="\n".join(f"OpCapability {name}" for name in capabilities),
            invocations=invocations,
            declarations="\n".join([*self.decorations, *self.declared.values()]),
            body="\n".join(self.body),
        )


def expected_in(case):
    return case.split(" = ")[1].split(",")


def tally_in(output):
    counts = re.search(r"(\d+) exact, (\d+) approximate, (\d+) not", output)
    return dict(zip(("exact", "approximate", "not judged"), map(int, counts.groups())))


class ArithmeticTest(CommandTest):
    def prepare(self, cases, invocations=1, seed=1):
        """Returns the command that runs them."""
        self.module = module = Module(cases)
        chance = random.Random(seed)
        slots = (
            struct.pack(slot_format(scalar), wrapped(scalar, draw(scalar, text, chance)))
            for _, scalar, text in module.inputs * invocations
        )
        self.write("s.spvasm", module.text(invocations))
        self.write("in.bin", b"".join(slots))
        self.write("out.bin", bytes(SLOT * len(module.outputs) * invocations))
        binds = ["--bind", "0:0=in.bin", "--bind", "0:1=out.bin"]
        return ["run", "s.spvasm", "--target-env", "vulkan1.3", "--groups", "1,1,1", *binds]

    def misfits(self, cases, certainty):
        """The run gives only totals, so this halves the cases until each is alone."""
        tally = tally_in(self.run_command(*self.prepare(cases), "--raw", "raw").stdout)
        if tally[certainty] == len(self.module.outputs):
            return []
        half = len(cases) // 2
        if not half:
            return [(cases[0], tally)]
        return self.misfits(cases[:half], certainty) + self.misfits(cases[half:], certainty)

    def assert_all(self, certainty, table):
        self.assertEqual(self.misfits(list(cases_in(table)), certainty), [])

    def results(self):
        """Each case, its kind of scalar, and one actual and expected value."""
        texts = [text for case in dict(self.module.outputs) for text in expected_in(case)]
        self.assertEqual(len(texts), len(self.module.outputs))
        raw = self.read("raw")
        for i, ((case, scalar), text) in enumerate(zip(self.module.outputs, texts)):
            (actual,) = struct.unpack_from(slot_format(scalar), raw, i * SLOT)
            yield case, scalar, actual, wrapped(scalar, number(scalar, text))


class KnownValues(ArithmeticTest):
    maxDiff = None

    def test_exact(self):
        self.assert_all("exact", EXACT)
        self.assertEqual([row for row in self.results() if row[2] != row[3]], [])

    def test_approximate(self):
        self.assert_all("approximate", APPROXIMATE)
        for case, scalar, actual, expected in self.results():
            with self.subTest(case):
                relative = 2e-3 if scalar == "f16" else 2e-7
                self.assertAlmostEqual(actual, expected, delta=abs(expected) * relative + 1e-45)

    def test_not_judged(self):
        self.assert_all("not judged", NOT_JUDGED)

    def test_undefined(self):
        for case in cases_in(UNDEFINED):
            with self.subTest(case):
                message = self.run_command(*self.prepare([case]), status=3).stderr
                self.assertIn("undefined behaviour", message)
                self.assertIn(case.split(" = ")[1], message)

    def test_a_range_holds_what_vulkan_allows_and_not_much_more(self):
        def probes(times):
            for case, truth, error in TOLERANCES:
                wide = case if case.startswith("f64") else f"{case}; f64 FConvert _"
                yield f"{wide}; bool FOrdLessThan _ f64:{truth + times * error} = 1"
                yield f"{wide}; bool FOrdGreaterThan _ f64:{truth - times * error} = 1"

        self.assert_all("not judged", "\n".join(probes(1)))
        self.assert_all("exact", "\n".join(probes(5)))
        self.assertEqual({actual for _, _, actual, _ in self.results()}, {1})


@unittest.skipUnless(LAVAPIPE, "needs lavapipe")
class AgainstLavapipe(ArithmeticTest):
    def culprit(self, output):
        """The case and the operands behind the difference that the output reports."""
        offset = re.search(r"offset (\d+)", output)
        if not offset:
            return ""
        invocation, slot = divmod(int(offset[1]) // SLOT, len(self.module.outputs))
        case, inputs = self.module.outputs[slot][0], self.module.inputs
        operands = [
            struct.unpack_from(slot_format(scalar), self.read("in.bin"), i * SLOT)[0]
            for i, (owner, scalar, _) in enumerate(inputs, invocation * len(inputs))
            if owner == case
        ]
        return f"{case}, with {operands}"

    def assert_agree(self, table):
        command = self.prepare(list(cases_in(table)), invocations=INVOCATIONS)
        child = self.start_command(*command, "--compare", "--icd", LAVAPIPE)
        output, errors = child.communicate()
        self.assertEqual(child.returncode, 0, errors + output + self.culprit(output))
        tally = tally_in(output)
        self.assertEqual(sum(tally.values()), INVOCATIONS * len(self.module.outputs))
        self.assertLess(tally["not judged"], 0.03 * sum(tally.values()))
        return tally

    def test_integers(self):
        tally = self.assert_agree(RANDOM_INTEGERS)
        self.assertEqual(tally["exact"], sum(tally.values()))

    def test_integer_dot_products(self):
        tally = self.assert_agree(RANDOM_DOTS)
        self.assertEqual(tally["exact"], sum(tally.values()))

    def test_conversions(self):
        self.assert_agree(RANDOM_CONVERSIONS)

    def test_floats(self):
        self.assert_agree(RANDOM_FLOATS)

    def test_functions(self):
        self.assert_agree(RANDOM_FUNCTIONS)

    def test_linear_algebra(self):
        self.assert_agree(RANDOM_LINEAR)
