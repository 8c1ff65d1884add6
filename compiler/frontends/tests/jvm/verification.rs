//! Verification, with `java` as the judge.

use std::cell::RefCell;

use oatmill_classpath::link::{Domain, LinkedClass};
use oatmill_classpath::{Class, ClassPath, Code, Jdk, Source};
use oatmill_frontends::{
    Hierarchy, Lookup, Subject, Verdict, build, conditions_of, verify, verify_by,
};
use oatmill_ir::Arena;
use oatmill_model::ClassName;

use crate::assembler::assemble;
use crate::{INVALID, VALID, cases, consult, dice};

/// A title is `valid`, `missing`, or a part of the message; ` # ` starts a remark. Each case is
/// tried with inference and with stack maps, unless it gives a version. `~` stands for `java/lang/`.
const CASES: &str = include_str!("verification.cases");
const GUAVA: &str = "/usr/share/java/guava.jar";
/// A number of mutants, for a longer run.
const MUTANTS: &str = "OATMILL_MUTANTS";

/// Guava and the JDK, as a loader has them.
struct Library(ClassPath);

impl Hierarchy for Library {
    fn find(&self, name: ClassName<'_>) -> Lookup<'_> {
        self.0.link(name).map_or(Lookup::Failed, |class| Lookup::Found(class))
    }
}

/// Lists the names that are asked for, each at its first time.
struct Logged<'l>(&'l Library, RefCell<Vec<String>>);

impl Hierarchy for Logged<'_> {
    fn find(&self, name: ClassName<'_>) -> Lookup<'_> {
        let mut names = self.1.borrow_mut();
        if !names.contains(&name.to_string()) {
            names.push(name.to_string());
        }
        self.0.find(name)
    }
}

impl Library {
    fn open() -> Self {
        Self(ClassPath::open(Jdk::find(None).unwrap(), &Source::split(GUAVA), &[]).unwrap())
    }

    /// Also checks that the conditions which are found ahead come to the same, by the same loads.
    fn verify<'a>(&self, subject: Subject<'a>) -> Verdict<'a> {
        let [whole, short] = [(); 2].map(|()| Logged(self, RefCell::default()));
        let verdict = verify(subject, &whole);
        match conditions_of(subject.class) {
            Some(conditions) => {
                let other = verify_by(&conditions, subject, &short);
                assert_eq!(format!("{verdict:?}"), format!("{other:?}"), "{:?}", subject.class);
                assert_eq!(whole.1, short.1, "{:?}", subject.class);
            }
            None => assert!(!matches!(verdict, Verdict::Valid), "{:?}", subject.class),
        }
        verdict
    }

    /// The name of what `java` would throw, and the message.
    fn judge(&self, bytes: &[u8]) -> (&'static str, String) {
        let class = Class::parse(bytes.to_vec()).unwrap();
        let link = |name| self.0.link(name).unwrap().clone();
        let original = self.0.link(class.name()).ok().cloned();
        let linked = original.unwrap_or_else(|| {
            let (twin, superclass) = (Class::parse(bytes.to_vec()).unwrap(), class.superclass());
            let domain = Domain { loader: 1, is_exported: true };
            LinkedClass::new(twin.into(), domain, superclass.map(link), &[]).unwrap().into()
        });
        match self.verify(Subject { class: &class, linked: Some(&linked), is_hidden: false }) {
            Verdict::Valid => ("valid", "valid".into()),
            Verdict::Invalid(_, cause) if cause.is_malformed() => {
                ("ClassFormatError", cause.to_string())
            }
            Verdict::Invalid(_, cause) => ("VerifyError", cause.to_string()),
            Verdict::Interrupted | Verdict::Undecided => ("NoClassDefFoundError", "missing".into()),
        }
    }
}

fn ask_java<'a>(classes: impl Iterator<Item = &'a Vec<u8>>) -> Vec<String> {
    consult("Linker", classes.cloned(), [GUAVA.into()])
}

fn assemble_at(version: u16, code: &str) -> Vec<u8> {
    assemble(&format!(".version {version} {}", code.replace('~', "java/lang/"))).bytes
}

