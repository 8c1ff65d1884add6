//! `oatmill explain`.

use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        Err(Failure::job("`explain` is not built yet"))
    }
}
