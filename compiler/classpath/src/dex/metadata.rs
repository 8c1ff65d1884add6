//! Turns a DEX class's annotations into the attributes that its class file had, so that reflection
//! reads one format, and the JDK's own parser gets the bytes and the pool that it expects.

use oatmill_model::{ClassName, Mutf8};
use rustc_hash::FxHashMap;

use super::annotation::{Annotation, Annotations, Directory, RUNTIME_VISIBILITY, Value};
use super::{DexFile, value};
use crate::classfile::writer::{List, PoolWriter};
use crate::classfile::{Attributes, ConstantPool, InnerClass, pool as tag};
use crate::reader::{Reader, Result, ensure, malformed};
use crate::{Class, Constant, Member};

const NO_ENTRY: [u8; 2] = [0; 2];
/// The annotations that list classes, and the attributes that they stand for.
const CLASS_LISTS: [(&str, &str); 3] = [
    ("Throws", "Exceptions"),
    ("NestMembers", "NestMembers"),
    ("PermittedSubclasses", "PermittedSubclasses"),
];

/// A pool, whose bytes go on to a list of attributes for the class, each field and each method.
#[derive(Debug)]
pub(crate) struct Metadata {
    pool: ConstantPool,
    offsets: Box<[u32]>,
}

impl Metadata {
    pub(crate) fn translate(file: &DexFile, class: &Class) -> Result<Self> {
        let mut writer = Writer::default();
        let lists = writer.lists(file, class, None)?;
        let lists: Vec<_> = lists.into_iter().map(|list| writer.counted(list)).collect();
        let bytes = writer.pool.finish();
        let mut bytes =
            bytes.ok_or_else(|| malformed!("the annotations do not fit a class file"))?;
        let append = |list: Vec<u8>| {
            bytes.extend(&list);
            (bytes.len() - list.len()) as u32
        };
        let offsets = lists.into_iter().map(append).collect();
        let bytes = bytes.into();
        // Its entries are as old as the format, so any version will do.
        Ok(Self { pool: ConstantPool::parse(&bytes, 0, &mut Reader::new(&bytes))?, offsets })
    }

    /// The attributes of the class, for zero, or of the field or method in this place after it.
    pub(crate) fn attributes(&self, place: usize) -> Attributes<'_> {
        Attributes::at(&self.pool, self.offsets[place])
    }
}

#[derive(Default)]
pub(super) struct Writer {
    pub(super) pool: PoolWriter,
}