#[test]
fn each_rule_and_its_near_misses_are_judged_as_java_judges_them() {
    let versions =
        |(title, code)| [49, 52].map(|version| (title, version, assemble_at(version, code)));
    let (all, library): (Vec<_>, _) = (cases(CASES).flat_map(versions).collect(), Library::open());
    let mut failures = Vec::new();
    for ((title, version, bytes), expected) in all.iter().zip(ask_java(all.iter().map(|it| &it.2)))
    {
        let (error, message) = library.judge(bytes);
        let meant = title.split_once(" # ").map_or(*title, |(meant, _)| meant);
        if error != expected || !message.contains(meant) {
            failures.push(format!("{title} ({version}): {error} {message}; java: {expected}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn what_translation_accepts_and_refuses_for_its_own_reasons_is_judged_alike() {
    let library = Library::open();
    for (all, is_valid) in [(VALID, true), (INVALID, false)] {
        for (title, code) in cases(all) {
            let (error, message) = library.judge(&assemble(code).bytes);
            assert_eq!(error == "valid", is_valid, "{title}: {message}");
        }
    }
}

#[test]
fn every_class_of_the_jdk_is_valid() {
    let jdk =
        Library(ClassPath::open(Jdk::find(None).unwrap(), &[Source::AllModules], &[]).unwrap());
    assert!(jdk.0.inputs().len() > 20_000);
    for entry in jdk.0.inputs() {
        let linked = jdk.0.link(entry.name()).unwrap();
        let subject = Subject { class: linked.class(), linked: Some(linked), is_hidden: false };
        let verdict = jdk.verify(subject);
        assert!(matches!(verdict, Verdict::Valid), "{linked:?}: {verdict:?}");
    }
}

/// Changes a byte or two of one method's code or stack maps.
fn mutate(class: &Class, below: &mut impl FnMut(usize) -> usize) -> Option<Vec<u8>> {
    let method = class.methods().nth(below(class.methods().len().max(1)))?;
    let Code::Jvm(code) = method.code().unwrap()? else { unreachable!() };
    let maps = code.attributes.get("StackMapTable").filter(|_| below(4) == 0);
    let (part, mut bytes) = (maps.unwrap_or(code.bytes), code.pool.bytes().to_vec());
    let start = part.as_ptr().addr() - code.pool.bytes().as_ptr().addr();
    for _ in 0..=below(3) / 2 {
        let byte = &mut bytes[start + below(part.len())];
        let near = byte.wrapping_add(below(9) as u8).wrapping_sub(4);
        *byte = [near, near, part[below(part.len())], below(202) as u8][below(4)];
    }
    Some(bytes)
}

#[test]
fn mutants_of_real_classes_are_judged_as_java_judges_them() {
    const VERSION: usize = 7;
    let count = std::env::var(MUTANTS).map_or(1500, |count| count.parse().unwrap());
    let (library, mut below) = (Library::open(), dice(count as u64));
    let linked = library.0.inputs().filter_map(|entry| library.0.link(entry.name()).ok());
    // Older versions allow an interface no code.
    let classes: Vec<_> = linked.map(|it| it.class()).filter(|it| !it.is_interface()).collect();
    let mut mutants = Vec::new();
    while mutants.len() < count {
        let Some(mut bytes) = mutate(classes[below(classes.len())], &mut below) else { continue };
        bytes[VERSION] = [49, 50, bytes[VERSION], bytes[VERSION]][below(4)];
        if Class::parse(bytes.clone()).is_ok() {
            mutants.push(bytes);
        }
    }
    let (mut failures, mut valid) = (Vec::new(), 0);
    for (bytes, expected) in mutants.iter().zip(ask_java(mutants.iter())) {
        let ((error, message), class) =
            (library.judge(bytes), Class::parse(bytes.clone()).unwrap());
        let builds = |method| build(&Arena::new(), &class, method).is_ok();
        let is_inferred = bytes[VERSION] <= 50;
        // Inference loads fewer classes, and here takes over from a damaged StackMapTable too. Of
        // two faults, either may be found first.
        let agrees = match (error, expected.as_str()) {
            ("valid", "valid") => class.methods().filter(|it| it.has_code()).all(builds),
            ("valid", other) => is_inferred && other != "VerifyError",
            (_, other) => other != "valid",
        };
        valid += usize::from(error == "valid");
        if !agrees {
            let version = bytes[VERSION];
            failures.push(format!("{class:?} ({version}): {message}; java: {expected}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!((count / 20..count / 2).contains(&valid), "{valid} are valid");
}

#[test]
fn work_that_outgrows_the_code_is_limited() {
    // Every store makes each handler look at all the locals again.
    let stores = "iconst_0 istore_1 fconst_0 fstore_1 ".repeat(10_000);
    let code = format!(
        ".locals 65535 .catch from to to any iconst_0 wide istore #65534 from: {stores} iload_0
         ireturn to: athrow"
    );
    let (error, message) = Library::open().judge(&assemble(&code).bytes);
    assert!(error == "VerifyError" && message.contains("steps to verify"), "{message}");
}
