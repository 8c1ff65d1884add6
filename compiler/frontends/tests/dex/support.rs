//! Assembles methods and compares what the front end makes of them.
//!
//! In a file of cases, each paragraph is a static method: its descriptor, its body, and lines that
//! start with `=>` for text that its IR or its rejection must hold in that order, or with `=/>` for
//! text that must be absent. `;;` separates instructions on one line. There are eight locals unless
//! the body says otherwise. IR is compared without its positions, as one line.

use std::fmt::Write;
use std::process::Command;

use oatmill_classpath::dex::DexFile;
use oatmill_classpath::{Class, Method};
use oatmill_ir::Arena;

/// One method and what is expected of it.
pub(crate) struct Case(String);

impl Case {
    pub(crate) fn new(descriptor: &str, body: &str, expected: &str) -> Self {
        Self(format!("{descriptor}\n{body}\n=> {expected}"))
    }

    pub(crate) fn parse_all(text: &str) -> Vec<Self> {
        text.split("\n\n").map(|paragraph| Self(paragraph.into())).collect()
    }

    fn marked(&self, mark: &str) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(mark)).map(str::trim)
    }

    /// `head` is the flags and any name, which the first line goes on from.
    pub(crate) fn write_smali(&self, head: &str, out: &mut String) {
        let mut lines = self.0.lines().filter(|line| !line.starts_with(['#', '=']));
        writeln!(out, ".method {head}{}", lines.next().unwrap()).unwrap();
        if !self.0.contains(".locals") {
            out.push_str(".locals 8\n");
        }
        lines.flat_map(|line| line.split(";;")).for_each(|line| writeln!(out, "{line}").unwrap());
        out.push_str(".end method\n");
    }

    /// Adds to a list of failures, unless the outcome is the expected one.
    pub(crate) fn compare(&self, outcome: &str, failures: &mut String) {
        if !self.is_met_by(outcome) {
            writeln!(failures, "{:.2000}\nbut got: {outcome:.2000}\n", self.0).unwrap();
        }
    }

    fn is_met_by(&self, outcome: &str) -> bool {
        let rest = self.marked("=>").try_fold(outcome, |rest, it| Some(rest.split_once(it)?.1));
        rest.is_some()
            && !self.marked("=/>").any(|text| outcome.contains(text))
            && outcome.starts_with("rejected") == self.0.contains("=> rejected")
    }
}

/// A DEX file of one class `T`, whose methods `m0`, `m1` and so on are the cases.
pub(crate) fn assemble(cases: &[Case]) -> Vec<u8> {
    let mut source = String::from(".class LT;\n.super Ljava/lang/Object;\n");
    for (index, case) in cases.iter().enumerate() {
        case.write_smali(&format!("static m{index}"), &mut source);
    }
    assemble_classes([source])
}

pub(crate) fn assemble_classes(sources: impl IntoIterator<Item = String>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    for (index, source) in sources.into_iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.smali")), source).unwrap();
    }
    let mut smali = Command::new("smali");
    let run = smali.args(["assemble", "--api", "28", "."]).current_dir(&folder).output();
    let complaints = run.expect("smali must be installed").stderr;
    std::fs::read(folder.path().join("out.dex"))
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&complaints)))
}

pub(crate) fn class_of(dex: Vec<u8>) -> Class {
    DexFile::parse(dex).unwrap()[0].class(0).unwrap()
}

/// The method's IR, which must verify, or why it is rejected.
pub(crate) fn outcome(class: &Class, method: Method<'_>) -> String {
    let arena = Arena::new();
    match oatmill_frontends::build(&arena, class, method) {
        Ok(function) => {
            oatmill_ir::verify(&function).unwrap_or_else(|error| panic!("{error}\n{function}"));
            let text = function.to_string();
            let words = text.split_whitespace().filter(|word| !word.starts_with('@'));
            words.collect::<Vec<_>>().join(" ")
        }
        Err(rejection) => format!("rejected {rejection}"),
    }
}

/// Asserts that each case has its expected outcome, and returns their class.
pub(crate) fn check(cases: &[Case]) -> Class {
    let class = class_of(assemble(cases));
    assert_eq!(class.methods().len(), cases.len());
    let mut failures = String::new();
    for method in class.methods() {
        let case = &cases[method.name().to_string()[1..].parse::<usize>().unwrap()];
        case.compare(&outcome(&class, method), &mut failures);
    }
    assert!(failures.is_empty(), "{failures}");
    class
}
