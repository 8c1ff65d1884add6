//! A method's bytecode as people read it, with the mnemonics of `javap` and `dexdump`.

use std::fmt::Display;

use oatmill_classpath::{CallSite, Code, Constant, HandleTarget};
use oatmill_model::ClassName;

use crate::{Rejection, dex, jvm};

/// One method's code. A position counts bytes in a class file, and code units in DEX.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The instructions, in order.
    pub lines: Vec<Line>,
    /// The exception handlers, in the order in which they are tried.
    pub handlers: Vec<Handler>,
}

/// One instruction.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names explain the fields")]
pub struct Line {
    pub position: u32,
    pub mnemonic: String,
    pub operands: Vec<Operand>,
}

/// What follows a mnemonic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A number, a local or a register.
    Plain(String),
    /// A class, a member or another constant of the file.
    Symbol(String),
    /// The position that a branch leads to.
    Target(u32),
    /// A key of a switch, or its default, and the position that it leads to.
    Case(Option<i32>, u32),
}

/// Where the exceptions of a range of positions go.
#[derive(Clone, Debug)]
pub struct Handler {
    /// What it covers.
    pub range: std::ops::Range<u32>,
    /// Where it starts.
    pub target: u32,
    /// What it catches, or `None` for everything.
    pub class: Option<String>,
}

/// Lists code. It need only decode, and may yet be invalid.
pub fn list(code: Code<'_>) -> Result<Listing, Rejection> {
    match code {
        Code::Jvm(code) => jvm::list(code),
        Code::Dex(code) => dex::list(code),
    }
}

impl Operand {
    pub(crate) fn plain(text: impl Display) -> Self {
        Self::Plain(text.to_string())
    }

    pub(crate) fn symbol(text: impl Display) -> Self {
        Self::Symbol(text.to_string())
    }

    pub(crate) fn class(name: ClassName<'_>) -> Self {
        Self::symbol(name.dotted())
    }

    pub(crate) fn constant(constant: Constant<'_>) -> Self {
        match constant {
            Constant::Int(value) => Self::plain(value),
            Constant::Long(value) => Self::Plain(format!("{value}L")),
            Constant::Float(bits) => Self::Plain(format!("{:?}f", f32::from_bits(bits))),
            Constant::Double(bits) => Self::Plain(format!("{:?}", f64::from_bits(bits))),
            Constant::String(text) => Self::Symbol(format!("{text:?}")),
            Constant::Class(name) => Self::class(name),
            Constant::MethodType(ty) => Self::symbol(ty),
            Constant::MethodHandle(handle) => Self::Symbol(match handle.target {
                HandleTarget::Field(field) => format!("{:?} {field}", handle.kind),
                HandleTarget::Method(method, _) => format!("{:?} {method}", handle.kind),
            }),
            Constant::Dynamic { name, ty, .. } => Self::Symbol(format!("dynamic {name}:{ty}")),
            Constant::PrimitiveClass(descriptor) => Self::symbol(char::from(descriptor)),
            Constant::Null => Self::plain("null"),
        }
    }

    pub(crate) fn call_site(site: &CallSite<'_>) -> Self {
        let linker = site.bootstrap.handle.method();
        let linker = linker.map(|method| format!(" by {}.{}", method.class.dotted(), method.name));
        Self::Symbol(format!("{}{}{}", site.name, site.ty, linker.unwrap_or_default()))
    }
}
