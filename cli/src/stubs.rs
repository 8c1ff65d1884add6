//! `oatmill stubs`.

use std::ffi::OsString;
use std::path::PathBuf;

use oatmill_classpath::{ClassPath, Source, write_stubs};
use oatmill_runtime::{ANDROID_LIBRARIES, is_supplied, own_source};

use crate::compile::sources;
use crate::console::say;
use crate::failure::Failure;
use crate::files::write_file;
use crate::run::android_libraries;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// APKs, DEX files or whatever else a class path holds
    #[arg(required = true)]
    class_path: Vec<OsString>,
    /// The JAR to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let app = ClassPath::open(None, &sources(&self.class_path), &[]).map_err(Failure::job)?;
        let output = self.output.canonicalize().ok();
        if app.elements().iter().any(|element| Some(&element.path) == output.as_ref()) {
            return Err(Failure::Job(format!(
                "cannot write {:?}: it is on the class path",
                self.output
            )));
        }
        let libraries = ANDROID_LIBRARIES.iter().map(|it| android_libraries().join(it.jar));
        let libraries = libraries.filter(|path| path.exists()).map(Source::Path);
        let android = Vec::from_iter([own_source()].into_iter().chain(libraries));
        let android = ClassPath::open(None, &android, &[]).map_err(Failure::job)?;
        let supplied =
            android.inputs().filter(|it| is_supplied(it.name()) && app.find(it.name()).is_none());
        let (entries, mut problems) = (Vec::from_iter(app.inputs().chain(supplied)), Vec::new());
        write_file(&self.output, |out| {
            problems = write_stubs(&entries, out)?;
            app.check_unchanged().map_err(std::io::Error::other)
        })?;
        app.problems().iter().chain(&problems).for_each(|it| say(format_args!("warning: {it}")));
        say(format_args!("wrote {} classes to {:?}", entries.len() - problems.len(), self.output));
        Ok(())
    }
}
