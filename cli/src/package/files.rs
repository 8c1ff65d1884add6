//! Makes and lists the files that a package holds.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use oatmill_classpath::{ClassPath, Fingerprints, Jdk, Role, files_in_archive};
use oatmill_compiler::{Cpu, Job, Options, Output, Source, Target};
use oatmill_oat::OatFile;
use oatmill_runtime::{ANDROID_LIBRARIES, Android, Bundle, Launch};

use super::class_path::Part;
use super::draft::{Draft, Entry, cannot_write};
use super::jlink;
use super::layout::{self, Contents};
use super::needs::{Classes, Needs};
use crate::compile::host_isa;
use crate::console::Console;
use crate::failure::Failure;
use crate::files::with_folder;
use crate::run::{Installation, Program, android_libraries};

const LICENCE: &[u8] = include_bytes!("../../LICENSE");
/// Where an APK has its libraries for this machine.
const APK_LIBRARIES: &str =
    if cfg!(target_arch = "aarch64") { "lib/arm64-v8a" } else { "lib/x86_64" };

pub(super) struct Gathered {
    pub(super) files: Vec<Entry>,
    pub(super) contents: Contents,
    /// Those of the JDK that it has.
    pub(super) modules: Vec<String>,
}

/// `trained` are the classes that any training run has used.
pub(super) fn gather(
    program: &Program,
    draft: &Draft,
    trained: Option<Classes>,
) -> Result<Gathered, Failure> {
    let Program { jdk, class_path: sources, android, .. } = program;
    let open = |sources| ClassPath::open(Some(Jdk::open(&jdk.home)?), sources, &[]);
    let path = open(sources).map_err(Failure::job)?;
    let all = open(&[Source::AllModules]).map_err(Failure::job)?;
    if path.elements().iter().any(|element| element.path == draft.output) {
        return Err(cannot_write(&draft.output)(io::Error::other("it is on the class path")));
    }
    let mut gatherer = Gatherer { program, draft, files: Vec::new() };
    let has_classes = path.inputs().len() > 0;
    let code = has_classes.then(|| gatherer.compile(None, &jdk.home, sources, None)).transpose()?;
    if *android != Android::Loader && path.has_android_classes() {
        // The JDK's loader would not find the classes that were compiled.
        gatherer.files.clear();
    }
    let needs = Needs::of(program, [&path, &all], code.as_ref(), trained)?;
    let modules = gatherer.add_jdk(&needs, &all)?;
    let parts = gatherer.add_class_path(&path)?;
    gatherer.add_android_libraries(&needs);
    let notice = format!("{}/oatmill/LICENSE", layout::NOTICES);
    for (name, text) in
        [(notice, LICENCE), (Bundle::OMITTED.into(), &omitted(&path, &all, &modules))]
    {
        gatherer.add_bytes(name, text).map_err(cannot_write(&draft.output))?;
    }
    path.check_unchanged().map_err(Failure::job)?;
    Ok(Gathered { files: gatherer.files, contents: contents(program, &parts, &path), modules })
}

struct Gatherer<'a> {
    program: &'a Program,
    draft: &'a Draft,
    files: Vec<Entry>,
}

