//! Real tools at work, which the tests compare with `java` and the benchmark times beside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use oatmill_classpath::{ClassPath, Source};
use walkdir::{DirEntry, WalkDir};

use crate::tools::{apps, dx_jar, fetched, output_of, quick_java};

const OWN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/workloads");
const BENCHMARK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmark");
const UNITS: usize = 120;
const UNITS_IN_A_PACKAGE: usize = 10;

/// A tool and its job.
#[derive(Debug)]
pub struct Workload {
    /// What a test and a row of the benchmark are called.
    pub name: &'static str,
    /// The launcher's arguments for each process in turn. See [`Inputs::arguments`].
    pub steps: &'static [&'static str],
    /// The same job for `java`, which differs if the tool is in DEX.
    pub java_steps: &'static [&'static str],
}

const RHINO: &[&str] =
    &["-cp {jars}/js.jar org.mozilla.javascript.tools.shell.Main -opt 9 {own}/script.js"];
const BAKSMALI: &[&str] =
    &["-cp {jars}/baksmali.jar org.jf.baksmali.Main d -o out {apps}/tests/a2dp.Vol_137.apk"];

/// Each runs in an empty folder. Its result is what it prints, and what it writes under `out`.
pub static WORKLOADS: [Workload; 12] = [
    Workload::new("javac", &["-m jdk.compiler/com.sun.tools.javac.Main -d out @{tree}/files"]),
    Workload::new(
        "ecj",
        &["-cp {jars}/ecj.jar org.eclipse.jdt.internal.compiler.batch.Main \
                            -11 -proc:none -nowarn -d out {tree}"],
    ),
    Workload::new("rhino-interpreting", &["-jar {jars}/js.jar -opt -1 {own}/script.js"]),
    Workload::new("rhino-compiling", RHINO),
    Workload::new("clojure", &["-cp {jars}/clojure.jar clojure.main {own}/script.clj"]),
    Workload::new(
        "h2",
        &[
            "-cp {jars}/h2.jar org.h2.tools.RunScript -url jdbc:h2:./shop -script {own}/create.sql",
            "-cp {jars}/h2.jar org.h2.tools.RunScript -url jdbc:h2:./shop -script {own}/query.sql \
         -showResults",
        ],
    ),
    Workload::new("baksmali", BAKSMALI),
    Workload::new("junit", &["-cp {drivers}:{jars}/junit4.jar Suite"]),
    Workload::new("http-server", &["-cp {drivers} Http jdk 400"]),
    Workload {
        name: "rhino-from-dex",
        steps: &["-cp {js.dex} org.mozilla.javascript.tools.shell.Main -opt 9 {own}/script.js"],
        java_steps: RHINO,
    },
    Workload {
        name: "baksmali-from-dex",
        steps: &["-cp {baksmali.dex} org.jf.baksmali.Main d -o out {apps}/tests/a2dp.Vol_137.apk"],
        java_steps: BAKSMALI,
    },
    Workload {
        name: "okhttp-from-dex",
        steps: &["-cp {drivers}:{apps}/tests/okhttp.d8.039.dex:{jars}/okio.jar:{kotlin} \
                  Http okhttp 40"],
        java_steps: &["-cp {drivers} Http jdk 40"],
    },
];

