//! The runtime functions that compiled code calls.

/// How a helper is called. It gets the thread as a method does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// Like a Java method.
    Ordinary,
    /// Like a Java method, but it neither throws nor lets the collector run.
    Leaf,
    /// Every register survives, so that a slow path costs its fast path nothing. A result comes
    /// back in the thread's `result`.
    Preserving,
    /// It throws and never returns. Arguments are passed as for `Preserving`.
    Throwing,
}

/// A helper's argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A value of the program.
    Value(crate::Kind),
    /// The address of a slot or of literal data.
    Address,
}

impl Operand {
    /// How it is held in a register.
    pub fn kind(self) -> crate::Kind {
        match self {
            Self::Value(kind) => kind,
            Self::Address => crate::Kind::Long,
        }
    }
}

/// One row of the helper table.
#[derive(Clone, Copy, Debug)]
pub struct HelperSignature {
    /// The name in dumps.
    pub name: &'static str,
    /// How it is called.
    pub convention: Convention,
    /// The arguments after the thread.
    pub params: &'static [Operand],
    /// The result in a register.
    pub result: Option<Operand>,
}

/// What a leaf that stands for a method may always answer, to have that method called after all.
/// It has then changed nothing that the method would not.
pub const DECLINED: i32 = i32::MIN;

const LONG: Operand = Operand::Value(crate::Kind::Long);
const INT: Operand = Operand::Value(crate::Kind::Int);
const FLOAT: Operand = Operand::Value(crate::Kind::Float);
const DOUBLE: Operand = Operand::Value(crate::Kind::Double);
const REF: Operand = Operand::Value(crate::Kind::Ref);
const SLOT: Operand = Operand::Address;
const DATA: Operand = Operand::Address;

