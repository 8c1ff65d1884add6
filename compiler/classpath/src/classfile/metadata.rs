//! The attributes that only reflection and stack traces read.

use oatmill_model::{ClassName, FieldType, Mutf8};

use super::{Attributes, ConstantPool, JvmCode};
use crate::AccessFlags;
use crate::class::names;
use crate::reader::{Reader, Result, ensure};

/// How deeply the values of annotations may nest.
pub(crate) const MAX_NESTING: u32 = 64;

/// A row of the `InnerClasses` attribute.
#[derive(Clone, Copy, Debug)]
pub struct InnerClass<'a> {
    /// The class that the row describes.
    pub class: ClassName<'a>,
    /// The class that it is a member of, unless it is local or anonymous.
    pub outer: Option<ClassName<'a>>,
    /// Its name in the source, unless it is anonymous.
    pub name: Option<Mutf8<'a>>,
    /// Its flags in the source.
    pub flags: AccessFlags,
}

/// Where a local or anonymous class is declared.
#[derive(Clone, Copy, Debug)]
pub struct Enclosure<'a> {
    /// The innermost class around it.
    pub class: ClassName<'a>,
    /// The name and descriptor of the method or constructor, unless it is in an initialiser.
    pub method: Option<(Mutf8<'a>, Mutf8<'a>)>,
}

/// A row of the `MethodParameters` attribute.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    /// Its name, if it has one.
    pub name: Option<Mutf8<'a>>,
    /// Its flags, unchecked.
    pub flags: u16,
}

/// A component of a record class.
#[derive(Clone, Copy, Debug)]
pub struct RecordComponent<'a> {
    /// Its name, which is its accessor's too.
    pub name: Mutf8<'a>,
    /// Its type.
    pub ty: FieldType<'a>,
    /// Its signature and annotations.
    pub attributes: Attributes<'a>,
}

impl<'a> Attributes<'a> {
    /// The generic signature.
    pub fn signature(self) -> Result<Option<Mutf8<'a>>> {
        self.read("Signature", |pool, body| pool.utf8(body.be16()?))
    }

    /// An attribute that lists classes, such as `Exceptions`, in its own order.
    pub fn classes(self, name: &str) -> Result<Option<Vec<ClassName<'a>>>> {
        self.rows(name, |pool, row| pool.class(row.be16()?))
    }

    /// The nested classes that a class is, declares or mentions.
    pub fn inner_classes(self) -> Result<Vec<InnerClass<'a>>> {
        let rows = self.rows("InnerClasses", |pool, row| {
            Ok(InnerClass {
                class: pool.class(row.be16()?)?,
                outer: optional(row.be16()?, |index| pool.class(index))?,
                name: optional(row.be16()?, |index| pool.utf8(index))?,
                flags: AccessFlags::from_bits_truncate(row.be16()?.into()),
            })
        });
        Ok(rows?.unwrap_or_default())
    }

    /// Where a class is declared, if it is local or anonymous.
    pub fn enclosure(self) -> Result<Option<Enclosure<'a>>> {
        self.read("EnclosingMethod", |pool, body| {
            let class = pool.class(body.be16()?)?;
            let method = optional(body.be16()?, |index| pool.name_and_type(index))?;
            Ok(Enclosure { class, method })
        })
    }

    /// A method's parameters, if the compiler recorded them.
    pub fn parameters(self) -> Result<Option<Vec<Parameter<'a>>>> {
        self.read("MethodParameters", |pool, body| {
            let count = body.u8()?;
            let parameter = |_| {
                let name = optional(body.be16()?, |index| pool.utf8(index))?;
                Ok(Parameter { name, flags: body.be16()? })
            };
            (0..count).map(parameter).collect()
        })
    }

    /// A class's components, if it is a record.
    pub fn record_components(self) -> Result<Option<Vec<RecordComponent<'a>>>> {
        self.rows("Record", |pool, row| {
            let name = names::field(pool.utf8(row.be16()?)?)?;
            let ty = names::field_type(pool.utf8(row.be16()?)?)?;
            Ok(RecordComponent { name, ty, attributes: Attributes::parse(pool, row)? })
        })
    }

    /// Whether there is a well-formed run-time annotation whose type has this descriptor.
    pub fn has_annotation(self, descriptor: &str) -> bool {
        let found = self.read("RuntimeVisibleAnnotations", |pool, body| {
            for _ in 0..body.be16()? {
                if pool.utf8(body.be16()?)? == descriptor {
                    return Ok(true);
                }
                skip_elements(body, 0)?;
            }
            Ok(false)
        });
        found == Ok(Some(true))
    }

    fn read<T>(
        self,
        name: &str,
        parse: impl FnOnce(&'a ConstantPool, &mut Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let found = self.pool().zip(self.get(name));
        found.map(|(pool, body)| parse(pool, &mut Reader::new(body))).transpose()
    }

    fn rows<T>(
        self,
        name: &str,
        parse: impl Fn(&'a ConstantPool, &mut Reader<'a>) -> Result<T>,
    ) -> Result<Option<Vec<T>>> {
        self.read(name, |pool, body| (0..body.be16()?).map(|_| parse(pool, body)).collect())
    }

    /// The rows, of `N` bytes each, of all attributes with this name.
    fn all_rows<const N: usize>(self, name: &'a str) -> impl Iterator<Item = [u8; N]> {
        let bodies = self.filter(move |attribute| attribute.0 == name);
        bodies.flat_map(|(_, body)| body.get(2..).unwrap_or_default().as_chunks().0).copied()
    }
}

