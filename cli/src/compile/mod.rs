//! `oatmill compile`.

mod allocator;
mod args;
mod depfile;
mod missing;
mod repeat;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

pub(crate) use args::{Args, Level, parse_isa};
use oatmill_compiler::{
    Cpu, Error, Filter, Isa, Job, MethodCounts, Options, Output, Report, Source, Target,
    check_writable,
};

use crate::cache::{self, Cache};
use crate::console::{Console, print_result, say};
use crate::failure::Failure;
use crate::files::with_folder;

const SAMPLE: &[u8] = include_bytes!("../../sample/Sample.class");

impl Args {
    pub(crate) fn run(self, argument_files: &[PathBuf]) -> Result<(), Failure> {
        allocator::tune();
        let (mut options, targets) = (self.options()?, self.targets()?);
        let sample = self.repeat.and_then(|_| repeat::as_further_run(&mut options));
        let job = Job::new(options.clone(), self.jdk.as_deref())?;
        let (inputs, libraries) = (self.inputs(&job)?, sources(&self.library));
        let key = cache::Key {
            jdk: job.jdk_home(),
            inputs: &inputs,
            libraries: &libraries,
            options: &as_run_has_them(&options),
        };
        let outputs = self.outputs(targets, &key)?;
        if let Some(file) = sample {
            return Ok(file.write(&job.run(&inputs, &libraries, &outputs, &mut ())?)?);
        }
        for file in self.timings_out.iter().map(|it| it.path()).chain(self.depfile.as_deref()) {
            check_writable(&with_folder(file.into())?)?;
        }

        let store = cache::store(&key, &outputs[0].target);
        let job = if self.no_reuse { job } else { job.reusing(store) };
        let mut report = self.watch(|console| job.run(&inputs, &libraries, &outputs, console))?;
        self.repeat.map_or(Ok(()), |count| repeat::complete(&mut report, count))?;

        let written: Vec<_> = outputs.iter().map(|output| &*output.path).collect();
        if self.output.is_none() {
            let inputs = report.setup.as_ref().map_or(&[][..], |setup| &setup.inputs);
            written.iter().filter(|it| it.exists()).for_each(|it| cache::note_inputs(it, inputs));
            cache::trim(&written)?;
        }
        if let Some(file) = self.depfile.as_ref().filter(|_| !self.strict || report.errors == 0) {
            let wildcards = inputs.iter().chain(&libraries).filter_map(wildcard_folder);
            let read = report.dependencies.iter().chain(wildcards).chain(self.profile_path());
            depfile::write(
                file,
                &written,
                &Vec::from_iter(read.chain(argument_files).map(PathBuf::as_path)),
            )?;
        }
        self.timings_out.iter().try_for_each(|file| file.write(&report))?;
        let missing = missing::listing(&report, &inputs);
        print_result(if self.timings { format!("{missing}{report}") } else { missing })?;
        self.conclude(&report, &outputs)
    }

    fn watch(
        &self,
        job: impl FnOnce(&mut Console) -> Result<Report, Error>,
    ) -> Result<Report, Error> {
        let console = Console::with_remarks(self.watching.remarks_format);
        let mut console = if self.quiet { console.without_bar() } else { console };
        let report = job(&mut console)?;
        console.flush().map_err(Error::Observer)?;
        let is_silent = console.remarks == 0 && self.watching.asks_for_remarks();
        drop(console);
        if is_silent && report.methods.compiled > 0 {
            say("warning: there is no remark. A baseline method skips most passes; \
                 --remarks=ChooseTier says why, and --opt full has every method optimised");
        }
        Ok(report)
    }

    fn targets(&self) -> Result<Vec<Target>, Failure> {
        let mut isas = BTreeSet::from_iter(self.target.concat());
        if isas.is_empty() {
            isas.insert(host_isa()?);
        }
        let cpu = |isa| match self.cpu {
            Some(args::Cpu::Native) => Cpu::Native,
            None if self.output.is_none() && Isa::host() == Some(isa) => Cpu::Native,
            Some(args::Cpu::Baseline) | None => Cpu::Baseline,
        };
        isas.into_iter().map(|isa| Target::new(isa, cpu(isa)).map_err(Failure::usage)).collect()
    }

    fn inputs(&self, job: &Job) -> Result<Vec<Source>, Failure> {
        if !self.class_path.is_empty() || !self.dex_file.is_empty() {
            let mut inputs = sources(&self.class_path);
            inputs.extend(self.dex_file.iter().cloned().map(Source::Path));
            let inputs = Some(inputs).filter(|inputs| !inputs.is_empty());
            inputs.ok_or_else(|| Failure::usage("the class path is empty"))
        } else if job.jdk_home().is_some() {
            Ok(vec![Source::Module("java.base".to_owned())])
        } else {
            say("warning: no JDK was found through --jdk, JAVA_HOME or PATH, so a small built-in \
                 sample is compiled in place of java.base");
            Ok(vec![Source::Memory { name: "Sample.class".into(), bytes: SAMPLE.into() }])
        }
    }

    fn outputs(&self, targets: Vec<Target>, key: &cache::Key<'_>) -> Result<Vec<Output>, Failure> {
        let is_single = targets.len() == 1;
        let output = |target: Target| {
            let path = match &self.output {
                Some(file) if is_single => with_folder(file.clone())?,
                Some(folder) => with_folder(folder.join(format!("{}.oat", target.isa())))?,
                None => Cache::open(target.isa())?.path(key, &target),
            };
            Ok(Output { target, path })
        };
        targets.into_iter().map(output).collect()
    }

    fn conclude(&self, report: &Report, outputs: &[Output]) -> Result<(), Failure> {
        let counts = counts(report);
        if self.strict && report.errors > 0 {
            return Err(Failure::Job(format!("{counts}; nothing is written because of --strict")));
        }
        if !self.quiet {
            say(counts);
            outputs.iter().for_each(|output| say(format_args!("wrote {:?}", output.path)));
        }
        Ok(())
    }
}

/// `run` knows of no profile, so code that one has shaped takes the plain code's place in the cache.
fn as_run_has_them(options: &Options) -> Options {
    let mut plain = options.clone();
    plain.profile = None;
    if plain.filter == Filter::SpeedProfile {
        plain.filter = Filter::Everything;
    }
    plain
}

fn wildcard_folder(source: &Source) -> Option<&PathBuf> {
    if let Source::Wildcard(folder) = source { Some(folder) } else { None }
}

/// Such as `5 of 7 methods compiled, 2 skipped`.
fn counts(report: &Report) -> String {
    let MethodCounts { total, compiled, skipped, rejected, failed, .. } = report.methods;
    let mut text = format!("{compiled} of {total} methods compiled");
    let reused = (report.reused_methods, "of them reused");
    for (count, fate) in [reused, (skipped, "skipped"), (rejected, "rejected"), (failed, "failed")]
    {
        if count > 0 {
            text += &format!(", {count} {fate}");
        }
    }
    match report.rejected_classes {
        0 => text,
        1 => format!("{text}; 1 class could not be read"),
        count => format!("{text}; {count} classes could not be read"),
    }
}

/// The target of a command that names none.
pub(crate) fn host_isa() -> Result<Isa, Failure> {
    Isa::host().ok_or_else(|| Failure::usage("this machine is no target; choose one with --target"))
}

pub(crate) fn sources(class_paths: &[OsString]) -> Vec<Source> {
    class_paths.iter().flat_map(Source::split).collect()
}
