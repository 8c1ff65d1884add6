//! Format checking (JVMS 4.8): all that a JVM asks of a class file before it defines the class.
//!
//! The parser reads only what it needs, and when it needs it. This walks the whole file, in
//! HotSpot's order and with its words, and is spared where a class is trusted.

mod attributes;
mod constants;
mod flags;

use bytes::Bytes;
use oatmill_model::{ClassName, Mutf8};
use rustc_hash::FxHashSet;

use self::attributes::Owner;
use super::{ConstantPool, MAGIC, pool};
use crate::reader::{Reader, ensure, truncated};
use crate::{AccessFlags, Class, Constants, FormatError};

/// The most slots that a method's arguments may take.
const MAX_ARGUMENT_SLOTS: usize = 255;

/// Why a class file is refused.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// A JVM throws `ClassFormatError` with this message.
    #[error("{0}")]
    Malformed(String),
    /// It says that the class of this name, or one nested in that, is a module.
    #[error("{0} is not a class because access_flag ACC_MODULE is set")]
    Module(String),
    /// ART throws `VerifyError` for a DEX class of this name.
    #[error("class {0} is both abstract and final")]
    AbstractAndFinal(String),
}

/// What is wrong with a class file.
enum Fault {
    /// The class's name is yet to be added.
    InFile(FormatError),
    Worded(String),
    Module,
}

impl From<FormatError> for Fault {
    fn from(error: FormatError) -> Self {
        Self::InFile(error)
    }
}

type Result<T = (), E = Fault> = std::result::Result<T, E>;

/// Checks a class file whose magic number and version are right. `name` is for the message.
pub fn check_format(bytes: &Bytes, name: &str) -> Result<(), Refusal> {
    let parse = || {
        let mut reader = Reader::at(bytes, MAGIC.len() as u32)?;
        let (_minor, version) = (reader.be16()?, reader.be16()?);
        ConstantPool::parse(bytes, version, &mut reader)
    };
    check(&parse().map_err(|error| refusal(error.into(), name))?, name)
}

fn check(pool: &ConstantPool, name: &str) -> Result<(), Refusal> {
    let checker = Checker { pool, name, version: pool.version(), flags: AccessFlags::empty() };
    let mut reader = Reader::new(&pool.bytes[pool.end as usize..]);
    checker.class(&mut reader).map_err(|fault| refusal(fault, name))
}

fn refusal(fault: Fault, name: &str) -> Refusal {
    match fault {
        Fault::InFile(error) if error == truncated() => {
            Refusal::Malformed("Truncated class file".into())
        }
        Fault::InFile(error) => Refusal::Malformed(format!("{error} in class file {name}")),
        Fault::Worded(message) => Refusal::Malformed(message),
        Fault::Module => Refusal::Module(name.into()),
    }
}

impl Class {
    /// See [`check_format`]. A DEX class has no such file, and only its flags can be at fault.
    pub fn check_format(&self) -> Result<(), Refusal> {
        match self.constants() {
            Constants::Jvm(pool) => check(pool, &self.name().to_string()),
            Constants::Dex(_)
                if self.flags().contains(AccessFlags::ABSTRACT | AccessFlags::FINAL) =>
            {
                Err(Refusal::AbstractAndFinal(self.name().dotted().to_string()))
            }
            Constants::Dex(_) => Ok(()),
        }
    }
}

struct Checker<'a> {
    pool: &'a ConstantPool,
    name: &'a str,
    version: u16,
    /// The class's own, once they are read.
    flags: AccessFlags,
}

impl<'a> Checker<'a> {
    fn class(mut self, reader: &mut Reader<'a>) -> Result {
        // A module's descriptor has constants that no class may have.
        self.flags = self.class_flags(reader.be16()?)?;
        let bootstraps_needed = self.constants()?;
        let (own, superclass) = (reader.be16()?, reader.be16()?);
        ensure!(self.is(own, pool::CLASS), "Invalid this class index {own} in constant pool");
        let is_root = |index| self.pool.class(index).map(|name| name == ClassName::OBJECT);
        ensure!(
            self.is(superclass, pool::CLASS) || superclass == 0 && is_root(own)?,
            "Invalid superclass index {superclass}"
        );
        ensure!(
            !self.flags.contains(AccessFlags::INTERFACE) || is_root(superclass)?,
            "Interfaces must have java.lang.Object as superclass"
        );
        let mut interfaces = FxHashSet::default();
        for _ in 0..reader.be16()? {
            let index = reader.be16()?;
            ensure!(
                self.is(index, pool::CLASS),
                "Interface name has bad constant pool index {index}"
            );
            let name = self.pool.class(index)?;
            ensure!(interfaces.insert(name), "Duplicate interface name \"{name}\"");
        }
        (0..reader.be16()?).try_for_each(|_| self.field(reader))?;
        (0..reader.be16()?).try_for_each(|_| self.method(reader))?;

        let found = self.attributes(reader, Owner::Class { bootstraps_needed })?;
        ensure!(
            bootstraps_needed == 0 || found.has("BootstrapMethods"),
            "Missing BootstrapMethods attribute"
        );
        if self.flags.contains(AccessFlags::FINAL) && found.has("PermittedSubclasses") {
            return self.fail("PermittedSubclasses attribute in final class file");
        }
        if reader.rest().is_empty() {
            Ok(())
        } else {
            self.fail("Extra bytes at the end of class file")
        }
    }

    fn field(&self, reader: &mut Reader<'a>) -> Result {
        let flags = self.field_flags(reader.be16()?)?;
        let (name, ty) = (self.text(reader, "field name")?, self.text(reader, "field signature")?);
        self.field_name(name)?;
        let ty = self.field_type(name, ty)?;
        let constant = flags.contains(AccessFlags::STATIC).then_some(ty);
        self.attributes(reader, Owner::Field { constant }).map(drop)
    }

    fn method(&self, reader: &mut Reader<'a>) -> Result {
        let flags = reader.be16()?;
        let (name, ty) =
            (self.text(reader, "method name")?, self.text(reader, "method signature")?);
        self.method_name(name)?;
        let flags = self.method_flags(name, flags)?;
        if name == "<init>" && self.flags.contains(AccessFlags::INTERFACE) {
            return self.fail("Interface cannot have a method named <init>, class file");
        }
        let receiver = usize::from(!flags.contains(AccessFlags::STATIC));
        let arguments = receiver
            + self.method_type(name, ty)?.params().map(|it| it.kind().slots()).sum::<usize>();
        ensure!(arguments <= MAX_ARGUMENT_SLOTS, "Too many arguments in method signature");
        let has_code = self.attributes(reader, Owner::Method { arguments })?.has("Code");
        match (has_code, flags.intersects(AccessFlags::ABSTRACT | AccessFlags::NATIVE)) {
            (true, true) => Err(FormatError::new("Code attribute in native or abstract methods"))?,
            (false, false) => Err(FormatError::new(
                "Absent Code attribute in method that is not native or abstract",
            ))?,
            _ => Ok(()),
        }
    }

    fn is(&self, index: u16, tag: u8) -> bool {
        self.pool.tag(index) == Some(tag)
    }

    /// The text whose index comes next.
    fn text(&self, reader: &mut Reader<'_>, purpose: &str) -> Result<Mutf8<'a>> {
        let index = reader.be16()?;
        ensure!(self.is(index, pool::UTF8), "Invalid constant pool index {index} for {purpose}");
        Ok(self.pool.utf8(index)?)
    }

    /// For a message that ends with the class's name.
    fn fail<T>(&self, start: &str) -> Result<T> {
        Err(Fault::Worded(format!("{start} {}", self.name)))
    }
}
