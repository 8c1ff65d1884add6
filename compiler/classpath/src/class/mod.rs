//! One model of a class, whichever format it came from.
//!
//! A [`Class`] shares its file's bytes and keeps offsets into them, so it has no lifetime and
//! copies no text. Parsing checks the class's own names and members. Code, and the constants that
//! only code uses, are checked when they are asked for, so that a bad method spoils only itself.

mod casts;
mod constant;
mod finals;
mod flags;
mod member;
pub(crate) mod names;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use casts::ImplicitCast;
pub use constant::{Bootstrap, CallSite, Constant, HandleKind, HandleTarget, MethodHandle};
pub use flags::AccessFlags;
pub use member::{Code, Field, Member, Method};
pub(crate) use member::{Descriptor, MemberInfo, Members, Signature};
use oatmill_model::{ClassName, FieldType, MethodType, Mutf8};
use xxhash_rust::xxh3::xxh3_128;

use crate::classfile::{Attributes, ConstantPool};
use crate::dex::{DexFile, Metadata};
use crate::reader::{Result, Span, ensure};

/// The tables that a class's code indexes.
#[derive(Debug)]
pub enum Constants {
    /// A class file's own.
    Jvm(ConstantPool),
    /// Those that all classes of a DEX file share.
    Dex(Arc<DexFile>),
}

impl Constants {
    fn text(&self, span: Span) -> Mutf8<'_> {
        Mutf8(span.of(match self {
            Self::Jvm(pool) => pool.bytes(),
            Self::Dex(file) => file.bytes(),
        }))
    }
}

/// What a parser records of a class besides its members.
#[derive(Debug, Default)]
pub(crate) struct Header {
    pub(crate) flags: AccessFlags,
    pub(crate) name: Span,
    pub(crate) superclass: Option<Span>,
    pub(crate) interfaces: Vec<Span>,
    pub(crate) source_file: Option<Span>,
    pub(crate) nest_host: Option<Span>,
    pub(crate) nest_members: Vec<Span>,
    pub(crate) permitted_subclasses: Option<Vec<Span>>,
    /// The file offset of its attributes or, in DEX, of its annotations directory.
    pub(crate) details: u32,
}

/// A parsed class or interface. It knows no other class but by name.
pub struct Class {
    constants: Constants,
    header: Header,
    fields: Members,
    methods: Members,
    hidden: OnceLock<Box<[Arc<Class>]>>,
    dex_metadata: OnceLock<Result<Box<Metadata>>>,
    casts: OnceLock<Box<[ImplicitCast]>>,
}

impl Class {
    pub(crate) fn new(
        constants: Constants,
        mut header: Header,
        fields: Vec<MemberInfo>,
        methods: Vec<MemberInfo>,
    ) -> Result<Self> {
        for names in header.permitted_subclasses.iter_mut().chain([&mut header.nest_members]) {
            names.sort_unstable_by_key(|&name| constants.text(name));
        }
        let fields = Members::new(fields, &constants)?;
        let methods = Members::new(methods, &constants)?;
        let (hidden, dex_metadata, casts) = Default::default();
        let class = Self { constants, header, fields, methods, hidden, dex_metadata, casts };
        class.check()?;
        Ok(class)
    }

    /// The rules that both formats share and that later stages rely on.
    fn check(&self) -> Result<()> {
        for name in self.interfaces().chain(self.superclass()).chain([self.name()]) {
            ensure!(name.component().is_none(), "the array class {name} is in the hierarchy");
        }
        ensure!(
            self.superclass().is_some() != (self.name() == ClassName::OBJECT)
                || self.flags().contains(AccessFlags::MODULE),
            "java.lang.Object, and no other class, must lack a superclass"
        );
        for field in self.fields().filter(|_| self.is_interface()) {
            ensure!(field.is_static(), "an interface has the instance field {}", field.name());
        }
        for method in self.methods() {
            let (name, flags) = (method.name(), method.flags());
            let needs_code = !flags.intersects(AccessFlags::ABSTRACT | AccessFlags::NATIVE);
            ensure!(method.has_code() || !needs_code, "method {name} has no code");
            ensure!(needs_code || !method.has_code(), "abstract or native method {name} has code");
            ensure!(name != "<init>" || !method.is_static(), "a constructor is static");
        }
        Ok(())
    }

