//! Chooses the compiled code for a run. Whatever cannot be had costs a warning, and is interpreted.

use std::ffi::OsStr;
use std::path::Path;

use oatmill_classpath::{Dex, JdkImage, loadable_parts};
use oatmill_compiler::Source;
use oatmill_model::{ClassName, Mutf8};
use oatmill_oat::{OatFile, Role};
use oatmill_runtime::{Android, CompiledCode, Config, Launch, MODULE_PATH, is_nameable};

use super::android::{self, android_libraries};
use super::class_path;
use super::jdk::Installation;
use super::options::ADDED_MODULES;
use super::request::{Request, module_of};
use super::store::{BASE, RunCache, module};
use crate::cache::Code;
use crate::console::say;

/// It is large, and many tools name it only for a window that they seldom open. So `--aot` waits
/// until a program loads a class of it.
const SELDOM_USED: &str = "java.desktop";

/// Adds to the configuration what comes from the cache and from a look at the class path.
pub(super) fn gather(config: &mut Config, request: &Request, jdk: Installation) {
    let mut dex = None;
    match (!request.code.is_excluded).then(|| RunCache::open(jdk, &request.code, config)) {
        None => {}
        Some(Err(failure)) => say(format_args!("warning: everything is interpreted: {failure}")),
        Some(Ok(cache)) => {
            let (compiled, wanted) = (Vec::new(), Vec::new());
            let mut gatherer = Gatherer { request, config, cache, compiled, dex, wanted };
            gatherer.gather();
            if gatherer.cache.is_jdk_replaced() {
                say("warning: everything is interpreted: the JDK has just changed");
            } else {
                let Gatherer { cache, compiled, dex: known, .. } = gatherer;
                (config.compiled, dex) = (compiled, known);
                config.store = Some(Box::new(cache));
            }
        }
    }
    let dex = dex.or_else(|| config.class_path().map(class_path::dex));
    android::configure(config, request.android(dex.unwrap_or_default()), android_libraries());
}

struct Gatherer<'a> {
    request: &'a Request,
    config: &'a Config,
    cache: RunCache,
    compiled: Vec<CompiledCode>,
    /// What the class path has of it, if the cache knows.
    dex: Option<Dex>,
    /// The modules that the program is likely to call, and that are yet to be looked at.
    wanted: Vec<String>,
}

impl Gatherer<'_> {
    /// The runtime asks for any other module that the cache has, once it has a use for it.
    fn gather(&mut self) {
        let (options, config) = (&self.request.code, self.config);
        if options.no_oat || config.launch.target().is_none() {
            self.add_module(BASE);
            self.cache.settled.extend(self.cache.jdk.modules().map(str::to_owned));
            return;
        }
        let jdk_main = if options.aot { self.module_with_main() } else { None };
        let sources = self.class_path(jdk_main.is_some());
        options.oat_files.iter().for_each(|file| self.add_file(file, &sources));
        self.add_module(BASE);
        let is_lacking = !sources.is_empty() && !self.has_class_path();
        if is_lacking && (options.aot || self.cache.has(&sources)) {
            self.add(None, self.cache.get("the class path", &sources));
            self.cache.class_path = Some(sources);
        }
        if options.aot {
            let lists = config.boot_properties.iter().filter(|it| it.0.starts_with(ADDED_MODULES));
            let added = lists.filter_map(|(_, list)| list.to_str()).flat_map(|it| it.split(','));
            added.chain(jdk_main.as_deref()).for_each(|name| self.add_module(name));
            while let Some(name) = self.wanted.pop() {
                if name == SELDOM_USED && !self.cache.has(&module(&name)) {
                    self.cache.promised.insert(name);
                } else {
                    self.add_module(&name);
                }
            }
        }
    }

    /// The part of the JDK in which the program starts, if it does.
    fn module_with_main(&self) -> Option<String> {
        match &self.config.launch {
            Launch::Module(main) | Launch::Source(main) => module_of(main).to_str().map(Into::into),
            Launch::Class(main) => {
                let (image, name) =
                    (JdkImage::open(&self.cache.jdk.home).ok()?, main.to_str()?.replace('.', "/"));
                let name = ClassName(Mutf8(name.as_bytes()));
                let has_main = |module: &&str| matches!(image.class(module, name), Ok(Some(_)));
                self.cache.jdk.modules().find(has_main).map(str::to_owned)
            }
            _ => None,
        }
    }

    fn class_path(&self, starts_in_jdk: bool) -> Vec<Source> {
        // A module's package would hide one of the class path, which the compiler cannot foresee.
        if self.config.boot_properties.contains_key(MODULE_PATH) {
            if self.request.code.aot {
                say("warning: with a module path, only the JDK's modules are compiled");
            }
            return Vec::new();
        }
        let is_meant = |path: &&OsStr| !(starts_in_jdk && (path.is_empty() || *path == "."));
        let Some(path) = self.config.class_path().filter(is_meant) else { return Vec::new() };
        // The JDK's loader passes over a part that it cannot name.
        let is_read = |part: &&Path| {
            is_nameable(part) || self.request.android(class_path::dex(path)) == Android::Loader
        };
        loadable_parts(path).filter(is_read).map(|part| Source::Path(part.into())).collect()
    }

    fn has_class_path(&self) -> bool {
        self.compiled.iter().any(|code| matches!(code, CompiledCode::ClassPath(..)))
    }

    fn add_file(&mut self, file: &Path, class_path: &[Source]) {
        let name = module_in(file);
        let own_sources = name.as_deref().map(module);
        let sources = own_sources.as_ref().map_or(class_path, |sources| sources);
        self.add(name, self.cache.check(file, sources));
    }

    fn add_module(&mut self, name: &str) {
        if self.cache.is_unsettled(name) {
            self.cache.settled.insert(name.to_owned());
            self.add(Some(name.to_owned()), self.cache.get(name, &module(name)));
        }
    }

    /// Takes the code, if there is any, for a module or else for the class path.
    fn add(&mut self, name: Option<String>, code: Option<Code>) {
        let Some(code) = code else { return };
        self.wanted.extend_from_slice(&code.uses);
        self.cache.settled.extend(name.clone());
        match name {
            Some(name) => self.compiled.push(CompiledCode::Module(name, code.file)),
            None => {
                self.dex = Some(code.dex);
                match fault_for_jdk_loader(&code) {
                    Some(cause) if self.request.android(code.dex) != Android::Loader => {
                        say(format_args!("warning: the class path is interpreted: {cause}"));
                    }
                    _ => self.compiled.push(CompiledCode::ClassPath(code.file, code.classes)),
                }
            }
        }
    }
}

/// Why the JDK's loader would not find the classes that were compiled.
fn fault_for_jdk_loader(code: &Code) -> Option<String> {
    if code.needs_android {
        return Some("it has Android's code among the resources of a JAR or a folder".into());
    }
    let unnameable = code.local_paths.iter().find(|path| !is_nameable(path.as_ref()))?;
    Some(format!("the JDK cannot open {unnameable:?} in this locale"))
}

/// The module of the JDK that a file was compiled from, if it was.
fn module_in(file: &Path) -> Option<String> {
    let file = OatFile::open(file).ok()?;
    let input = file.header().inputs.iter().find(|input| input.role == Role::Input)?;
    Some(input.path.to_str()?.strip_prefix("jrt:")?.to_owned())
}
