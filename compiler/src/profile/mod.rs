//! ART's profiles, which `docs/profiles.md` describes. Only [`Profile`] is stable.

mod binary;
mod rule;
mod table;
#[cfg(test)]
mod tests;
mod wildcards;
mod writing;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use oatmill_classpath::ClassPath;
use oatmill_classpath::dex::profile::BinaryProfile;
use oatmill_ir::numbered_lines;
use oatmill_model::Mutf8;
use rule::Rule;
pub use rule::{Cache, Flags};
pub use table::Table;
use xxhash_rust::xxh3::xxh3_128;

use crate::plan::Task;
use crate::{Blame, Error, Observer, Problem, Source};

const MAX_BYTES: usize = 64 << 20;
/// Each byte of a rule with wildcards takes many of memory.
const MAX_PATTERN_BYTES: usize = 4 << 20;

/// Which methods of a program run at start-up or often, and the receivers of their calls.
///
/// It is the text that `oatmill run --save-profile` or ART's `profman` writes, or an Android app's
/// `baseline-prof.txt`, or else one of ART's binary profiles. However stale or wrong it is, it changes only the speed of the code.
#[derive(Clone)]
pub struct Profile {
    /// A line for each rule, in modified UTF-8.
    rules: Arc<[u8]>,
    binaries: Vec<Arc<BinaryProfile>>,
    hash: u128,
    is_partial: bool,
}

impl Profile {
    /// Reads a file. See [`Self::parse`].
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut text = Vec::new();
        let read = |file: File| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut text);
        let read = File::open(path).and_then(read).map_err(Error::input);
        read.and_then(|_| Self::parse(&text))
            .map_err(|cause| Error::Input(format!("cannot read the profile {path:?}: {cause}")))
    }

    /// Reads text of at most 64 MiB, of which rules with wildcards may take 4. The error for a
    /// bad line gives its number. It also reads ART's versions 010 and 015, bare or in a `.dm` file.
    pub fn parse(text: &[u8]) -> Result<Self, Error> {
        if text.len() > MAX_BYTES {
            return Err(Error::input(format_args!("it has over {} MiB", MAX_BYTES >> 20)));
        }
        if BinaryProfile::recognizes(text) {
            let binaries = vec![BinaryProfile::parse(text).map_err(Error::input)?.into()];
            return Ok(Self {
                rules: [].into(),
                binaries,
                hash: xxh3_128(text),
                is_partial: false,
            });
        }
        let (mut rules, mut pattern_bytes) = (Vec::with_capacity(text.len()), 0);
        for (number, line) in numbered_lines(text) {
            let line = line.trim_ascii();
            if line.is_empty() || line.starts_with(b"#") {
                continue;
            }
            let start = rules.len();
            // Editors write UTF-8, and ART the names as classes have them.
            match str::from_utf8(line) {
                Ok(line) => rules.extend(Mutf8::encode(line.encode_utf16())),
                Err(_) => rules.extend(line),
            }
            let bad = |problem: &str| Error::Input(format!("line {number}: {problem}"));
            if Rule::parse(&rules[start..]).map_err(bad)?.is_pattern() {
                pattern_bytes += line.len();
            }
            if pattern_bytes > MAX_PATTERN_BYTES {
                let limit = MAX_PATTERN_BYTES >> 20;
                return Err(bad(&format!("the rules with wildcards pass {limit} MiB")));
            }
            rules.push(b'\n');
        }
        Ok(Self {
            hash: xxh3_128(&rules),
            rules: rules.into(),
            binaries: Vec::new(),
            is_partial: false,
        })
    }

    /// What the apps among these ship, in a `.dm` file beside them or else within. Off the device other
    /// code is hot too, so it is [partial](Self::partial).
    pub(crate) fn of_apps(inputs: &[Source], observer: &mut dyn Observer) -> Option<Self> {
        let read = |input: &Source| {
            let Source::Path(app) = input else { return None };
            app.extension().filter(|ending| ending.eq_ignore_ascii_case("apk"))?;
            let beside = BinaryProfile::in_archive(&app.with_extension("dm"));
            let bytes = beside.or_else(|| BinaryProfile::in_archive(app))?;
            let warn = |cause: &Error| {
                let message = format!("{}: its profile is not used: {cause}", app.display());
                observer.problem(&Problem { blame: Blame::Nobody, message });
            };
            Self::parse(&bytes).inspect_err(warn).ok()
        };
        let merge = |one: Self, other: Self| Self {
            binaries: [one.binaries, other.binaries].concat(),
            hash: one.hash.rotate_left(1) ^ other.hash,
            ..one
        };
        inputs.iter().filter_map(read).reduce(merge).map(Self::partial)
    }

    /// The same rules, from runs that have seen only some of what is hot. It calls nothing cold.
    #[doc(hidden)]
    pub fn partial(self) -> Self {
        Self { hash: !self.hash, is_partial: true, ..self }
    }

    /// What its text says.
    pub(crate) fn table(&self) -> Table<'_> {
        let mut table = Table::default();
        table.is_partial = self.is_partial;
        for line in self.rules.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            table.add_rule(Rule::parse(line).expect("each rule has been read before"));
        }
        table
    }

    /// All that it says of a class path. `on_stale` is called if it is binary, and for other DEX files.
    pub(crate) fn table_for<'t>(
        &'t self,
        path: &'t ClassPath,
        on_stale: impl FnOnce(),
    ) -> Table<'t> {
        let mut table = self.table();
        if self.binaries.iter().filter(|&it| !table.add_binary(it, path)).count() > 0 {
            on_stale();
        }
        table
    }

    /// Its part of [`Options::summary`](crate::Options::summary).
    pub(crate) fn summary(&self) -> String {
        format!(" profile={:032x}", self.hash)
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Profile({:032x})", self.hash)
    }
}

impl Table<'_> {
    /// Puts the code of start-up first and hot code next, with what is both between them.
    pub(crate) fn arrange(&self, tasks: &mut [Task<'_>]) {
        tasks.sort_by_cached_key(|task| {
            let flags = self.flags(task.method.reference());
            match (flags.contains(Flags::STARTUP), flags.contains(Flags::HOT)) {
                (true, false) => 0,
                (true, true) => 1,
                (false, true) => 2,
                (false, false) if !flags.is_empty() => 3,
                (false, false) => 4,
            }
        });
    }
}
