//! Opens the parts of a class path in order, and lets the first definition of each name win.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::FxHashSet;

use super::scan::Scan;
use super::source::{Content, expand_wildcard};
use super::table::Table;
use super::{ClassPath, Element, Role, Source};
use crate::container::{self, Manifest, Reference};
use crate::{Error, Jdk, Origin, classfile};

impl ClassPath {
    /// Lists the classes of the JDK, then of `inputs`, then of `libraries`.
    ///
    /// # Errors
    ///
    /// If something that a source names cannot be opened at all, or if damage leaves no input
    /// class. Lesser trouble goes to [`Self::problems`].
    pub fn open(jdk: Option<Jdk>, inputs: &[Source], libraries: &[Source]) -> Result<Self, Error> {
        container::guard();
        let mut opener = Opener::new(jdk.as_ref().map_or(classfile::NEWEST_RELEASE, Jdk::release));
        if let Some(jdk) = jdk {
            opener.add_jdk(jdk.into());
        }
        for (sources, role) in [(inputs, Role::Input), (libraries, Role::Library)] {
            sources.iter().try_for_each(|source| opener.add_source(source, role))?;
        }
        let mut path = opener.path;
        if path.inputs.is_empty() {
            if let Some(problem) = path.problems.iter().find(|problem| !problem.is_warning()) {
                return Err(problem.clone());
            }
            let inputs = path.elements.iter().filter(|element| element.role == Role::Input);
            let warn = |input: &Element| Origin::file(&input.path).warning("it adds no class");
            path.problems.extend(inputs.map(warn));
        }
        Ok(path)
    }

    /// Lists the classes that a class loader of this Java release finds in `sources`. Whatever
    /// cannot be opened goes to [`Self::problems`].
    pub fn of_loader(release: u16, sources: &[Source]) -> Self {
        let mut opener = Opener::new(release);
        for source in sources {
            let outcome = opener.add_source(source, Role::Library);
            opener.path.problems.extend(outcome.err());
        }
        opener.path
    }
}

#[derive(Default)]
struct Opener {
    path: ClassPath,
    /// The Java release for which multi-release JARs are read.
    release: u16,
    /// The paths of the elements so far, which ends cycles among manifests.
    opened: FxHashSet<PathBuf>,
    /// The names of the input classes that the JDK also defines.
    shadowed: FxHashSet<Bytes>,
}

impl Opener {
    fn new(release: u16) -> Self {
        Self { release, ..Self::default() }
    }

    fn add_jdk(&mut self, jdk: Arc<Jdk>) {
        self.path.table = Table::of_jdk(&jdk);
        let content = Content::Jdk(Arc::clone(&jdk));
        self.path.elements.push(Element { path: jdk.image_path(), role: Role::Jdk, content });
        self.path.jdk = Some(jdk);
    }

    fn add_source(&mut self, source: &Source, role: Role) -> Result<(), Error> {
        match source {
            Source::Path(path) => self.add_with_references(path, role),
            Source::Wildcard(folder) => {
                let paths = expand_wildcard(folder)?;
                if paths.is_empty() {
                    self.path
                        .problems
                        .push(Origin::file(folder).warning("there is no archive in it"));
                }
                for path in paths {
                    let outcome = self.add_with_references(&path, role);
                    self.path.problems.extend(outcome.err());
                }
                Ok(())
            }
            Source::Module(name) => self.add_modules(Some(name), role),
            Source::AllModules => self.add_modules(None, role),
            Source::Memory { name, bytes } => {
                let origin = Origin::file(name);
                let scan = Scan::file(&origin, bytes, self.release)?;
                let content = Content::File(bytes.clone());
                self.add_element(Element { path: name.clone(), role, content }, scan);
                Ok(())
            }
        }
    }

    /// The JDK's classes are listed already, so this only makes inputs of them.
    fn add_modules(&mut self, wanted: Option<&str>, role: Role) -> Result<(), Error> {
        let origin = Origin::file(format!("jrt:{}", wanted.unwrap_or("all")));
        let jdk = self.path.jdk.clone().ok_or_else(|| {
            origin.error("there is no JDK; name one with --jdk or JAVA_HOME, or put java on PATH")
        })?;
        let modules = jdk.modules().iter().filter(|it| wanted.is_none_or(|name| it.name == name));
        if modules.clone().next().is_none() {
            let home = jdk.home().display();
            return Err(origin.error(format_args!("the JDK at {home} has no such module")));
        }
        if role != Role::Input || !self.opened.insert(origin.file.clone()) {
            return Ok(());
        }
        for module in modules {
            let mut names: Vec<_> = jdk.classes(module).map(|(name, _)| name).collect();
            names.sort_unstable();
            for name in names.into_iter().filter(|&name| !self.shadowed.contains(name)) {
                if let Some(id) = self.path.table.find(name) {
                    self.path.add_input(id);
                }
            }
        }
        self.path.elements.push(Element { path: origin.file, role, content: Content::Jdk(jdk) });
        Ok(())
    }

    /// Adds a file or folder, then depth first what manifests refer to. Like `java`, this passes
    /// over references to nothing, and to folders whose URLs do not say that they are folders.
    fn add_with_references(&mut self, path: &Path, role: Role) -> Result<(), Error> {
        let canonical = path.canonicalize().map_err(|cause| Origin::file(path).error(cause))?;
        let manifest = self.add_path(path, role)?;
        let mut pending = manifest.references(&canonical);
        pending.reverse();
        while let Some(Reference { path, is_folder }) = pending.pop() {
            if path.metadata().is_ok_and(|found| found.is_dir() == is_folder) {
                match self.add_path(&path, role) {
                    // `java` follows links only in the parts of the class path itself.
                    Ok(manifest) => pending.extend(manifest.references(&path).into_iter().rev()),
                    Err(error) => self.path.problems.push(error.into_warning()),
                }
            }
            self.path.references.push(path);
        }
        Ok(())
    }

    /// Returns its manifest, which is empty if it has none or was added before.
    fn add_path(&mut self, given: &Path, role: Role) -> Result<Manifest, Error> {
        let origin = Origin::file(given);
        let path = given.canonicalize().map_err(|cause| origin.error(cause))?;
        if !self.opened.insert(path.clone()) {
            return Ok(Manifest::default());
        }
        let (mut scan, content) = if path.is_dir() {
            let listing = container::list_folder(given, &mut self.path.problems)?;
            (Scan::folder(&origin, &listing)?, Content::Folder(listing))
        } else {
            let bytes = container::map(&path).map_err(|cause| origin.error(cause))?;
            (Scan::file(&origin, &bytes, self.release)?, Content::File(bytes))
        };
        let manifest = std::mem::take(&mut scan.manifest);
        self.add_element(Element { path, role, content }, scan);
        Ok(manifest)
    }

    fn add_element(&mut self, element: Element, scan: Scan) {
        let is_input = element.role == Role::Input;
        self.path.problems.extend(scan.problems);
        self.path.has_android_classes |= scan.has_android_classes;
        self.path.elements.push(element);
        for (name, definition) in scan.classes {
            let table = &mut self.path.table;
            let id = match table.find(&name).map(|first| &table[first]) {
                None => table.insert(&name, definition),
                // It was asked for, so it is compiled, but every reference finds the JDK's.
                Some(first)
                    if is_input && !first.is_input && self.shadowed.insert(name.clone()) =>
                {
                    table.push(&name, definition)
                }
                Some(_) => continue,
            };
            if is_input {
                self.path.add_input(id);
            }
        }
    }
}
