//! The classes of a class path by name, each parsed and linked on first use.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use oatmill_model::{ClassName, Mutf8};
use rustc_hash::FxBuildHasher;

use super::linking::Linked;
use crate::container::{Resource, image};
use crate::dex::DexFile;
use crate::reader::Span;
use crate::{Class, Error, FormatError, Jdk, Origin};

/// Where a class is defined.
#[derive(Debug)]
pub(super) enum Definition {
    /// In this one of the JDK's modules.
    Jdk { jdk: Arc<Jdk>, module: u32, content: image::Content },
    /// In a class file of a folder or an archive.
    Stored(Box<Stored>),
    /// By this definition of a DEX file.
    Dex { file: Arc<(Origin, Arc<DexFile>)>, index: u32 },
    /// In a file of its own, which had to be parsed to learn the name.
    Parsed(Box<(Origin, Arc<Class>)>),
}

#[derive(Debug)]
pub(super) struct Stored {
    pub(super) container: Arc<Origin>,
    pub(super) path: bytes::Bytes,
    pub(super) resource: Resource,
}

/// One class of a class path.
#[derive(Debug)]
pub(super) struct Entry {
    /// Among the JDK's names if the class is the JDK's, or else among the table's.
    name: Span,
    pub(super) definition: Definition,
    pub(super) is_input: bool,
    /// It is apart, since a job never looks at most of the JDK.
    lazy: OnceLock<Box<Lazy>>,
}

/// What is worked out about an entry on first use.
#[derive(Debug, Default)]
pub(super) struct Lazy {
    class: OnceLock<Result<Arc<Class>, Error>>,
    pub(super) linked: OnceLock<Linked>,
    /// One for each of the class's hidden classes.
    pub(super) hidden: OnceLock<Box<[Linked]>>,
}

impl Entry {
    fn name<'a>(&'a self, names: &'a [u8]) -> &'a [u8] {
        match &self.definition {
            Definition::Jdk { jdk, .. } => self.name.of(jdk.names()),
            _ => self.name.of(names),
        }
    }

    pub(super) fn lazy(&self) -> &Lazy {
        self.lazy.get_or_init(Box::default)
    }

    pub(super) fn is_jdk(&self) -> bool {
        matches!(self.definition, Definition::Jdk { .. })
    }
}

/// An index into a [`Table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct EntryId(u32);

#[derive(Debug, Default)]
pub(super) struct Table {
    entries: Vec<Entry>,
    names: Vec<u8>,
    by_name: HashTable<EntryId>,
}

impl Table {
    /// One that begins with the classes of a JDK.
    pub(super) fn of_jdk(jdk: &Arc<Jdk>) -> Self {
        let count = jdk.modules().iter().map(|module| jdk.classes(module).count()).sum();
        let mut table = Self {
            // Room that is never used takes no memory, but to grow would copy all these.
            entries: Vec::with_capacity(2 * count),
            names: Vec::new(),
            by_name: HashTable::with_capacity(count),
        };
        for (module, index) in jdk.modules().iter().zip(0..) {
            for (name, content) in jdk.classes(module) {
                let definition = Definition::Jdk { jdk: jdk.clone(), module: index, content };
                let id = table.add_entry(Span::locate(name, jdk.names()), definition);
                table.add_name(name, id);
            }
        }
        table
    }

    /// Adds a class that no name leads to.
    pub(super) fn push(&mut self, name: &[u8], definition: Definition) -> EntryId {
        let start = self.names.len();
        self.names.extend(name);
        self.add_entry(Span::locate(&self.names[start..], &self.names), definition)
    }

    /// Adds a class under a name that is still free.
    pub(super) fn insert(&mut self, name: &[u8], definition: Definition) -> EntryId {
        let id = self.push(name, definition);
        self.add_name(name, id);
        id
    }

    fn add_entry(&mut self, name: Span, definition: Definition) -> EntryId {
        self.entries.push(Entry { name, definition, is_input: false, lazy: OnceLock::new() });
        EntryId(self.entries.len() as u32 - 1)
    }

    fn add_name(&mut self, name: &[u8], id: EntryId) {
        let rehash = |id: &EntryId| hash(self.entries[id.0 as usize].name(&self.names));
        self.by_name.insert_unique(hash(name), id, rehash);
    }

    pub(super) fn find(&self, name: &[u8]) -> Option<EntryId> {
        self.by_name.find(hash(name), |&id| self.name(id).bytes() == name).copied()
    }

    pub(super) fn name(&self, id: EntryId) -> ClassName<'_> {
        ClassName(Mutf8(self[id].name(&self.names)))
    }

    pub(super) fn mark_input(&mut self, id: EntryId) {
        self.entries[id.0 as usize].is_input = true;
    }

    pub(super) fn origin(&self, id: EntryId) -> Origin {
        match &self[id].definition {
            Definition::Jdk { jdk, module, .. } => {
                let module = &jdk.modules()[*module as usize].name;
                let path = [self.name(id).bytes(), b".class"].concat();
                Origin::file(format!("jrt:{module}")).join(&path)
            }
            Definition::Stored(stored) => stored.resource.origin(&stored.container, &stored.path),
            Definition::Dex { file, .. } => file.0.clone(),
            Definition::Parsed(parsed) => parsed.0.clone(),
        }
    }

    pub(super) fn load(&self, id: EntryId) -> Result<&Arc<Class>, &Error> {
        self[id].lazy().class.get_or_init(|| self.parse(id)).as_ref()
    }

    fn parse(&self, id: EntryId) -> Result<Arc<Class>, Error> {
        let name = self.name(id);
        let class = match &self[id].definition {
            Definition::Jdk { jdk, content, .. } => jdk.read(*content).and_then(Class::parse),
            Definition::Stored(stored) => {
                stored.resource.read().map_err(FormatError::new).and_then(Class::parse)
            }
            Definition::Dex { file, index } => file.1.class(*index).map_err(|cause| {
                FormatError::new(format_args!("class {}: {cause}", name.dotted()))
            }),
            Definition::Parsed(parsed) => return Ok(Arc::clone(&parsed.1)),
        };
        let class = class.map_err(|cause| self.origin(id).error(cause))?;
        if class.name() != name {
            let held = class.name().dotted();
            let cause =
                format_args!("left out, since it holds {held} and is not in that class's place");
            return Err(self.origin(id).warning(cause));
        }
        Ok(Arc::new(class))
    }
}

impl std::ops::Index<EntryId> for Table {
    type Output = Entry;

    fn index(&self, id: EntryId) -> &Entry {
        &self.entries[id.0 as usize]
    }
}

fn hash(name: &[u8]) -> u64 {
    FxBuildHasher.hash_one(name)
}