impl Gatherer<'_> {
    fn add_bytes(&mut self, name: String, bytes: &[u8]) -> io::Result<()> {
        let path = self.draft.scratch().join(format!("file-{}", self.files.len()));
        fs::write(&path, bytes).map(|()| self.files.push((name, path)))
    }

    /// Adds the code of a module or else of the class path, for any processor of this kind.
    fn compile(
        &mut self,
        module: Option<&str>,
        jdk: &Path,
        sources: &[Source],
        classes: Option<Classes>,
    ) -> Result<OatFile, Failure> {
        let mut options = Options::default();
        options.classes = classes.map(Into::into);
        let target = Target::new(host_isa()?, Cpu::Baseline).map_err(Failure::job)?;
        let path = with_folder(self.draft.scratch().join(layout::code(module)))?;
        let outputs = [Output { target, path: path.clone() }];
        Job::new(options, Some(jdk))?.run(sources, &[], &outputs, &mut Console::new())?;
        let file = OatFile::open(&path).map_err(Failure::job)?;
        self.files.push((layout::code(module), path));
        Ok(file)
    }

    /// Adds the modules with their code, and returns their names. `all` has the whole JDK.
    fn add_jdk(&mut self, needs: &Needs, all: &ClassPath) -> Result<Vec<String>, Failure> {
        let (home, by_module) = (self.draft.scratch().join(layout::JDK), needs.by_module(all));
        // The boot loader expands a class in no time, but the JDK's own loaders do not.
        let plain = by_module.iter().filter(|it| *it.0 != "java.base").flat_map(|it| it.1);
        let plain = plain.filter_map(|name| str::from_utf8(name).ok());
        let linked = jlink::link(&self.program.jdk.home, &needs.modules, plain, &home);
        let linked =
            linked.map_err(|cause| Failure::Job(format!("the JDK's jlink has failed: {cause}")))?;
        let in_folder = |(name, path)| (format!("{}/{name}", layout::JDK), path);
        self.files.extend(linked.into_iter().map(in_folder));

        let modules = Vec::from_iter(Installation::find(Some(&home))?.modules().map(str::to_owned));
        for (module, classes) in by_module {
            if modules.iter().any(|own| own == module) {
                self.compile(Some(module), &home, &[Source::Module(module.into())], Some(classes))?;
            }
        }
        Ok(modules)
    }

    /// Returns the paths that its parts will seem to have.
    fn add_class_path(&mut self, path: &ClassPath) -> Result<Vec<String>, Failure> {
        let inputs = path.elements().iter().filter(|element| element.role == Role::Input);
        let add = |(number, path): (_, &PathBuf)| {
            let unreadable = |cause| Failure::Job(format!("cannot package {path:?}: {cause}"));
            self.add_part(number, path).map_err(unreadable)
        };
        inputs.map(|input| &input.path).enumerate().map(add).collect()
    }

    fn add_part(&mut self, number: usize, path: &Path) -> io::Result<String> {
        let (android, scratch) = (self.program.android, self.draft.scratch());
        let part = Part::new(number, path, android, &[&self.draft.output, scratch], scratch)?;
        self.files.extend(part.files);
        if android == Android::Loader && path.is_file() {
            for (name, bytes) in files_in_archive(path, APK_LIBRARIES)? {
                let name = format!("{}/{name}", layout::APP_LIBRARIES);
                if self.files.iter().all(|(earlier, _)| *earlier != name) {
                    self.add_bytes(name, &bytes)?;
                }
            }
        }
        Ok(format!("{}/{}", Bundle::ROOT, part.name))
    }

    /// Those that are installed, and that the program may use.
    fn add_android_libraries(&mut self, needs: &Needs) {
        let is_used = |start: &str| needs.classes.iter().any(|it| it.starts_with(start.as_bytes()));
        let [small @ .., large] = &ANDROID_LIBRARIES;
        for library in small.iter().chain(is_used("org/bouncycastle/").then_some(large)) {
            let path = android_libraries().join(library.jar);
            if self.program.android != Android::Absent && path.exists() {
                self.files.push((format!("{}/{}", layout::ANDROID, library.jar), path));
            }
        }
    }
}

fn contents(program: &Program, parts: &[String], path: &ClassPath) -> Contents {
    let mut words = program.options.clone();
    match &program.launch {
        Launch::Jar(_) => words.extend(["-jar".into(), (&parts[0]).into()]),
        Launch::Module(main) => words.extend(["-m".into(), main.clone()]),
        other => words.extend(other.target().map(OsString::from)),
    }
    let class_path = match parts {
        // An empty one would mean the current folder.
        [] => format!("{}/{}", Bundle::ROOT, layout::CLASS_PATH).into(),
        _ => parts.join(":").into(),
    };
    Contents {
        words,
        class_path,
        dex: program.dex,
        classes: Fingerprints::of(path),
        is_draft: true,
    }
}

/// The text of [`Bundle::OMITTED`]. A package that the program has for itself is not among them.
fn omitted(path: &ClassPath, all: &ClassPath, modules: &[String]) -> Vec<u8> {
    fn package(name: &[u8]) -> &[u8] {
        &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
    }
    let own = BTreeSet::from_iter(path.inputs().map(|class| package(class.name().bytes())));
    let rows =
        all.inputs().filter_map(|class| Some((package(class.name().bytes()), class.module()?)));
    let rows = rows.filter(|(package, module)| {
        !own.contains(package) && !modules.iter().any(|it| it == module)
    });
    let line =
        |(package, module): (&[u8], &str)| [package, b" ", module.as_bytes(), b"\n"].concat();
    BTreeSet::from_iter(rows).into_iter().flat_map(line).collect()
}
