//! `oatmill opt`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fs, io};

use oatmill_compiler::{Error, Pass, Profile, Request};

use crate::compile::sources;
use crate::console::{Console, print_result};
use crate::failure::Failure;
use crate::flags::{Watching, default_options, parse_pass};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Functions in text IR, or - for standard input
    #[arg(value_name = "FILE.mir", default_value = "-")]
    file: PathBuf,
    /// The passes to run, in this order. Without any, the IR is only verified and printed
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = parse_pass)]
    passes: Vec<Pass>,
    /// The inputs that the functions were compiled from, which the passes then know; may repeat
    #[arg(long, value_name = "CLASSPATH", visible_alias = "cp", alias = "classpath")]
    class_path: Vec<OsString>,
    /// As for compile
    #[arg(long, value_name = "CLASSPATH", requires = "class_path")]
    library: Vec<OsString>,
    /// As for compile
    #[arg(long, value_name = "DIR", requires = "class_path")]
    jdk: Option<PathBuf>,
    /// As for compile
    #[arg(long, value_name = "FILE", requires = "class_path")]
    profile: Option<PathBuf>,
    /// Print where the time went, after the IR
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    watching: Watching,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let (name, text) = match self.file.as_os_str() == "-" {
            true => ("standard input".to_owned(), io::read_to_string(io::stdin())),
            false => (format!("{:?}", self.file), fs::read_to_string(&self.file)),
        };
        let in_file = |cause: String| Failure::Job(format!("{name}: {cause}"));
        let text = text.map_err(|error| in_file(error.to_string()))?;

        let mut options = default_options();
        self.watching.apply(&mut options);
        options.profile = self.profile.as_deref().map(Profile::read).transpose()?;
        let request = Request {
            options: &options,
            jdk_home: self.jdk.as_deref(),
            inputs: &sources(&self.class_path),
            libraries: &sources(&self.library),
        };
        let mut console = Console::of_ir(self.watching.remarks_format);
        let ran = request.optimize_ir(&text, &self.passes, &mut console);
        match console.flush().map_err(Error::Observer).and(ran) {
            Ok(report) if self.timings => print_result(format_args!("\n{report}")),
            Ok(_) => Ok(()),
            Err(Error::Observer(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            Err(Error::Input(cause)) => Err(in_file(cause)),
            Err(error) => Err(error.into()),
        }
    }
}
