//! `oatmill run`. Its options are `java`'s, whose grammar is not clap's.

mod android;
mod class_path;
mod code;
mod jdk;
mod options;
mod packaged;
mod program;
mod request;
mod stand_in;
mod store;
mod vm_options;

use std::ffi::OsString;
use std::fs::File;
use std::process::ExitCode;

pub(crate) use android::android_libraries;
pub(crate) use class_path::expand_wildcards;
pub(crate) use jdk::Installation;
use oatmill_compiler::check_writable;
use oatmill_runtime::{Android, Config, Launch, Stream, unknown_to_hotspot};
pub(crate) use packaged::run_package;
pub(crate) use program::Program;
pub(crate) use request::{Dialect, joined};
use request::{Goal, Request};
pub(crate) use stand_in::{Declined, stand_in};

use crate::console::{print_result, say};
use crate::failure::Failure;

const HELP: &str = include_str!("help.txt");

#[derive(clap::Args)]
#[command(disable_help_flag = true, override_help = HELP)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Result<ExitCode, Failure> {
        let (mut request, goal) = Request::parse(self.words, Dialect::Java)?;
        let find_jdk = || Installation::find(request.jdk.as_deref());
        match goal {
            Goal::Help => print_result(HELP)?,
            Goal::FullVersion(Stream::Output) => {
                print_result(format_args!("openjdk {}\n", find_jdk()?.full_version))?;
            }
            Goal::FullVersion(Stream::Error) => {
                say(format_args!("openjdk full version \"{}\"", find_jdk()?.full_version));
            }
            goal => {
                let jdk = find_jdk()?;
                return launch(request.finish(goal, &jdk)?, &request, jdk);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn launch(mut config: Config, request: &Request, jdk: Installation) -> Result<ExitCode, Failure> {
    check(&config, request)?;
    code::gather(&mut config, request, jdk);
    oatmill_runtime::run(config).map(ExitCode::from).map_err(Failure::job)
}

/// Finds what is wrong before any time goes into compiling.
fn check(config: &Config, request: &Request) -> Result<(), Failure> {
    if let Launch::Jar(path) = &config.launch
        && let Err(cause) = File::open(path)
    {
        return Err(Failure::Job(format!("cannot open the JAR {path:?}: {cause}")));
    }
    config.save_profile.as_deref().map(check_writable).transpose()?;
    check_flags(config, request)
}

/// A misspelt flag would leave a limit unset. A DEX program may be given flags of ART's.
fn check_flags(config: &Config, request: &Request) -> Result<(), Failure> {
    let is_for_art = || {
        let dex = config.class_path().map(class_path::dex).unwrap_or_default();
        request.android(dex) != Android::Absent
    };
    match unknown_to_hotspot(&config.jdk_home, request.other_flags()) {
        Some(name) if !config.flags.ignore_unrecognized.get() && !is_for_art() => {
            Err(Failure::Job(format!(
                "Unrecognized VM option '{name}'; remove it, or add -XX:+IgnoreUnrecognizedVMOptions"
            )))
        }
        _ => Ok(()),
    }
}
