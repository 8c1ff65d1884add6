//! The labels of a pattern switch, some of which `javac` writes as dynamic constants.

use oatmill_classpath::classfile::ConstantPool;
use oatmill_classpath::{Bootstrap, Constant, Constants};
use oatmill_model::{ClassName, Mutf8, Storage};

use super::{bootstrap_method, static_method};
use crate::emit::Emitter;

const BOOTSTRAPS: &[u8] = b"java/lang/invoke/ConstantBootstraps";

/// What a case asks of the selector, which is not null.
#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    /// It is an instance of the class.
    Class(ClassName<'a>),
    /// It converts to the primitive type without loss.
    Primitive(Storage),
    String(Mutf8<'a>),
    /// It is a `Number` or a `Character` with this value.
    Int(i32),
    /// It equals the box of this `boolean`, `long`, `float` or `double`.
    Boxed(Storage, oatmill_ir::Constant),
    /// It is the constant of this name, if the enum has one.
    Enum(ClassName<'a>, Mutf8<'a>),
}

impl<'a> Label<'a> {
    /// Reads an argument of `typeSwitch`.
    pub(super) fn read(emit: &Emitter<'a>, constant: Constant<'a>) -> Option<Self> {
        use oatmill_ir::Constant::{Double, Float, Long};
        Some(match constant {
            Constant::Class(class) => Self::Class(class),
            Constant::PrimitiveClass(letter) => Self::primitive(&[letter])?,
            Constant::String(text) => Self::String(text),
            Constant::Int(value) => Self::Int(value),
            Constant::Long(value) => Self::Boxed(Storage::Long, Long(value)),
            Constant::Float(bits) => Self::Boxed(Storage::Float, Float(bits)),
            Constant::Double(bits) => Self::Boxed(Storage::Double, Double(bits)),
            _ => Self::computed(emit, constant)?,
        })
    }

    fn primitive(descriptor: &[u8]) -> Option<Self> {
        let &[letter] = descriptor else { return None };
        Storage::from_letter(letter).filter(|&storage| storage != Storage::Ref).map(Self::Primitive)
    }

    fn computed(emit: &Emitter<'a>, constant: Constant<'a>) -> Option<Self> {
        let Constants::Jvm(pool) = emit.host().constants() else { return None };
        let Constant::Dynamic { name, ty, .. } = constant else { return None };
        let (method, bootstrap) = standard_constant(pool, constant)?;
        match (method, &bootstrap.arguments[..]) {
            (b"primitiveClass", []) => Self::primitive(name.0),
            (b"getStaticFinal", []) if ty.text() == "Ljava/lang/Boolean;" => {
                let value = ["FALSE", "TRUE"].into_iter().position(|field| name == field)?;
                Some(Self::Boxed(Storage::Boolean, oatmill_ir::Constant::Int(value as i32)))
            }
            (b"invoke", &[factory, class, Constant::String(name)])
                if is_factory(factory, "java/lang/Enum$EnumDesc") =>
            {
                Some(Self::Enum(described_class(emit, pool, class)?, name))
            }
            _ => None,
        }
    }
}

/// The class that a constant made by `ClassDesc.of` describes.
fn described_class<'a>(
    emit: &Emitter<'a>,
    pool: &'a ConstantPool,
    constant: Constant<'a>,
) -> Option<ClassName<'a>> {
    let (method, bootstrap) = standard_constant(pool, constant)?;
    let (b"invoke", &[factory, Constant::String(dotted)]) = (method, &bootstrap.arguments[..])
    else {
        return None;
    };
    let is_name = !dotted.0.is_empty() && !dotted.0.iter().any(|byte| b"/;[".contains(byte));
    let slashed = dotted.0.iter().map(|&byte| if byte == b'.' { b'/' } else { byte });
    (is_name && is_factory(factory, "java/lang/constant/ClassDesc"))
        .then(|| ClassName(Mutf8(emit.arena().alloc_slice_fill_iter(slashed))))
}

/// The name of the method of `ConstantBootstraps` that computes a constant, and its arguments.
fn standard_constant<'a>(
    pool: &'a ConstantPool,
    constant: Constant<'a>,
) -> Option<(&'a [u8], Bootstrap<'a>)> {
    let Constant::Dynamic { bootstrap, .. } = constant else { return None };
    let bootstrap = pool.bootstrap(bootstrap).ok()?;
    let (class, name, _) = bootstrap_method(bootstrap.handle)?;
    (class == BOOTSTRAPS).then_some((name, bootstrap))
}

/// Whether the constant is a handle to the `of` of a class.
fn is_factory(constant: Constant<'_>, class: &str) -> bool {
    let Constant::MethodHandle(handle) = constant else { return false };
    static_method(handle).is_some_and(|method| method.class.0 == class && method.name == "of")
}
