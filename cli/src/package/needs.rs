//! What a program needs of the JDK: which modules, and code for which classes.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use oatmill_classpath::ClassPath;
use oatmill_model::{ClassName, FieldType, Mutf8};
use oatmill_oat::OatFile;
use oatmill_runtime::{Android, Launch};

use crate::cache::uses;
use crate::console::say;
use crate::failure::Failure;
use crate::run::Program;

/// Small modules that `java.base` finds as services, and whose lack would show only as a missing
/// algorithm or charset.
const ALWAYS: [&str; 6] =
    ["java.base", "jdk.charsets", "jdk.crypto.ec", "jdk.random", "jdk.unsupported", "jdk.zipfs"];
/// Android's classes name this one's.
const FOR_ANDROID: &str = "java.xml";
/// It is large, and without it the classes whose names start so would silently answer in English.
const LOCALE_DATA: &str = "jdk.localedata";
const LOCALISED: [&str; 3] = ["java/text/", "java/time/format/", "java/util/Locale"];
/// The JDK's own list of the classes that most programs load.
const CLASS_LIST: &str = "lib/classlist";
/// Those that name it must expect a runtime with no compiler, which is large.
const TOOL_PROVIDER: &[u8] = b"/ToolProvider";

pub(super) type Classes = BTreeSet<Vec<u8>>;

pub(super) struct Needs {
    /// Without those that they require.
    pub(super) modules: BTreeSet<String>,
    /// The internal names of the classes that are likely to run.
    pub(super) classes: Classes,
}

impl Needs {
    /// `path` has the program's classes as its inputs, and `all` has the JDK's. `code` is the program's.
    pub(super) fn of(
        program: &Program,
        [path, all]: [&ClassPath; 2],
        code: Option<&OatFile>,
        trained: Option<Classes>,
    ) -> Result<Self, Failure> {
        let named = code.into_iter().flat_map(uses::named_outside);
        let named = Classes::from_iter(named.map(|name| name.bytes().to_vec()));
        let mut classes = Classes::from_iter(trained.iter().flatten().chain(&named).cloned());
        let main = match &program.launch {
            Launch::Class(main) => Some(Vec::from_iter(Mutf8::encode(
                main.to_string_lossy().replace('.', "/").encode_utf16(),
            ))),
            _ => None,
        };
        if let Some(main) = main.as_ref().filter(|it| path.find(ClassName(Mutf8(it))).is_none()) {
            let name = ClassName(Mutf8(main)).dotted().to_string();
            return Err(Failure::Job(format!("the class path has no class {name:?}")));
        }
        let names = classes.iter().chain(&main).map(|name| ClassName(Mutf8(name)));
        let mut modules = uses::modules_of(
            names.filter(|it| !it.bytes().ends_with(TOOL_PROVIDER)).chain(declared_types(path)),
            path,
        );
        let named_in =
            classes.iter().filter_map(|name| path.find(ClassName(Mutf8(name)))?.module());
        modules.extend(named_in);

        let jdk = &program.jdk;
        let for_android = (program.android != Android::Absent).then_some(FOR_ANDROID);
        let is_localised =
            |name: &Vec<u8>| LOCALISED.iter().any(|it| name.starts_with(it.as_bytes()));
        let for_locales = named.iter().any(is_localised).then_some(LOCALE_DATA);
        let wanted = Vec::from_iter(ALWAYS.into_iter().chain(for_android).chain(for_locales));
        modules.extend(jdk.modules().filter(|module| wanted.contains(module)));
        for name in &program.modules {
            match jdk.modules().find(|module| module == name) {
                Some(module) => _ = modules.insert(module),
                None if name.starts_with("ALL-") => modules.extend(jdk.modules()),
                None => return Err(Failure::Job(format!("the JDK has no module {name:?}"))),
            }
        }

        // Any class of a tool of the JDK's may run, unless training has shown which do.
        let tool = match &program.launch {
            Launch::Module(_) => program.modules.last().map(|name| &**name),
            _ => main.as_ref().and_then(|main| path.find(ClassName(Mutf8(main)))?.module()),
        };
        let of_tool = all.inputs().filter(|class| trained.is_none() && class.module() == tool);
        classes.extend(of_tool.map(|class| class.name().bytes().to_vec()));
        let listed = fs::read_to_string(jdk.home.join(CLASS_LIST)).unwrap_or_default();
        classes.extend(listed.lines().filter_map(|line| line.split(' ').next()).map(Vec::from));
        Ok(Self { modules: modules.into_iter().map(str::to_owned).collect(), classes })
    }

    /// Those of the classes that each of the JDK's modules has.
    pub(super) fn by_module<'p>(&self, jdk: &'p ClassPath) -> BTreeMap<&'p str, Classes> {
        let mut by_module = BTreeMap::<_, Classes>::new();
        for name in &self.classes {
            if let Some(module) = jdk.find(ClassName(Mutf8(name))).and_then(|it| it.module()) {
                by_module.entry(module).or_default().insert(name.clone());
            }
        }
        by_module
    }
}

/// The classes that loading or reflection may need, though no code names them.
fn declared_types(path: &ClassPath) -> impl Iterator<Item = ClassName<'_>> {
    path.inputs().flat_map(|entry| entry.load()).flat_map(|class| {
        let of_methods = class.methods().flat_map(|it| it.ty().params().chain(it.ty().result()));
        let types = class.fields().map(|field| field.ty()).chain(of_methods);
        types.filter_map(FieldType::class).chain(class.superclass()).chain(class.interfaces())
    })
}

/// Runs the program, and returns the classes of which a method has run. What a run finds hot depends
/// on timing, and so is not used.
pub(super) fn train(
    words: &[OsString],
    args: &[OsString],
    scratch: &Path,
) -> Result<Classes, Failure> {
    let profile = scratch.join("profile");
    let mut run = Command::new("/proc/self/exe");
    run.args(["run", "--no-stored-code", "--save-profile"]).arg(&profile).args(words).args(args);
    let status = super::impersonal(&mut run).stdin(Stdio::null()).status();
    let status =
        status.map_err(|cause| Failure::Job(format!("cannot train the program: {cause}")))?;
    if !status.success() {
        say(format_args!("warning: the training run has ended with {status}"));
    }
    let text =
        fs::read(profile).map_err(|_| Failure::job("the training run has not ended properly"))?;
    let class_of = |line: &[u8]| {
        let start = line.iter().position(|&byte| byte == b'L')? + 1;
        line[start..].split(|&byte| byte == b';').next().map(Vec::from)
    };
    Ok(text.split(|&byte| byte == b'\n').filter_map(class_of).collect())
}
