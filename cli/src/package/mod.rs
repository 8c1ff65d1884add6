//! `oatmill package`: one executable with the runtime, a part of the JDK, a program and their code.

mod class_path;
mod draft;
mod files;
mod jlink;
pub(crate) mod layout;
mod needs;

use std::ffi::OsString;
use std::process::Command;

use draft::Draft;
use files::Gathered;
use oatmill_compiler::check_writable;

use crate::console::{print_result, say};
use crate::failure::Failure;
use crate::files::with_folder;
use crate::run::Program;

const HELP: &str = include_str!("help.txt");

#[derive(clap::Args)]
#[command(disable_help_flag = true, override_help = HELP)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let mut words = self.words;
        let training = words.iter().position(|word| word == "--").map(|at| words.split_off(at));
        if words.iter().any(|word| word == "-h" || word == "--help") {
            return print_result(HELP);
        }
        let flag = words.windows(2).position(|pair| pair[0] == "-o" || pair[0] == "--output");
        let flag =
            flag.ok_or_else(|| Failure::usage("name the executable to write with -o FILE"))?;
        let output =
            with_folder(words.drain(flag..flag + 2).next_back().unwrap_or_default().into())?;
        check_writable(&output)?;
        let program = Program::parse(words.clone())?;

        let draft = Draft::beside(&output)?;
        let train = |args: Vec<_>| needs::train(&words, &args[1..], draft.scratch());
        let Gathered { files, contents, modules } =
            files::gather(&program, &draft, training.map(train).transpose()?)?;
        let size = draft.finish(&files, contents)?;
        say(format_args!(
            "wrote {output:?}, {} MB, with {}",
            size.div_ceil(1_000_000),
            modules.join(", ")
        ));
        Ok(())
    }
}

/// Keeps the builder's settings from a command whose outcome goes into the package.
fn impersonal(command: &mut Command) -> &mut Command {
    for name in ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(name);
    }
    command.env("LC_ALL", "C.UTF-8").env("TZ", "UTC")
}
