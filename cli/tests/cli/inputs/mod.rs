//! Inputs as people have them, inputs past the limits, and faults of the machine.

mod faults;
mod languages;
mod limits;
mod paths;
mod soak;
mod stale;
mod stored;
mod trust;

use oatmill_tests::compile_sources;

use crate::sandbox::{Sandbox, under};

/// The bytes with `new` in the place of each `old`, which is as long and is there.
fn replaced(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let is_old = |&at: &usize| bytes[at] == old[0] && bytes[at..].starts_with(old);
    let places: Vec<_> = (0..bytes.len()).filter(is_old).collect();
    assert!(!places.is_empty(), "there is no {}", old.escape_ascii());
    places.into_iter().for_each(|at| bytes[at..][..old.len()].copy_from_slice(new));
    bytes
}

impl Sandbox {
    /// Compiles sources, given by name, into `made/0`, `made/1` and so on.
    pub(crate) fn make(&self, sources: &[(&str, &str)]) {
        sources.iter().for_each(|(name, text)| self.write(name, text));
        let paths: Vec<_> = sources.iter().map(|(name, _)| self.path(name)).collect();
        compile_sources(&paths, &self.path("made")).into_iter().for_each(|made| _ = made.unwrap());
    }

    /// Puts into `one` and `two` a class `Main` that prints the folder's name.
    fn one_and_two(&self) {
        self.program("one", "\"=one\".substring(1)");
        self.write("two/Main.class", replaced(self.read("one/Main.class"), b"=one", b"=two"));
    }
}