macro_rules! helpers {
    (@result) => { None };
    (@result $result:ident) => { Some($result) };
    ($($(#[$doc:meta])* $convention:ident $name:ident($($param:ident),*) $(-> $result:ident)?;)*) => {
        /// A runtime function. The discriminant indexes the thread's `helpers`, so new ones go last.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Helper { $($(#[$doc])* $name,)* }

        impl Helper {
            /// Every helper, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// How to call it.
            pub fn signature(self) -> &'static HelperSignature {
                const TABLE: &[HelperSignature] = &[$(HelperSignature {
                    name: stringify!($name),
                    convention: Convention::$convention,
                    params: &[$($param),*],
                    result: helpers!(@result $($result)?),
                },)*];
                &TABLE[self as usize]
            }
        }
    };
}

helpers! {
    /// Throws its argument, or a `NullPointerException` in place of null.
    Throwing Throw(REF);
    /// Throws a `NullPointerException`.
    Throwing ThrowNullPointer();
    /// Throws for an index and the length that it is not below.
    Throwing ThrowBounds(INT, INT);
    /// Throws an `ArithmeticException`.
    Throwing ThrowDivideByZero();

    /// Loads the class, interns the string or links the member, and answers with the slot's `value`.
    Preserving Link(SLOT);
    /// Like `Link`, then initialises the class, or the holder of a static field.
    Preserving Initialize(SLOT);
    /// Serves the thread's `requests`.
    Preserving Suspend();
    /// Throws unless the object is null or an instance of the slot's class.
    Preserving CheckCast(REF, SLOT);
    /// Answers 1 if the object is an instance of the slot's class, and 0 if not or if it is null.
    Preserving InstanceOf(REF, SLOT);
    /// Like `InstanceOf`, but a class that cannot be loaded has no instances and nothing is thrown.
    Preserving Catches(REF, SLOT);
    /// Throws unless the array, the first argument, can hold the second.
    Preserving CheckStore(REF, REF);
    /// Locks an object.
    Preserving MonitorEnter(REF);
    /// Unlocks an object, or throws if the thread does not hold its lock.
    Preserving MonitorExit(REF);

    /// Links a string slot and returns its value.
    Ordinary LoadString(SLOT) -> REF;
    /// Links a class slot and returns the `java.lang.Class`.
    Ordinary LoadMirror(SLOT) -> REF;
    /// Initialises the slot's class and allocates an instance, whose size is given or all ones.
    Ordinary NewObject(SLOT, INT) -> REF;
    /// Allocates an array of the slot's class and the given length. The last argument is the base
    /// 2 logarithm of an element's size.
    Ordinary NewArray(SLOT, INT, INT) -> REF;
    /// Allocates nested arrays of the slot's class, with the lengths in an `int[]`.
    Ordinary NewMultiArray(SLOT, REF) -> REF;

    /// Copies so many bytes of literal data over an array's first elements.
    Leaf FillArray(REF, DATA, INT);
    /// Java's `%` on floats.
    Leaf FloatRemainder(FLOAT, FLOAT) -> FLOAT;
    /// Java's `%` on doubles.
    Leaf DoubleRemainder(DOUBLE, DOUBLE) -> DOUBLE;

    /// Returns the `java.lang.Class` of an object that is not null.
    Ordinary GetClass(REF) -> REF;
    /// Answers with the key of a `VarHandle`, and may cache both in the slot. It neither throws nor
    /// lets the collector run.
    Preserving VariableKey(REF, SLOT);
    /// Takes an array, an index, a packed pool of strings and the offset of a run there. Interns that
    /// run's strings, and stores them from the index on. The array has room, and can hold strings.
    Ordinary FillStrings(REF, INT, DATA, INT);

    /// `Math.floor`, for a processor that lacks it, as are the next four.
    Leaf Floor(DOUBLE) -> DOUBLE;
    /// `Math.ceil`.
    Leaf Ceil(DOUBLE) -> DOUBLE;
    /// `Math.rint`.
    Leaf Rint(DOUBLE) -> DOUBLE;
    /// `Math.fma`.
    Leaf FloatFma(FLOAT, FLOAT, FLOAT) -> FLOAT;
    /// `Math.fma`.
    Leaf DoubleFma(DOUBLE, DOUBLE, DOUBLE) -> DOUBLE;

    /// `StringLatin1.equals`. This and the next 17 may answer [`DECLINED`].
    Leaf EqualBytes(REF, REF) -> INT;
    /// `StringLatin1.compareTo`.
    Leaf CompareLatin1(REF, REF) -> INT;
    /// `StringUTF16.compareTo`.
    Leaf CompareUtf16(REF, REF) -> INT;
    /// `StringLatin1.hashCode`.
    Leaf HashLatin1(REF) -> INT;
    /// `StringUTF16.hashCode`.
    Leaf HashUtf16(REF) -> INT;
    /// `Arrays.hashCode`, of bytes, chars, shorts or ints.
    Leaf HashArray(REF) -> INT;
    /// `StringLatin1.indexOfChar`.
    Leaf FindLatin1(REF, INT, INT, INT) -> INT;
    /// `StringUTF16.indexOfCharUnsafe`.
    Leaf FindUtf16(REF, INT, INT, INT) -> INT;
    /// `StringLatin1.indexOf`, of a string.
    Leaf SearchLatin1(REF, INT, REF, INT, INT) -> INT;
    /// `StringUTF16.indexOfUnsafe`.
    Leaf SearchUtf16(REF, INT, REF, INT, INT) -> INT;
    /// `StringLatin1.inflate`.
    Leaf Inflate(REF, INT, REF, INT, INT) -> INT;
    /// `StringUTF16.compress`, which tells where it stopped.
    Leaf Compress(REF, INT, REF, INT, INT) -> INT;
    /// `StringCoding.implEncodeISOArray`.
    Leaf EncodeLatin1(REF, INT, REF, INT, INT) -> INT;
    /// `StringCoding.implEncodeAsciiArray`.
    Leaf EncodeAscii(REF, INT, REF, INT, INT) -> INT;
    /// `StringCoding.hasNegatives`.
    Leaf HasNegatives(REF, INT, INT) -> INT;
    /// `ArraysSupport.vectorizedMismatch`.
    Leaf Mismatch(REF, LONG, REF, LONG, INT, INT) -> INT;
    /// `Arrays.fill` of a range of primitives, with the low bits of the last argument.
    Leaf Fill(REF, INT, INT, LONG) -> INT;
    /// `Arrays.fill` of a range of references.
    Leaf FillReferences(REF, INT, INT, REF) -> INT;

    /// Records in the method trace the event that this word stands for.
    Leaf Trace(INT);
    /// `StringCoding.countPositives`. It may answer [`DECLINED`], as may the next.
    Leaf CountPositives(REF, INT, INT) -> INT;
    /// `ArraysSupport.vectorizedHashCode`.
    Leaf HashRange(REF, INT, INT, INT, INT) -> INT;

    /// Has the interpreter finish the calling frame, and returns what its method does. It takes the
    /// index of a frame state, the method's packed states, and any 64-bit words that the state has.
    Ordinary Deoptimize(INT, DATA, DATA);
    /// Answers 0 now and then, for code that is to deoptimise for no reason.
    Leaf Chance() -> INT;
    /// Tells that the calling method's counter has come round at its entry. It is no safepoint.
    Preserving HotEntry();
    /// Like `Suspend`, in a loop whose counter may have come round instead.
    Preserving HotLoop(SLOT);

    /// `System.nanoTime`.
    Leaf NanoTime() -> LONG;
    /// `System.currentTimeMillis`.
    Leaf TimeMillis() -> LONG;
    /// `implCompress0` of a message digest. It may answer [`DECLINED`], as may all that follow.
    Leaf DigestBlock(REF, REF, INT) -> INT;
    /// `DigestBase.implCompressMultiBlock0`.
    Leaf DigestBlocks(REF, REF, INT, INT) -> INT;
    /// `CounterMode.implCrypt`, for AES.
    Leaf CtrCrypt(REF, REF, INT, INT, REF, INT) -> INT;
    /// `CipherBlockChaining.implEncrypt`, for AES.
    Leaf CbcEncrypt(REF, REF, INT, INT, REF, INT) -> INT;
    /// `CipherBlockChaining.implDecrypt`, for AES.
    Leaf CbcDecrypt(REF, REF, INT, INT, REF, INT) -> INT;
    /// `ElectronicCodeBook.implECBEncrypt`, for AES.
    Leaf EcbEncrypt(REF, REF, INT, INT, REF, INT) -> INT;
    /// `ElectronicCodeBook.implECBDecrypt`, for AES.
    Leaf EcbDecrypt(REF, REF, INT, INT, REF, INT) -> INT;
    /// `GHASH.processBlocks`.
    Leaf Ghash(REF, INT, INT, REF, REF) -> INT;
    /// `CRC32C.updateBytes`.
    Leaf Crc32c(INT, REF, INT, INT) -> INT;
    /// `Base64.Encoder.encodeBlock`, without its receiver.
    Leaf EncodeBase64(REF, INT, INT, REF, INT, INT) -> INT;
    /// `Base64.Decoder.decodeBlock`, without its receiver and its last argument.
    Leaf DecodeBase64(REF, INT, INT, REF, INT, INT) -> INT;
    /// `BigInteger.implMultiplyToLen`, if it has been given an array for the product.
    Leaf Multiply(REF, INT, REF, INT, REF) -> INT;
    /// `BigInteger.implMontgomeryMultiply`.
    Leaf MontgomeryMultiply(REF, REF, REF, INT, LONG, REF) -> INT;
    /// `System.arraycopy`.
    Leaf CopyElements(REF, INT, REF, INT, INT) -> INT;
    /// `Unsafe.copyMemory0`, without its receiver.
    Leaf CopyMemory(REF, LONG, REF, LONG, LONG) -> INT;
    /// `StringUTF16.indexOfLatin1Unsafe`.
    Leaf SearchWidened(REF, INT, REF, INT, INT) -> INT;
    /// `Class.isAssignableFrom`.
    Leaf IsAssignable(REF, REF) -> INT;
    /// `Class.isInstance`.
    Leaf IsInstance(REF, REF) -> INT;

    /// `Math.sin`. This and the next four never decline.
    Leaf Sin(DOUBLE) -> DOUBLE;
    /// `Math.cos`.
    Leaf Cos(DOUBLE) -> DOUBLE;
    /// `Math.exp`.
    Leaf Exp(DOUBLE) -> DOUBLE;
    /// `Math.log`.
    Leaf Log(DOUBLE) -> DOUBLE;
    /// `Math.pow`.
    Leaf Pow(DOUBLE, DOUBLE) -> DOUBLE;
}

impl Helper {
    /// Those that are functions of their arguments alone, by their names in `Math`.
    pub const FUNCTIONS: [(&str, Self); 5] = [
        ("sin", Self::Sin),
        ("cos", Self::Cos),
        ("exp", Self::Exp),
        ("log", Self::Log),
        ("pow", Self::Pow),
    ];

    /// Whether it is one of those.
    #[inline]
    pub fn is_function(self) -> bool {
        (Self::Sin..=Self::Pow).contains(&self)
    }

    /// What such a one computes, in every tier. Only `Pow` reads `y`.
    #[inline]
    pub fn apply(self, x: f64, y: f64) -> f64 {
        match self {
            // glibc's are over a hundred ulps out for some huge arguments.
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Exp => x.exp(),
            Self::Log => x.ln(),
            // These two are exact on `java`, and programs rely on that.
            Self::Pow if y == 2.0 => x * x,
            Self::Pow if y == 0.5 && x > 0.0 => x.sqrt(),
            // C has 1 for these.
            Self::Pow if x.abs() == 1.0 && !y.is_finite() => f64::NAN,
            // And NaN for this, if `x` is a signalling one.
            Self::Pow if y == 0.0 => 1.0,
            Self::Pow => x.powf(y),
            _ => unreachable!("{self:?} is no function"),
        }
    }
}
