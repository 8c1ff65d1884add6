//! The file tests. Each `.mir`, `.java` or `.smali` file under `tests/files` is one: its opening
//! comment says what to do, and `NAME.expected` beside it holds the result. `docs/testing.md` lists
//! the commands.

mod command;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use command::{Command, Subject};
use libtest_mimic::{Arguments, Failed, Trial};
use oatmill_tests::{compile_sources, scratch};
use similar::TextDiff;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/files");
const COMMENT_MARKS: [char; 3] = [';', '/', '#'];

fn main() -> io::Result<ExitCode> {
    let arguments = Arguments::from_args();
    let mut files = Vec::new();
    list(Path::new(ROOT), &mut files)?;
    // An expectation is a test only if its source has gone, and then it fails.
    files.retain(|file| !has_ending(file, "expected") || !file.with_extension("").exists());
    files.sort();

    let will_run = |file: &Path| {
        !arguments.list && !arguments.is_filtered_out(&Trial::test(name(file), || Ok(())))
    };
    let is_source = |file: &Path| has_ending(file, "java") || has_ending(file, "smali");
    let (sources, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| is_source(file) && will_run(file));
    let folder = scratch();
    let class_paths = compile_sources(&sources, folder.path());

    let compiled = sources.into_iter().zip(class_paths.into_iter().map(Some));
    let trials =
        others.into_iter().map(|file| (file, None)).chain(compiled).map(|(file, class_path)| {
            Trial::test(name(&file), move || check(&file, class_path.transpose()?))
        });
    Ok(libtest_mimic::run(&arguments, trials.collect()).exit_code())
}

fn list(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() { list(&path, files)? } else { files.push(path) }
    }
    Ok(())
}

fn has_ending(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|own| own == ending)
}

fn name(file: &Path) -> String {
    file.strip_prefix(ROOT).unwrap_or(file).display().to_string()
}

fn check(file: &Path, class_path: Option<PathBuf>) -> Result<(), Failed> {
    let text = fs::read_to_string(file)?;
    let subject = match &class_path {
        Some(class_path) => Subject::Classes(class_path),
        None if has_ending(file, "mir") => Subject::Ir(&text),
        None => return Err("this is no .mir, .java or .smali file, nor what one expects".into()),
    };
    let header = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let header = header.take_while(|line| line.is_empty() || line.starts_with(COMMENT_MARKS));
    let [commands, rules] = ["test:", "profile:"].map(|key| {
        let lines = header.clone().map(|line| line.trim_start_matches(COMMENT_MARKS).trim());
        lines.filter_map(|line| line.strip_prefix(key)).collect::<Vec<_>>()
    });
    if commands.is_empty() {
        return Err("the opening comment has no `test:` line".into());
    }

    let mut results = Vec::new();
    for command in &commands {
        if let Some(text) = Command::read(command, &rules)?.run(subject)? {
            results.push(if commands.len() == 1 {
                text
            } else {
                format!("; test:{command}\n{text}")
            });
        }
    }
    compare(&file.with_added_extension("expected"), &results.join("\n"))
}

fn compare(file: &Path, actual: &str) -> Result<(), Failed> {
    let expected = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read?.replace("\r\n", "\n"),
    };
    if expected == actual {
        return Ok(());
    }
    if env::var_os("OATMILL_BLESS").is_some_and(|value| value == "1") {
        return Ok(if actual.is_empty() {
            fs::remove_file(file)
        } else {
            fs::write(file, actual)
        }?);
    }
    Err(format!("{}\nIf that is right, run again with OATMILL_BLESS=1.", diff(&expected, actual))
        .into())
}

fn diff(expected: &str, actual: &str) -> String {
    TextDiff::from_lines(expected, actual).unified_diff().header("expected", "actual").to_string()
}
