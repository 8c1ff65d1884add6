//! The ways in which oatmill runs a batch, and which programs go wrong in one.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Output};
use std::str::FromStr;
use std::{env, fmt, io};

use super::batch::{Batch, Bytecode};
use super::campaign::Campaign;
use super::dice::Dice;
use super::model::{Class, Program};
use crate::tools::with_time_limit;

/// A name, the flags of `oatmill compile` if the programs are compiled ahead, and those of `run`.
type Mode = (&'static str, Option<&'static [&'static str]>, &'static [&'static str]);

/// In this mode they are first run for a profile.
const PROFILED: &str = "profiled";

const MODES: [Mode; 17] = [
    ("compiled", Some(&[]), &["-Xusejit:false"]),
    ("full", Some(&["--opt", "full", "--cpu", "native"]), &["-Xusejit:false"]),
    ("quick", Some(&["--opt", "quick", "--verify-ir"]), &["-Xusejit:false"]),
    ("interpreted", None, &["-Xint"]),
    ("jit", None, &["--no-oat", "-Xbatch", "-Xjitthreshold:0"]),
    // Methods have profiles by then, and loops move into compiled code as they run.
    ("warm", None, &["--no-oat", "-Xbatch", "-Xjitthreshold:50", "--verify-ir"]),
    ("without", Some(&["--opt", "full", "--verify-ir"]), &["-Xusejit:false"]),
    (PROFILED, Some(&["--verify-ir"]), &["-Xusejit:false"]),
    ("stress", Some(&[]), &["-Xgc-stress:64"]),
    ("quickstress", Some(&["--opt", "quick"]), &["-Xgc-stress:64"]),
    ("deopt", None, &["--no-oat", "-Xbatch", "-Xjitthreshold:0", "-Xdeopt-stress:12"]),
    (
        "warmdeopt",
        None,
        &[
            "--no-oat",
            "-Xbatch",
            "-Xjitthreshold:50",
            "--verify-ir",
            "-Xdeopt-stress:12",
            "-Xgc-stress:64",
        ],
    ),
    ("tiered", None, &["--no-oat", "-Xbatch", "-Xjitbaseline", "-Xjitthreshold:20"]),
    (
        "tiereddeopt",
        None,
        &[
            "--no-oat",
            "-Xbatch",
            "-Xjitbaseline",
            "-Xjitthreshold:20",
            "-Xdeopt-stress:12",
            "-Xgc-stress:64",
        ],
    ),
    // Whatever has not run in that time is left out, so many guesses fail.
    (
        "speculative",
        None,
        &["--no-oat", "-Xbatch", "-Xjitthreshold:12", "-Xjitspeculate", "--verify-ir"],
    ),
    (
        "speculativestress",
        None,
        &["--no-oat", "-Xbatch", "-Xjitthreshold:30", "-Xjitspeculate", "-Xgc-stress:64"],
    ),
    ("quickdeopt", Some(&["--opt", "quick"]), &["-Xdeopt-stress:6", "-Xgc-stress:64"]),
];

/// A kind of bytecode and a mode, as in `class-jit` or `dex-without-GVN-LICM`.
#[derive(Clone, Debug)]
pub struct Way {
    pub(super) bytecode: Bytecode,
    mode: Mode,
    disabled: Vec<String>,
}

impl FromStr for Way {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut words = name.split('-');
        let bytecode = match words.next() {
            Some("class") => Bytecode::Class,
            Some("dex") => Bytecode::Dex,
            _ => return Err("a way starts with class- or dex-".into()),
        };
        let mode = words.next().and_then(|word| MODES.into_iter().find(|mode| mode.0 == word));
        let mode =
            mode.ok_or_else(|| format!("the modes are {}", MODES.map(|mode| mode.0).join(", ")))?;
        Ok(Self { bytecode, mode, disabled: words.map(str::to_owned).collect() })
    }
}

impl fmt::Display for Way {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytecode = format!("{:?}", self.bytecode).to_lowercase();
        write!(formatter, "{bytecode}-{}", self.mode.0)?;
        self.disabled.iter().try_for_each(|pass| write!(formatter, "-{pass}"))
    }
}

impl Way {
    /// The kinds of bytecode take turns in each mode, and the last ten modes take turns
    /// by twos. One pass is left out, or about half of them.
    pub(super) fn all_for(batch: u64, passes: &[String]) -> Vec<Self> {
        let way = |turn: u64, mode| {
            let bytecode = if turn.is_multiple_of(2) { Bytecode::Class } else { Bytecode::Dex };
            Self { bytecode, mode, disabled: Vec::new() }
        };
        let [compiled, full, quick, interpreted, jit, warm, without, rare @ ..] = MODES;
        let (half, mut dice) = (rare.len() / 2, Dice(batch));
        let disabled = match dice.one_in(2) {
            true => vec![passes[dice.below(passes.len())].clone()],
            false => passes.iter().filter(|_| dice.one_in(2)).cloned().collect(),
        };
        vec![
            way(batch, compiled),
            way(batch + 1, full),
            way(batch, quick),
            way(batch, interpreted),
            way(batch + 1, jit),
            way(batch, warm),
            Self { disabled, ..way(batch + 1, without) },
            way(batch, rare[batch as usize % half]),
            way(batch, rare[half + batch as usize % half]),
        ]
    }

    /// The commands that run a batch, with no limit on their time.
    pub(super) fn commands(&self, jdk: &Path, batch: &Batch) -> io::Result<Vec<Vec<String>>> {
        let class_path = batch.class_path(self.bytecode).into_iter().chain([batch.probe()]);
        let class_path =
            env::join_paths(class_path).map_err(io::Error::other)?.display().to_string();
        let [oat, profile] = ["programs.oat", "profile.txt"].map(|name| batch.folder.join(name));
        let [jdk, oat, profile] = [jdk, &oat, &profile].map(|path| path.display().to_string());
        let main = ["-cp", &class_path, "Main"];
        let (mut commands, mut run) = (Vec::new(), vec!["run", "--jdk", &jdk]);
        if let Some(flags) = self.mode.1 {
            let mut compile =
                vec!["compile", "--jdk", &jdk, "-j1", "--no-reuse", "-o", &oat, &class_path];
            compile.extend(flags);
            if self.mode.0 == PROFILED {
                let watch = ["-Xusejit:false", "-Xjitthreshold:50", "--save-profile", &profile];
                commands.push([&run[..], &watch, &main].concat());
                compile.extend(["--profile", &profile]);
            }
            compile.extend(self.disabled.iter().flat_map(|pass| ["--disable-pass", pass]));
            commands.push(compile);
            run.extend(["--oat", &oat]);
        }
        commands.push([&run, self.mode.2, &main].concat());
        Ok(commands
            .into_iter()
            .map(|words| words.into_iter().map(str::to_owned).collect())
            .collect())
    }

    /// What is wrong with each program that fails, by its index. A complaint that names one counts.
    pub(super) fn faults(
        &self,
        campaign: &Campaign,
        programs: &[Program],
        batch: &Batch,
    ) -> io::Result<BTreeMap<usize, String>> {
        let mut commands = self.commands(&campaign.jdk, batch)?;
        let (run, mut faults) = (commands.pop().expect("the last one runs"), BTreeMap::new());
        for step in commands {
            let output = limited(campaign, programs).args(&step).output()?;
            faults.extend(complaints(&output, programs));
            if !output.status.success() {
                return Err(failure(&step, &output));
            }
        }

        let expected: Vec<_> = batch.expected.lines().collect();
        let mut next = 0;
        while next < programs.len() {
            let output = limited(campaign, programs).args(&run).arg(next.to_string()).output()?;
            let errors = String::from_utf8_lossy(&output.stderr);
            for line in String::from_utf8_lossy(&output.stdout).lines().take(programs.len() - next)
            {
                if line != expected[next] {
                    faults
                        .insert(next, format!("it prints `{line}`, and java `{}`", expected[next]));
                }
                next += 1;
            }
            let named = complaints(&output, programs);
            if next < programs.len() && output.status.code() != Some(2) {
                faults.insert(next, format!("it ends with {}\n{errors}", output.status));
                next += 1;
            } else if !output.status.success() || named.is_empty() && !errors.is_empty() {
                // Such as that the compiled code was not used.
                return Err(failure(&run, &output));
            }
            faults.extend(named);
        }
        Ok(faults)
    }
}

/// Wrong code may loop for ever. A limit on CPU time finds that soon, however busy the machine is.
fn limited(campaign: &Campaign, programs: &[Program]) -> Command {
    let mut command = with_time_limit("prlimit");
    command.arg(format!("--cpu={}", 5 + programs.len() / 4)).arg("--core=0").arg(&campaign.oatmill);
    command.env("OATMILL_CACHE", &campaign.cache).env("OATMILL_NO_LEARN", "1");
    command
}

fn complaints(output: &Output, programs: &[Program]) -> Vec<(usize, String)> {
    let errors = String::from_utf8_lossy(&output.stderr);
    let complaint = |(index, program): (usize, &Program)| {
        let names = Class::CONCRETE.map(|class| program.class_name(class));
        let line = errors.lines().find(|line| names.iter().any(|name| line.contains(name)))?;
        Some((index, line.to_owned()))
    };
    programs.iter().enumerate().filter_map(complaint).collect()
}

fn failure(words: &[String], output: &Output) -> io::Error {
    let errors = String::from_utf8_lossy(&output.stderr);
    io::Error::other(format!("oatmill {}\nended with {}\n{errors}", words.join(" "), output.status))
}
