//! Builds tests, all in one VM that runs `Builder.java`.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use walkdir::WalkDir;

use super::plan::{Build, Plan};
use crate::tools::quick_java;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/openjdk");
const RELEASE: &str = "17";
/// Where Debian's `jtreg7` keeps the libraries that the tests are written for.
const JTREG: &str = "/usr/share/jtreg/lib";
/// The JARs that each kind of run needs.
const FRAMEWORKS: &[(&str, &[&str])] = &[
    ("testng", &["testng", "jcommander", "slf4j-api"]),
    ("junit", &["junit-platform-console-standalone"]),
];
/// The endings of sources, each of which is also the name of its tool in `Builder.java`.
const LANGUAGES: [&str; 3] = ["java", "jasm", "jcod"];

pub(super) struct Builder {
    vm: Mutex<Child>,
    /// The classes of `Wrapper.java`.
    pub(super) wrapper: PathBuf,
}

impl Builder {
    pub(super) fn start(kept: &Path) -> io::Result<Self> {
        let mut java = quick_java();
        java.arg("-cp").arg(jar("asmtools")).arg(format!("{SOURCES}/Builder.java"));
        let vm = Mutex::new(java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let builder = Self { vm, wrapper: kept.join("wrapper") };

        let (log, source) = (kept.join("wrapper.log"), format!("{SOURCES}/Wrapper.java"));
        let jars = join(FRAMEWORKS.iter().flat_map(|framework| framework_jars(framework.0)));
        fs::create_dir_all(&builder.wrapper)?;
        let args = ["-cp".into(), jars, "-d".into(), text(&builder.wrapper), source];
        match builder.call("java", &log, &args)? {
            true => Ok(builder),
            false => Err(io::Error::other(fs::read_to_string(log)?)),
        }
    }

    /// Fills `classes` and `modules` within `folder`, and says whether it could.
    pub(super) fn build(&self, plan: &Plan, folder: &Path) -> io::Result<bool> {
        let (classes, log) = (folder.join("classes"), folder.join("build.log"));
        fs::create_dir_all(&classes)?;
        let mut javac =
            Vec::from_iter(plan.access.iter().filter(|it| !it.contains("-opens")).cloned());
        if javac.iter().any(|option| option == "--enable-preview") {
            javac.extend(["-source".into(), RELEASE.into()]);
        }
        for (library, modules) in plan.module_libraries() {
            let (output, modules) = (text(folder.join("modules")), modules.join(","));
            let args = ["-d", &output, "--module-source-path", &text(library), "-m", &modules];
            if !self.call("java", &log, &args.map(String::from))? {
                return Ok(false);
            }
            javac.extend(["-p".into(), output, format!("--add-modules={modules}")]);
        }
        let sources = source_path(plan);
        let class_path = [classes.clone()].into_iter().chain(jars(plan));
        javac.extend(["-cp".into(), join(class_path), "-sourcepath".into(), join(&sources)]);

        for build in &plan.builds {
            let words = match build {
                Build::Files(words) => words.iter().map(|word| in_folder(plan, word)).collect(),
                Build::Snapshot(stage) => {
                    copy_folder(&classes, &folder.join(format!("classes.{stage}")))?;
                    continue;
                }
                Build::Clean(names) => {
                    names
                        .iter()
                        .for_each(|it| _ = fs::remove_file(class_file(&classes, it, "class")));
                    continue;
                }
                Build::Classes(names) => {
                    let is_built = |name: &str| class_file(&classes, name, "class").exists();
                    let names = names.iter().filter(|name| !is_built(name));
                    Vec::from_iter(names.flat_map(|name| find(&sources, name)).map(text))
                }
            };
            let (files, options): (Vec<_>, Vec<_>) =
                words.into_iter().partition(|word| language(word).is_some());
            // Java may name the classes that are assembled.
            for tool in LANGUAGES.into_iter().rev() {
                let files =
                    Vec::from_iter(files.iter().filter(|it| language(it) == Some(tool)).cloned());
                let options = if tool == "java" { [&javac[..], &options].concat() } else { vec![] };
                let args = [&["-d".into(), text(&classes)], &options[..], &files].concat();
                if !files.is_empty() && !self.call(tool, &log, &args)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn call(&self, tool: &str, log: &Path, args: &[String]) -> io::Result<bool> {
        let (mut vm, mut answer) = (self.vm.lock().unwrap(), String::new());
        let request = format!("{tool}\t{}\t{}\n", log.display(), args.join("\t"));
        vm.stdin.as_mut().expect("it is piped").write_all(request.as_bytes())?;
        BufReader::new(vm.stdout.as_mut().expect("it is piped")).read_line(&mut answer)?;
        answer.trim().parse().map_err(|_| io::Error::other("the builder has ended"))
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        _ = self.vm.get_mut().map(Child::wait);
    }
}

/// The JARs on the test's class path.
pub(super) fn jars(plan: &Plan) -> Vec<PathBuf> {
    let is_used = |kind: &&str| plan.runs.iter().any(|run| run.kind == *kind);
    let frameworks = FRAMEWORKS.iter().map(|framework| framework.0).filter(is_used);
    let own = plan.libraries.iter().filter(|library| library.is_file()).cloned();
    own.chain(frameworks.flat_map(framework_jars)).collect()
}

fn framework_jars(kind: &str) -> impl Iterator<Item = PathBuf> {
    FRAMEWORKS.iter().filter(move |it| it.0 == kind).flat_map(|it| it.1).map(|name| jar(name))
}

fn jar(name: &str) -> PathBuf {
    format!("{JTREG}/{name}.jar").into()
}

/// The test's folder, and those of its libraries that are not modules.
pub(super) fn source_path(plan: &Plan) -> Vec<PathBuf> {
    let has_modules = |library| plan.module_libraries().any(|it| it.0 == library);
    let libraries = plan.libraries.iter().filter(|it| it.is_dir() && !has_modules(*it));
    [plan.test.folder().into()].into_iter().chain(libraries.cloned()).collect()
}

/// The source of a class, or those of `PACKAGE.*`. A test may lie outside its package's folder.
fn find(source_path: &[PathBuf], name: &str) -> Vec<PathBuf> {
    if let Some(package) = name.strip_suffix('*') {
        let folders = source_path.iter().map(|folder| folder.join(package.replace('.', "/")));
        let files = folders.flat_map(fs::read_dir).flatten().flatten().map(|file| file.path());
        return files.filter(|file| language(&text(file)).is_some()).collect();
    }
    let simple = name.rsplit('.').next().unwrap_or(name);
    let places =
        [name, simple].into_iter().flat_map(|it| source_path.iter().map(move |at| (at, it)));
    let files = places.flat_map(|(folder, name)| LANGUAGES.map(|it| class_file(folder, name, it)));
    files.filter(|file| file.exists()).take(1).collect()
}

fn class_file(folder: &Path, name: &str, ending: &str) -> PathBuf {
    folder.join(format!("{}.{ending}", name.replace('.', "/")))
}

fn language(file: &str) -> Option<&'static str> {
    LANGUAGES.into_iter().find(|&ending| Path::new(file).extension() == Some(ending.as_ref()))
}

fn in_folder(plan: &Plan, word: &str) -> String {
    let word =
        word.replace("${test.src}", &text(plan.test.folder())).replace("${jdk.version}", RELEASE);
    if language(&word).is_some() { text(plan.test.folder().join(word)) } else { word }
}

pub(super) fn join(paths: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    text(env::join_paths(paths).expect("no path has a colon"))
}

pub(super) fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string()
}

pub(super) fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).expect("the walk stays within"));
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
