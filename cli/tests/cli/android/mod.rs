//! The classes that are built in for DEX programs. `tests/runtime/dalvik` has the rest of their tests.

mod apps;
mod profiles;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use oatmill_classpath::{ClassPath, JarWriter, Source};
use oatmill_tests::{ANDROID_CLASSES, apps, compile_sources, dx_jar, output_of};
use walkdir::WalkDir;

use crate::sandbox::{Run, Sandbox, own_file};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/java");

fn files_under(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let all =
        WalkDir::new(folder).sort_by_file_name().into_iter().map(|it| it.unwrap().into_path());
    all.filter(|path| path.extension().is_some_and(|own| own == ending)).collect()
}

impl Sandbox {
    /// Compiles a file under `cli/tests/cli` into the folder `classes`.
    fn javac(&self, source: &str, class_path: &str) {
        let mut javac = Command::new("javac");
        javac.args([
            "-J-XX:TieredStopAtLevel=1",
            "--release",
            "8",
            "-encoding",
            "UTF-8",
            "-proc:none",
        ]);
        javac.args(["-d", "classes", "-cp", class_path]).arg(own_file(source));
        output_of(javac.current_dir(self.path(".")));
    }

    /// The same, and makes `classes.dex` of that.
    fn dex(&self, source: &str) {
        self.javac(source, ANDROID_CLASSES);
        let mut dx = Command::new("java");
        dx.arg("-cp").arg(dx_jar()).args(["com.android.dx.command.Main", "--dex"]);
        dx.args(["--min-sdk-version=26", "--output=classes.dex", "classes"]);
        output_of(dx.current_dir(self.path(".")));
    }

    /// The same, and makes `app.apk` of that, an asset and two libraries.
    pub(crate) fn apk(&self, source: &str) {
        self.dex(source);
        let mut gcc = Command::new("gcc");
        gcc.args(["-shared", "-fPIC", "-o"]).arg(self.path("a.so"));
        output_of(gcc.arg(own_file("android/shipped.c")));
        let abi = if cfg!(target_arch = "x86_64") { "x86_64" } else { "arm64-v8a" };
        let files = [
            ("classes.dex", &*self.read("classes.dex")),
            ("assets/words/first.txt", "héllo".as_bytes()),
            (&format!("lib/{abi}/libshipped.so"), &self.read("a.so")),
            ("lib/armeabi/libforeign.so", b""),
        ];
        self.zip("app.apk", &files);
    }

    /// Writes an archive of these files.
    fn zip(&self, name: &str, files: &[(&str, &[u8])]) {
        let mut zip = JarWriter::new(Vec::new());
        files.iter().for_each(|(name, bytes)| zip.add(name, bytes).unwrap());
        self.write(name, zip.finish().unwrap());
    }
}

#[test]
fn the_jar_matches_its_sources() {
    let (sandbox, (jar, libraries)) = (Sandbox::new(), ANDROID_CLASSES.split_once(':').unwrap());
    let mut javac = Command::new("javac");
    // Concatenation through invokedynamic would slow every DEX program's start.
    javac.args(["--release", "17", "-Xlint:all", "-Werror", "-XDstringConcat=inline"]);
    javac.args(["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-cp", libraries, "-d"]);
    let folder = sandbox.path("classes");
    output_of(javac.arg(&folder).args(files_under(SOURCES.as_ref(), "java")));
    if env::var_os("OATMILL_BLESS").is_some_and(|value| value == "1") {
        let mut pack = Command::new("jar");
        pack.args(["--create", "--no-manifest", "--date=2020-01-01T00:00:00Z", "--file", jar]);
        let names = files_under(&folder, "class").into_iter();
        output_of(
            pack.args(names.map(|it| it.strip_prefix(&folder).unwrap().to_owned()))
                .current_dir(&folder),
        );
    }
    let classes = |path: &Path| {
        let path = ClassPath::open(None, &[Source::Path(path.into())], &[]).unwrap();
        BTreeMap::from_iter(
            path.inputs().map(|it| (it.name().to_string(), it.load().unwrap().digest())),
        )
    };
    assert!(
        classes(jar.as_ref()) == classes(&folder),
        "it is stale; run again with OATMILL_BLESS=1"
    );
}

