//! The programs under `tests/runtime`, each of which is a `.java` file and what lies beside it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use libtest_mimic::{Arguments, Failed, Trial};
use oatmill_tests::{ANDROID_CLASSES, dx_jar, output_of};

use crate::release;
use crate::subject::{Outcome, guest_compiler, java};
use crate::way::{Rotation, Way};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/runtime");
const PREPARER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runtime/Prepare.java");
/// The launcher's options that javac needs too, by how they start.
const SHARED_OPTIONS: [&str; 3] = ["--add-exports=", "--add-modules=", "--enable-preview"];

/// The bytecode that a program runs from.
#[derive(Clone, Copy)]
struct Form {
    name: &'static str,
    /// Where `Prepare.java` puts it.
    code: &'static str,
}

const CLASS: Form = Form { name: "class", code: "classes" };
const DEX: Form = Form { name: "dex", code: "classes.dex" };

/// Builds the programs that `arguments` select in `folder`, and gives a trial for each run.
pub(crate) fn trials(arguments: &Arguments, folder: &Path) -> io::Result<Vec<Trial>> {
    let (mut trials, mut requests) = (Vec::new(), Vec::new());
    let mut rotation = Rotation::default();
    for source in sources(Path::new(ROOT))? {
        let program = Arc::new(Program::read(source, folder)?);
        if !program.suits_release {
            continue;
        }
        let first = trials.len();
        let ways = |&form: &Form| {
            let has_twin = form.name != program.forms()[0].name && program.ways.is_empty();
            rotation.next(form.name, has_twin).into_iter().map(move |way| (form, way))
        };
        for (form, way) in program.forms().iter().flat_map(ways).filter(|it| program.takes(it.1)) {
            let (run, program) = (format!("{}-{}", form.name, way.name()), program.clone());
            let name = format!("{}/{run}", program.name);
            trials.push(Trial::test(name, move || program.run(form, way, &run)));
        }
        let is_run = |trial: &Trial| release::has(trial) && !arguments.is_filtered_out(trial);
        if !arguments.list && trials[first..].iter().any(is_run) {
            requests.push(program.request());
        }
    }
    rotation.finish();
    if !requests.is_empty() {
        output_of(
            java()
                .arg(format!("-Dbuilt.in={ANDROID_CLASSES}"))
                .arg("-cp")
                .arg(dx_jar())
                .arg(PREPARER)
                .args(requests),
        );
    }
    Ok(trials)
}

/// A folder with the name of a source beside it holds that test's files, and no further tests.
fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.extension() == Some("java".as_ref()) {
            found.push(path);
        } else if path.is_dir() && !path.with_extension("java").exists() {
            found.extend(sources(&path)?);
        }
    }
    found.sort();
    Ok(found)
}

struct Program {
    source: PathBuf,
    /// Such as `heap/Weak`.
    name: String,
    /// Where it is built.
    folder: PathBuf,
    is_jvm_only: bool,
    is_dex_only: bool,
    suits_release: bool,
    /// The names of its ways, unless it takes all.
    ways: Vec<String>,
    options: Vec<String>,
    expected: OnceLock<Result<Outcome, Failed>>,
}

impl Program {
    fn read(source: PathBuf, folder: &Path) -> io::Result<Self> {
        let text = fs::read_to_string(&source)?;
        let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.is_empty());
        let header: Vec<_> = lines.map_while(|it| Some(it.strip_prefix("//")?.trim())).collect();
        let name = source.strip_prefix(ROOT).unwrap_or(&source).with_extension("");
        let folder = folder.join(&name);
        let release = release::chosen().to_string();
        let words = |mark: String| {
            let lines = header.iter().filter_map(move |line| line.strip_prefix(&mark));
            lines.flat_map(str::split_whitespace)
        };
        let options = words("args:".into()).chain(words(format!("args on {release}:")));
        let has = |mark| header.iter().any(|line| line.starts_with(mark));
        Ok(Self {
            name: name.display().to_string(),
            is_jvm_only: has("jvm-only"),
            is_dex_only: has("dex-only"),
            suits_release: !has("releases:") || words("releases:".into()).any(|it| it == release),
            ways: words("ways:".into()).map(String::from).collect(),
            options: options.map(|it| it.replace("{files}", &folder.to_string_lossy())).collect(),
            folder,
            source,
            expected: OnceLock::new(),
        })
    }

    fn forms(&self) -> &'static [Form] {
        match (self.is_jvm_only, self.is_dex_only) {
            (true, _) => &[CLASS],
            (_, true) => &[DEX],
            _ => &[CLASS, DEX],
        }
    }

    fn takes(&self, way: Way) -> bool {
        self.ways.is_empty() || self.ways.contains(&way.name())
    }

    /// An argument for `Prepare.java`.
    fn request(&self) -> String {
        let (source, folder) = (self.source.display(), self.folder.display());
        let form = if self.is_jvm_only { "jvm" } else { "dex" };
        let is_shared = |option: &&String| SHARED_OPTIONS.iter().any(|it| option.starts_with(it));
        let options = self.options.iter().filter(is_shared).map(|option| format!("{option}\n"));
        let (release, options) = (release::chosen(), options.collect::<String>());
        format!("{source}\n{folder}\n{form}\n-source\n{release}\n{options}")
    }

    fn run(&self, form: Form, way: Way, run: &str) -> Result<(), Failed> {
        let expected = self.expected.get_or_init(|| self.consult_oracle()).clone()?;
        let launcher = way.launcher(self.class_path(form).as_ref(), &self.own_folder(run)?);
        expected.check(&mut self.launch(launcher, form))
    }

    fn consult_oracle(&self) -> Result<Outcome, Failed> {
        if let Ok(errors) = fs::read_to_string(self.folder.join("errors")) {
            return Err(errors.into());
        }
        self.build_library("cc".into());
        let outcome = match fs::read_to_string(self.source.with_extension("expected")) {
            Ok(text) => Ok(Outcome::success(text.replace("\r\n", "\n"))),
            Err(_) => {
                Outcome::of_oracle(self.launch(java(), CLASS).current_dir(self.own_folder("java")?))
            }
        };
        if let Some(compiler) = guest_compiler() {
            self.build_library(compiler);
        }
        outcome
    }

    fn build_library(&self, compiler: OsString) {
        let source = self.source.with_extension("c");
        if source.exists() {
            let mut cc = Command::new(compiler);
            cc.args(["-shared", "-fPIC", "-pthread", "-o"]);
            cc.arg(self.folder.join(format!("lib{}.so", self.main()))).arg(source);
            for headers in ["include", "include/linux"] {
                cc.arg("-I").arg(release::home().join(headers));
            }
            output_of(&mut cc);
        }
    }

    /// Each run has an empty folder of its own to work in.
    fn own_folder(&self, run: &str) -> io::Result<PathBuf> {
        let folder = self.folder.join(format!("run.{run}"));
        fs::create_dir(&folder).map(|()| folder)
    }

    fn class_path(&self, form: Form) -> String {
        if let Some([_, own]) = self.options.array_windows().find(|[option, _]| option == "-cp") {
            return own.clone();
        }
        let files = self.folder.display();
        let mut class_path = format!("{files}/{}", form.code);
        if self.folder.join("resources").exists() {
            class_path += &format!(":{files}/resources");
        }
        class_path
    }

    fn launch(&self, mut launcher: Command, form: Form) -> Command {
        let files = self.folder.display();
        launcher.arg(format!("-Dtest.files={files}")).arg(format!("-Djava.library.path={files}"));
        launcher.args(["-cp", &self.class_path(form)]).args(&self.options).arg(self.main());
        launcher
    }

    fn main(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}
