//! The `oatmill` command: flags, progress and messages.

#![forbid(unsafe_code)]

mod cache;
mod compile;
mod console;
mod failure;
mod opt;

use std::process::ExitCode;

use clap::Parser;

/// Compiles JARs and DEX to native code, and says where the time went.
#[derive(Parser)]
#[command(name = "oatmill", version)]
enum Command {
    /// Compile a class path into an .oat file.
    Compile(Box<compile::Args>),
    /// Run passes on text IR, and print the result.
    Opt(opt::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Compile(args) => args.run(),
        Command::Opt(args) => args.run(),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
