//! Verification by ART's rules.

use std::process::Command;

use oatmill_classpath::{ClassPath, Jdk, Source};
use oatmill_frontends::{Hierarchy, Lookup, Subject, Verdict, verify};
use oatmill_model::ClassName;

use crate::support::{Case, assemble_classes};

/// Each is the one method of a class `Own`, which extends `Sub` and has a field `x`. Its first line
/// has the flags and the name too. `~` stands for `Ljava/lang/`.
const CASES: &str = include_str!("verification.cases");
/// Classes with their superclasses. There is no `Gone` and no `Lost`.
const OTHERS: [(&str, &str); 4] =
    [("Base", "java/lang/Object"), ("Sub", "Base"), ("Twin", "Base"), ("Orphan", "Gone")];

/// A class path, and what it says of a class that does not load.
struct Classes<'a>(&'a ClassPath, Lookup<'a>);

impl Hierarchy for Classes<'_> {
    fn find(&self, name: ClassName<'_>) -> Lookup<'_> {
        self.0.link(name).map_or(self.1, |class| Lookup::Found(class))
    }
}

#[test]
fn each_rule_and_its_near_misses() {
    let header = |name: &str, parent| format!(".class L{name};\n.super L{parent};\n.field x:I\n");
    let cases = Case::parse_all(&CASES.replace('~', "Ljava/lang/"));
    let own = cases.iter().enumerate().map(|(index, case)| {
        let mut source = header("Own", "Sub");
        case.write_smali("", &mut source);
        source.replace("LOwn;", &format!("LOwn{index};"))
    });
    let bytes = assemble_classes(own.chain(OTHERS.map(|(name, parent)| header(name, parent))));
    let source = Source::Memory { name: "cases.dex".into(), bytes: bytes.into() };
    let path = ClassPath::open(Jdk::find(None).unwrap(), &[source], &[]).unwrap();

    let mut failures = String::new();
    for (index, case) in cases.iter().enumerate() {
        let linked = path.link(ClassName::plain(&format!("Own{index}"))).unwrap();
        let subject = Subject { class: linked.class(), linked: Some(linked), is_hidden: false };
        let [running, compiling] = [Lookup::Absent, Lookup::Unknown]
            .map(|missing| verify(subject, &Classes(&path, missing)));
        let outcome = match (running, compiling) {
            (Verdict::Valid, Verdict::Valid) => "proven".into(),
            (Verdict::Valid, Verdict::Undecided) => "valid without the class".into(),
            (Verdict::Invalid(_, cause), Verdict::Invalid(..)) => format!("rejected {cause}"),
            (Verdict::Invalid(_, cause), Verdict::Undecided) => format!("rejected later {cause}"),
            verdicts => format!("{verdicts:?}"),
        };
        case.compare(&outcome, &mut failures);
    }
    assert!(failures.is_empty(), "{failures}");
}

/// The compiler leaves much of an app undecided, since it has no `android.jar`.
#[test]
fn real_apps_pass_without_the_classes_that_they_lack() {
    let apps = std::env::var("OATMILL_FETCHED").expect("tests/run sets it") + "/apps";
    let mut find = Command::new("find");
    let found = find.arg(apps).args(["-name", "*.apk", "-o", "-name", "*.dex"]).output().unwrap();
    let (mut failures, mut classes) = (Vec::new(), 0);
    for app in str::from_utf8(&found.stdout).unwrap().lines() {
        // A few are damaged on purpose.
        let Ok(path) = ClassPath::open(Jdk::find(None).unwrap(), &Source::split(app), &[]) else {
            continue;
        };
        let own = path.inputs().filter(|entry| !entry.is_shadowed());
        for linked in own.filter_map(|entry| path.link(entry.name()).ok()) {
            let subject = Subject { class: linked.class(), linked: Some(linked), is_hidden: false };
            match verify(subject, &Classes(&path, Lookup::Absent)) {
                Verdict::Valid => classes += 1,
                verdict => failures.push(format!("{app}: {verdict:?}")),
            }
        }
    }
    // This one is invalid: a constructor writes the fields of an unrelated class.
    let is_known = |failure: &String| failure.contains("classes_tc_proguard.dex");
    assert!(matches!(&failures[..], [only] if is_known(only)), "{}", failures.join("\n"));
    assert!(classes > 20_000, "only {classes} classes link");
}
