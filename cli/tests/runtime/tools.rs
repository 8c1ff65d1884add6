//! Real tools, which must print and write from compiled code what they do on `java`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use libtest_mimic::{Failed, Trial};
use oatmill_tests::{Inputs, WORKLOADS, Workload, files_written};

use crate::subject::{differences, fell_back, java, oatmill};

pub(crate) fn trials(folder: &Path) -> impl Iterator<Item = Trial> {
    let inputs = Arc::new(Inputs::new(folder.join("inputs")));
    WORKLOADS.iter().map(move |workload| {
        let (inputs, folder) = (inputs.clone(), folder.join(workload.name));
        Trial::test(format!("tools/{}", workload.name), move || compare(workload, &inputs, &folder))
    })
}

fn compare(workload: &Workload, inputs: &Inputs, folder: &Path) -> Result<(), Failed> {
    let (printed, files) = work(java, workload.java_steps, inputs, &folder.join("java"))?;
    assert!(printed.lines().count() > 5 || files.len() > 100, "too little is done:\n{printed}");
    let aot = || oatmill(&["--aot"]);
    let (own_printed, own_files) = work(aot, workload.steps, inputs, &folder.join("oatmill"))?;
    if own_printed != printed {
        return Err(differences(&printed, &own_printed).into());
    }
    match files.keys().chain(own_files.keys()).find(|&it| files.get(it) != own_files.get(it)) {
        Some(file) => Err(format!("{file:?} differs between the runs in {folder:?}").into()),
        None => Ok(()),
    }
}

/// What the steps print and write.
fn work(
    launcher: fn() -> Command,
    steps: &[&str],
    inputs: &Inputs,
    folder: &Path,
) -> Result<(String, BTreeMap<PathBuf, Vec<u8>>), Failed> {
    fs::create_dir_all(folder)?;
    let mut printed = String::new();
    for step in steps {
        let mut command = launcher();
        let output = command.args(inputs.arguments(step)).current_dir(folder).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() || fell_back(&errors) {
            return Err(format!("{command:?}\n{}\n{errors}", output.status).into());
        }
        printed += &String::from_utf8_lossy(&output.stdout);
    }
    Ok((printed, files_written(folder)))
}