    /// Its name.
    pub fn name(&self) -> ClassName<'_> {
        self.name_at(&self.header.name)
    }

    /// Its name up to the last slash.
    pub fn package(&self) -> &[u8] {
        let name = self.name().bytes();
        &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
    }

    /// Its flags.
    pub fn flags(&self) -> AccessFlags {
        self.header.flags
    }

    /// Whether it is an interface.
    pub fn is_interface(&self) -> bool {
        self.flags().contains(AccessFlags::INTERFACE)
    }

    /// Whether it is a record class, and not only one that has the attribute.
    pub fn is_record(&self) -> bool {
        let is_too_old = matches!(&self.constants, Constants::Jvm(pool) if pool.version() < 60);
        self.flags().contains(AccessFlags::FINAL)
            && self.superclass().is_some_and(|parent| parent.0 == "java/lang/Record")
            && !is_too_old
            && self.metadata().is_ok_and(|attributes| attributes.get("Record").is_some())
    }

    /// The direct superclass, which only `java.lang.Object` lacks.
    pub fn superclass(&self) -> Option<ClassName<'_>> {
        self.header.superclass.as_ref().map(|span| self.name_at(span))
    }

    /// The direct superinterfaces.
    pub fn interfaces(&self) -> impl ExactSizeIterator<Item = ClassName<'_>> + Clone {
        self.names_at(&self.header.interfaces)
    }

    /// The tables that its code indexes, which also know the format's version.
    pub fn constants(&self) -> &Constants {
        &self.constants
    }

    /// Whether it is from a DEX file, and so under ART's rules.
    pub fn is_dex(&self) -> bool {
        matches!(self.constants, Constants::Dex(_))
    }

    /// Its bytes, unless it is in DEX.
    pub fn file(&self) -> Option<&[u8]> {
        let Constants::Jvm(pool) = self.constants() else { return None };
        Some(pool.bytes())
    }

    /// The hash of those or else, since a DEX file's classes share its tables, of its file and name.
    pub fn digest(&self) -> u128 {
        match self.constants() {
            Constants::Jvm(pool) => xxh3_128(pool.bytes()),
            Constants::Dex(file) => file.digest() ^ xxh3_128(self.name().bytes()),
        }
    }

    /// About how many bytes its class file has, or would have.
    pub fn size(&self) -> usize {
        const PER_BYTE_OF_CODE: usize = 4;
        let codes = self.methods().filter_map(|method| method.code().ok().flatten());
        let estimate = || codes.map(|code| PER_BYTE_OF_CODE * code.bytes().len()).sum();
        self.file().map_or_else(estimate, <[u8]>::len)
    }

    /// The fields that it declares, in the file's order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<'_>> + Clone {
        self.fields.iter(self).map(Field)
    }

    /// The methods that it declares, in the file's order.
    pub fn methods(&self) -> impl ExactSizeIterator<Item = Method<'_>> + Clone {
        self.methods.iter(self).map(Method)
    }

    /// The method with this [index](Member::index), which must be one of this class's.
    pub fn method(&self, index: u32) -> Method<'_> {
        Method(self.methods.get(self, index))
    }

    /// The field with this [index](Member::index), which must be one of this class's.
    pub fn field(&self, index: u32) -> Field<'_> {
        Field(self.fields.get(self, index))
    }

    /// The method of this name and type that it declares.
    pub fn find_method(&self, name: Mutf8<'_>, ty: MethodType<'_>) -> Option<Method<'_>> {
        self.declared_method(Signature::new(name, ty.text()))
    }

    /// The field of this name and type that it declares.
    pub fn find_field(&self, name: Mutf8<'_>, ty: FieldType<'_>) -> Option<Field<'_>> {
        self.declared_field(Signature::new(name, ty.text()))
    }

    pub(crate) fn declared_field(&self, signature: Signature<'_>) -> Option<Field<'_>> {
        self.fields.find(self, signature).map(Field)
    }

    pub(crate) fn declared_method(&self, signature: Signature<'_>) -> Option<Method<'_>> {
        self.methods.find(self, signature).map(Method)
    }

    /// The name of the file that it was compiled from.
    pub fn source_file(&self) -> Option<Mutf8<'_>> {
        self.header.source_file.map(|span| self.constants.text(span))
    }

    /// The class whose nest it claims to be in.
    pub fn nest_host(&self) -> Option<ClassName<'_>> {
        self.header.nest_host.as_ref().map(|span| self.name_at(span))
    }

    /// The classes that it admits to its nest, in the order of their names.
    pub fn nest_members(&self) -> impl Iterator<Item = ClassName<'_>> {
        self.names_at(&self.header.nest_members)
    }

    /// The only classes that may extend it, if it is sealed, in the order of their names.
    pub fn permitted_subclasses(&self) -> Option<impl Iterator<Item = ClassName<'_>>> {
        self.header.permitted_subclasses.as_deref().map(|spans| self.names_at(spans))
    }

    /// Whether it admits the class of this name to its nest.
    pub fn has_nest_member(&self, name: ClassName<'_>) -> bool {
        self.lists(&self.header.nest_members, name)
    }

    pub(crate) fn permits(&self, name: ClassName<'_>) -> bool {
        self.header.permitted_subclasses.as_ref().is_none_or(|names| self.lists(names, name))
    }

    fn lists(&self, sorted: &[Span], name: ClassName<'_>) -> bool {
        sorted.binary_search_by(|span| self.name_at(span).cmp(&name)).is_ok()
    }

    /// Its attributes. A DEX class has none.
    pub fn attributes(&self) -> Attributes<'_> {
        self.attributes_at(self.header.details)
    }

    /// Its attributes or, for a DEX class, those that its annotations stand for.
    pub fn metadata(&self) -> Result<Attributes<'_>> {
        self.metadata_at(self.header.details, 0)
    }

    /// Where a DEX class's annotations directory is.
    pub(crate) fn details(&self) -> u32 {
        self.header.details
    }

    /// The classes that stand for its lambda sites, in the order of their numbers.
    ///
    /// They are made on first use. One that would pass a limit of the class-file format is left
    /// out, and its site must then link at run time.
    pub fn hidden_classes(&self) -> &[Arc<Class>] {
        self.hidden.get_or_init(|| {
            let files = crate::lambda::class_files(self).into_iter();
            let mut classes: Box<[_]> = files.flat_map(Self::parse).map(Arc::new).collect();
            classes.sort_by(|a, b| numeric_order(a.name()).cmp(&numeric_order(b.name())));
            classes
        })
    }

    /// Has all its lambda sites link at run time, unless its hidden classes have been made.
    pub fn forgo_hidden_classes(&self) {
        self.hidden.get_or_init(Box::default);
    }

    /// The place of the class of this name among the [hidden ones](Self::hidden_classes).
    pub fn hidden_class_index(&self, name: ClassName<'_>) -> Option<usize> {
        let order = numeric_order(name);
        self.hidden_classes().binary_search_by(|class| numeric_order(class.name()).cmp(&order)).ok()
    }

    fn attributes_at(&self, offset: u32) -> Attributes<'_> {
        match &self.constants {
            Constants::Jvm(pool) => Attributes::at(pool, offset),
            Constants::Dex(_) => Attributes::default(),
        }
    }

    /// `place` counts the class, its fields and its methods.
    fn metadata_at(&self, offset: u32, place: usize) -> Result<Attributes<'_>> {
        let Constants::Dex(file) = &self.constants else { return Ok(self.attributes_at(offset)) };
        let translate = || Metadata::translate(file, self).map(Box::new);
        let metadata = self.dex_metadata.get_or_init(translate).as_ref();
        Ok(metadata.map_err(Clone::clone)?.attributes(place))
    }

    fn name_at(&self, span: &Span) -> ClassName<'_> {
        ClassName(self.constants.text(*span))
    }

    fn names_at<'a>(
        &'a self,
        spans: &'a [Span],
    ) -> impl ExactSizeIterator<Item = ClassName<'a>> + Clone {
        spans.iter().map(|span| self.name_at(span))
    }
}

/// Orders names that differ only in a final number by that number.
fn numeric_order(name: ClassName<'_>) -> (usize, ClassName<'_>) {
    (name.bytes().len(), name)
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "class {}", self.name())
    }
}
