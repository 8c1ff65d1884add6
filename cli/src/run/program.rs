//! The program that a command line of `oatmill package` names, and the options to build in.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use oatmill_classpath::{Dex, is_loadable_part, parts_of};
use oatmill_compiler::Source;
use oatmill_runtime::{Android, BOOT_APPEND, Launch, MODULE_PATH, PATCHES, UPGRADE_PATH};

use super::options::{self, ADDED_MODULES, ForLauncher, ForVm, Meaning};
use super::request::{Dialect, Request, module_of};
use super::{Installation, check, class_path};
use crate::failure::Failure;

const USAGE: &str = "name -jar FILE, -cp PATH MAIN or -m MODULE; see oatmill package --help";

pub(crate) struct Program {
    pub(crate) jdk: Installation,
    /// The words that say neither what to run nor where it is.
    pub(crate) options: Vec<OsString>,
    pub(crate) launch: Launch,
    pub(crate) class_path: Vec<Source>,
    pub(crate) dex: Dex,
    pub(crate) android: Android,
    /// Those of `--add-modules` and of `-m`.
    pub(crate) modules: Vec<String>,
}

impl Program {
    /// Reads words as `oatmill run` would, but they end with the program's name.
    pub(crate) fn parse(words: Vec<OsString>) -> Result<Self, Failure> {
        let (options, has_class_path) = built_in(&words)?;
        let (mut request, goal) = Request::parse(words, Dialect::Tool)?;
        let jdk = Installation::find(request.jdk.as_deref())?;
        let config = request.finish(goal, &jdk)?;
        check(&config, &request)?;
        if let Some(word) = config.args.first() {
            return Err(Failure::Usage(format!(
                "put `--` before {word:?} to train the program with it"
            )));
        }
        let lists = config.boot_properties.iter().filter(|it| it.0.starts_with(ADDED_MODULES));
        let names = lists.flat_map(|(_, list)| list.as_bytes().split(|&byte| byte == b','));
        let mut modules = Vec::from_iter(names.map(OsStr::from_bytes));
        match &config.launch {
            Launch::Module(main) => modules.push(module_of(main)),
            Launch::Class(_) | Launch::Jar(_) => {}
            _ => return Err(Failure::usage(USAGE)),
        }
        let modules = modules.into_iter().map(|it| it.to_string_lossy().into()).collect();
        // Without a class path `java` takes the current folder, which nobody means to ship.
        let path = config.class_path().filter(|_| has_class_path);
        let parts = Vec::from_iter(path.into_iter().flat_map(parts_of).map(PathBuf::from));
        if let Some(part) = parts.iter().find(|part| !is_loadable_part(part)) {
            return Err(Failure::Job(format!("{part:?} is no folder, archive or DEX file")));
        }
        let dex = path.map(class_path::dex).unwrap_or_default();
        let (class_path, android) =
            (parts.into_iter().map(Source::Path).collect(), request.android(dex));
        Ok(Self { jdk, options, launch: config.launch, class_path, dex, android, modules })
    }
}

/// The options that a package keeps, and whether any of the others gives a class path.
fn built_in(words: &[OsString]) -> Result<(Vec<OsString>, bool), Failure> {
    use ForLauncher::*;
    let (mut kept, mut has_class_path, mut words) = (Vec::new(), false, words.iter());
    while let Some((word, found)) = words.next().and_then(|it| Some((it, options::find(it)?))) {
        let value = if found.value.is_none() { words.next() } else { None };
        match found.meaning {
            Meaning::Launcher(ClassPath | Jar) => has_class_path = true,
            Meaning::Launcher(Jdk | Module | Aot | NoLearn) => {}
            Meaning::Launcher(Oat | OptionsFile | Source)
            | Meaning::Vm(
                ForVm::Agent
                | ForVm::Sets(MODULE_PATH | UPGRADE_PATH)
                | ForVm::Adds(PATCHES)
                | ForVm::Appends(BOOT_APPEND),
            ) => {
                return Err(Failure::Usage(format!(
                    "{word:?} names files that a package cannot hold"
                )));
            }
            _ => kept.extend([word].into_iter().chain(value).cloned()),
        }
    }
    Ok((kept, has_class_path))
}