fn optional<T>(index: u16, entry: impl FnOnce(u16) -> Result<T>) -> Result<Option<T>> {
    (index != 0).then(|| entry(index)).transpose()
}

fn skip_elements(reader: &mut Reader<'_>, depth: u32) -> Result<()> {
    (0..reader.be16()?).try_for_each(|_| reader.be16().and_then(|_name| skip_value(reader, depth)))
}

fn skip_value(reader: &mut Reader<'_>, depth: u32) -> Result<()> {
    ensure!(depth < MAX_NESTING, "an annotation is nested too deeply");
    match (reader.u8()?, reader.be16()?) {
        (b'@', _type) => skip_elements(reader, depth + 1),
        (b'[', count) => (0..count).try_for_each(|_| skip_value(reader, depth + 1)),
        (b'e', _type) => reader.be16().map(drop),
        _ => Ok(()),
    }
}

impl<'a> JvmCode<'a> {
    /// The source line of the instruction at an offset.
    pub fn line(self, offset: u32) -> Option<u32> {
        let mut nearest = None;
        // Of rows with one start, HotSpot takes the first for that offset and the last beyond it.
        for (start, line) in self.line_rows().filter(|&(start, _)| start <= offset) {
            if start == offset {
                return Some(line);
            }
            nearest = nearest.filter(|&(best, _)| best > start).or(Some((start, line)));
        }
        nearest.map(|(_, line)| line)
    }

    /// Tells where each line starts, in ascending order, to the same effect as [`Self::line`].
    pub(crate) fn each_line(self, mut note: impl FnMut(u32, u32)) {
        if self.line_rows().is_sorted_by(|a, b| a.0 < b.0) {
            return self.line_rows().for_each(|(start, line)| note(start, line));
        }
        let mut rows = Vec::from_iter(self.line_rows());
        rows.sort_by_key(|&(start, _)| start);
        for same in rows.chunk_by(|a, b| a.0 == b.0) {
            note(same[0].0, same[0].1);
            if let [_, .., (start, last)] = *same {
                note(start + 1, last);
            }
        }
    }

    fn line_rows(self) -> impl Iterator<Item = (u32, u32)> {
        self.attributes.all_rows("LineNumberTable").map(|[a, b, c, d]| {
            (u32::from(u16::from_be_bytes([a, b])), u32::from(u16::from_be_bytes([c, d])))
        })
    }

    /// The name that a local variable has at an offset, or had until just before it.
    pub fn local_name(self, slot: u16, offset: u32) -> Option<Mutf8<'a>> {
        self.attributes.all_rows::<10>("LocalVariableTable").find_map(|row| {
            let [start, length, name, _ty, index] =
                std::array::from_fn(|at| u16::from_be_bytes([row[2 * at], row[2 * at + 1]]));
            let range = u32::from(start)..=u32::from(start) + u32::from(length);
            (index == slot && range.contains(&offset)).then(|| self.pool.utf8(name).ok())?
        })
    }
}
