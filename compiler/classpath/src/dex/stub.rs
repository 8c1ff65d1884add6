//! Writes a class file that declares what a DEX class does, and whose methods only throw.

use oatmill_model::{FieldRef, Kind};
use rustc_hash::FxHashSet;

use super::metadata::Writer;
use crate::classfile::writer::List;
use crate::classfile::{InnerClass, MAGIC, pool as tag};
use crate::reader::{Result, malformed};
use crate::{AccessFlags, Class, Code, Constant, Constants, Field, Member, Method};

/// That of Java 17, which has records and sealed classes.
const VERSION: [u8; 4] = [0, 0, 0, 61];
/// The flags that JVMS 4.1 defines for a class.
const CLASS_FLAGS: u32 = 0x7611;
/// `aconst_null`, `athrow`.
const THROW: [u8; 2] = [0x01, 0xbf];
const STATIC_PUTS: std::ops::RangeInclusive<u8> = 0x67..=0x6d;

impl Class {
    /// Its own file or else, given its member classes, a stub of it.
    pub(crate) fn stub(&self, members: &[InnerClass<'_>]) -> Result<Vec<u8>> {
        let file = match self.constants() {
            Constants::Jvm(pool) => return Ok(pool.bytes().to_vec()),
            Constants::Dex(file) => file,
        };
        let mut writer = Writer::default();
        let mut lists = writer.lists(file, self, Some(members))?.into_iter();
        let attributes = lists.next().expect("the class has the first list");

        let (mut interfaces, mut fields, mut methods) = <(List, List, List)>::default();
        self.interfaces().for_each(|name| interfaces.push(&[&writer.pool.class(name)]));
        let assigned = self.assigned_statics();
        for (field, mut attributes) in self.fields().zip(&mut lists) {
            if !assigned.contains(&field.reference()) {
                writer.add_constant(&mut attributes, field)?;
            }
            fields.push(&[&writer.member(*field, AccessFlags::OF_FIELDS, attributes)]);
        }
        for (method, mut attributes) in self.methods().zip(lists) {
            if method.name() != "<clinit>" {
                writer.add_code(&mut attributes, method);
                methods.push(&[&writer.member(*method, AccessFlags::OF_METHODS, attributes)]);
            }
        }

        let flags = ((self.flags().bits() & CLASS_FLAGS) as u16).to_be_bytes();
        let this = writer.pool.class(self.name());
        let parent = self.superclass().map_or([0; 2], |name| writer.pool.class(name));
        let lists = [interfaces, fields, methods, attributes].map(|it| writer.counted(it)).concat();
        let pool =
            writer.pool.finish().ok_or_else(|| malformed!("it does not fit a class file"))?;
        Ok([MAGIC, &VERSION, &pool, &flags, &this, &parent, &lists].concat())
    }

    /// The static fields that its code stores to. DEX gives many of those an initial value too, which
    /// javac must not take for a constant.
    fn assigned_statics(&self) -> FxHashSet<FieldRef<'_>> {
        let mut fields = FxHashSet::default();
        for method in self.methods() {
            let Ok(Some(Code::Dex(code))) = method.code() else { continue };
            let all = code.instructions().map_while(Result::ok);
            let puts = all.filter(|it| STATIC_PUTS.contains(&it.opcode));
            fields.extend(puts.flat_map(|it| code.file.field(it.operand as u32)));
        }
        fields
    }
}

impl Writer {
    fn member(&mut self, member: Member<'_>, legal: AccessFlags, attributes: List) -> Vec<u8> {
        let flags = ((member.flags() & legal).bits() as u16).to_be_bytes();
        let (name, ty) = (self.pool.utf8(member.name()), self.pool.utf8(member.descriptor()));
        [&flags, &name, &ty, &self.counted(attributes)[..]].concat()
    }

    fn add_constant(&mut self, attributes: &mut List, field: Field<'_>) -> Result<()> {
        if !field.flags().contains(AccessFlags::STATIC | AccessFlags::FINAL) {
            return Ok(());
        }
        // A file leaves out the zeros at the end of its initial values.
        let value = field.initial_value()?.unwrap_or(match field.ty().kind() {
            Kind::Int => Constant::Int(0),
            Kind::Long => Constant::Long(0),
            Kind::Float => Constant::Float(0),
            Kind::Double => Constant::Double(0),
            Kind::Ref => Constant::Null,
        });
        let pool = &mut self.pool;
        let index = match value {
            Constant::Int(int) => pool.constant(tag::INTEGER, &[&int.to_be_bytes()]),
            Constant::Long(long) => pool.constant(tag::LONG, &[&long.to_be_bytes()]),
            Constant::Float(bits) => pool.constant(tag::FLOAT, &[&bits.to_be_bytes()]),
            Constant::Double(bits) => pool.constant(tag::DOUBLE, &[&bits.to_be_bytes()]),
            Constant::String(text) if text.0.len() <= u16::MAX.into() => {
                let text = pool.utf8(text);
                pool.constant(tag::STRING, &[&text])
            }
            _ => return Ok(()),
        };
        self.add(attributes, "ConstantValue", &index);
        Ok(())
    }

    fn add_code(&mut self, attributes: &mut List, method: Method<'_>) {
        if method.has_code() {
            let (stack, locals) =
                (self.pool.u16(1), self.pool.u16(1 + 2 * method.ty().params().count()));
            let (size, no_handlers_or_attributes) = ((THROW.len() as u32).to_be_bytes(), [0; 4]);
            let body = [&stack[..], &locals, &size, &THROW, &no_handlers_or_attributes];
            self.add(attributes, "Code", &body.concat());
        }
    }
}
