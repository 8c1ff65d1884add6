//! A sample of OpenJDK's own tests. `tests/run --openjdk` runs them all.

use std::path::Path;

use libtest_mimic::Trial;
use oatmill_tests::openjdk::{FOLDERS, Sample, Suite, Vm};

use crate::subject::{cache, program};

pub(crate) fn trial() -> Trial {
    Trial::test("openjdk", || {
        let suite = Suite {
            oatmill: program(),
            cache: cache(),
            kept: Path::new(env!("CARGO_TARGET_TMPDIR")).join("openjdk"),
            folders: FOLDERS.map(String::from).into(),
            sample: Some(Sample { seed: 0, one_in: 160 }),
            ways: vec![Vm::Stored, Vm::Eager, Vm::Speculative],
            is_lazy: true,
            timeout_factor: 4.0,
            jobs: 1,
        };
        let tally = suite.run(|_| {})?;
        if tally.is_success() { Ok(()) } else { Err(tally.into()) }
    })
}
