//! `jdk.internal.reflect.ConstantPool`, through which the JDK parses annotations. Its opaque
//! field holds the class's mirror.

use oatmill_classpath::Constant;
use oatmill_classpath::classfile::ConstantPool;

use super::table::Unused;
use super::{Native, natives};
use crate::classes::jdk::lang::STRING;
use crate::classes::{instances, strings};
use crate::library::jdk::reflect::{POOL, POOL_OWNER};
use crate::library::prelude::*;
use crate::library::reflect;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Class" {
        "getConstantPool" => pool_object,
    }
    "jdk/internal/reflect/ConstantPool" {
        "getSize0" => size,
        "getTagAt0" => reader(|entry| Ok(entry.pool.tag(entry.index).unwrap_or(0) as i8)),
        "getIntAt0" => number(Kind::Int),
        "getLongAt0" => number(Kind::Long),
        "getFloatAt0" => number(Kind::Float),
        "getDoubleAt0" => number(Kind::Double),
        "getStringAt0" => reader(string),
        "getUTF8At0" => reader(text),
        "getClassAt0" => reader(|entry| class(entry, true)),
        "getClassAtIfLoaded0" => reader(|entry| class(entry, false)),
        "getFieldAt0" => reader(|entry| field(entry, true)),
        "getFieldAtIfLoaded0" => reader(|entry| field(entry, false)),
        "getMethodAt0" => reader(|entry| method(entry, true)),
        "getMethodAtIfLoaded0" => reader(|entry| method(entry, false)),
        "getClassRefIndexAt0" => reader(|entry| Ok(entry.member_parts()?.0)),
        "getNameAndTypeRefIndexAt0" => reader(|entry| Ok(entry.member_parts()?.1)),
        "getMemberRefInfoAt0" => reader(member_texts),
        "getNameAndTypeRefInfoAt0" => reader(name_and_type),
    }
};

/// An index that is within a class's pool.
#[derive(Clone, Copy)]
struct Entry<'a> {
    thread: &'a Thread,
    owner: Class,
    pool: &'static ConstantPool,
    index: u16,
}

impl<'t> Entry<'t> {
    fn expected<T>(self, found: Option<T>) -> Result<T> {
        let message = "Wrong type at constant pool index";
        found.ok_or_else(|| Exception::ILLEGAL_ARGUMENT.throw(self.thread, message))
    }

    fn member_parts(self) -> Result<(u16, u16)> {
        self.expected(self.pool.member_parts(self.index))
    }

    fn class_named(self, name: ClassName<'_>, may_load: bool) -> Result<Option<Class>> {
        match may_load {
            true => self.owner.resolve_class(self.thread, name).map(Some),
            false => Ok(self.owner.loader().find_loaded(name)),
        }
    }

    fn strings(self, texts: &[Mutf8<'_>]) -> Result<Object<'t>> {
        reflect::array_of(self.thread, STRING.load(self.thread)?, texts, |thread, &text| {
            strings::from_mutf8(thread, text)
        })
    }
}

fn pool_of(thread: &Thread, class: Class) -> Result<Option<&'static ConstantPool>> {
    class.metadata(thread, |attributes| Ok(attributes.pool()))
}

fn pool_object(thread: &Thread, class: Class) -> Result<Option<Object<'_>>> {
    if class.parsed().is_none() {
        return Ok(None);
    }
    let object = instances::new_object(thread, POOL.initialize(thread)?)?;
    POOL_OWNER.set(object, class.mirror(thread)?);
    Ok(Some(object))
}

fn size(thread: &Thread, _: Unused, owner: Class) -> Result<u16> {
    Ok(pool_of(thread, owner)?.map_or(0, ConstantPool::count))
}

/// The native that reads an entry in this way.
fn reader<'t, T>(
    read: impl FnOnce(Entry<'t>) -> Result<T>,
) -> impl FnOnce(&'t Thread, Unused, Class, i32) -> Result<T> {
    |thread, _, owner, index| match (pool_of(thread, owner)?, u16::try_from(index)) {
        (Some(pool), Ok(index @ 1..)) if index < pool.count() => {
            read(Entry { thread, owner, pool, index })
        }
        _ => Err(Exception::ILLEGAL_ARGUMENT.throw(thread, "Constant pool index out of bounds")),
    }
}

fn number<'t>(kind: Kind) -> impl FnOnce(&'t Thread, Unused, Class, i32) -> Result<Value<'t>> {
    reader(move |entry| {
        entry.expected(match (kind, entry.pool.constant(entry.index)) {
            (Kind::Int, Ok(Constant::Int(int))) => Some(int.into()),
            (Kind::Long, Ok(Constant::Long(long))) => Some(long.into()),
            (Kind::Float, Ok(Constant::Float(bits))) => Some(f32::from_bits(bits).into()),
            (Kind::Double, Ok(Constant::Double(bits))) => Some(f64::from_bits(bits).into()),
            _ => None,
        })
    })
}

fn string(entry: Entry<'_>) -> Result<Object<'_>> {
    match entry.pool.constant(entry.index) {
        Ok(Constant::String(text)) => strings::constant(entry.thread, text),
        _ => entry.expected(None),
    }
}

fn text(entry: Entry<'_>) -> Result<Object<'_>> {
    strings::from_mutf8(entry.thread, entry.expected(entry.pool.utf8(entry.index).ok())?)
}

fn class(entry: Entry<'_>, may_load: bool) -> Result<Option<Object<'_>>> {
    let name = entry.expected(entry.pool.class(entry.index).ok())?;
    entry.class_named(name, may_load)?.map(|class| class.mirror(entry.thread)).transpose()
}

fn field(entry: Entry<'_>, may_load: bool) -> Result<Option<Object<'_>>> {
    let wanted = entry.expected(entry.pool.field(entry.index).ok())?;
    let Some(class) = entry.class_named(wanted.class, may_load)? else { return Ok(None) };
    let field = class.find_field(wanted.name, wanted.ty);
    reflect::field_object(entry.thread, field.ok_or_else(|| throw_absent(entry, "field"))?)
        .map(Some)
}

fn method(entry: Entry<'_>, may_load: bool) -> Result<Option<Object<'_>>> {
    let (wanted, _) = entry.expected(entry.pool.method(entry.index).ok())?;
    let Some(class) = entry.class_named(wanted.class, may_load)? else { return Ok(None) };
    let method = class.find_method(wanted.name, wanted.ty);
    let method = method.ok_or_else(|| throw_absent(entry, "method"))?;
    reflect::method_object(entry.thread, method).map(Some)
}

fn throw_absent(entry: Entry<'_>, what: &str) -> Thrown {
    Exception(ClassName::plain("java/lang/RuntimeException"))
        .throw(entry.thread, format_args!("Unable to look up {what} in target class"))
}

fn member_texts(entry: Entry<'_>) -> Result<Object<'_>> {
    let (class, name_and_type) = entry.member_parts()?;
    let class = entry.expected(entry.pool.class(class).ok())?;
    let (name, ty) = entry.expected(entry.pool.name_and_type(name_and_type).ok())?;
    entry.strings(&[class.0, name, ty])
}

fn name_and_type(entry: Entry<'_>) -> Result<Object<'_>> {
    let (name, ty) = entry.expected(entry.pool.name_and_type(entry.index).ok())?;
    entry.strings(&[name, ty])
}
