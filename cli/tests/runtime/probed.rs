//! The programs under `tests/programs`, which cover every opcode of both formats.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::{env, fs, io};

use libtest_mimic::{Failed, Trial};
use oatmill_tests::{Form, Programs};

use crate::release;
use crate::subject::{Outcome, fell_back, java};
use crate::way::{Rotation, Way, optional_passes};

/// It reads bytecode offsets out of HotSpot's own backtraces, which only the testbed imitates.
const TESTBED_ONLY: &str = "Positions";
const UTF_8: [&str; 2] = ["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"];

pub(crate) fn trials(folder: &Path) -> io::Result<Vec<Trial>> {
    let workshop = Arc::new(Workshop { folder: folder.to_owned(), programs: OnceLock::new() });
    let (mut trials, mut rotation) = (Vec::new(), Rotation::default());
    for form in Form::ALL {
        for main in form.programs()?.into_iter().filter(|main| main != TESTBED_ONLY) {
            for way in rotation.next(form.name, false) {
                let name = format!("programs/{main}/{}-{}", form.name, way.name());
                let (workshop, main) = (workshop.clone(), main.clone());
                trials.push(Trial::test(name, move || workshop.run(&main, form, way)));
            }
        }
    }
    rotation.finish();
    trials.push(Trial::test("programs/unused-file", move || workshop.notice_unused_file()));
    Ok(trials)
}

/// The programs, which the first test to run builds.
struct Workshop {
    folder: PathBuf,
    programs: OnceLock<Result<Programs, Failed>>,
}

impl Workshop {
    fn programs(&self) -> Result<&Programs, Failed> {
        let build = || Programs::build(&self.folder).map_err(Failed::from);
        self.programs.get_or_init(build).as_ref().map_err(Failed::clone)
    }

    fn launcher(&self, run: &str, form: Form, way: Way) -> Result<Command, Failed> {
        let programs = self.programs()?;
        let class_path = programs.class_path(form).into_iter().chain([programs.support()]);
        let class_path = env::join_paths(class_path)?;
        let folder = self.folder.join(format!("run.{run}-{}-{}", form.name, way.name()));
        fs::create_dir(&folder)?;
        let mut launcher = way.launcher(&class_path, &folder);
        launcher.args(UTF_8).arg("-cp").arg(class_path);
        Ok(launcher)
    }

    fn run(&self, main: &str, form: Form, way: Way) -> Result<(), Failed> {
        self.expected(main)?.check(self.launcher(main, form, way)?.arg(main))
    }

    /// The usual JDK builds the programs for all, and has run them meanwhile.
    fn expected(&self, main: &str) -> Result<Outcome, Failed> {
        let programs = self.programs()?;
        if release::is_usual() {
            return Ok(Outcome::success(programs.expected(main)?));
        }
        let class_path = env::join_paths(programs.class_path_for_java())?;
        Outcome::of_oracle(java().args(UTF_8).arg("-cp").arg(class_path).arg(main))
    }

    /// A run without a pass proves nothing unless it would fail if its file were left unused.
    fn notice_unused_file(&self) -> Result<(), Failed> {
        let way = Way::Without(optional_passes().next().ok_or("no pass is optional")?);
        let [.., smali] = Form::ALL;
        let mut launcher = self.launcher("unused-file", smali, way)?;
        let output = launcher.arg("-cp").arg(self.programs()?.support()).arg("Probe").output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        if fell_back(&errors) { Ok(()) } else { Err(format!("{launcher:?}\n{errors}").into()) }
    }
}
