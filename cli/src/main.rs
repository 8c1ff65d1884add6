//! The `oatmill` command: flags, progress and messages.

mod cache;
mod compile;
mod console;
mod dump;
mod explain;
mod failure;
mod files;
mod flags;
mod formats;
mod home;
mod learning;
mod opt;
mod package;
mod pages;
mod perfetto;
mod run;
mod stubs;
mod test;
mod timings;
mod trace;
mod triage;
mod words;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use signal_hook::consts::SIGXFSZ;

use crate::failure::Failure;
use crate::words::Words;

/// Compiles JARs and DEX to native code, and says where the time went.
#[derive(Parser)]
#[command(name = "oatmill", version)]
enum Command {
    /// Compile a class path into an .oat file.
    Compile(Box<compile::Args>),
    /// Show what an .oat file holds, and where its bytes go.
    Dump(dump::Args),
    /// Write a page that shows a method at each stage of its compilation.
    Explain(explain::Args),
    /// Show and compare timing reports.
    #[command(subcommand)]
    Timings(timings::Command),
    /// Run passes on text IR, and print the result.
    Opt(opt::Args),
    /// Check what the passes and back ends make of .mir, .java and .smali files.
    Test(test::Args),
    /// Find the method and the pass that make a command fail.
    Bisect(triage::bisect::Args),
    /// Shrink text IR while a command still fails on it.
    Reduce(triage::reduce::Args),
    /// Run a program, as java or dalvikvm would.
    Run(run::Args),
    /// Print the path of a folder for JAVA_HOME, whose java and other tools run on oatmill.
    Home(home::Args),
    /// Write one executable that runs a program with no JDK.
    Package(package::Args),
    /// Write a JAR against which javac can compile calls of an APK's code.
    Stubs(stubs::Args),
    /// Sum up a method trace, or draw it.
    Trace(trace::Args),
    /// List or remove the compiled code that is kept for later runs.
    #[command(subcommand)]
    Cache(cache::Command),
    /// Print the script that makes a shell complete oatmill's commands and flags.
    Completions {
        /// The shell that is to run the script.
        shell: Shell,
    },
}

fn main() -> ExitCode {
    // With a handler, a write past the limit on a file's size fails as on a full disk.
    _ = signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)));
    if let Some(package) = package::layout::Package::of_process() {
        return package.and_then(run::run_package).unwrap_or_else(Failure::report);
    }
    if let Some(launcher) = home::Launcher::of_process() {
        return launcher.run().unwrap_or_else(Failure::report);
    }
    let (words, argument_files) = match command_line() {
        Ok(expanded) => expanded,
        Err(failure) => return failure.report(),
    };
    let outcome = match Command::parse_from(words) {
        Command::Compile(args) => args.run(&argument_files),
        Command::Dump(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Timings(command) => command.run(),
        Command::Opt(args) => args.run(),
        Command::Test(args) => args.run(),
        Command::Bisect(args) => args.run(),
        Command::Reduce(args) => args.run(),
        Command::Run(args) => return args.run().unwrap_or_else(Failure::report),
        Command::Home(args) => args.run(),
        Command::Package(args) => args.run(),
        Command::Stubs(args) => args.run(),
        Command::Trace(args) => args.run(),
        Command::Cache(command) => command.run(),
        Command::Completions { shell } => print_completions(shell),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// The words with each `@FILE` expanded, and those files. What follows `run` is read by the rules of
/// `java`, and what follows `--` is taken as it is.
fn command_line() -> Result<(Vec<OsString>, Vec<PathBuf>), Failure> {
    let mut given = std::env::args_os();
    let mut line = Vec::from_iter(given.next());
    let mut words = Words::new(given.collect());
    while let Some(word) = words.next()? {
        words.expands_files &= word != "--" && (word != "run" || line.len() > 1);
        line.push(word);
    }
    Ok((line, words.files))
}

fn print_completions(shell: Shell) -> Result<(), Failure> {
    // Given standard output itself, the library would panic if that is closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "oatmill", &mut script);
    console::print_result(String::from_utf8_lossy(&script))
}
