//! Programs that must do under `oatmill run` what they do under `java`. `docs/testing.md` says how
//! to add one.

mod openjdk;
mod own;
mod probed;
mod random;
mod release;
mod startup;
mod subject;
mod tools;
mod way;

use std::process::ExitCode;

use libtest_mimic::Arguments;
use oatmill_tests::scratch;

fn main() -> std::io::Result<ExitCode> {
    let (arguments, folder) = (Arguments::from_args(), scratch());
    let mut trials = own::trials(&arguments, &folder.path().join("runtime"))?;
    trials.extend(probed::trials(&folder.path().join("programs"))?);
    trials.extend(tools::trials(&folder.path().join("tools")));
    trials.push(random::trial());
    trials.push(startup::trial(folder.path()));
    if release::is_usual() && subject::guest_compiler().is_none() {
        // It is the longest, and so starts first.
        trials.insert(0, openjdk::trial());
    }
    trials.retain(release::has);
    trials.extend(release::trials());
    let conclusion = libtest_mimic::run(&arguments, trials);
    if conclusion.has_failed() {
        eprintln!("What the tests ran is kept in {}", folder.keep().display());
    }
    Ok(conclusion.exit_code())
}
