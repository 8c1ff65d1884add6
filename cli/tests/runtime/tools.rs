//! Real tools, which must print and write what they do on `java`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use libtest_mimic::{Failed, Trial};
use oatmill_tests::{Inputs, WORKLOADS, Workload, files_written};

use crate::subject::{differences, fell_back, java, oatmill};

const WAYS: [(&str, &[&str]); 2] =
    [("compiled", &["--aot"]), ("jit", &["--no-oat", "-Xjitthreshold:50"])];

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
    for (way, flags) in WAYS {
        let own = work(|| oatmill(flags), workload.steps, inputs, &folder.join(way))?;
        if own.0 != printed {
            return Err(format!("{way}: {}", differences(&printed, &own.0)).into());
        }
        let mut names = files.keys().chain(own.1.keys());
        if let Some(file) = names.find(|&it| files.get(it) != own.1.get(it)) {
            return Err(format!("{way}: {file:?} differs between the runs in {folder:?}").into());
        }
    }
    Ok(())
}

/// What the steps print and write.
fn work(
    launcher: impl Fn() -> Command,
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
