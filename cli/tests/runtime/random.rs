//! A slice of the random programs. `tests/run --random` runs any number.

use libtest_mimic::Trial;
use oatmill_tests::random::Campaign;

use crate::subject::{cache, jdk, program};
use crate::way::optional_passes;

pub(crate) fn trial() -> Trial {
    Trial::test("random", || {
        let campaign = Campaign {
            oatmill: program(),
            jdk: jdk(),
            cache: cache(),
            passes: optional_passes().map(|pass| pass.name().into()).collect(),
            seed: 0,
            methods: 1000,
            // Four batches take both kinds of bytecode through the modes that alternate.
            batch: 250,
            ways: Vec::new(),
            jobs: 1,
        };
        Ok(campaign.run(|_, _| {})?)
    })
}
