//! The attributes that a JVM must understand (JVMS 4.7). It passes over any other.

use std::fmt::Display;

use oatmill_model::{ClassName, FieldType, Kind};
use rustc_hash::FxHashSet;

use super::{Checker, Result};
use crate::classfile::pool::*;
use crate::reader::{Reader, ensure};

/// What a list of attributes belongs to, with all that their rules need to know of it.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Class {
        bootstraps_needed: u32,
    },
    /// Only a static one has the type of a constant.
    Field {
        constant: Option<FieldType<'a>>,
    },
    Method {
        arguments: usize,
    },
    Code {
        length: u32,
        max_locals: u16,
    },
    Component,
}

const IN_CLASS: u8 = 1;
const IN_FIELD: u8 = 1 << 1;
const IN_STATIC_FIELD: u8 = 1 << 2;
const IN_METHOD: u8 = 1 << 3;
const IN_CODE: u8 = 1 << 4;
const IN_COMPONENT: u8 = 1 << 5;
const IN_MEMBER_OR_CLASS: u8 = IN_CLASS | IN_FIELD | IN_METHOD;
const IN_DECLARATION: u8 = IN_MEMBER_OR_CLASS | IN_COMPONENT;

impl Owner<'_> {
    /// Its place, and what a message says of that.
    fn place(self) -> (u8, &'static str) {
        match self {
            Self::Class { .. } => (IN_CLASS, ""),
            Self::Field { constant: Some(_) } => (IN_FIELD | IN_STATIC_FIELD, " for field"),
            Self::Field { constant: None } => (IN_FIELD, " for field"),
            Self::Method { .. } => (IN_METHOD, " for method"),
            Self::Code { .. } => (IN_CODE, ""),
            Self::Component => (IN_COMPONENT, " for Record component"),
        }
    }
}

/// An attribute's name, its places, its first class version, whether it may repeat, and how its
/// body is read.
struct Rule(&'static str, u8, u16, bool, Body);

type Body = for<'a> fn(&Checker<'a>, &mut Reader<'a>, Owner<'a>) -> Result;

#[rustfmt::skip]
const RULES: &[Rule] = &[
    Rule("Code",                                 IN_METHOD,          45, false, code),
    Rule("LineNumberTable",                      IN_CODE,            45, true,  line_numbers),
    Rule("LocalVariableTable",                   IN_CODE,            45, true,  variables::<false>),
    Rule("LocalVariableTypeTable",               IN_CODE,            49, true,  variables::<true>),
    Rule("StackMapTable",                        IN_CODE,            50, false, anything),
    Rule("ConstantValue",                        IN_STATIC_FIELD,    45, false, constant_value),
    Rule("Exceptions",                           IN_METHOD,          45, false, |it, body, _| it.classes(body, "Exception")),
    Rule("MethodParameters",                     IN_METHOD,          45, false, parameters),
    Rule("Signature",                            IN_DECLARATION,     49, false, text),
    Rule("Synthetic",                            IN_MEMBER_OR_CLASS, 45, true,  nothing),
    Rule("Deprecated",                           IN_MEMBER_OR_CLASS, 45, true,  nothing),
    Rule("SourceFile",                           IN_CLASS,           45, false, text),
    Rule("SourceDebugExtension",                 IN_CLASS,           45, false, anything),
    Rule("InnerClasses",                         IN_CLASS,           45, false, inner_classes),
    Rule("EnclosingMethod",                      IN_CLASS,           49, false, enclosure),
    Rule("BootstrapMethods",                     IN_CLASS,           51, false, bootstraps),
    Rule("NestHost",                             IN_CLASS,           55, false, nest_host),
    Rule("NestMembers",                          IN_CLASS,           55, false, |it, body, _| it.classes(body, "Nest member")),
    Rule("Record",                               IN_CLASS,           60, false, components),
    Rule("PermittedSubclasses",                  IN_CLASS,           61, false, |it, body, _| it.classes(body, "Permitted subclass")),
    Rule("AnnotationDefault",                    IN_METHOD,          49, false, anything),
    Rule("RuntimeVisibleAnnotations",            IN_DECLARATION,     49, false, anything),
    Rule("RuntimeInvisibleAnnotations",          IN_DECLARATION,     49, false, anything),
    Rule("RuntimeVisibleParameterAnnotations",   IN_METHOD,          49, false, anything),
    Rule("RuntimeInvisibleParameterAnnotations", IN_METHOD,          49, false, anything),
    Rule("RuntimeVisibleTypeAnnotations",        IN_DECLARATION,     49, false, anything),
    Rule("RuntimeInvisibleTypeAnnotations",      IN_DECLARATION,     49, false, anything),
];

/// Those that a class cannot have both of, in either order.
const RIVALS: [(&str, &str); 2] = [("NestHost", "NestMembers"), ("NestMembers", "NestHost")];

