//! The programs under `tests/programs`, which cover every opcode of both formats.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::{env, io};

use libtest_mimic::{Failed, Trial};
use oatmill_tests::{Form, Programs};

use crate::subject::{Outcome, WAYS, Way, oatmill};

/// It reads bytecode offsets out of HotSpot's own backtraces, which only the testbed imitates.
const TESTBED_ONLY: &str = "Positions";

pub(crate) fn trials(folder: &Path) -> io::Result<Vec<Trial>> {
    let folder = folder.to_owned();
    let programs = Arc::new(LazyLock::new(move || Programs::build(&folder).map_err(Failed::from)));
    let mut trials = Vec::new();
    for form in Form::ALL {
        for main in form.programs()?.into_iter().filter(|main| main != TESTBED_ONLY) {
            for way in WAYS {
                let name = format!("programs/{main}/{}-{}", form.name, way.name);
                let (programs, main) = (programs.clone(), main.clone());
                trials.push(Trial::test(name, move || {
                    run(programs.as_ref().as_ref().map_err(Failed::clone)?, &main, form, way)
                }));
            }
        }
    }
    Ok(trials)
}

fn run(programs: &Programs, main: &str, form: Form, way: Way) -> Result<(), Failed> {
    let class_path = programs.class_path(form).into_iter().chain([programs.support()]);
    let mut oatmill = oatmill(way.flags);
    oatmill.args(["-Dfile.encoding=UTF-8", "-cp"]).arg(env::join_paths(class_path)?).arg(main);
    Outcome::success(programs.expected(main)?).check(&mut oatmill)
}
