//! What `oatmill run` keeps, and that it executes nothing stale or damaged.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use oatmill_compiler::Isa;
use oatmill_tests::compile_sources;

use crate::sandbox::{Run, Sandbox, kept_cache};

/// Longer than the index distrusts a file that has just changed.
pub(crate) const SETTLING: Duration = Duration::from_millis(2100);

impl Sandbox {
    /// Its own cache starts with `java.base`, which is copied to save compiling it.
    pub(crate) fn with_warm_cache() -> Self {
        let sandbox = Self::with_echo();
        sandbox.launch("-version", 0);
        fs::create_dir_all(sandbox.entries()).unwrap();
        for file in kept_cache().join(Isa::host().unwrap().name()).read_dir().unwrap().flatten() {
            let name = file.file_name().into_string().unwrap();
            if name.starts_with("java.base-") && name.ends_with(".oat") {
                let own_build = oatmill_oat::OatFile::open(&file.path())
                    .is_ok_and(|it| it.header().compiler_build == oatmill_compiler::BUILD);
                if own_build {
                    fs::copy(file.path(), sandbox.entries().join(name)).unwrap();
                }
            }
        }
        sandbox
    }

    pub(crate) fn entries(&self) -> PathBuf {
        self.path("cache").join(Isa::host().unwrap().name())
    }

    /// The code that the cache has under this short name.
    pub(crate) fn entry(&self, name: &str) -> Option<PathBuf> {
        let names = self.entries().read_dir().unwrap().map(|file| file.unwrap().path());
        let start = self.entries().join(format!("{name}-")).display().to_string();
        names
            .into_iter()
            .find(|it| it.to_str().is_some_and(|it| it.starts_with(&start) && it.ends_with(".oat")))
    }

    /// Changes whenever the entry is compiled.
    fn written(&self, name: &str) -> SystemTime {
        self.entry(name).unwrap().metadata().unwrap().modified().unwrap()
    }

    /// Puts into `folder` a class `Main` that prints `text`.
    pub(crate) fn program(&self, folder: &str, text: &str) {
        let body =
            format!("public static void main(String[] args) {{ System.out.println({text}); }}");
        self.write("Main.java", format!("public class Main {{ {body} }}"));
        compile_sources(&[self.path("Main.java")], &self.path("made")).remove(0).unwrap();
        self.write(&format!("{folder}/Main.class"), self.read("made/0/Main.class"));
    }

    /// What a run prints, which must be without a warning.
    #[track_caller]
    pub(crate) fn prints(&self, arguments: &str) -> String {
        let run = self.run(&format!("run {arguments}"), 0);
        assert_eq!(run.stderr, "");
        run.stdout.trim().to_owned()
    }
}

#[test]
fn aot_adds_the_class_path_and_the_modules_that_it_uses() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.program("own", "java.util.logging.Level.FINE");
    assert_eq!(sandbox.prints("-cp own Main"), "FINE");
    assert_eq!((sandbox.entry("own"), sandbox.entry("java.logging")), (None, None));

    assert_eq!(sandbox.prints("--aot -cp own Main"), "FINE");
    let written = || ["own", "java.logging", "java.base"].map(|name| sandbox.written(name));
    let first = written();
    assert_eq!(sandbox.prints("--aot -cp ./own/ Main"), "FINE");
    assert_eq!(written(), first);
    assert_eq!(sandbox.run("cache list", 0).says("3 entries").lines("").len(), 3);
}

#[test]
fn what_compile_leaves_in_the_cache_is_used() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.jar("libs/echo.jar", "echo", "");
    sandbox.run("compile libs/*", 0);
    let written = sandbox.written("echo");
    assert_eq!(sandbox.prints("-cp absent:libs/* Echo a"), "[a]");
    assert!(sandbox.entry("echo").unwrap().with_extension("index").exists());
    assert_eq!(sandbox.written("echo"), written);
}

#[test]
fn a_change_is_noticed_even_if_it_keeps_the_size_and_the_time() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.program("own", "111");
    sandbox.program("other", "112");
    sleep(SETTLING);
    assert_eq!(sandbox.prints("--aot -cp own Main"), "111");
    sleep(SETTLING);
    assert_eq!(sandbox.prints("-cp own Main"), "111");

    let (written, class) = (sandbox.written("own"), sandbox.path("own/Main.class"));
    let modified = class.metadata().unwrap().modified().unwrap();
    sandbox.write("own/Main.class", sandbox.read("other/Main.class"));
    File::open(class).unwrap().set_modified(modified).unwrap();
    sleep(SETTLING);
    assert_eq!(sandbox.prints("--no-oat -cp own Main"), "112");
    assert_eq!(sandbox.written("own"), written);
    assert_eq!(sandbox.prints("-cp own Main"), "112");
    assert_ne!(sandbox.written("own"), written);
}

