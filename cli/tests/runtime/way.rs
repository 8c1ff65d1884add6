//! The ways in which a program is run.

use std::collections::HashMap;
use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use oatmill_compiler::Pass;
use oatmill_tests::{output_of, with_time_limit};

use crate::subject::{cache, fell_back, oatmill, program, subcommand};

const STRESS: &str = "-Xgc-stress:8";
const DEOPT: &str = "-Xdeopt-stress:50";
/// If this is set, each program is run in every way, and does not take turns in some.
const EVERY_PASS: &str = "OATMILL_EVERY_PASS";

#[derive(Clone, Copy)]
pub(crate) enum Way {
    /// A name, and flags for `oatmill run`.
    Flags(&'static str, &'static [&'static str]),
    /// The program's own code is all of the baseline tier, and runs under both kinds of stress.
    Quick,
    /// It is portable code, which soon moves up to the JIT's.
    Learned,
    /// It is compiled without this pass, all in the tier that has the pass.
    Without(Pass),
}

const USUAL: [Way; 9] = [
    Way::Flags("compiled", &["--aot"]),
    Way::Flags("interpreted", &["-Xint"]),
    Way::Flags("stress", &["--aot", "-Xjitsamples:2", STRESS]),
    Way::Quick,
    Way::Flags("jit", &["--no-oat"]),
    // Most of the program is interpreted and java.base is compiled, so all kinds of frame are scanned.
    Way::Flags("mixed-stress", &["--no-oat", STRESS]),
    Way::Flags("eager", &["--no-oat", "-Xjitthreshold:0", "--verify-ir"]),
    Way::Flags("eager-stress", &["--no-oat", "-Xjitthreshold:0", STRESS, DEOPT]),
    // Guesses by so short a profile are often wrong, and nearly every loop is entered as it runs.
    Way::Flags(
        "hasty-stress",
        &[
            "--no-oat",
            "-Xbatch",
            "-Xjitthreshold:8",
            "-Xjitspeculate",
            "--verify-ir",
            STRESS,
            DEOPT,
        ],
    ),
];

/// The ways in which baseline code counts. Programs take turns in them.
const COUNTING: [(&str, Way); 3] =
    [("class", Way::Learned), ("class", TIERED), ("dex", Way::Learned)];
const TIERED: Way = Way::Flags(
    "tiered-stress",
    &["--no-oat", "-Xbatch", "-Xjitbaseline", "-Xjitthreshold:4", STRESS, DEOPT],
);

/// Deals out the optional passes to programs, one each.
#[derive(Default)]
pub(crate) struct Rotation {
    dealt: usize,
    /// How many programs of each form there have been.
    counts: HashMap<&'static str, usize>,
}

impl Rotation {
    /// The ways for the next program, in this form of bytecode. One that `has_twin` in another form
    /// takes the first of the usual ways, and half of the others.
    pub(crate) fn next(&mut self, form: &'static str, has_twin: bool) -> Vec<Way> {
        let turn = self.dealt % optional_passes().count();
        self.dealt += 1;
        let is_all = env::var_os(EVERY_PASS).is_some();
        let passes = optional_passes().enumerate().filter(|&(index, _)| is_all || index == turn);
        let count = *self.counts.entry(form).and_modify(|it| *it += 1).or_default();
        let is_usual = |index: &usize| is_all || !has_twin || *index == 0 || index % 2 == count % 2;
        let usual = (0..USUAL.len()).filter(is_usual).map(|index| USUAL[index]);
        let has_turn = |&(index, (own, _)): &(usize, (&str, Way))| {
            own == form && (is_all || index == count % COUNTING.len())
        };
        let counting = COUNTING.into_iter().enumerate().filter(has_turn);
        usual
            .chain(counting.map(|(_, (_, way))| way))
            .chain(passes.map(|(_, pass)| Way::Without(pass)))
            .collect()
    }

    pub(crate) fn finish(self) {
        assert!(self.dealt >= optional_passes().count(), "some pass has had no turn");
    }
}

pub(crate) fn optional_passes() -> impl Iterator<Item = Pass> {
    Pass::all().filter(|pass| !pass.is_mandatory() && !pass.is_for_hot())
}

impl Way {
    pub(crate) fn name(self) -> String {
        match self {
            Self::Flags(name, _) => name.to_owned(),
            Self::Quick => "quick-stress".into(),
            Self::Learned => "learned-stress".into(),
            Self::Without(pass) => format!("without-{pass}"),
        }
    }

    /// `oatmill run` for a program that has this class path and works in `folder`. Any file that it
    /// needs is made beside that.
    pub(crate) fn launcher(self, class_path: &OsStr, folder: &Path) -> Command {
        let mut launcher = match self {
            Self::Flags(_, flags) => oatmill(flags),
            Self::Quick => compiled(&["--opt", "quick"], &[STRESS, DEOPT], class_path, folder),
            Self::Learned => learned(class_path, folder),
            Self::Without(pass) => {
                let level = if pass.name() == "LocalOpt" { "quick" } else { "full" };
                compiled(&["--opt", level, "--disable-pass", pass.name()], &[], class_path, folder)
            }
        };
        launcher.current_dir(folder);
        launcher
    }
}

/// Compiles a program with some flags, and gives `oatmill run` for that code with others.
fn compiled(flags: &[&str], run_flags: &[&str], class_path: &OsStr, folder: &Path) -> Command {
    let file = folder.with_added_extension("oat");
    let mut compile = subcommand("compile");
    compile.args(flags).args(["--verify-ir", "-o"]).arg(&file);
    // A launcher takes an empty entry for its folder, and passes over a missing one.
    let entries = env::split_paths(class_path).map(|entry| folder.join(entry));
    // Some programs have classes that must be rejected, so `--strict` will not do.
    let output = compile.args(entries.filter(|entry| entry.exists())).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !fell_back(&errors), "{compile:?}\n{errors}");
    let mut launcher = oatmill(&[run_flags, &["--aot", "--oat"]].concat());
    launcher.arg(file);
    launcher
}

fn learned(class_path: &OsStr, folder: &Path) -> Command {
    // The usual one has the class path's own code, which would come first.
    let cache = cache().with_added_extension("learned");
    let mut add = with_time_limit(program());
    add.env("OATMILL_CACHE", &cache).args(["cache", "add"]);
    let entries = env::split_paths(class_path).map(|entry| folder.join(entry));
    output_of(add.args(entries.filter(|entry| entry.exists())));
    let mut launcher = oatmill(&["-Xbatch", "-Xjitthreshold:40", STRESS]);
    launcher.env("OATMILL_CACHE", cache);
    launcher
}
