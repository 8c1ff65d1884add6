//! The compiler's side of `oatmill bisect`, which tells every process of a command, through one
//! variable, how much to optimise.
//!
//! Methods are ordered by name, and not by when they are compiled, so that a limit means the same
//! with any number of threads or processes, and in the JIT.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use oatmill_model::MethodRef;

use crate::{Pass, printable};

/// It names the folder of one trial.
pub const VARIABLE: &str = "OATMILL_BISECT";
const LIMIT_FILE: &str = "limit";
const LOG_FILE: &str = "methods";

/// What is withheld from the methods past the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Their optional passes. The cached code of the JDK's modules is left as it is.
    Program,
    /// Their optional passes, in those modules too.
    Jdk,
    /// Their code. The others get no optional pass.
    Code,
}

/// One trial's orders.
#[derive(Clone, Debug)]
pub struct Bisection {
    /// Where the trial's processes keep what they compile, and list the methods.
    pub folder: PathBuf,
    /// What is withheld.
    pub scope: Scope,
    /// The last method that gets anything, and its last pass. Without one, nothing is withheld.
    pub limit: Option<(String, Pass)>,
}

impl Scope {
    /// From the narrowest.
    pub const ALL: [Self; 3] = [Self::Program, Self::Jdk, Self::Code];
}

impl Bisection {
    /// The orders that this process has been given, if any.
    pub fn inherited() -> Option<Self> {
        let folder = PathBuf::from(env::var_os(VARIABLE)?);
        let text = fs::read_to_string(folder.join(LIMIT_FILE)).ok()?;
        let mut lines = text.split('\n');
        let scope = *Scope::ALL.get(lines.next()?.parse::<usize>().ok()?)?;
        let limit = lines.next().zip(lines.next());
        let limit = limit.and_then(|(method, pass)| Some((method.to_owned(), pass.parse().ok()?)));
        Some(Self { folder, scope, limit })
    }

    /// Leaves the orders in their folder.
    pub fn issue(&self) -> io::Result<()> {
        let limit = self.limit.as_ref().map(|(method, pass)| format!("\n{method}\n{pass}"));
        let text = format!("{}{}", self.scope as usize, limit.unwrap_or_default());
        fs::write(self.log(), "")?;
        fs::write(self.folder.join(LIMIT_FILE), text)
    }

    /// The methods that the trial has compiled, in order.
    pub fn methods(&self) -> io::Result<Vec<String>> {
        let mut methods: Vec<_> = fs::read_to_string(self.log())?.lines().map(Into::into).collect();
        methods.sort_unstable();
        methods.dedup();
        Ok(methods)
    }

    /// Lists a method, and says whether it gets any code.
    pub fn admits(&self, method: MethodRef<'_>) -> bool {
        let name = printable(&method.to_string());
        // One short write, so that the lines of several processes do not mix.
        _ = append(&self.log(), &format!("{name}\n"));
        self.scope != Scope::Code || self.limit.as_ref().is_none_or(|(last, _)| name <= *last)
    }

    pub(crate) fn allows(&self, method: MethodRef<'_>, pass: Pass) -> bool {
        let is_within = |limit: &(String, Pass)| (printable(&method.to_string()), pass) <= *limit;
        pass.is_mandatory()
            || self.scope != Scope::Code && self.limit.as_ref().is_none_or(is_within)
    }

    fn log(&self) -> PathBuf {
        self.folder.join(LOG_FILE)
    }
}

fn append(file: &Path, line: &str) -> io::Result<()> {
    fs::File::options().append(true).open(file)?.write_all(line.as_bytes())
}
