//! The constants that both formats can express.

use oatmill_model::{ClassName, FieldRef, FieldType, MethodRef, MethodType, Mutf8};

use crate::reader::{Result, ensure};

/// A loadable constant, a bootstrap argument or a static field's initial value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant<'a> {
    /// An `int`, or in DEX anything narrower.
    Int(i32),
    /// A `long`.
    Long(i64),
    /// The bits of a `float`.
    Float(u32),
    /// The bits of a `double`.
    Double(u64),
    /// A string.
    String(Mutf8<'a>),
    /// A class, which may be an array class.
    Class(ClassName<'a>),
    /// A `java.lang.invoke.MethodType`.
    MethodType(MethodType<'a>),
    /// A `java.lang.invoke.MethodHandle`.
    MethodHandle(MethodHandle<'a>),
    /// What a bootstrap method computes. Only class files have it.
    Dynamic {
        /// The index for [`ConstantPool::bootstrap`](crate::classfile::ConstantPool::bootstrap).
        bootstrap: u16,
        /// The name that the bootstrap method is given.
        name: Mutf8<'a>,
        /// The type of the value.
        ty: FieldType<'a>,
    },
    /// The class of a primitive type or `void`, by its descriptor. Only DEX has it.
    PrimitiveClass(u8),
    /// The null reference. Only DEX has it.
    Null,
}

/// What a method handle does. The discriminants are the JVM's reference kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those of JVMS 5.4.3.5")]
pub enum HandleKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

impl HandleKind {
    pub(crate) fn is_field(self) -> bool {
        self as u8 <= Self::PutStatic as u8
    }
}

/// The member that a method handle stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HandleTarget<'a> {
    /// A field.
    Field(FieldRef<'a>),
    /// A method, and whether a class file tags it as an interface's. DEX has no such tag.
    Method(MethodRef<'a>, Option<bool>),
}

/// A method handle constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodHandle<'a> {
    /// What it does.
    pub kind: HandleKind,
    /// What it does that to.
    pub target: HandleTarget<'a>,
}

impl<'a> MethodHandle<'a> {
    pub(crate) fn new(kind: HandleKind, target: HandleTarget<'a>) -> Result<Self> {
        if let HandleTarget::Method(method, _) = target {
            let fits = match kind {
                HandleKind::NewInvokeSpecial => method.name == "<init>",
                _ => !method.name.0.starts_with(b"<"),
            };
            ensure!(fits, "a method handle of kind {kind:?} names {method}");
        }
        Ok(Self { kind, target })
    }

    /// The target, if it is a method.
    pub fn method(self) -> Option<MethodRef<'a>> {
        match self.target {
            HandleTarget::Method(method, _) => Some(method),
            HandleTarget::Field(_) => None,
        }
    }
}

/// A bootstrap method with its static arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bootstrap<'a> {
    /// The method.
    pub handle: MethodHandle<'a>,
    /// The arguments that follow the lookup, the name and the type.
    pub arguments: Vec<Constant<'a>>,
}

/// The operand of `invokedynamic` or `invoke-custom`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallSite<'a> {
    /// What links it.
    pub bootstrap: Bootstrap<'a>,
    /// The name that the bootstrap method is given.
    pub name: Mutf8<'a>,
    /// The call's arguments and result.
    pub ty: MethodType<'a>,
}
