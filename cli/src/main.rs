//! The `oatmill` command: flags, progress and messages.

#![forbid(unsafe_code)]

mod cache;
mod compile;
mod console;
mod dump;
mod explain;
mod failure;
mod opt;
mod run;
mod size;

use std::process::ExitCode;

use clap::Parser;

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
    /// Run passes on text IR, and print the result.
    Opt(opt::Args),
    /// Run a program, as java or dalvikvm would.
    Run(run::Args),
    /// List or remove the compiled code that is kept for later runs.
    #[command(subcommand)]
    Cache(cache::Command),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Compile(args) => args.run(),
        Command::Dump(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Opt(args) => args.run(),
        Command::Run(args) => return args.run().unwrap_or_else(Failure::report),
        Command::Cache(command) => command.run(),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