impl Workload {
    const fn new(name: &'static str, steps: &'static [&'static str]) -> Self {
        Self { name, steps, java_steps: steps }
    }
}

/// What a `{name}` in a step stands for, and how to make it in a folder that is given.
type Input = (&'static str, fn(&Path) -> PathBuf);

const INPUTS: [Input; 13] = [
    ("{own}", |_| OWN.into()),
    ("{jars}", |_| JARS.into()),
    ("{apps}", |_| apps()),
    ("{kotlin}", |_| fetched("kotlin-stdlib.jar")),
    ("{tree}", generate_tree),
    ("{drivers}", compile_drivers),
    ("{benchmark}", |_| BENCHMARK.into()),
    ("{small}", |folder| compile_benchmark(folder, "small")),
    ("{long}", |folder| compile_benchmark(folder, "long")),
    ("{steady}", |folder| compile_benchmark(folder, "steady")),
    ("{probes}", |folder| compile_benchmark(folder, "probes")),
    ("{js.dex}", |folder| dex(folder, "js")),
    ("{baksmali.dex}", |folder| dex(folder, "baksmali")),
];

const JARS: &str = "/usr/share/java";

/// The files that workloads read, each of which is made when it is first named.
#[derive(Debug)]
pub struct Inputs {
    folder: PathBuf,
    made: [OnceLock<PathBuf>; INPUTS.len()],
}

impl Inputs {
    /// They are to lie in this folder.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, made: Default::default() }
    }

    /// Splits a step at its spaces, and puts a path in place of each `{name}`.
    pub fn arguments(&self, step: &str) -> Vec<String> {
        let fill = |word: &str| {
            let named = INPUTS.iter().zip(&self.made).filter(|((name, _), _)| word.contains(name));
            named.fold(word.to_owned(), |word, ((name, make), made)| {
                let path = made.get_or_init(|| {
                    let folder = self.folder.join(name.trim_matches(['{', '}']));
                    fs::create_dir_all(&folder).expect("the folder can be made");
                    make(&folder)
                });
                word.replace(name, &path.to_string_lossy())
            })
        };
        step.split_whitespace().map(fill).collect()
    }
}

/// The files under `out` in the folder in which a workload ran, by their paths there.
pub fn files_written(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = WalkDir::new(folder.join("out")).into_iter().flatten();
    let read = |file: DirEntry| {
        let name = file.path().strip_prefix(folder).ok()?.to_owned();
        Some((name, fs::read(file.path()).ok()?))
    };
    files.filter_map(read).collect()
}

/// Writes sources, and a file `files` that lists them.
fn generate_tree(folder: &Path) -> PathBuf {
    let template = include_str!("../workloads/Unit.java.template");
    let mut list = String::new();
    for this in 0..UNITS {
        let next = (this + 1) % UNITS;
        let [part, next_part] = [this, next].map(|unit| unit / UNITS_IN_A_PACKAGE);
        let marks = [("@NEXT_PART", next_part), ("@NEXT", next), ("@PART", part), ("@THIS", this)];
        let fill =
            |text: String, (mark, number): &(&str, usize)| text.replace(mark, &number.to_string());
        let package = folder.join(format!("tree/part{part}"));
        let file = package.join(format!("Unit{this}.java"));
        fs::create_dir_all(package).expect("the folder can be made");
        fs::write(&file, marks.iter().fold(template.to_owned(), fill)).expect("it can be written");
        list += &format!("{file:?}\n");
    }
    fs::write(folder.join("files"), list).expect("it can be written");
    folder.to_owned()
}

fn compile_drivers(folder: &Path) -> PathBuf {
    let mut javac = Command::new("javac");
    javac.args(["-cp", &format!("{JARS}/junit4.jar"), "-d"]).arg(folder);
    output_of(javac.args(["Http.java", "Suite.java"]).current_dir(OWN));
    folder.to_owned()
}

fn compile_benchmark(folder: &Path, part: &str) -> PathBuf {
    let files = WalkDir::new(Path::new(BENCHMARK).join(part)).into_iter().flatten();
    let sources =
        files.map(DirEntry::into_path).filter(|file| file.extension() == Some("java".as_ref()));
    output_of(Command::new("javac").arg("-d").arg(folder).args(sources));
    folder.to_owned()
}

/// A class path of DEX archives, for a JAR and for all that its manifest refers to.
fn dex(folder: &Path, name: &str) -> PathBuf {
    let jar = [Source::Path(format!("{JARS}/{name}.jar").into())];
    let class_path = ClassPath::open(None, &jar, &[]).expect("the JAR is installed");
    let parts = class_path.elements().iter().enumerate().map(|(index, element)| {
        let output = folder.join(format!("{index}.apk"));
        let mut dx = quick_java();
        dx.arg("-jar").arg(dx_jar());
        dx.args(["--dex", "--min-sdk-version=26"]).arg(format!("--output={}", output.display()));
        output_of(dx.arg(&element.path));
        output
    });
    std::env::join_paths(parts).expect("no path has a colon").into()
}
