//! A slice of the random programs. `tests/run --random` runs any number.

use std::path::Path;

use libtest_mimic::Trial;
use oatmill_tests::random::Campaign;
use oatmill_tests::shared_cache;

use crate::way::optional_passes;

pub(crate) fn trial() -> Trial {
    Trial::test("random", || {
        let campaign = Campaign {
            oatmill: env!("CARGO_BIN_EXE_oatmill").into(),
            cache: shared_cache(Path::new(env!("CARGO_TARGET_TMPDIR"))),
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