#[test]
fn a_jar_that_a_manifest_names_counts_once_it_is_there() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.program("early", "1");
    sandbox.program("late", "2");
    sandbox.jar("start.jar", "lib", "Main-Class: Main\nClass-Path: early.jar late.jar");
    sandbox.jar("late.jar", "late", "");
    assert_eq!(sandbox.prints("--aot -jar start.jar"), "2");
    sleep(SETTLING);
    assert_eq!(sandbox.prints("-jar start.jar"), "2");
    sandbox.jar("early.jar", "early", "");
    assert_eq!(sandbox.prints("-jar start.jar"), "1");
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.prints("--aot -cp echo Echo");
    sleep(SETTLING);
    sandbox.prints("-cp echo Echo");
    let entry = sandbox.entry("echo").unwrap();
    let whole = fs::read(&entry).unwrap();
    let oat = oatmill_oat::OatFile::open(&entry).unwrap();
    let code = oat.segments().find(|segment| segment.is_executable).unwrap();
    let middle = (code.file_offset + code.bytes.len() / 2) as u64;
    let damages: [&dyn Fn(File); 3] = [
        &|file| file.write_all_at(&[0xcc; 64], middle).unwrap(),
        &|file| file.set_len(middle).unwrap(),
        &|_| fs::write(entry.with_extension("index"), "no index at all, but long enough").unwrap(),
    ];
    for damage in damages {
        damage(File::options().write(true).open(&entry).unwrap());
        assert_eq!(sandbox.prints("-cp echo Echo a"), "[a]");
        assert!(fs::read(&entry).unwrap() == whole);
    }
}

#[test]
fn a_run_waits_for_another_that_compiles_the_same() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.run("compile echo", 0);
    let (entry, written) = (sandbox.entry("echo").unwrap(), sandbox.written("echo"));
    fs::rename(&entry, sandbox.path("partial")).unwrap();
    let lock = File::create(entry.with_extension("index")).unwrap();
    lock.lock().unwrap();

    let start = |_| sandbox.command("run --aot -cp echo Echo a").stdout(Stdio::piped()).spawn();
    let runs: Vec<_> = (0..3).map(start).collect();
    sleep(Duration::from_secs(1));
    assert_eq!(sandbox.entry("echo"), None);
    fs::rename(sandbox.path("partial"), entry).unwrap();
    drop(lock);
    for run in runs {
        assert_eq!(run.unwrap().wait_with_output().unwrap().stdout, b"[a]\n");
    }
    assert_eq!(sandbox.written("echo"), written);
}

#[test]
fn a_run_that_is_killed_while_it_compiles_does_no_harm() {
    let sandbox = Sandbox::with_warm_cache();
    let line = "--aot -cp echo:/usr/share/java/jcommander.jar Echo a";
    let mut run = sandbox.command(&format!("run {line}")).stdout(Stdio::null()).spawn().unwrap();
    let is_locked = |name: &String| name.starts_with("echo-");
    while !sandbox.list(sandbox.entries()).iter().any(is_locked) {
        assert!(run.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(2));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    let partial = sandbox.entries().join(".oatmill-killed");
    File::create(&partial).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    sandbox.prints("--aot -cp echo Echo");
    assert_eq!(sandbox.prints(line), "[a]");
    assert!(!partial.exists());
}

#[test]
fn a_named_file_is_used_only_while_it_is_fresh() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.program("own", "1");
    sandbox.run("compile own -o own.oat", 0);
    sandbox.run("compile own --target s390x -o foreign.oat", 0);
    fs::rename(sandbox.path("own"), sandbox.path("moved")).unwrap();
    assert_eq!(sandbox.prints("--oat own.oat -cp moved Main"), "1");

    sandbox.program("own", "2");
    for (flags, cause, printed) in [
        ("--oat own.oat -cp own", "own\" has changed", "2\n"),
        ("--oat own.oat -cp moved:lib", "it was made without", "1\n"),
        ("--oat foreign.oat -cp moved", "it is for s390x", "1\n"),
        ("--oat Main.java -cp moved", "not an .oat file", "1\n"),
    ] {
        let run = sandbox.run(&format!("run {flags} Main"), 0);
        assert_eq!(run.says("is not used").says(cause).stdout, printed);
    }
}

#[test]
fn what_was_used_longest_ago_goes_first() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.prints("--aot -cp echo Echo");
    sandbox.run("compile app", 0);
    sleep(SETTLING);
    sandbox.prints("-cp echo Echo");
    let files = sandbox.entries().read_dir().unwrap();
    let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().size()).sum();
    Run::of(sandbox.command("compile lib").env("OATMILL_CACHE_LIMIT", size.to_string()), 0);
    let kept = ["java.base", "echo", "lib", "app"].map(|name| sandbox.entry(name).is_some());
    assert_eq!(kept, [true, true, true, false]);
    Run::of(sandbox.command("cache list").env("OATMILL_CACHE_LIMIT", "much"), 2).says("not a size");
}

#[test]
fn the_folder_is_private_and_cleaning_spares_what_is_not_ours() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("cache list", 0).says("0 entries").stdout, "");
    sandbox.run("compile app:lib", 0);
    fs::set_permissions(sandbox.entries(), Permissions::from_mode(0o777)).unwrap();
    sandbox.run("compile lib", 0);
    assert_eq!(sandbox.entries().metadata().unwrap().mode() & 0o777, 0o700);

    let list = sandbox.run("cache list", 0).stdout;
    assert!(list.contains(" app and 1 more\n") && list.contains("/lib\n"), "{list}");
    fs::write(sandbox.entries().join("mine.oat"), "").unwrap();
    sandbox.run("cache clean", 0).says("removed 2 entries");
    assert_eq!(sandbox.list(sandbox.entries()), ["mine.oat"]);
}

#[test]
fn without_a_cache_a_program_is_interpreted() {
    let sandbox = Sandbox::with_echo();
    sandbox.write("cache", "a file");
    let run = sandbox.run("run -cp echo Echo a", 0);
    assert_eq!(run.says("everything is interpreted: cannot use the cache").stdout, "[a]\n");
}
