//! `oatmill run`. Its options are `java`'s, whose grammar is not clap's.

mod class_path;
mod code;
mod flags;
mod jdk;
mod request;
mod store;
mod words;

use std::ffi::OsString;
use std::fs::File;
use std::process::ExitCode;

use code::Gathered;
use jdk::Installation;
use oatmill_compiler::check_writable;
use oatmill_runtime::{Config, Launch};
use request::{Goal, Request};

use crate::console::print_result;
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
        let words = self.words.iter().map(|word| word.to_string_lossy().into()).collect();
        let (request, Goal::Launch(launch)) = Request::parse(words)? else {
            return print_result(HELP).map(|()| ExitCode::SUCCESS);
        };
        if let Launch::Jar(path) = &launch
            && let Err(cause) = File::open(path)
        {
            return Err(Failure::Job(format!("cannot open the JAR {path:?}: {cause}")));
        }
        request.save_profile.as_deref().map(check_writable).transpose()?;
        let jdk = Installation::find(request.jdk.as_deref())?;
        let home = jdk.home.clone();
        let Gathered { compiled, store, holds_dex } = code::gather(&request, &launch, jdk);
        let config = Config { compiled, store, holds_dex, ..request.into_config(launch, home) };
        oatmill_runtime::run(config).map(ExitCode::from).map_err(Failure::job)
    }
}
