//! Which methods are replaced, and by what.

use oatmill_ir::{BinaryOp, Condition, Intrinsic, RuntimeField};
use oatmill_model::{AccessMode, Helper, MethodRef, Storage};

/// How to do without a call.
#[derive(Clone, Copy)]
pub(super) enum Recipe {
    /// This operation, on the same arguments.
    Same(Intrinsic),
    /// The first of two integers if it compares so with the second, and else the second.
    Choose(Condition),
    AbsInteger,
    /// A float's bits, with one pattern for all NaNs.
    CanonicalBits,
    /// Arithmetic that leaves an overflow to the call. A missing right operand is 1.
    Exact(BinaryOp),
    ToIntExact,
    /// The first argument, unless the method is to throw since one of these does not hold.
    Requiring(&'static [Requirement]),
    /// This helper, on the same arguments, or the call if it declines.
    Leaf(Helper),
    /// The same, on the arguments at these places. The result is the one at any further place.
    LeafOn(Helper, &'static [usize], Option<usize>),
    /// Like `Leaf`, in the JIT. Stored code has so many of these that it keeps the call, which is shorter.
    HotLeaf(Helper),
    /// What this field of the receiver answers. Only the JIT knows where that lies.
    Reading(RuntimeField, Question),
    /// This helper, which reads a clock.
    Clock(Helper),
    /// `Arrays.fill`, of a range or of the whole array.
    Fill,
    /// An access to a UTF-16 unit in a `byte[]`, whose index the caller has checked.
    Unit(AccessMode),
    Unsafe(AccessMode, Storage),
    /// A fence of `Unsafe`, whose receiver means nothing, or of `VarHandle`.
    Fence(Intrinsic),
    /// These two, on a constant class.
    IsInstance,
    Cast,
}

#[derive(Clone, Copy)]
pub(super) enum Question {
    RefersTo,
    IsArray,
    /// It is no for a class that has a dispatch cache, and left to the call for any other.
    LacksInstances,
}

/// A comparison of two terms.
pub(super) type Requirement = (Term, Condition, Term);

#[derive(Clone, Copy)]
pub(super) enum Term {
    /// Zero or null.
    Zero,
    Arg(usize),
    Difference(usize, usize),
}

use Recipe::*;
use Term::{Arg, Difference, Zero};

const NOT_NULL: Recipe = Requiring(&[(Arg(0), Condition::NE, Zero)]);
const INDEX: Recipe = Requiring(&[(Arg(0), Condition::GE, Zero), (Arg(0), Condition::LT, Arg(1))]);
const OFFSET: Recipe = Requiring(&[(Arg(0), Condition::GE, Zero), (Arg(0), Condition::LE, Arg(1))]);
const FROM_TO: Recipe = Requiring(&[
    (Arg(0), Condition::GE, Zero),
    (Arg(0), Condition::LE, Arg(1)),
    (Arg(1), Condition::LE, Arg(2)),
]);
const FROM_SIZE: Recipe = Requiring(&[
    (Arg(0), Condition::GE, Zero),
    (Arg(1), Condition::GE, Zero),
    (Arg(0), Condition::LE, Arg(2)),
    (Arg(1), Condition::LE, Difference(2, 0)),
]);

/// A name, the descriptors that it is meant with, and the recipe. No descriptor means all.
type Row = (&'static str, &'static [&'static str], Recipe);

const INTEGERS: &[&str] = &["(II)I", "(JJ)J"];
const FLOATS: &[&str] = &["(FF)F", "(DD)D"];

const MATH: &[Row] = &[
    ("sqrt", &[], Same(Intrinsic::Sqrt)),
    ("abs", &["(I)I", "(J)J"], AbsInteger),
    ("abs", &["(F)F", "(D)D"], Same(Intrinsic::Abs)),
    ("min", INTEGERS, Choose(Condition::LE)),
    ("max", INTEGERS, Choose(Condition::GE)),
    ("min", FLOATS, Same(Intrinsic::Min)),
    ("max", FLOATS, Same(Intrinsic::Max)),
    ("fma", &[], Same(Intrinsic::Fma)),
    ("floor", &[], Same(Intrinsic::Floor)),
    ("ceil", &[], Same(Intrinsic::Ceil)),
    ("rint", &[], Same(Intrinsic::Rint)),
    ("multiplyHigh", &[], Same(Intrinsic::MultiplyHigh)),
    ("addExact", INTEGERS, Exact(BinaryOp::Add)),
    ("subtractExact", INTEGERS, Exact(BinaryOp::Sub)),
    ("multiplyExact", INTEGERS, Exact(BinaryOp::Mul)),
    ("incrementExact", &[], Exact(BinaryOp::Add)),
    ("decrementExact", &[], Exact(BinaryOp::Sub)),
    ("toIntExact", &[], ToIntExact),
];

/// `StrictMath`'s own reads the sign of a NaN as positive.
const LENIENT_MATH: &[Row] = &[("copySign", FLOATS, Same(Intrinsic::CopySign))];

const BITS: &[Row] = &[
    ("bitCount", &[], Same(Intrinsic::BitCount)),
    ("numberOfLeadingZeros", &[], Same(Intrinsic::LeadingZeros)),
    ("numberOfTrailingZeros", &[], Same(Intrinsic::TrailingZeros)),
    ("reverse", &[], Same(Intrinsic::Reverse)),
    ("reverseBytes", &[], Same(Intrinsic::ReverseBytes)),
    ("rotateLeft", &[], Same(Intrinsic::RotateLeft)),
    ("rotateRight", &[], Same(Intrinsic::RotateRight)),
];

const FLOAT_BITS: &[Row] = &[
    ("floatToRawIntBits", &[], Same(Intrinsic::Reinterpret)),
    ("doubleToRawLongBits", &[], Same(Intrinsic::Reinterpret)),
    ("intBitsToFloat", &[], Same(Intrinsic::Reinterpret)),
    ("longBitsToDouble", &[], Same(Intrinsic::Reinterpret)),
    ("floatToIntBits", &[], CanonicalBits),
    ("doubleToLongBits", &[], CanonicalBits),
];

const CHECKS: &[Row] = &[
    ("requireNonNull", &[], NOT_NULL),
    ("checkIndex", &[], INDEX),
    ("checkFromToIndex", &[], FROM_TO),
    ("checkFromIndexSize", &[], FROM_SIZE),
];

const STRING: &[Row] = &[
    ("checkIndex", &["(II)V"], INDEX),
    ("checkOffset", &["(II)V"], OFFSET),
    ("checkBoundsBeginEnd", &["(III)V"], FROM_TO),
    ("checkBoundsOffCount", &["(III)V", "(III)I"], FROM_SIZE),
];

const LATIN1: &[Row] = &[
    ("equals", &["([B[B)Z"], Leaf(Helper::EqualBytes)),
    ("compareTo", &["([B[B)I"], Leaf(Helper::CompareLatin1)),
    ("hashCode", &["([B)I"], Leaf(Helper::HashLatin1)),
    ("indexOfChar", &["([BIII)I"], Leaf(Helper::FindLatin1)),
    ("indexOf", &["([BI[BII)I"], Leaf(Helper::SearchLatin1)),
    ("inflate", &["([BI[CII)V", "([BI[BII)V"], Leaf(Helper::Inflate)),
];

const UTF16: &[Row] = &[
    ("getChar", &["([BI)C"], Unit(AccessMode::Load)),
    ("putChar", &["([BII)V"], Unit(AccessMode::Store)),
    ("equals", &["([B[B)Z"], Leaf(Helper::EqualBytes)),
    ("compareTo", &["([B[B)I"], Leaf(Helper::CompareUtf16)),
    ("hashCode", &["([B)I"], Leaf(Helper::HashUtf16)),
    ("indexOfChar", &["([BIII)I"], Leaf(Helper::FindUtf16)),
    ("indexOfCharUnsafe", &["([BIII)I"], Leaf(Helper::FindUtf16)),
    ("indexOfUnsafe", &["([BI[BII)I"], Leaf(Helper::SearchUtf16)),
    ("indexOfLatin1Unsafe", &["([BI[BII)I"], Leaf(Helper::SearchWidened)),
    // JDK 17's own answers 0 where this tells how far it got, but is only asked whether it finished.
    ("compress", &["([CI[BII)I", "([BI[BII)I"], Leaf(Helper::Compress)),
];

const CODING: &[Row] = &[
    ("hasNegatives", &["([BII)Z"], Leaf(Helper::HasNegatives)),
    ("countPositives", &["([BII)I"], Leaf(Helper::CountPositives)),
    ("implEncodeISOArray", &["([BI[BII)I", "([CI[BII)I"], Leaf(Helper::EncodeLatin1)),
    ("implEncodeAsciiArray", &["([CI[BII)I"], Leaf(Helper::EncodeAscii)),
];

const ARRAYS: &[Row] = &[
    ("fill", &[], Fill),
    ("hashCode", &["([B)I", "([C)I", "([S)I", "([I)I"], Leaf(Helper::HashArray)),
];

const ARRAYS_SUPPORT: &[Row] = &[
    ("vectorizedMismatch", &[], Leaf(Helper::Mismatch)),
    ("vectorizedHashCode", &["(Ljava/lang/Object;IIII)I"], Leaf(Helper::HashRange)),
];

const SYSTEM: &[Row] = &[
    ("arraycopy", &[], HotLeaf(Helper::CopyElements)),
    ("nanoTime", &[], Clock(Helper::NanoTime)),
    ("currentTimeMillis", &[], Clock(Helper::TimeMillis)),
];

const DIGESTS: &[Row] = &[
    ("implCompress0", &["([BI)V"], Leaf(Helper::DigestBlock)),
    ("implCompressMultiBlock0", &["([BII)I"], Leaf(Helper::DigestBlocks)),
];

const CRYPT: &[&str] = &["([BII[BI)I"];
const CIPHERS: &[Row] = &[
    ("implCrypt", CRYPT, Leaf(Helper::CtrCrypt)),
    ("implEncrypt", CRYPT, Leaf(Helper::CbcEncrypt)),
    ("implDecrypt", CRYPT, Leaf(Helper::CbcDecrypt)),
    ("implECBEncrypt", CRYPT, Leaf(Helper::EcbEncrypt)),
    ("implECBDecrypt", CRYPT, Leaf(Helper::EcbDecrypt)),
    ("processBlocks", &["([BII[J[J)V"], Leaf(Helper::Ghash)),
];

const BASE64: &[Row] = &[
    ("encodeBlock", &["([BII[BIZ)V"], LeafOn(Helper::EncodeBase64, &[1, 2, 3, 4, 5, 6], None)),
    ("decodeBlock", &["([BII[BIZZ)I"], LeafOn(Helper::DecodeBase64, &[1, 2, 3, 4, 5, 6], None)),
];

#[rustfmt::skip]
const BIG_INTEGER: &[Row] = &[
    ("implMultiplyToLen", &["([II[II[I)[I"], LeafOn(Helper::Multiply, &[0, 1, 2, 3, 4], Some(4))),
    ("implSquareToLen", &["([II[II)[I"], LeafOn(Helper::Multiply, &[0, 1, 0, 1, 2], Some(2))),
    ("implMontgomeryMultiply", &["([I[I[IIJ[I)[I"], LeafOn(Helper::MontgomeryMultiply, &[0, 1, 2, 3, 4, 5], Some(5))),
    ("implMontgomerySquare", &["([I[IIJ[I)[I"], LeafOn(Helper::MontgomeryMultiply, &[0, 0, 1, 2, 3, 4], Some(4))),
];

const THREAD: &[Row] = &[("currentThread", &[], Same(Intrinsic::CurrentThread))];

const CLASS: &[Row] = &[
    ("isInstance", &[], IsInstance),
    ("cast", &[], Cast),
    ("isAssignableFrom", &[], HotLeaf(Helper::IsAssignable)),
    ("isArray", &[], Reading(RuntimeField::MirroredRecord, Question::IsArray)),
    ("isInterface", &[], Reading(RuntimeField::MirroredRecord, Question::LacksInstances)),
    ("isPrimitive", &[], Reading(RuntimeField::MirroredRecord, Question::LacksInstances)),
];

const REFERENCE: &[Row] = &[
    ("reachabilityFence", &[], Same(Intrinsic::KeepAlive)),
    ("refersTo0", &[], Reading(RuntimeField::Referent, Question::RefersTo)),
];

const FENCES: &[Row] = &[
    ("fullFence", &[], Fence(Intrinsic::FullFence)),
    ("loadFence", &[], Fence(Intrinsic::Fence)),
    ("storeFence", &[], Fence(Intrinsic::Fence)),
    ("acquireFence", &[], Fence(Intrinsic::Fence)),
    ("releaseFence", &[], Fence(Intrinsic::Fence)),
    ("loadLoadFence", &[], Fence(Intrinsic::Fence)),
    ("storeStoreFence", &[], Fence(Intrinsic::Fence)),
];

const UNSAFE: &[u8] = b"jdk/internal/misc/Unsafe";

fn rows(class: &[u8]) -> &'static [&'static [Row]] {
    match class {
        b"java/lang/Math" => &[MATH, LENIENT_MATH],
        b"java/lang/StrictMath" => &[MATH],
        b"java/lang/Integer" | b"java/lang/Long" => &[BITS],
        b"java/lang/Float" | b"java/lang/Double" => &[FLOAT_BITS],
        b"java/util/Objects" | b"jdk/internal/util/Preconditions" => &[CHECKS],
        b"java/lang/String" => &[STRING],
        b"java/lang/StringLatin1" => &[LATIN1],
        b"java/lang/StringUTF16" => &[UTF16],
        b"java/lang/StringCoding" | b"sun/nio/cs/ISO_8859_1$Encoder" => &[CODING],
        b"java/util/Arrays" => &[ARRAYS],
        b"jdk/internal/util/ArraysSupport" => &[ARRAYS_SUPPORT],
        b"java/lang/Object" => &[&[("getClass", &[], Same(Intrinsic::GetClass))]],
        b"java/lang/Class" => &[CLASS],
        b"java/lang/System" => &[SYSTEM],
        b"java/math/BigInteger" => &[BIG_INTEGER],
        b"java/util/Base64$Encoder" | b"java/util/Base64$Decoder" => &[BASE64],
        b"java/util/zip/CRC32C" => &[&[("updateBytes", &["(I[BII)I"], Leaf(Helper::Crc32c))]],
        b"sun/security/provider/DigestBase"
        | b"sun/security/provider/MD5"
        | b"sun/security/provider/SHA"
        | b"sun/security/provider/SHA2"
        | b"sun/security/provider/SHA5" => &[DIGESTS],
        b"com/sun/crypto/provider/CipherBlockChaining"
        | b"com/sun/crypto/provider/CounterMode"
        | b"com/sun/crypto/provider/ElectronicCodeBook"
        | b"com/sun/crypto/provider/GHASH" => &[CIPHERS],
        b"java/lang/Thread" => &[THREAD],
        b"java/lang/ref/Reference" => &[REFERENCE],
        UNSAFE => {
            &[FENCES, &[("copyMemory0", &[], LeafOn(Helper::CopyMemory, &[1, 2, 3, 4, 5], None))]]
        }
        b"java/lang/invoke/VarHandle" => &[FENCES],
        _ => &[],
    }
}

/// The recipe for a method, which is named by the class that declares it.
pub(super) fn find(method: MethodRef<'_>) -> Option<Recipe> {
    let is_meant = |(name, types, _): &&Row| {
        method.name == *name && (types.is_empty() || types.iter().any(|&ty| method.ty.text() == ty))
    };
    let class = method.class.bytes();
    let row = rows(class).iter().copied().flatten().find(is_meant);
    row.map(|row| row.2).or_else(|| (class == UNSAFE).then(|| unsafe_access(method))?)
}

/// `Unsafe` names its hundreds of accesses as `VarHandle` does, but with the type in their midst,
/// `put` for `set`, and an `Unaligned` variant of the plain ones.
fn unsafe_access(method: MethodRef<'_>) -> Option<Recipe> {
    const TYPES: [&str; 9] =
        ["Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Reference"];
    let mut params = method.ty.params().map(|param| param.storage());
    let (Storage::Ref, Storage::Long) = (params.next()?, params.next()?) else { return None };
    let storage = params.clone().next().or(method.ty.result().map(|result| result.storage()))?;
    let (name, word) = (method.name.0, TYPES[storage as usize].as_bytes());
    let at = name.windows(word.len()).position(|part| part == word)?;
    let (verb, order) = (&name[..at], &name[at + word.len()..]);
    let verb = if verb == b"put" { b"set" } else { verb };
    let mode =
        AccessMode::of_method(&[verb, order.strip_prefix(b"Unaligned").unwrap_or(order)].concat())?;

    let fits = mode.suits(storage)
        && params.eq(std::iter::repeat_n(storage, mode.value_count()))
        && method.ty.result().map(|result| result.storage()) == mode.result(storage);
    fits.then_some(Unsafe(mode, storage))
}
