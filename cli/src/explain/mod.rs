//! `oatmill explain`.

use std::ffi::OsString;
use std::path::PathBuf;

use oatmill_compiler::{Cpu, Isa, Options, Output, Request, Source, Target};

use crate::compile::{Level, host_isa, parse_isa, sources};
use crate::console::{Console, say};
use crate::failure::Failure;
use crate::files::{with_folder, write_file};
use crate::flags::{Selection, default_options};
use crate::pages;

#[derive(clap::Args)]
#[command(mut_arg("only", |only| only.required(true)))]
pub(crate) struct Args {
    /// As for compile [default: jrt:java.base]
    #[arg(value_name = "CLASSPATH")]
    class_path: Vec<OsString>,
    #[command(flatten)]
    selection: Selection,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// x86_64, aarch64, riscv64, s390x or a triple [default: this machine's]
    #[arg(long, value_name = "ISA", value_parser = parse_isa)]
    target: Option<Isa>,
    /// The JDK to compile against [default: JAVA_HOME, else that of the java on PATH]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// Classes that are resolved against but not compiled; may repeat
    #[arg(long, value_name = "CLASSPATH")]
    library: Vec<OsString>,
    /// How hard to optimise
    #[arg(long, value_name = "LEVEL", default_value = "default")]
    opt: Level,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let request = Request {
            options: &self.options(),
            jdk_home: self.jdk.as_deref(),
            inputs: &self.inputs()?,
            libraries: &sources(&self.library),
        };
        let output = Output { target: self.target()?, path: with_folder(self.output.clone())? };
        let explanation = request.explain(&output, &mut Console::new())?;

        write_file(&self.output, |out| pages::write_explanation(&explanation, out))?;
        say(format_args!("wrote {:?}", self.output));
        match (explanation.unfinished, explanation.method_count()) {
            (0, _) => Ok(()),
            (count, all) => Err(Failure::Job(format!("{count} of {all} methods did not compile"))),
        }
    }

    fn options(&self) -> Options {
        let mut options = default_options();
        self.selection.apply(&mut options);
        self.opt.apply(&mut options);
        options
    }

    fn target(&self) -> Result<Target, Failure> {
        let isa = self.target.map_or_else(host_isa, Ok)?;
        Target::new(isa, Cpu::Baseline).map_err(Failure::usage)
    }

    fn inputs(&self) -> Result<Vec<Source>, Failure> {
        match sources(&self.class_path) {
            _ if self.class_path.is_empty() => Ok(vec![Source::Module("java.base".to_owned())]),
            inputs if inputs.is_empty() => Err(Failure::usage("the class path is empty")),
            inputs => Ok(inputs),
        }
    }
}
