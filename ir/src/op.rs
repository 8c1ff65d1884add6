//! The operations, and the one table of their effects.
//!
//! No operation checks what another can: `ArrayLoad` trusts that a `NullCheck` and a `BoundsCheck`
//! came first, so that passes can remove each check by itself.

use oatmill_model::{AccessMode, ClassName, Helper, MethodBinding, MethodType, Mutf8, Storage};

use crate::{
    ArrayData, Assumption, Barrier, Bias, BinaryOp, Checkpoint, Class, Condition, Constant, Field,
    Guess, Intrinsic, Kernel, KnownObject, Method, Nullness, Readiness,
};

bitflags::bitflags! {
    /// What an operation does besides computing its result from its arguments.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u8 {
        /// It may throw, so in a try region it ends its block.
        const THROWS = 1;
        /// The collector may move objects before it goes on to the next instruction.
        const SAFEPOINT = 1 << 1;
        /// Its result depends on memory that can change.
        const READS = 1 << 2;
        /// It changes memory, runs code that may, or orders other accesses.
        const WRITES = 1 << 3;
        /// It relies on earlier checks or branches, and must not be moved above them.
        const GUARDED = 1 << 4;
        /// Once it has completed, the same operation on the same arguments does nothing, or gives
        /// the same result.
        const IDEMPOTENT = 1 << 5;
    }
}

pub(crate) const PURE: Effects = Effects::IDEMPOTENT;
pub(crate) const GUARDED: Effects = PURE.union(Effects::GUARDED);
const CHECK: Effects = PURE.union(Effects::THROWS);
/// Loading a class or allocating can collect, but changes nothing that the method can see.
const ALLOCATE: Effects = Effects::THROWS.union(Effects::SAFEPOINT);
pub(crate) const LINK: Effects = ALLOCATE.union(PURE);
pub(crate) const LOAD: Effects = Effects::READS.union(Effects::GUARDED);
pub(crate) const STORE: Effects = Effects::WRITES.union(Effects::GUARDED);
const CALL: Effects = ALLOCATE.union(LOAD).union(STORE);
/// A class's initialiser is arbitrary code, but runs once.
const INITIALIZE: Effects = LINK.union(Effects::WRITES);
const POLL: Effects = Effects::SAFEPOINT;

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $(($($operand:ty),*))? = $text:literal, $effects:expr;)*) => {
        /// An operation with its operands. Each comment gives `arguments -> result`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op<'a> { $($(#[$doc])* $name $(($($operand),*))?,)* }

        /// An [`Op`] without its operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode { $($(#[$doc])* $name,)* }

        impl Op<'_> {
            /// Which operation it is.
            #[inline]
            pub fn opcode(&self) -> Opcode {
                match self { $(Self::$name { .. } => Opcode::$name,)* }
            }
        }

        impl Opcode {
            /// Every opcode, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The spelling in text IR.
            pub fn name(self) -> &'static str {
                [$($text,)*][self as usize]
            }

            #[inline]
            fn effects(self) -> Effects {
                const TABLE: &[Effects] = &[$($effects,)*];
                TABLE[self as usize]
            }
        }
    };
}

