//! A class path: which classes there are, and which of them are compiled.
//!
//! Opening one reads only directories of names. A class is parsed and linked when it is first
//! needed, once, by whichever thread gets there first; no answer depends on which that is.

mod callees;
mod fingerprints;
mod hierarchy;
mod linking;
mod loadable;
mod open;
mod resolver;
mod scan;
mod source;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

pub use fingerprints::Fingerprints;
use hashbrown::HashMap;
use hierarchy::Hierarchy;
pub use loadable::{Dex, dex_in, is_loadable, is_loadable_part, loadable_parts, parts_of};
use oatmill_model::{ClassName, Mutf8};
pub use resolver::{DependencySink, MethodResolver};
use rustc_hash::{FxBuildHasher, FxHashSet};
pub use source::{Element, Role, Source, expand_wildcard, files_of_folder};
use table::{Definition, EntryId, Table};

use crate::dex::DexFile;
use crate::link::{LinkError, LinkedClass};
use crate::{Class, Error, Jdk, Method, Origin, container};

/// The JDK, the inputs and the libraries, as one name space. The default one is empty.
#[derive(Default)]
pub struct ClassPath {
    jdk: Option<Arc<Jdk>>,
    table: Table,
    inputs: Vec<EntryId>,
    elements: Vec<Element>,
    references: Vec<PathBuf>,
    problems: Vec<Error>,
    has_android_classes: bool,
    hierarchy: OnceLock<Hierarchy>,
    missing: Mutex<HashMap<Vec<u8>, FxHashSet<EntryId>, FxBuildHasher>>,
}

impl ClassPath {
    /// The JDK that it was opened with.
    pub fn jdk(&self) -> Option<&Jdk> {
        self.jdk.as_deref()
    }

    /// The classes to compile, in an order that depends only on the sources. No two share a name.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = ClassEntry<'_>> + Clone {
        self.inputs.iter().map(|&id| self.entry(id))
    }

    /// The one of the [inputs](Self::inputs) at this index.
    pub fn input(&self, index: usize) -> ClassEntry<'_> {
        self.entry(self.inputs[index])
    }

    /// The first definition of a name. Hidden classes are reached through [`Self::link`].
    pub fn find(&self, name: ClassName<'_>) -> Option<ClassEntry<'_>> {
        self.table.find(name.bytes()).map(|id| self.entry(id))
    }

    /// The class of this name, which may be a hidden one, with its ancestors and its layout.
    pub fn link(&self, name: ClassName<'_>) -> Result<&Arc<LinkedClass>, LinkError> {
        let (_, linked) = self.link_named(name).ok_or_else(|| LinkError::missing(name))?;
        linked.as_ref().map_err(Clone::clone)
    }

    /// All that was opened, in the order in which it is searched.
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// All that manifests refer to, whether it is there or not.
    pub fn references(&self) -> &[PathBuf] {
        &self.references
    }

    /// The files that it reads, and the folders in which a new file would count.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        let paths = self.elements.iter().flat_map(Element::dependencies);
        BTreeSet::from_iter(paths).into_iter().collect()
    }

    /// What was damaged or left out on opening. Trouble within a class shows when it is loaded.
    pub fn problems(&self) -> &[Error] {
        &self.problems
    }

    /// Whether it has a class in DEX or in a nested JAR, where the JDK's loaders do not look.
    pub fn has_android_classes(&self) -> bool {
        self.has_android_classes
    }

    /// Whether a file has been cut short and then read, so that each of its classes seems damaged.
    pub fn has_lost_a_file(&self) -> bool {
        self.elements.iter().filter_map(Element::bytes).any(container::is_blank)
    }

    /// Fails if a file has been written to since it was opened. All that was made of the class path
    /// is then worthless, its errors too.
    pub fn check_unchanged(&self) -> Result<(), Error> {
        let changed =
            self.elements.iter().find(|it| it.bytes().is_some_and(container::has_changed));
        let cause = "it was cut short or rewritten while it was being read";
        changed.map_or(Ok(()), |element| Err(Origin::file(&element.path).error(cause)))
    }

    /// Gives back the memory of the archives, which is of little use once their classes are read.
    pub fn shed_archives(&self) {
        let files = self.elements.iter().filter_map(Element::bytes);
        files
            .filter(|bytes| bytes.starts_with(container::ZIP_MAGIC))
            .for_each(container::shed_pages);
    }

    /// The classes that resolution has looked for in vain so far, each with the sorted classes that
    /// name it. All names are dotted.
    pub fn missing_classes(&self) -> BTreeMap<String, Vec<String>> {
        let missing = self.missing.lock().expect("nothing panics under the lock");
        let row = |(name, referrers): (&[u8], &FxHashSet<EntryId>)| {
            let names = referrers.iter().map(|&id| self.table.name(id).dotted().to_string());
            let sorted = BTreeSet::from_iter(names).into_iter().collect();
            (ClassName(Mutf8(name)).dotted().to_string(), sorted)
        };
        missing.iter().map(|(name, referrers)| row((name, referrers))).collect()
    }

    /// The DEX files that its inputs are in.
    pub fn dex_files(&self) -> Vec<&DexFile> {
        let file_of = |&id: &EntryId| match &self.table[id].definition {
            Definition::Dex { file, .. } => Some(&*file.1),
            _ => None,
        };
        let mut files = Vec::from_iter(self.inputs.iter().filter_map(file_of));
        files.dedup_by(|one, other| std::ptr::eq(*one, *other));
        files
    }

    fn entry(&self, id: EntryId) -> ClassEntry<'_> {
        ClassEntry { path: self, id }
    }

    fn note_missing(&self, name: ClassName<'_>, referrer: EntryId) {
        let mut missing = self.missing.lock().expect("nothing panics under the lock");
        missing.entry_ref(name.bytes()).or_default().insert(referrer);
    }

    fn add_input(&mut self, id: EntryId) {
        if !self.table[id].is_input {
            self.table.mark_input(id);
            self.inputs.push(id);
        }
    }
}

