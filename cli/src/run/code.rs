//! Chooses the compiled code for a run. Whatever cannot be had costs a warning, and is interpreted.

use std::path::Path;

use oatmill_classpath::JdkImage;
use oatmill_compiler::Source;
use oatmill_model::{ClassName, Mutf8};
use oatmill_oat::{OatFile, Role};
use oatmill_runtime::{CompiledCode, Launch, Store};

use super::class_path;
use super::flags::MODULE_PATH;
use super::jdk::Installation;
use super::request::{CLASS_PATH, Request, module_of};
use super::store::{BASE, Shelf, module};
use crate::cache::Code;
use crate::console::say;

/// It is large, and many tools name it only for a window that they seldom open. So `--aot` waits
/// until a program loads a class of it.
const SELDOM_USED: &str = "java.desktop";

/// The parts of the runtime's configuration that come from the cache.
#[derive(Default)]
pub(super) struct Gathered {
    pub(super) compiled: Vec<CompiledCode>,
    pub(super) store: Option<Box<dyn Store>>,
    pub(super) holds_dex: Option<bool>,
}

pub(super) fn gather(request: &Request, launch: &Launch, jdk: Installation) -> Gathered {
    if !request.uses_stored_code() {
        return Gathered::default();
    }
    match Shelf::open(jdk) {
        Ok(shelf) => {
            let mut gatherer =
                Gatherer { request, shelf, found: Gathered::default(), wanted: Vec::new() };
            gatherer.gather(launch);
            if gatherer.shelf.is_jdk_replaced() {
                say("warning: everything is interpreted: the JDK has just changed");
                return Gathered::default();
            }
            Gathered { store: Some(Box::new(gatherer.shelf)), ..gatherer.found }
        }
        Err(failure) => {
            say(format_args!("warning: everything is interpreted: {failure}"));
            Gathered::default()
        }
    }
}

struct Gatherer<'a> {
    request: &'a Request,
    shelf: Shelf,
    found: Gathered,
    /// The modules that the program is likely to call, and that are yet to be looked at.
    wanted: Vec<String>,
}

impl Gatherer<'_> {
    /// The runtime asks for any other module that the cache has, once it has a use for it.
    fn gather(&mut self, launch: &Launch) {
        let request = self.request;
        if request.no_oat || matches!(launch, Launch::Version { .. }) {
            self.add_module(BASE);
            self.shelf.settled.extend(self.shelf.jdk.modules().map(str::to_owned));
            return;
        }
        let jdk_main = if request.aot { self.module_with_main(launch) } else { None };
        let sources = self.class_path(launch, jdk_main.is_some());
        request.oat_files.iter().for_each(|file| self.add_file(file, &sources));
        self.add_module(BASE);
        let is_lacking = !sources.is_empty() && !self.has_class_path();
        if is_lacking && (request.aot || self.shelf.has(&sources)) {
            self.add(None, self.shelf.get("the class path", &sources));
        }
        if request.aot {
            for name in request.added_modules().map(str::to_owned).chain(jdk_main) {
                self.add_module(&name);
            }
            while let Some(name) = self.wanted.pop() {
                if name == SELDOM_USED && !self.shelf.has(&module(&name)) {
                    self.shelf.promised.insert(name);
                } else {
                    self.add_module(&name);
                }
            }
        }
    }

    /// The part of the JDK in which the program starts, if it does.
    fn module_with_main(&self, launch: &Launch) -> Option<String> {
        match launch {
            Launch::Module(main) => Some(module_of(main).to_owned()),
            Launch::Class(main) => {
                let (image, name) =
                    (JdkImage::open(&self.shelf.jdk.home).ok()?, main.replace('.', "/"));
                let name = ClassName(Mutf8(name.as_bytes()));
                let has_main = |module: &&str| matches!(image.class(module, name), Ok(Some(_)));
                self.shelf.jdk.modules().find(has_main).map(str::to_owned)
            }
            _ => None,
        }
    }

    fn class_path(&self, launch: &Launch, starts_in_jdk: bool) -> Vec<Source> {
        let properties = &self.request.properties;
        // A module's package would hide one of the class path, which the compiler cannot foresee.
        if properties.contains_key(MODULE_PATH) {
            if self.request.aot {
                say("warning: with a module path, only the JDK's modules are compiled");
            }
            return Vec::new();
        }
        match properties[CLASS_PATH].as_str() {
            "" if matches!(launch, Launch::Module(_)) => Vec::new(),
            "." if starts_in_jdk => Vec::new(),
            path => class_path::sources(path),
        }
    }

    fn has_class_path(&self) -> bool {
        self.found.compiled.iter().any(|code| matches!(code, CompiledCode::ClassPath(..)))
    }

    fn add_file(&mut self, file: &Path, class_path: &[Source]) {
        let name = module_in(file);
        let own_sources = name.as_deref().map(module);
        let sources = own_sources.as_ref().map_or(class_path, |sources| sources);
        self.add(name, self.shelf.check(file, sources));
    }

    fn add_module(&mut self, name: &str) {
        if self.shelf.is_unsettled(name) {
            self.shelf.settled.insert(name.to_owned());
            self.add(Some(name.to_owned()), self.shelf.get(name, &module(name)));
        }
    }

    /// Takes the code, if there is any, for a module or else for the class path.
    fn add(&mut self, name: Option<String>, code: Option<Code>) {
        let Some(code) = code else { return };
        self.wanted.extend(code.uses);
        self.shelf.settled.extend(name.clone());
        self.found.compiled.push(match name {
            Some(name) => CompiledCode::Module(name, code.file),
            None => {
                self.found.holds_dex = Some(code.holds_dex);
                CompiledCode::ClassPath(code.file, code.classes)
            }
        });
    }
}

/// The module of the JDK that a file was compiled from, if it was.
fn module_in(file: &Path) -> Option<String> {
    let file = OatFile::open(file).ok()?;
    let input = file.header().inputs.iter().find(|input| input.role == Role::Input)?;
    Some(input.path.to_str()?.strip_prefix("jrt:")?.to_owned())
}