operations! {
    /// What is left of a removed instruction until the function is swept.
    Nop = "nop", PURE;
    /// `-> value`
    Const(Constant) = "const", PURE;
    /// `value -> value`. Only before SSA.
    Move = "move", PURE;
    /// `left, right -> value`
    Binary(BinaryOp) = "binary", PURE;
    /// `value -> value`
    Negate = "neg", PURE;
    /// `number -> number` of another kind, by Java's cast.
    Convert = "convert", PURE;
    /// `int -> int`, as stored and loaded again as a byte, char or short, or a boolean's low bit.
    Narrow(Storage) = "narrow", PURE;
    /// `left, right -> int`: -1, 0 or 1, for longs, floats or doubles.
    Compare(Bias) = "compare", PURE;
    /// `left, right, if_true, if_false -> value`
    Select(Condition) = "select", PURE;

    /// `-> ref`: an interned string.
    String(Mutf8<'a>) = "string", LINK;
    /// `-> ref`: a `java.lang.Class`.
    Mirror(&'a Class<'a>) = "mirror", LINK;
    /// `-> ref`: an object of the running program.
    Known(&'a KnownObject<'a>) = "known", PURE;

    /// `ref`
    NullCheck = "null_check", CHECK;
    /// `index, length`
    BoundsCheck = "bounds_check", CHECK;
    /// `divisor`, an int or a long.
    ZeroCheck = "zero_check", CHECK;
    /// `ref`. Null passes, without the class being loaded.
    CastCheck(&'a Class<'a>, Nullness) = "cast_check", LINK;
    /// `array, ref`: the array, which is not null, can hold the reference.
    StoreCheck = "store_check", LINK.union(Effects::GUARDED);
    /// Initialises a bound class, whose static fields may then be used.
    InitCheck(&'a Class<'a>) = "init_check", INITIALIZE;
    /// Links a field, and initialises a static one's holder. One comes before every access, ahead
    /// of its null check. Where `Resolve` binds the field, this goes or becomes an `InitCheck`.
    FieldCheck(&'a Field<'a>) = "field_check", INITIALIZE;
    /// `receiver`: if it is null, links the callee, whose errors outrank the null check that
    /// follows. Where `Resolve` binds the callee, this goes.
    MethodCheck(&'a Method<'a>) = "method_check", LINK;
    /// Lets the runtime stop the thread. Every cycle has one: a call is not enough, as a leaf never polls.
    SuspendCheck = "suspend_check", POLL;

    /// `state`: unless the fact holds, the interpreter finishes the method from this state. It
    /// changes no memory, but no access may cross it.
    Assume(&'a Assumption<'a>) = "assume", LOAD.union(STORE);
    /// `state`: what an `Assume` would need at the call that follows, or in a copy of its callee.
    /// It does nothing, and lasts until the calls have been inlined.
    Checkpoint(&'a Checkpoint<'a>) = "checkpoint", Effects::empty();

    /// `ref -> int`: 1 or 0. Null is no instance, and the class is then not loaded.
    InstanceOf(&'a Class<'a>, Nullness) = "instance_of", LINK;
    /// `object -> int`, of an object that is not null: 1 only if this is its very class. It may be
    /// 0 even so, until something else has made the code's file aware of the class.
    IsExactly(&'a Class<'a>) = "is_exactly", GUARDED;
    /// `receiver -> int`, of one that is not null: 1 only if the call would do what the guessed
    /// method does. It may be 0 even so.
    Selects(&'a Guess<'a>) = "selects", GUARDED;
    /// `-> ref`: the exception. First in each block that exception edges lead to, and nowhere else.
    Catch = "catch", LOAD.union(STORE);
    /// `exception -> int`: whether a handler for the class takes it. One for a missing class does not.
    Catches(&'a Class<'a>) = "catches", POLL.union(GUARDED);

    /// `-> ref`: initialises the class as `InitCheck` does, and allocates a zeroed instance.
    New(&'a Class<'a>) = "new", ALLOCATE.union(Effects::WRITES);
    /// `length -> ref`. The class is the array's own. A negative length throws.
    NewArray(&'a Class<'a>) = "new_array", ALLOCATE;
    /// `lengths -> ref`, where the lengths are an `int[]`, outermost first.
    NewMultiArray(&'a Class<'a>) = "new_multi_array", ALLOCATE.union(LOAD);

    /// `array -> int`
    ArrayLength = "array_length", GUARDED;
    /// `array, index -> value`. `Byte` also serves arrays of booleans.
    ArrayLoad(Storage) = "array_load", LOAD;
    /// `array, index, value`. The value is truncated to the element's size.
    ArrayStore(Storage, Barrier) = "array_store", STORE;
    /// `array`, which has room for the data.
    FillArray(&'a ArrayData<'a>) = "fill_array", STORE;
    /// `object -> value`, without the object if the field is static.
    Get(&'a Field<'a>) = "get", LOAD;
    /// `object, value`, without the object if the field is static. The value is truncated to the
    /// field's size, and one for a boolean must be 0 or 1.
    Put(&'a Field<'a>, Barrier) = "put", STORE;

    /// `arguments -> result`, starting with any receiver, which is not null. The result may be left out.
    Call(&'a Method<'a>, Readiness) = "call", CALL;
    /// `arguments -> result` of this type: a call to whatever the bytecode at this position links
    /// to through `java.lang.invoke`. A receiver counts among the type's parameters.
    CallDynamic(MethodType<'a>) = "call_dynamic", CALL;
    /// A `CallDynamic` that is known to be an access through the `VarHandle` in its first argument.
    CallVariable(AccessMode, MethodType<'a>) = "call_variable", CALL;
    /// `arguments, record -> result`: calls the method that has this record. The type has both.
    CallRecord(MethodType<'a>) = "call_record", CALL;

    /// `object`, which is not null.
    MonitorEnter = "monitor_enter", CALL;
    /// `object`, which is not null.
    MonitorExit = "monitor_exit", CALL;
    /// Keeps earlier stores ahead of later ones. It ends a constructor that sets a final field.
    PublishFence = "publish_fence", STORE;
    /// `object`, which is not null: all that `Object`'s constructor does. Only from here on may the
    /// object be finalized.
    MarkConstructed = "mark_constructed", STORE.union(PURE);

    /// Its own table gives its arguments, result and effects.
    Intrinsic(Intrinsic) = "intrinsic", Effects::empty();
    /// `base, offset, values -> result`: an access to any memory, which need be aligned only if it
    /// is ordered. A null base counts as 0. An `int` offset is unsigned, and a `long` one `Unsafe`'s.
    Access(AccessMode, Storage) = "access", LOAD;
    /// `arguments -> result`: calls a leaf helper.
    Leaf(Helper) = "leaf", LOAD.union(STORE);
    /// `count, operands -> result`: so many iterations of a loop, all of whose accesses are in bounds.
    Vector(&'a Kernel<'a>) = "vector", LOAD.union(STORE);
}

impl<'a> Op<'a> {
    /// The class that it names, apart from that of a member.
    pub fn class(&self) -> Option<&'a Class<'a>> {
        match *self {
            Self::Mirror(class)
            | Self::CastCheck(class, _)
            | Self::InitCheck(class)
            | Self::InstanceOf(class, _)
            | Self::IsExactly(class)
            | Self::Catches(class)
            | Self::New(class)
            | Self::NewArray(class)
            | Self::NewMultiArray(class) => Some(class),
            _ => None,
        }
    }

    /// The class whose layout or code it is bound to. A type test, an interface call and a static
    /// call find theirs by name, and do right by any class of that name.
    pub fn relied_on(&self) -> Option<ClassName<'a>> {
        match *self {
            Self::New(class) => class.binding.map(|_| class.name),
            Self::Get(field) | Self::Put(field, _) => field.binding.map(|_| field.reference.class),
            Self::Call(method, _) if method.kind.has_receiver() => {
                (method.binding? != MethodBinding::Interface).then_some(method.reference.class)
            }
            _ => None,
        }
    }

    /// Whether what it names is bound. If not, it links for the class whose bytecode has it.
    pub fn is_bound(&self) -> bool {
        match self {
            Self::Get(field) | Self::Put(field, _) | Self::FieldCheck(field) => {
                field.binding.is_some()
            }
            Self::Call(method, _) | Self::MethodCheck(method) => method.binding.is_some(),
            _ => self.class().is_none_or(|class| class.binding.is_some()),
        }
    }

    /// The opcode's effects, and those that its operands add.
    #[inline]
    pub fn effects(&self) -> Effects {
        let added = match self {
            Self::Leaf(helper) if helper.is_function() => return PURE,
            Self::Binary(op) if op.is_division() => Effects::GUARDED,
            Self::Intrinsic(intrinsic) => intrinsic.effects(),
            Self::Access(mode, _) if *mode != AccessMode::Load => Effects::WRITES,
            Self::Get(field) if field.may_be_volatile() => Effects::WRITES,
            Self::CastCheck(_, Nullness::NonNull) | Self::InstanceOf(_, Nullness::NonNull) => {
                Effects::GUARDED
            }
            _ => Effects::empty(),
        };
        // Only loading the class could collect, or make a type test throw.
        let spared = match self {
            Self::CastCheck(class, _) if class.record().is_some() => Effects::SAFEPOINT,
            Self::InstanceOf(class, _) if class.record().is_some() => ALLOCATE,
            _ => Effects::empty(),
        };
        (self.opcode().effects() | added) - spared
    }

    /// Whether it may throw.
    #[inline]
    pub fn can_throw(&self) -> bool {
        self.effects().contains(Effects::THROWS)
    }

    /// Whether it may go when nothing uses its result.
    pub fn is_removable(&self) -> bool {
        match self {
            // These can only run out of memory, which a program cannot count on.
            Self::String(_) | Self::Catches(_) | Self::Intrinsic(Intrinsic::GetClass) => true,
            Self::InstanceOf(class, _) => class.binding.is_some(),
            // Programs name a class just to have it loaded, which only the JDK's do not show.
            Self::Mirror(class) => {
                class.binding.is_some() && class.name.bytes().starts_with(b"java/")
            }
            _ => !self.effects().intersects(Effects::THROWS | Effects::WRITES | Effects::SAFEPOINT),
        }
    }
}
