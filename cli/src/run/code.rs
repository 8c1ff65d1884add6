//! Chooses the compiled code for a run. Whatever cannot be had costs a warning, and is interpreted.

use std::collections::BTreeSet;
use std::path::Path;

use oatmill_classpath::JdkImage;
use oatmill_compiler::{Cpu, Isa, Options, Source, Target};
use oatmill_model::{ClassName, Mutf8};
use oatmill_oat::{OatFile, Role};
use oatmill_runtime::{CompiledCode, Launch};

use super::class_path;
use super::flags::MODULE_PATH;
use super::jdk::Installation;
use super::request::{CLASS_PATH, Request, module_of};
use crate::cache::{Cache, Code, Key};
use crate::console::say;
use crate::failure::Failure;

const BASE: &str = "java.base";

pub(super) fn gather(request: &Request, launch: &Launch, jdk: &Installation) -> Vec<CompiledCode> {
    if request.interprets {
        return Vec::new();
    }
    let gathered = Gatherer::new(request, jdk).map(|gatherer| gatherer.gather(launch));
    gathered.unwrap_or_else(|failure| {
        say(format_args!("warning: everything is interpreted: {failure}"));
        Vec::new()
    })
}

struct Gatherer<'a> {
    request: &'a Request,
    jdk: &'a Installation,
    cache: Cache,
    target: Target,
    options: Options,
    found: Vec<CompiledCode>,
    /// The modules that the program is likely to call, and that are yet to be looked at.
    wanted: Vec<String>,
    /// The modules that have been looked at.
    settled: BTreeSet<String>,
}

impl<'a> Gatherer<'a> {
    fn new(request: &'a Request, jdk: &'a Installation) -> Result<Self, Failure> {
        let isa = Isa::host().ok_or_else(|| Failure::job("this machine is no target"))?;
        Ok(Self {
            request,
            jdk,
            cache: Cache::open(isa)?,
            target: Target::new(isa, Cpu::Native).map_err(Failure::job)?,
            options: Options::default(),
            found: Vec::new(),
            wanted: Vec::new(),
            settled: BTreeSet::new(),
        })
    }

    fn gather(mut self, launch: &Launch) -> Vec<CompiledCode> {
        let request = self.request;
        if request.no_oat || matches!(launch, Launch::Version { .. }) {
            self.add_module(BASE, true);
            return self.found;
        }
        let jdk_main = if request.aot { self.module_with_main(launch) } else { None };
        let sources = self.class_path(launch, jdk_main.is_some());
        request.oat_files.iter().for_each(|file| self.add_file(file, &sources));
        self.add_module(BASE, true);
        if !sources.is_empty() && !self.has_class_path() {
            self.add_cached(None, &sources, request.aot);
        }
        if request.aot {
            self.wanted.extend(request.added_modules().map(str::to_owned).chain(jdk_main));
            while let Some(module) = self.wanted.pop() {
                self.add_module(&module, true);
            }
        }
        for name in self.cache.short_names().collect::<Vec<_>>() {
            self.add_module(&name, false);
        }
        self.found
    }

    /// The part of the JDK in which the program starts, if it does.
    fn module_with_main(&self, launch: &Launch) -> Option<String> {
        match launch {
            Launch::Module(main) => Some(module_of(main).to_owned()),
            Launch::Class(main) => {
                let (image, name) = (JdkImage::open(&self.jdk.home).ok()?, main.replace('.', "/"));
                let name = ClassName(Mutf8(name.as_bytes()));
                let has_main = |module: &&str| matches!(image.class(module, name), Ok(Some(_)));
                self.jdk.modules().find(has_main).map(str::to_owned)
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
        self.found.iter().any(|code| matches!(code, CompiledCode::ClassPath(_)))
    }

    fn add_file(&mut self, file: &Path, class_path: &[Source]) {
        let module = module_in(file);
        let own_sources = module.clone().map(|name| [Source::Module(name)]);
        let key = self.key(own_sources.as_ref().map_or(class_path, |sources| sources));
        match self.cache.check(file, &key, &self.target) {
            Ok(code) => self.add(module, code),
            Err(cause) => say(format_args!("warning: {file:?} is not used: {cause}")),
        }
    }

    fn add_module(&mut self, name: &str, is_needed: bool) {
        if (name == BASE || self.jdk.modules().any(|module| module == name))
            && self.settled.insert(name.to_owned())
        {
            self.add_cached(Some(name), &[Source::Module(name.to_owned())], is_needed);
        }
    }

    /// What is not needed is still used if the cache has it, and rebuilt if that is stale.
    fn add_cached(&mut self, module: Option<&str>, sources: &[Source], is_needed: bool) {
        let key = self.key(sources);
        if is_needed || self.cache.path(&key, &self.target).exists() {
            let what = module.unwrap_or("the class path");
            match self.cache.get(&key, &self.target) {
                Ok(code) => self.add(module.map(str::to_owned), code),
                Err(failure) => say(format_args!("warning: {what} is interpreted: {failure}")),
            }
        }
    }

    fn add(&mut self, module: Option<String>, code: Code) {
        self.wanted.extend(code.uses);
        self.settled.extend(module.clone());
        self.found.push(match module {
            Some(name) => CompiledCode::Module(name, code.file),
            None => CompiledCode::ClassPath(code.file),
        });
    }

    fn key<'k>(&'k self, inputs: &'k [Source]) -> Key<'k> {
        Key { jdk: Some(&self.jdk.home), inputs, libraries: &[], options: &self.options }
    }
}

/// The module of the JDK that a file was compiled from, if it was.
fn module_in(file: &Path) -> Option<String> {
    let file = OatFile::open(file).ok()?;
    let input = file.header().inputs.iter().find(|input| input.role == Role::Input)?;
    Some(input.path.to_str()?.strip_prefix("jrt:")?.to_owned())
}
