//! No change to a good file makes its parser panic. The changes are the same on every run.

mod seeds;

use std::path::Path;
use std::{env, fs};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const CASES: u32 = 2000;

#[derive(Clone, Debug)]
enum Change {
    Set(Index, u8),
    Add(Index, i8),
    /// Overwrites four bytes with those from another place.
    Copy {
        from: Index,
        to: Index,
    },
    Remove(Index),
    Cut(Index),
}

impl Change {
    fn any() -> impl Strategy<Value = Self> {
        let (place, edge) = (any::<Index>, prop::sample::select(&[0, 0x7f, 0x80, 0xff][..]));
        prop_oneof![
            4 => (place(), edge).prop_map(|(at, byte)| Self::Set(at, byte)),
            4 => (place(), any::<u8>()).prop_map(|(at, byte)| Self::Set(at, byte)),
            8 => (place(), -2_i8..=2).prop_map(|(at, step)| Self::Add(at, step)),
            4 => (place(), place()).prop_map(|(from, to)| Self::Copy { from, to }),
            1 => place().prop_map(Self::Remove),
            1 => place().prop_map(Self::Cut),
        ]
    }

    fn apply(&self, bytes: &mut Vec<u8>) {
        let Some(places @ 1..) = bytes.len().checked_sub(3) else { return };
        let at = |place: &Index| place.index(places);
        match self {
            Self::Set(place, byte) => bytes[at(place)] = *byte,
            Self::Add(place, step) => {
                bytes[at(place)] = bytes[at(place)].wrapping_add_signed(*step)
            }
            Self::Copy { from, to } => bytes.copy_within(at(from)..at(from) + 4, at(to)),
            Self::Remove(place) => _ = bytes.remove(at(place)),
            Self::Cut(place) => bytes.truncate(at(place)),
        }
    }
}

/// Also leaves the seeds under `OATMILL_SEEDS`, if the script that fuzzes has set that.
fn check(target: &str, parser: fn(&[u8]) -> bool, seeds: &[Vec<u8>]) {
    assert!(!seeds.is_empty());
    for (number, seed) in seeds.iter().enumerate() {
        assert!(parser(seed), "seed {number} is refused");
        if let Some(root) = env::var_os("OATMILL_SEEDS") {
            let folder = Path::new(&root).join(target);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
        }
    }
    let config = Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let cases = (0..seeds.len(), prop::collection::vec(Change::any(), 1..5));
    let outcome = TestRunner::new(config).run(&cases, |(seed, changes)| {
        let mut bytes = seeds[seed].clone();
        changes.iter().for_each(|change| change.apply(&mut bytes));
        parser(&bytes);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn class() {
    check("class", oatmill_parsers::class_path, &seeds::class_files());
}

#[test]
fn dex() {
    check("dex", oatmill_parsers::class_path, &seeds::dex_files());
}

#[test]
fn archive() {
    check("archive", oatmill_parsers::class_path, &seeds::archives());
}

#[test]
fn jimage() {
    check("jimage", oatmill_parsers::jimage, &[seeds::image(false), seeds::image(true)]);
}

#[test]
fn mir() {
    let mut files = seeds::committed("tests/files", "mir");
    // Some hold mistakes on purpose.
    files.retain(|file| oatmill_parsers::mir(file));
    check("mir", oatmill_parsers::mir, &files);
}

#[test]
fn oat() {
    check("oat", oatmill_parsers::oat, &seeds::committed("backends/oat/tests", "oat"));
}

#[test]
fn profile() {
    check("profile", oatmill_parsers::profile, &seeds::profiles());
}

#[test]
fn trace() {
    check("trace", oatmill_parsers::trace, &seeds::committed("runtime/trace-file/tests", "trace"));
}