#[test]
fn an_apk_has_its_text_its_assets_and_its_libraries_in_any_locale() {
    let sandbox = Sandbox::new();
    sandbox.apk("android/Shipped.java");
    let expected = |runs| {
        // The digest is that of `printf héllo | md5sum`.
        format!(
            "héllo héllo be50e8478cf24ff3595bc7307fb91b50
[first.txt] 42 no foreign
run {runs}
"
        )
    };
    for (runs, locale) in [(1, "C"), (2, "C.UTF-8")] {
        let mut run = sandbox.launcher("-Dandroid.data.dir=data -cp app.apk Shipped héllo");
        assert_eq!(Run::of(run.env("LC_ALL", locale), 0).stdout, expected(runs));
    }
    let mut run = sandbox.launcher("-cp app.apk Shipped");
    Run::of(run.env("OATMILL_ANDROID_JARS", "absent"), 1).says("install libandroid-json-java");
}

#[test]
fn a_dex_class_is_refused_or_fails_where_it_does_on_art() {
    let sandbox = Sandbox::new();
    sandbox.javac("android/Skewed.java", ".");
    let sources =
        ["Sealed", "Orphan", "Smuggler"].map(|it| own_file(&format!("android/{it}.smali")));
    let made = compile_sources(&sources, &sandbox.path(".")).into_iter().map(Result::unwrap);
    let path = env::join_paths(made.chain(["classes".into()])).unwrap().into_string().unwrap();
    for way in ["-Xint", "--aot", "-Xjitthreshold:0"] {
        assert_eq!(
            sandbox.launch(&format!("{way} -cp {path} Skewed"), 0).stdout,
            "Sealed.run: VerifyError
Orphan.run: ClassNotFoundException
\
             Smuggler.run: 7
Smuggler.passNull: 1
Smuggler.passObject: NoClassDefFoundError
\
             Smuggler.catchPassing: 2
Smuggler.storeObject: NoClassDefFoundError
\
             Smuggler.callAbsentSuper: NoSuchMethodError
Smuggler.callOwnAsSuper: NoSuchMethodError
\
             Smuggler.readPrivate: IllegalAccessError
\
             a field: 0
all methods: NoClassDefFoundError
all fields: NoClassDefFoundError
",
            "{way}"
        );
    }
}

#[test]
fn the_log_goes_to_standard_error() {
    let sandbox = Sandbox::new();
    sandbox.javac("android/Logs.java", ANDROID_CLASSES);
    let run = sandbox.launch(
        "-Xint --android -Dlog.tag.loud=VERBOSE -Dlog.tag.mute=SUPPRESS -cp classes Logs",
        0,
    );
    assert_eq!(run.stdout, "false true true false\n");
    assert_eq!(
        run.stderr,
        "V/tag: one\nD/tag: two\nI/tag: three\nI/tag: lines\nW/tag: java.lang.Error: bare\n\
         E/tag: four\nE/tag: java.lang.Error: bare\nE/tag: offline\nA/: five\n"
    );
}

#[test]
fn a_class_path_with_dex_fails_clearly() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.dex", b"dex\n035\0");
    sandbox.launch("-Xint -cp cut.dex Main", 1).says("Could not find or load main class Main");
    sandbox.write("app.apk", fs::read(apps().join("tests/a2dp.Vol_137.apk")).unwrap());
    sandbox.launch("-Xint -cp app.apk a2dp.Vol.main", 1).says("lacks a supertype: android/app/");
}

#[test]
fn dex_links_method_handles_and_call_sites() {
    let sandbox = Sandbox::new();
    let source = own_file("android/Handles.smali");
    let dex = compile_sources(&[source], &sandbox.path(".")).remove(0).unwrap();
    sandbox.write("handles.dex", fs::read(dex).unwrap());
    for way in ["-Xint", "--aot", "--aot -Xgc-stress:8"] {
        let run = sandbox.launch(&format!("{way} -cp handles.dex Handles"), 0);
        assert_eq!(run.stdout, "(int,long)String\n36\n42\n1\n13\n", "{way}");
    }
}
