//! What instructions name, kept apart from the arena that their IR lived in.

use std::ops::Range;
use std::sync::OnceLock;

use oatmill_ir::Op;
use oatmill_model::{CallKind, FieldAccess, FieldRef, FieldType, MethodRef, MethodType};

use crate::classes::Callee;
use crate::execution::prelude::*;

type Span = Range<u32>;

#[derive(Debug)]
enum Symbol {
    /// A string's text, or an array's data with the size of an element.
    Bytes(Span, u32),
    Class(Span, OnceLock<Class>),
    Field([Span; 3], FieldAccess, OnceLock<Field>),
    Method([Span; 3], CallKind, Option<bool>, OnceLock<Callee>),
    Dynamic,
}

/// The symbols of one program.
#[derive(Debug, Default)]
pub(super) struct Sites {
    symbols: Vec<Symbol>,
    text: Vec<u8>,
}

impl Sites {
    /// Keeps what `op` names, if anything, and returns its index.
    pub(super) fn add(&mut self, op: Op<'_>) -> Option<u32> {
        let mut keep = |bytes: &[u8]| {
            self.text.extend_from_slice(bytes);
            (self.text.len() - bytes.len()) as u32..self.text.len() as u32
        };
        self.symbols.push(match op {
            Op::String(text) => Symbol::Bytes(keep(text.0), 1),
            Op::FillArray(data) => Symbol::Bytes(keep(data.bytes), data.element.size()),
            _ if let Some(class) = op.class() => {
                Symbol::Class(keep(class.name.bytes()), OnceLock::new())
            }
            Op::Get(field) | Op::Put(field, _) => {
                let FieldRef { class, name, ty } = field.reference;
                let texts = [class.bytes(), name.0, ty.text().0].map(keep);
                Symbol::Field(texts, field.access, OnceLock::new())
            }
            Op::Call(method, _) => {
                let MethodRef { class, name, ty } = method.reference;
                let texts = [class.bytes(), name.0, ty.text().0].map(keep);
                Symbol::Method(texts, method.kind, method.names_interface, OnceLock::new())
            }
            Op::CallDynamic(_) | Op::CallVariable(..) => Symbol::Dynamic,
            _ => return None,
        });
        Some(self.symbols.len() as u32 - 1)
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.symbols.shrink_to_fit();
        self.text.shrink_to_fit();
    }

    pub(super) fn get(&self, index: u32) -> SymbolicRef<'_> {
        SymbolicRef { symbol: &self.symbols[index as usize], text: &self.text }
    }
}

/// What one instruction names. It is resolved once, on behalf of the `host` whose code this is.
#[derive(Clone, Copy)]
pub(super) struct SymbolicRef<'a> {
    symbol: &'a Symbol,
    text: &'a [u8],
}

impl<'a> SymbolicRef<'a> {
    fn text(self, span: &Span) -> Mutf8<'a> {
        Mutf8(&self.text[span.start as usize..span.end as usize])
    }

    /// Its bytes, and the size of each element that they hold.
    pub(super) fn bytes(self) -> (&'a [u8], u32) {
        let Symbol::Bytes(span, size) = self.symbol else { unreachable!("it has no bytes") };
        (self.text(span).0, *size)
    }

    pub(super) fn class_name(self) -> ClassName<'a> {
        let Symbol::Class(name, _) = self.symbol else { unreachable!("it names no class") };
        ClassName(self.text(name))
    }

    pub(super) fn class(self, thread: &Thread, host: Class) -> Result<Class> {
        let Symbol::Class(name, known) = self.symbol else { unreachable!("it names no class") };
        remember(known, || host.resolve_class(thread, ClassName(self.text(name))))
    }

    pub(super) fn field(self, thread: &Thread, host: Class) -> Result<(Field, FieldAccess)> {
        let Symbol::Field(texts, access, known) = self.symbol else {
            unreachable!("it names no field")
        };
        let field = remember(known, || {
            let [class, name, ty] = texts.each_ref().map(|span| self.text(span));
            let ty = FieldType::parse(ty).expect("it was a descriptor");
            host.resolve_field(thread, FieldRef { class: ClassName(class), name, ty }, *access)
        });
        Ok((field?, *access))
    }

    /// The class that it names, if it is a virtual or interface call.
    pub(super) fn dispatching_class(self) -> Option<ClassName<'a>> {
        match self.symbol {
            Symbol::Method([class, ..], CallKind::Virtual | CallKind::Interface, ..) => {
                Some(ClassName(self.text(class)))
            }
            _ => None,
        }
    }

    /// The callee, unless the call links through `java.lang.invoke`.
    pub(super) fn callee(self, thread: &Thread, host: Class) -> Result<Option<Callee>> {
        let Symbol::Method(texts, kind, names_interface, known) = self.symbol else {
            return Ok(None);
        };
        let callee = remember(known, || {
            let [class, name, ty] = texts.each_ref().map(|span| self.text(span));
            let ty = MethodType::parse(ty).expect("it was a descriptor");
            let method = MethodRef { class: ClassName(class), name, ty };
            host.resolve_call(thread, method, *kind, *names_interface)
        });
        callee.map(Some)
    }
}

/// Resolution runs Java code, so the cell is not held meanwhile.
#[inline]
fn remember<T: Copy>(cell: &OnceLock<T>, resolve: impl FnOnce() -> Result<T>) -> Result<T> {
    match cell.get() {
        Some(&known) => Ok(known),
        None => resolve().map(|resolved| *cell.get_or_init(|| resolved)),
    }
}
