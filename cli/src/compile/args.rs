//! The flags of `oatmill compile`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};
use oatmill_compiler::{Error, Filter, Isa, Options, Profile, Target};

use crate::console::say;
use crate::flags::{Group, Selection, Watching, default_options};
use crate::timings::ReportFile;

const MAX_THREADS: i64 = 1024;
const MAX_RUNS: i64 = 100;
/// Instruction sets that ART has compiled for and Cranelift does not.
const ABSENT_ISAS: [&str; 5] = ["arm", "thumb2", "x86", "mips", "mips64"];

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("timed").args(["timings", "timings_out"]).multiple(true))]
pub(crate) struct Args {
    /// Colon-separated .jar, .dex, .apk, .zip, .aar, .jmod and .class files, folders, folder/*,
    /// jrt:MODULE and jrt:all [default: jrt:java.base]
    #[arg(value_name = "CLASSPATH")]
    pub(super) class_path: Vec<OsString>,
    /// One more file for the end of the class path, as dex2oat takes it; may repeat
    #[arg(long, value_name = "FILE")]
    pub(super) dex_file: Vec<PathBuf>,
    /// The file to write or, for several targets, the folder [default: in the cache]
    #[arg(short, long, visible_alias = "oat-file", value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// x86_64, aarch64, riscv64, s390x, a triple, or all; may repeat [default: this machine's]
    #[arg(long, visible_alias = "instruction-set", value_name = "ISA", value_parser = parse_isas)]
    #[arg(value_delimiter = ',')]
    pub(super) target: Vec<Group<Isa>>,
    /// The processors that the code must run on [default: native for the cache, baseline with -o]
    #[arg(long)]
    pub(super) cpu: Option<Cpu>,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    jobs: Option<u16>,
    /// The JDK to compile against [default: JAVA_HOME, else that of the java on PATH]
    #[arg(long, value_name = "DIR")]
    pub(super) jdk: Option<PathBuf>,
    /// Classes that are resolved against but not compiled; may repeat
    #[arg(long, value_name = "CLASSPATH")]
    pub(super) library: Vec<OsString>,
    /// How hard to optimise
    #[arg(long, value_name = "LEVEL", default_value = "default")]
    opt: Level,
    /// Which methods are worth compiling
    #[arg(long, value_name = "FILTER", default_value = "everything")]
    compiler_filter: CompilerFilter,
    /// Inline and order the code by what run --save-profile wrote, or by a baseline-prof.txt
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Like --profile, but one that cannot be read is only a warning
    #[arg(long, value_name = "FILE", conflicts_with = "profile")]
    profile_file: Option<PathBuf>,
    #[command(flatten)]
    pub(super) selection: Selection,
    /// Exit with status 1 and write no code if any class or method is rejected or fails, or if the
    /// patterns select nothing
    #[arg(long)]
    pub(super) strict: bool,
    /// Compile every method afresh, and keep no code for the next time
    #[arg(long)]
    pub(super) no_reuse: bool,
    /// Say nothing but warnings and errors
    #[arg(short, long)]
    pub(super) quiet: bool,
    /// Write a rule for Make or Ninja that lists every file that was read
    #[arg(long, value_name = "FILE", requires = "output")]
    pub(super) depfile: Option<PathBuf>,

    /// Print where the time went
    #[arg(long, help_heading = "Reports", overrides_with = "timings")]
    #[arg(visible_aliases = ["dump-timings", "dump-pass-timings"])]
    pub(super) timings: bool,
    /// Write that report, by its ending as .json, .summary.json, .html or .trace.json; may repeat
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    #[arg(value_parser = PathBufValueParser::new().try_map(ReportFile::new))]
    pub(super) timings_out: Vec<ReportFile>,
    /// Compile so many times, and report each stage's median time and its spread
    #[arg(long, value_name = "N", help_heading = "Reports", requires = "timed")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=MAX_RUNS))]
    pub(super) repeat: Option<u8>,
    /// Print the classes that the code names and the class path lacks, the most needed first
    #[arg(long, help_heading = "Reports")]
    list_missing: bool,

    /// Print each optimised method's Cranelift IR
    #[arg(long, help_heading = "Passes")]
    print_clif: bool,
    /// Verify the IR after every pass
    #[arg(long, help_heading = "Passes")]
    verify_ir: bool,
    #[command(flatten)]
    pub(super) watching: Watching,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Cpu {
    /// Any of the instruction set
    Baseline,
    /// This machine's
    Native,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Level {
    /// Baseline code for every method
    Quick,
    /// Optimise what may be hot, and make baseline code for the rest
    Default,
    /// Optimise every method
    Full,
}

impl Level {
    pub(crate) fn apply(self, options: &mut Options) {
        (options.quick, options.full) = (self == Self::Quick, self == Self::Full);
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum CompilerFilter {
    /// All that have bytecode
    Everything,
    /// Not class initialisers, huge methods, or long ones without a branch
    Speed,
    /// Those that --profile marks as hot
    SpeedProfile,
    /// None: only verify the classes
    Verify,
}

impl Args {
    pub(super) fn options(&self) -> Result<Options, Error> {
        let mut options = default_options();
        let jobs = self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into()));
        options.threads = jobs.unwrap_or(options.threads);
        self.opt.apply(&mut options);
        options.filter = match self.compiler_filter {
            CompilerFilter::Everything => Filter::Everything,
            CompilerFilter::Speed => Filter::Speed,
            CompilerFilter::SpeedProfile => Filter::SpeedProfile,
            CompilerFilter::Verify => Filter::Verify,
        };
        self.selection.apply(&mut options);
        self.watching.apply(&mut options);
        options.print_clif = self.print_clif;
        options.list_dependencies = self.depfile.is_some();
        options.verify_ir = self.verify_ir;
        options.list_missing = self.list_missing;
        options.timings = self.timings || !self.timings_out.is_empty();
        options.strict = self.strict;
        options.profile = self.profile()?;
        Ok(options)
    }

    pub(super) fn profile_path(&self) -> Option<&PathBuf> {
        self.profile.as_ref().or(self.profile_file.as_ref()).filter(|path| path.exists())
    }

    /// A script for dex2oat may name a profile that is of another version, or is not there yet.
    fn profile(&self) -> Result<Option<Profile>, Error> {
        let Some(path) = &self.profile_file else {
            return self.profile.as_deref().map(Profile::read).transpose();
        };
        let warn = |error: &Error| say(format_args!("warning: {error}; compiling without it"));
        Ok(Profile::read(path).inspect_err(warn).ok())
    }
}

fn parse_isas(name: &str) -> Result<Group<Isa>, String> {
    if name == "all" {
        return Ok(Isa::ALL.into());
    }
    parse_isa(name).map(|isa| [isa].into())
}

/// Reads the name of one target, which may be ART's name for it.
pub(crate) fn parse_isa(name: &str) -> Result<Isa, String> {
    if ABSENT_ISAS.contains(&name) {
        let targets = Isa::ALL.map(Isa::name).join(", ");
        return Err(format!("Cranelift has no {name} target; the targets are {targets}"));
    }
    Target::parse_isa(if name == "arm64" { "aarch64" } else { name }).map_err(|it| it.to_string())
}
