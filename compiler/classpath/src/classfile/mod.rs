//! JVM class files (JVMS 4).

mod attribute;
mod check;
mod metadata;
pub(crate) mod pool;
pub(crate) mod writer;

use std::ops::RangeInclusive;

pub use attribute::{Attributes, ExceptionHandler, JvmCode};
pub use bytes::Bytes;
pub use check::{Refusal, check_format};
pub(crate) use metadata::MAX_NESTING;
pub use metadata::{Enclosure, InnerClass, Parameter, RecordComponent};
use oatmill_model::Mutf8;
pub use pool::ConstantPool;

use crate::class::{Descriptor, Header, MemberInfo, names};
use crate::reader::{Reader, Result, Span, ensure};
use crate::{AccessFlags, Class, Constants};

pub(crate) const MAGIC: &[u8] = b"\xca\xfe\xba\xbe";
const VERSIONS: RangeInclusive<u16> = 45..=69;
/// A major version less the Java release that introduced it.
const RELEASE_OFFSET: u16 = 44;
pub(crate) const NEWEST_RELEASE: u16 = *VERSIONS.end() - RELEASE_OFFSET;

impl Class {
    /// Its class file with a longer name, which all that shares the name's constant gets too.
    pub fn renamed(&self, suffix: &[u8]) -> Option<Vec<u8>> {
        let Constants::Jvm(pool) = self.constants() else { return None };
        let (file, name) = (pool.bytes(), self.name().bytes());
        let start = Span::locate(name, file).start as usize;
        let length = u16::try_from(name.len() + suffix.len()).ok()?.to_be_bytes();
        Some(
            [&file[..start - length.len()], &length, name, suffix, &file[start + name.len()..]]
                .concat(),
        )
    }

    /// Parses a class file.
    pub fn parse(bytes: impl Into<Bytes>) -> Result<Self> {
        let bytes = bytes.into();
        ensure!(bytes.starts_with(MAGIC), "this is not a class file");
        ensure!(u32::try_from(bytes.len()).is_ok(), "the class file is 4 GiB or more");
        let mut reader = Reader::new(&bytes[MAGIC.len()..]);
        let (_minor, version) = (reader.be16()?, reader.be16()?);
        ensure!(
            VERSIONS.contains(&version),
            "class version {version} is not supported; {} to {} are",
            VERSIONS.start(),
            VERSIONS.end()
        );
        let mut pool = ConstantPool::parse(&bytes, version, &mut reader)?;
        let mut parser = Parser { pool: &pool, reader };
        let mut header = parser.header()?;
        let fields = parser.list(Parser::field)?;
        let methods = parser.list(Parser::method)?;
        pool.bootstraps = parser.class_attributes(&mut header)?.into();
        Self::new(Constants::Jvm(pool), header, fields, methods)
    }
}

/// Reads what follows the constant pool.
struct Parser<'a> {
    pool: &'a ConstantPool,
    reader: Reader<'a>,
}

impl<'a> Parser<'a> {
    fn header(&mut self) -> Result<Header> {
        let mut flags = self.flags()?;
        if flags.contains(AccessFlags::INTERFACE) {
            // Compilers before Java 6 left it out.
            flags |= AccessFlags::ABSTRACT;
        }
        if self.pool.version() < 53 {
            flags -= AccessFlags::MODULE;
        }
        let name = self.class()?;
        let superclass = match self.reader.be16()? {
            0 => None,
            index => Some(self.span(self.pool.class(index)?.0)),
        };
        let interfaces = self.list(Self::class)?;
        Ok(Header { flags, name, superclass, interfaces, ..Header::default() })
    }

    fn field(&mut self) -> Result<MemberInfo> {
        let (flags, name) = (self.flags()?, names::field(self.utf8()?)?);
        let descriptor = names::field_type(self.utf8()?)?.text();
        let mut field = self.member(flags, name, descriptor, "ConstantValue")?;
        if !flags.contains(AccessFlags::STATIC) {
            field.body = 0;
        }
        Ok(field)
    }

    fn method(&mut self) -> Result<MemberInfo> {
        let (mut flags, name) = (self.flags()?, names::method(self.utf8()?)?);
        let descriptor = names::method_type(self.utf8()?)?.text();
        if name == "<clinit>" {
            // Its other flags are ignored (JVMS 4.6).
            let is_static = flags.contains(AccessFlags::STATIC) || self.pool.version() < 51;
            ensure!(is_static, "the class initialiser is not static");
            flags = AccessFlags::STATIC;
        }
        self.member(flags, name, descriptor, "Code")
    }

    /// Reads a member's attributes, of which the one named `body` is remembered.
    fn member(
        &mut self,
        flags: AccessFlags,
        name: Mutf8<'_>,
        descriptor: Mutf8<'_>,
        body: &str,
    ) -> Result<MemberInfo> {
        let details = self.position();
        let mut offset = 0;
        for _ in 0..self.reader.be16()? {
            let (attribute, bytes) = attribute::read_attribute(self.pool, &mut self.reader)?;
            if attribute == body {
                ensure!(offset == 0, "{name} has two {body} attributes");
                offset = self.offset_of(bytes);
            }
        }
        let descriptor = Descriptor::InFile(self.span(descriptor));
        Ok(MemberInfo { flags, name: self.span(name), descriptor, body: offset, details })
    }

    /// Completes `header` and returns the offset of each bootstrap method.
    fn class_attributes(&mut self, header: &mut Header) -> Result<Vec<u32>> {
        header.details = self.position();
        let mut bootstraps = Vec::new();
        for (name, body) in Attributes::parse(self.pool, &mut self.reader)? {
            let mut body = Parser { pool: self.pool, reader: Reader::new(body) };
            // An attribute means nothing in a class file that is older than it.
            match (name.0, self.pool.version()) {
                (b"SourceFile", _) => header.source_file = Some(self.span(body.utf8()?)),
                (b"BootstrapMethods", 51..) => bootstraps = body.list(Self::bootstrap)?,
                (b"NestHost", 55..) => header.nest_host = Some(body.class()?),
                (b"NestMembers", 55..) => header.nest_members = body.list(Self::class)?,
                (b"PermittedSubclasses", 61..) => {
                    header.permitted_subclasses = Some(body.list(Self::class)?);
                }
                _ => {}
            }
        }
        ensure!(self.reader.rest().is_empty(), "there are bytes after the end of the class");
        Ok(bootstraps)
    }

    fn bootstrap(&mut self) -> Result<u32> {
        let offset = self.position();
        let (_handle, arguments) = (self.reader.be16()?, self.reader.be16()?);
        self.reader.records::<2>(arguments)?;
        Ok(offset)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.reader.be16()?;
        let mut items = Vec::with_capacity(count.into());
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn flags(&mut self) -> Result<AccessFlags> {
        Ok(AccessFlags::from_bits_truncate(self.reader.be16()?.into()))
    }

    fn utf8(&mut self) -> Result<Mutf8<'a>> {
        self.pool.utf8(self.reader.be16()?)
    }

    fn class(&mut self) -> Result<Span> {
        let name = self.pool.class(self.reader.be16()?)?;
        Ok(self.span(name.0))
    }

    fn span(&self, text: Mutf8<'_>) -> Span {
        Span::locate(text.0, self.pool.bytes())
    }

    fn offset_of(&self, part: &[u8]) -> u32 {
        Span::locate(part, self.pool.bytes()).start
    }

    fn position(&self) -> u32 {
        self.offset_of(self.reader.rest())
    }
}
