//! The profile that runs have taught an entry. It lies beside the entry's code, and outlives that.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use oatmill_compiler::{Options, Profile, Target};
use oatmill_oat::replace_file;

use super::{Cache, Key, index};
use crate::failure::Failure;

pub(super) const ENDING: &str = "prof";
/// An entry is compiled again only for a new hot method in so many, since that costs by its size.
const METHODS_PER_NEW_ONE: usize = 500;

impl Cache {
    /// Whether these rules would have an entry compiled again.
    pub(crate) fn would_learn(&self, key: &Key<'_>, target: &Target, rules: &[u8]) -> bool {
        self.extended(key, target, rules).is_some()
    }

    /// Compiles an entry again if these rules tell enough that is new, and says whether it has.
    pub(crate) fn learn(
        &self,
        key: &Key<'_>,
        target: &Target,
        rules: &[u8],
    ) -> Result<bool, Failure> {
        let path = self.path(key, target);
        let _lock = index::lock(&path.with_extension(index::ENDING))?;
        let Some(rules) = self.extended(key, target, rules) else { return Ok(false) };
        self.compile(key, target, &rules)?;
        let path = path.with_extension(ENDING);
        replace_file(&path, |mut file| file.write_all(&rules))
            .map_err(|cause| Failure::Job(format!("cannot write {path:?}: {cause}")))?;
        Ok(true)
    }

    /// The entry's rules, and those of `fresh` that are for other methods.
    fn extended(&self, key: &Key<'_>, target: &Target, fresh: &[u8]) -> Option<Vec<u8>> {
        let (code, rules) = (self.fresh(key, target)?.file, read(&self.path(key, target)));
        let used = &code.header().options;
        let is_followed = used.summary == options(key, &rules).summary();
        if used.has_profile && !is_followed {
            // It is the user's own.
            return None;
        }
        let known: HashSet<_> = lines(&rules).map(method_of).collect();
        let is_new = |line: &&[u8]| !known.contains(method_of(line));
        let gain = lines(fresh).filter(|line| is_new(line) || !is_followed).count();
        let added = lines(fresh).filter(is_new);
        (gain * METHODS_PER_NEW_ONE > code.methods().len())
            .then(|| lines(&rules).chain(added).flatten().copied().collect())
    }
}

/// Those of the entry with this code. One that has none, or bad ones, starts afresh.
pub(super) fn read(code: &Path) -> Vec<u8> {
    let rules = fs::read(code.with_extension(ENDING)).ok();
    rules.filter(|rules| Profile::parse(rules).is_ok()).unwrap_or_default()
}

/// Those by which an entry with these rules is compiled.
pub(super) fn options(key: &Key<'_>, rules: &[u8]) -> Options {
    let mut options = key.options.clone();
    options.profile =
        Profile::parse(rules).ok().filter(|_| !rules.is_empty()).map(Profile::partial);
    options
}

fn lines(rules: &[u8]) -> impl Iterator<Item = &[u8]> {
    rules.split_inclusive(|&byte| byte == b'\n')
}

/// A rule without its receivers.
fn method_of(line: &[u8]) -> &[u8] {
    line.split(|byte| b"+\n".contains(byte)).next().unwrap_or_default()
}