impl Writer {
    /// The attributes of a class, of each field and of each method. Any `members` are its member
    /// classes, as those describe themselves.
    pub(super) fn lists(
        &mut self,
        file: &DexFile,
        class: &Class,
        members: Option<&[InnerClass<'_>]>,
    ) -> Result<Vec<List>> {
        let (directory, none) = (Directory::read(file, class.details())?, Annotations::default());
        let index = |member: Member<'_>| member.dex_index().expect("it is a DEX class's");
        let mut lists = vec![self.class(class.name(), &directory.class, members)?];
        for field in class.fields() {
            lists.push(self.declaration(directory.fields.get(&index(*field)).unwrap_or(&none))?);
        }
        let defaults: FxHashMap<_, _> = match directory.class.system_value("AnnotationDefault") {
            Some(all) => all.annotation()?.elements.iter().map(|(name, it)| (*name, it)).collect(),
            None => FxHashMap::default(),
        };
        for method in class.methods() {
            let own = directory.methods.get(&index(*method)).unwrap_or(&none);
            let parameters = directory.parameters.get(&index(*method));
            lists.push(self.method(own, parameters, defaults.get(&method.name()).copied())?);
        }
        Ok(lists)
    }

    fn class(
        &mut self,
        name: ClassName<'_>,
        own: &Annotations<'_>,
        members: Option<&[InnerClass<'_>]>,
    ) -> Result<List> {
        let mut attributes = self.declaration(own)?;
        let mut outer = own.system_value("EnclosingClass").map(Value::class).transpose()?;
        let (this, mut rows) = (self.pool.class(name), List::default());
        if let Some(inner) = own.system("InnerClass") {
            let simple = inner.get("name")?.optional_string()?;
            if let Some(class) = outer.take_if(|&mut outer| !is_member(name, outer, simple)) {
                let class = self.pool.class(class);
                self.add(&mut attributes, "EnclosingMethod", &[class, NO_ENTRY].concat());
            }
            let outer = outer.map_or(NO_ENTRY, |outer| self.pool.class(outer));
            let simple = simple.map_or(NO_ENTRY, |simple| self.pool.utf8(simple));
            rows.push(&[&this, &outer, &simple, &inner.get("accessFlags")?.flags()?]);
        }
        if let Some(members) = members {
            for member in members {
                let simple = member.name.map_or(NO_ENTRY, |simple| self.pool.utf8(simple));
                let flags = (member.flags.bits() as u16).to_be_bytes();
                rows.push(&[&self.pool.class(member.class), &this, &simple, &flags]);
            }
        } else if let Some(members) = own.system_value("MemberClasses") {
            for member in members.array()? {
                // A member's name and flags are in its own annotations, where reflection looks.
                rows.push(&[&self.pool.class(member.class()?), &this, &NO_ENTRY, &[0; 2]]);
            }
        }
        let rows = self.counted(rows);
        self.add(&mut attributes, "InnerClasses", &rows);
        if let Some(&Value::Method(method)) = own.system_value("EnclosingMethod") {
            let class = self.pool.class(method.class);
            let method = self.pool.name_and_type(method.name, method.ty.text());
            self.add(&mut attributes, "EnclosingMethod", &[class, method].concat());
        }
        if let Some(record) = own.system("Record") {
            let components = self.record(record)?;
            self.add(&mut attributes, "Record", &components);
        }
        Ok(attributes)
    }

    fn record(&mut self, record: &Annotation<'_>) -> Result<Vec<u8>> {
        let (names, types) = (record.get("componentNames")?, record.get("componentTypes")?);
        let detail = |name, place| record.get(name).and_then(Value::array).ok()?.get(place);
        let mut rows = List::default();
        for (place, (name, ty)) in names.array()?.iter().zip(types.array()?).enumerate() {
            let mut attributes = List::default();
            if let Some(Value::Annotation(signature)) = detail("componentSignatures", place) {
                self.signature(&mut attributes, signature.get("value")?)?;
            }
            let visibilities = detail("componentAnnotationVisibilities", place);
            if let Some((all, visibilities)) =
                detail("componentAnnotations", place).zip(visibilities)
            {
                let mut visible = Vec::new();
                for (annotation, visibility) in all.array()?.iter().zip(visibilities.array()?) {
                    if visibility.int()? == i32::from(RUNTIME_VISIBILITY) {
                        visible.push(annotation.annotation()?);
                    }
                }
                let visible = self.annotations(visible)?;
                self.add(&mut attributes, "RuntimeVisibleAnnotations", &visible);
            }
            let (name, ty) = (self.pool.utf8(name.string()?), self.descriptor(ty)?);
            rows.push(&[&name, &ty, &self.counted(attributes)]);
        }
        Ok(self.counted(rows))
    }

    fn method(
        &mut self,
        own: &Annotations<'_>,
        parameters: Option<&Vec<Annotations<'_>>>,
        default: Option<&Value<'_>>,
    ) -> Result<List> {
        let mut attributes = self.declaration(own)?;
        if let Some(default) = default {
            let mut body = Vec::new();
            self.value(&mut body, default)?;
            self.add(&mut attributes, "AnnotationDefault", &body);
        }
        if let Some(parameters) = parameters {
            let mut body = vec![self.pool.u8(parameters.len())];
            for parameter in parameters {
                body.extend(self.annotations(&parameter.visible)?);
            }
            self.add(&mut attributes, "RuntimeVisibleParameterAnnotations", &body);
        }
        if let Some(parameters) = own.system("MethodParameters") {
            let (names, flags) = (parameters.get("names")?, parameters.get("accessFlags")?);
            let (names, flags) = (names.array()?, flags.array()?);
            ensure!(names.len() == flags.len(), "parameters' names and flags differ in number");
            let mut body = vec![self.pool.u8(names.len())];
            for (name, flags) in names.iter().zip(flags) {
                body.extend(name.optional_string()?.map_or(NO_ENTRY, |name| self.pool.utf8(name)));
                body.extend(flags.flags()?);
            }
            self.add(&mut attributes, "MethodParameters", &body);
        }
        Ok(attributes)
    }

    /// The attributes that are made alike for classes, fields and methods.
    fn declaration(&mut self, own: &Annotations<'_>) -> Result<List> {
        let mut attributes = List::default();
        if let Some(parts) = own.system_value("Signature") {
            self.signature(&mut attributes, parts)?;
        }
        for (annotation, attribute) in CLASS_LISTS {
            let Some(classes) = own.system_value(annotation) else { continue };
            let mut body = self.pool.u16(classes.array()?.len()).to_vec();
            for class in classes.array()? {
                body.extend(self.pool.class(class.class()?));
            }
            self.add(&mut attributes, attribute, &body);
        }
        if !own.visible.is_empty() {
            let visible = self.annotations(&own.visible)?;
            self.add(&mut attributes, "RuntimeVisibleAnnotations", &visible);
        }
        Ok(attributes)
    }

    /// DEX splits a signature into parts, which share strings better.
    fn signature(&mut self, attributes: &mut List, parts: &Value<'_>) -> Result<()> {
        let parts = parts.array()?.iter().map(|part| Ok(part.string()?.0));
        let signature = self.pool.utf8(Mutf8(&parts.collect::<Result<Vec<_>>>()?.concat()));
        self.add(attributes, "Signature", &signature);
        Ok(())
    }

    fn annotations<'a>(
        &mut self,
        annotations: impl IntoIterator<Item = &'a Annotation<'a>>,
    ) -> Result<Vec<u8>> {
        let mut list = List::default();
        for annotation in annotations {
            self.annotation(&mut list.bytes, annotation)?;
            list.count += 1;
        }
        Ok(self.counted(list))
    }

    fn annotation(&mut self, out: &mut Vec<u8>, annotation: &Annotation<'_>) -> Result<()> {
        out.extend(self.pool.utf8(annotation.ty));
        out.extend(self.pool.u16(annotation.elements.len()));
        annotation.elements.iter().try_for_each(|(name, value)| {
            out.extend(self.pool.utf8(*name));
            self.value(out, value)
        })
    }

    /// Writes an `element_value`.
    fn value(&mut self, out: &mut Vec<u8>, value: &Value<'_>) -> Result<()> {
        let pool = &mut self.pool;
        let (letter, operand) = match *value {
            Value::Annotation(ref annotation) => {
                out.push(b'@');
                return self.annotation(out, annotation);
            }
            Value::Array(ref values) => (b'[', pool.u16(values.len())),
            Value::Enum(field) => (b'e', pool.utf8(field.ty.text())),
            Value::Constant(encoding, Constant::Int(int)) => {
                (value::letter(encoding), pool.constant(tag::INTEGER, &[&int.to_be_bytes()]))
            }
            Value::Constant(_, Constant::Long(long)) => {
                (b'J', pool.constant(tag::LONG, &[&long.to_be_bytes()]))
            }
            Value::Constant(_, Constant::Float(bits)) => {
                (b'F', pool.constant(tag::FLOAT, &[&bits.to_be_bytes()]))
            }
            Value::Constant(_, Constant::Double(bits)) => {
                (b'D', pool.constant(tag::DOUBLE, &[&bits.to_be_bytes()]))
            }
            Value::Constant(_, Constant::String(text)) => (b's', pool.utf8(text)),
            _ => (b'c', self.descriptor(value)?),
        };
        out.push(letter);
        out.extend(operand);
        match value {
            Value::Array(values) => values.iter().try_for_each(|value| self.value(out, value))?,
            Value::Enum(field) => out.extend(self.pool.utf8(field.name)),
            _ => {}
        }
        Ok(())
    }

    fn descriptor(&mut self, ty: &Value<'_>) -> Result<[u8; 2]> {
        let text = match *ty {
            Value::Constant(_, Constant::PrimitiveClass(letter)) => vec![letter],
            _ => ty.class()?.descriptor(),
        };
        Ok(self.pool.utf8(Mutf8(&text)))
    }

    pub(super) fn add(&mut self, attributes: &mut List, name: &str, body: &[u8]) {
        let name = self.pool.utf8(Mutf8::plain(name));
        attributes.push(&[&name, &(body.len() as u32).to_be_bytes(), body]);
    }

    pub(super) fn counted(&mut self, list: List) -> Vec<u8> {
        [&self.pool.u16(list.count), &list.bytes[..]].concat()
    }
}

/// DEX marks a member class as it does a local class of an initialiser. The latter is known by the
/// number that its name has after its outer class's (JLS 13.1).
fn is_member(class: ClassName<'_>, outer: ClassName<'_>, simple: Option<Mutf8<'_>>) -> bool {
    let suffix = class.bytes().strip_prefix(outer.bytes());
    simple.is_some() && !matches!(suffix, Some([b'$', b'0'..=b'9', ..]))
}

macro_rules! accessors {
    ($($name:ident -> $ty:ty: $pattern:pat => $result:expr,)*) => {
        impl<'a> Value<'a> {$(
            fn $name(&self) -> Result<$ty> {
                match *self {
                    $pattern => Ok($result),
                    _ => Err(malformed!("an annotation's value is no {}", stringify!($name))),
                }
            }
        )*}
    };
}

accessors! {
    array -> &[Self]: Self::Array(ref values) => values,
    annotation -> &Annotation<'a>: Self::Annotation(ref annotation) => annotation,
    class -> ClassName<'a>: Self::Constant(_, Constant::Class(name)) => name,
    string -> Mutf8<'a>: Self::Constant(_, Constant::String(text)) => text,
    int -> i32: Self::Constant(_, Constant::Int(int)) => int,
}

impl<'a> Value<'a> {
    fn flags(&self) -> Result<[u8; 2]> {
        self.int().map(|flags| (flags as u16).to_be_bytes())
    }

    fn optional_string(&self) -> Result<Option<Mutf8<'a>>> {
        match self {
            Self::Constant(_, Constant::Null) => Ok(None),
            _ => self.string().map(Some),
        }
    }
}