/// A bit for each rule whose attribute a list has.
#[derive(Clone, Copy)]
pub(super) struct Found(u32);

impl Found {
    pub(super) fn has(self, name: &str) -> bool {
        RULES.iter().position(|rule| rule.0 == name).is_some_and(|index| self.0 >> index & 1 != 0)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn attributes(&self, reader: &mut Reader<'a>, owner: Owner<'a>) -> Result<Found> {
        let ((place, of_owner), mut found) = (owner.place(), 0);
        for _ in 0..reader.be16()? {
            let name = self.text(reader, "an attribute's name")?;
            let length = reader.be32()?;
            let mut body = Reader::new(reader.take(length as usize)?);
            let applies =
                |rule: &Rule| rule.1 & place != 0 && rule.2 <= self.version && name == rule.0;
            let Some(index) = RULES.iter().position(applies) else { continue };
            let Rule(_, places, _, may_repeat, read) = RULES[index];
            let of_owner = if places.is_power_of_two() && !name.0.starts_with(b"Runtime") {
                ""
            } else {
                of_owner
            };
            ensure!(may_repeat || found >> index & 1 == 0, "Multiple {name} attributes{of_owner}");
            for (_, rival) in RIVALS.into_iter().filter(|pair| name == pair.0) {
                ensure!(!Found(found).has(rival), "Conflicting {rival} and {name} attributes");
            }
            found |= 1 << index;
            read(self, &mut body, owner)?;
            ensure!(body.rest().is_empty(), "Wrong {name} attribute length {length}");
        }
        Ok(Found(found))
    }

    fn class_index(&self, body: &mut Reader<'_>, role: &str) -> Result {
        self.index(body, CLASS, false, format_args!("{role} class_info_index")).map(drop)
    }

    fn classes(&self, body: &mut Reader<'_>, role: &str) -> Result {
        (0..body.be16()?).try_for_each(|_| self.class_index(body, role))
    }

    /// The next index, which must name a constant with this tag unless it may be zero and is.
    fn index(
        &self,
        body: &mut Reader<'_>,
        tag: u8,
        may_be_zero: bool,
        role: impl Display,
    ) -> Result<u16> {
        let index = body.be16()?;
        ensure!(
            self.is(index, tag) || may_be_zero && index == 0,
            "{role} {index} has bad constant type"
        );
        Ok(index)
    }
}

fn nothing<'a>(_: &Checker<'a>, _: &mut Reader<'a>, _: Owner<'a>) -> Result {
    Ok(())
}

/// Verification or reflection reads it, if either has a use for it.
fn anything<'a>(_: &Checker<'a>, body: &mut Reader<'a>, _: Owner<'a>) -> Result {
    *body = Reader::default();
    Ok(())
}

fn text<'a>(checker: &Checker<'a>, body: &mut Reader<'a>, _: Owner<'a>) -> Result {
    checker.text(body, "an attribute's text").map(drop)
}

fn nest_host<'a>(checker: &Checker<'a>, body: &mut Reader<'a>, _: Owner<'a>) -> Result {
    ensure!(body.rest().len() == size_of::<u16>(), "Wrong NestHost attribute length");
    checker.class_index(body, "Nest-host")
}

/// A wrong name or flag is for reflection to report.
fn parameters<'a>(_: &Checker<'a>, body: &mut Reader<'a>, _: Owner<'a>) -> Result {
    let count = body.u8()?;
    Ok(body.records::<4>(count).map(drop)?)
}

fn constant_value<'a>(checker: &Checker<'a>, body: &mut Reader<'a>, owner: Owner<'a>) -> Result {
    let Owner::Field { constant: Some(ty) } = owner else { unreachable!("the rule has one place") };
    let index = body.be16()?;
    let tag = match ty.kind() {
        Kind::Int => INTEGER,
        Kind::Long => LONG,
        Kind::Float => FLOAT,
        Kind::Double => DOUBLE,
        Kind::Ref => STRING,
    };
    ensure!(
        checker.is(index, tag) && ty.class().is_none_or(|class| class == ClassName::STRING),
        "Inconsistent constant value type"
    );
    Ok(())
}

fn code<'a>(checker: &Checker<'a>, body: &mut Reader<'a>, owner: Owner<'a>) -> Result {
    let Owner::Method { arguments } = owner else { unreachable!("the rule has one place") };
    let (_max_stack, max_locals, length) = (body.be16()?, body.be16()?, body.be32()?);
    ensure!(arguments <= max_locals.into(), "Arguments can't fit into locals");
    ensure!((1..=0xffff).contains(&length), "Invalid method Code length {length}");
    body.take(length as usize)?;
    for _ in 0..body.be16()? {
        let [start, end, handler] = [body.be16()?, body.be16()?, body.be16()?].map(u32::from);
        ensure!(start < end && end <= length, "Illegal exception table range");
        ensure!(handler < length, "Illegal exception table handler");
        checker.index(body, CLASS, true, "Catch type")?;
    }
    checker.attributes(body, Owner::Code { length, max_locals }).map(drop)
}