impl fmt::Debug for ClassPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.elements.iter().map(|element| &element.path)).finish()
    }
}

/// A class of a class path, which may not have been read yet.
#[derive(Clone, Copy, Debug)]
pub struct ClassEntry<'a> {
    path: &'a ClassPath,
    id: EntryId,
}

impl<'a> ClassEntry<'a> {
    /// The name that its container lists it under.
    pub fn name(self) -> ClassName<'a> {
        self.path.table.name(self.id)
    }

    /// The class path that it is on.
    pub fn class_path(self) -> &'a ClassPath {
        self.path
    }

    /// Whether its name leads to another class, which is the JDK's.
    pub fn is_shadowed(self) -> bool {
        self.path.table.find(self.name().bytes()) != Some(self.id)
    }

    /// The file and entry that it comes from.
    pub fn origin(self) -> Origin {
        self.path.table.origin(self.id)
    }

    /// The JDK's module that it is in.
    pub fn module(self) -> Option<&'a str> {
        match &self.path.table[self.id].definition {
            Definition::Jdk { jdk, module, .. } => Some(&jdk.modules()[*module as usize].name),
            _ => None,
        }
    }

    /// Parses it, unless that has been done.
    pub fn load(self) -> Result<&'a Class, &'a Error> {
        self.path.table.load(self.id).map(Arc::as_ref)
    }

    /// Parses it, for a user that keeps the class and not the path.
    pub fn share(self) -> Result<Arc<Class>, &'a Error> {
        self.path.table.load(self.id).cloned()
    }

    /// Refuses a class whose hierarchy is circular or past a limit, which no loader could define.
    /// An ancestor that is missing or illegal is no such fault: a run may have another.
    pub fn check_hierarchy(self) -> Result<(), Error> {
        match self.path.link_entry(self.id) {
            Err(cause @ (LinkError::Circular | LinkError::TooLarge)) => {
                Err(self.origin().error(format_args!("class {}: {cause}", self.name().dotted())))
            }
            _ => Ok(()),
        }
    }

    /// The resolver for a method of this class or of one of its hidden classes.
    pub fn resolver(self, method: Method<'a>) -> MethodResolver<'a> {
        MethodResolver::new(self.path, self.id, method)
    }
}
