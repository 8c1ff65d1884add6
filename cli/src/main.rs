//! The `oatmill` command: flags, progress and messages.

#![forbid(unsafe_code)]

mod cache;
mod compile;
mod console;
mod dump;
mod explain;
mod failure;
mod formats;
mod opt;
mod pages;
mod perfetto;
mod run;
mod timings;
mod trace;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use signal_hook::consts::SIGXFSZ;

use crate::failure::Failure;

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
    /// Compare timing reports.
    #[command(subcommand)]
    Timings(timings::Command),
    /// Run passes on text IR, and print the result.
    Opt(opt::Args),
    /// Run a program, as java or dalvikvm would.
    Run(run::Args),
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
    let outcome = match Command::parse() {
        Command::Compile(args) => args.run(),
        Command::Dump(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Timings(command) => command.run(),
        Command::Opt(args) => args.run(),
        Command::Run(args) => return args.run().unwrap_or_else(Failure::report),
        Command::Trace(args) => args.run(),
        Command::Cache(command) => command.run(),
        Command::Completions { shell } => print_completions(shell),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn print_completions(shell: Shell) -> Result<(), Failure> {
    // Given standard output itself, the library would panic if that is closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "oatmill", &mut script);
    console::print_result(String::from_utf8_lossy(&script))
}
