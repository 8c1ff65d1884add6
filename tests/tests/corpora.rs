//! Real libraries and apps compile whole, with the IR verified after every pass.

use std::path::Path;
use std::process::Command;

use oatmill_compiler::{Cpu, Isa, Job, Observer, Options, Output, Problem, Source, Target};
use oatmill_oat::{OatFile, Size};
use oatmill_tests::{apps, fetched, jdk_home, output_of, scratch};

const LARGEST_APP: &str = "tests/fdroid/org.andstatus.app_254.dex";
/// DEX 036 never was a version, and `dexlist` refuses it.
const UNLISTABLE: &str = ".36.dex";
/// One of its constructors writes the fields of an unrelated class, so it does not verify.
const INVALID: &str = "classes_tc_proguard.dex";

#[derive(Default)]
struct Problems(Vec<String>);

impl Observer for Problems {
    fn problem(&mut self, problem: &Problem) {
        self.0.push(problem.to_string());
    }
}

/// Compiles a class path in which nothing may be left out, and returns the number of its methods.
fn compile_whole(class_path: impl AsRef<std::ffi::OsStr>, isas: &[Isa]) -> u64 {
    compile_and_check(class_path, isas, |_| {})
}

/// The same, with a further check of each file and its sizes.
fn compile_and_check(
    class_path: impl AsRef<std::ffi::OsStr>,
    isas: &[Isa],
    check: impl Fn(&Size),
) -> u64 {
    let (folder, class_path) = (scratch(), class_path.as_ref());
    let output = |&isa: &Isa| Output {
        target: Target::new(isa, Cpu::Baseline).unwrap(),
        path: folder.path().join(isa.name()),
    };
    let outputs: Vec<_> = isas.iter().map(output).collect();
    let mut options = Options::default();
    options.verify_ir = true;
    let mut problems = Problems::default();
    let job = Job::new(options, Some(&jdk_home())).unwrap();
    let report = job.run(&Source::split(class_path), &[], &outputs, &mut problems).unwrap();

    let is_whole = report.errors == 0 && report.methods.compiled == report.methods.total;
    assert!(is_whole, "{class_path:?}: {:?}\n{}", report.methods, problems.0.join("\n"));
    for output in &outputs {
        let file = OatFile::open(&output.path).unwrap();
        file.verify().unwrap();
        // The file also holds the methods of lambda classes.
        assert!(file.methods().len() as u64 >= report.methods.total);
        let sizes = file.sizes().unwrap();
        assert_eq!(sizes.bits, 8 * output.path.metadata().unwrap().len());
        check_sums(&sizes);
        check(&sizes);
    }
    report.methods.total
}

fn check_sums(size: &Size) {
    let parts: u64 = size.children.iter().map(|child| child.bits).sum();
    assert!(size.children.is_empty() || parts == size.bits, "{size:#?}");
    size.children.iter().for_each(check_sums);
}

/// The number of methods with code in a JAR or in the JDK's `java.base`, by a count written in Java.
fn census(target: &str) -> u64 {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmark/hotspot-ctw/Census.java");
    output_of(Command::new("java").args([source, target])).trim().parse().unwrap()
}

fn dexlist_count(app: &Path) -> u64 {
    // It fails on an APK without code, which thus counts as zero.
    let listing = Command::new("dexlist").arg(app).output().expect("dexlist is installed").stdout;
    listing.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"0x")).count() as u64
}

#[test]
fn java_base_for_every_target() {
    let methods = compile_and_check("jrt:java.base", &Isa::ALL, |sizes| {
        let bits = |kind| sizes.child(kind).unwrap().bits;
        // These two are what the rest leaves, so anything that went uncounted would be here.
        assert!(bits("Container") < 8 * 1200 && bits("Padding") < sizes.bits / 100, "{sizes:#?}");
    });
    assert_eq!(methods, census("java.base"));
}

#[test]
fn the_whole_jdk() {
    assert!(compile_whole("jrt:all", &[Isa::X86_64]) > 3 * census("java.base"));
}

#[test]
fn debian_jars() {
    for name in ["guava", "ecj", "js", "h2", "clojure"] {
        let jar = format!("/usr/share/java/{name}.jar");
        // A manifest's `Class-Path` can bring more.
        assert!(compile_whole(&jar, &[Isa::X86_64]) >= census(&jar), "{jar}");
    }
}

#[test]
fn the_libraries_of_kotlin_scala_and_groovy() {
    for name in ["kotlin-stdlib.jar", "scala-library.jar", "groovy-all.jar"] {
        let jar = fetched(name);
        assert_eq!(compile_whole(&jar, &[Isa::X86_64]), census(jar.to_str().unwrap()), "{name}");
    }
}

#[test]
fn the_largest_app_for_every_target() {
    let app = apps().join(LARGEST_APP);
    assert_eq!(compile_whole(&app, &Isa::ALL), dexlist_count(&app));
}

#[test]
fn every_app_has_the_methods_that_dexlist_lists() {
    let found = output_of(
        Command::new("find").arg(apps()).args(["-name", "*.apk", "-o", "-name", "*.dex"]),
    );
    let apps = found
        .lines()
        .filter(|app| ![UNLISTABLE, INVALID, LARGEST_APP].iter().any(|end| app.ends_with(end)));
    let (empty, with_code): (Vec<_>, Vec<_>) =
        apps.map(|app| (app, dexlist_count(app.as_ref()))).partition(|&(_, count)| count == 0);
    assert!(
        empty.len() == 2 && with_code.len() > 40,
        "{} apps have code, but not {empty:?}",
        with_code.len()
    );
    for (app, count) in with_code {
        assert_eq!(compile_whole(app, &[Isa::X86_64]), count, "{app}");
    }
}