fn line_numbers<'a>(_: &Checker<'a>, body: &mut Reader<'a>, owner: Owner<'a>) -> Result {
    let Owner::Code { length, .. } = owner else { unreachable!("the rule has one place") };
    for _ in 0..body.be16()? {
        let (start, _line) = (body.be16()?, body.be16()?);
        ensure!(u32::from(start) < length, "Invalid pc in LineNumberTable");
    }
    Ok(())
}

/// Only reflection's rules apply to generic types.
fn variables<'a, const ARE_GENERIC: bool>(
    checker: &Checker<'a>,
    body: &mut Reader<'a>,
    owner: Owner<'a>,
) -> Result {
    let Owner::Code { length, max_locals } = owner else { unreachable!("the rule has one place") };
    let table = if ARE_GENERIC { "LocalVariableTypeTable" } else { "LocalVariableTable" };
    let mut seen = FxHashSet::default();
    for _ in 0..body.be16()? {
        let [start, extent] = [body.be16()?, body.be16()?].map(u32::from);
        ensure!(start < length, "Invalid start_pc {start} in {table}");
        ensure!(start + extent <= length, "Invalid length {extent} in {table}");
        let name_index = checker.index(body, UTF8, false, "Name index")?;
        let (name, ty) = (checker.pool.utf8(name_index)?, checker.text(body, "a local's type")?);
        checker.field_name(name)?;
        let slots = if ARE_GENERIC { 1 } else { checker.field_type(name, ty)?.kind().slots() };
        let slot = body.be16()?;
        ensure!(usize::from(slot) + slots <= max_locals.into(), "Invalid index {slot} in {table}");
        ensure!(
            ARE_GENERIC || checker.version < 49 || seen.insert((start, extent, name_index, slot)),
            "Duplicated {table} attribute entry for '{name}'"
        );
    }
    Ok(())
}

fn inner_classes<'a>(checker: &Checker<'a>, body: &mut Reader<'a>, owner: Owner<'a>) -> Result {
    let mut seen = FxHashSet::default();
    for _ in 0..body.be16()? {
        let inner = checker.index(body, CLASS, false, "inner_class_info_index")?;
        let outer = checker.index(body, CLASS, true, "outer_class_info_index")?;
        let is_array = outer != 0 && checker.pool.class(outer)?.component().is_some();
        ensure!(!is_array, "Outer class is an array class");
        let name = checker.index(body, UTF8, true, "inner_name_index")?;
        ensure!(inner != outer, "Class is both outer and inner class");
        let is_new = seen.insert((inner, outer, name, checker.inner_class_flags(body.be16()?)?));
        ensure!(is_new || checker.version < 49, "Duplicate entry in InnerClasses attribute");
    }
    // Old compilers padded it.
    if checker.version < 49 { anything(checker, body, owner) } else { Ok(()) }
}

fn enclosure<'a>(checker: &Checker<'a>, body: &mut Reader<'a>, _: Owner<'a>) -> Result {
    checker.class_index(body, "Enclosing")?;
    checker.index(body, NAME_AND_TYPE, true, "method_index").map(drop)
}

fn bootstraps<'a>(checker: &Checker<'a>, body: &mut Reader<'a>, owner: Owner<'a>) -> Result {
    const LOADABLE: [u8; 9] =
        [INTEGER, FLOAT, LONG, DOUBLE, CLASS, STRING, METHOD_HANDLE, METHOD_TYPE, DYNAMIC];
    let Owner::Class { bootstraps_needed } = owner else { unreachable!("the rule has one place") };
    let count = body.be16()?;
    ensure!(bootstraps_needed <= count.into(), "Short length on BootstrapMethods");
    for _ in 0..count {
        checker.index(body, METHOD_HANDLE, false, "bootstrap_method_index")?;
        for _ in 0..body.be16()? {
            let index = body.be16()?;
            let is_loadable = LOADABLE.iter().any(|&tag| checker.is(index, tag));
            ensure!(is_loadable, "argument_index {index} has bad constant type");
        }
    }
    Ok(())
}

fn components<'a>(checker: &Checker<'a>, body: &mut Reader<'a>, _: Owner<'a>) -> Result {
    for _ in 0..body.be16()? {
        let name = checker.text(body, "name in Record attribute")?;
        checker.field_name(name)?;
        checker.field_type(name, checker.text(body, "descriptor in Record attribute")?)?;
        checker.attributes(body, Owner::Component)?;
    }
    Ok(())
}
