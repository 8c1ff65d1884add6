//! What a `test:` line can ask for.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;

use clap::Parser;
use libtest_mimic::Failed;
use oatmill_compiler::{
    Blame, Cpu, Error, Isa, Job, Observer, Options, Output, Pass, Pattern, Problem, Profile,
    Source, Target, compile_ir, optimize_ir,
};
use oatmill_oat::{Header, OatFile};
use oatmill_tests::{jdk_home, scratch};

use crate::diff;

#[derive(Parser)]
#[command(name = "test:", no_binary_name = true)]
pub(crate) enum Command {
    /// Prints the IR, which must read back as itself.
    RoundTrip,
    /// Prints why each paragraph of IR, or some of the bytecode, is refused.
    Reject,
    /// Prints the IR after these passes.
    Opt {
        #[arg(long, required = true, value_delimiter = ',')]
        passes: Vec<Pass>,
        /// Prints nothing, and fails if they change anything.
        #[arg(long)]
        unchanged: bool,
    },
    /// Takes bytecode through the front end and the passes.
    Compile {
        #[arg(long, required_unless_present = "print_after", value_delimiter = ',')]
        print_before: Vec<Pass>,
        #[arg(long, value_delimiter = ',')]
        print_after: Vec<Pass>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Prints the machine code, by default for every instruction set.
    Disassemble {
        #[arg(long, value_delimiter = ',', value_parser = Target::parse_isa)]
        target: Vec<Isa>,
        /// Prints only so many lines of each method.
        #[arg(long, default_value_t = usize::MAX)]
        lines: usize,
        #[command(flatten)]
        flags: Flags,
    },
}

#[derive(clap::Args, Default)]
pub(crate) struct Flags {
    #[arg(long)]
    only: Vec<String>,
    #[arg(long, value_delimiter = ',')]
    disable_pass: Vec<Pass>,
    /// Most tests are of the optimiser, so here that is `full` unless it is given.
    #[arg(long, value_parser = ["quick", "default", "full"])]
    opt: Option<String>,
    /// The `profile:` lines of the opening comment.
    #[arg(skip)]
    profile: Option<Profile>,
}

impl Flags {
    fn options(self) -> Options {
        let mut options = Options::default();
        options.threads = NonZeroUsize::MIN;
        options.verify_ir = true;
        options.only = self.only.into_iter().map(Pattern::new).collect();
        options.profile = self.profile;
        options.disabled = self.disable_pass;
        let level = self.opt.as_deref().unwrap_or("full");
        (options.quick, options.full) = (level == "quick", level == "full");
        options
    }
}

/// What a test is run on.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Ir(&'a str),
    Classes(&'a Path),
}

impl Command {
    pub(crate) fn read(line: &str, rules: &[&str]) -> Result<Self, Failed> {
        let mut command = Self::try_parse_from(line.split_whitespace())?;
        if let Self::Compile { flags, .. } | Self::Disassemble { flags, .. } = &mut command
            && !rules.is_empty()
        {
            flags.profile = Some(Profile::parse(rules.join("\n").as_bytes())?);
        }
        Ok(command)
    }

    /// The text that must be as expected, unless the command has checked all there is.
    pub(crate) fn run(self, subject: Subject<'_>) -> Result<Option<String>, Failed> {
        let text = match (self, subject) {
            (Self::RoundTrip, Subject::Ir(text)) => optimize(text, &[])?,
            (Self::Opt { passes, unchanged: false }, Subject::Ir(text)) => optimize(text, &passes)?,
            (Self::Opt { passes, unchanged: true }, Subject::Ir(text)) => {
                require_same(&optimize(text, &[])?, &optimize(text, &passes)?, "the IR changed")?;
                return Ok(None);
            }
            (Self::Reject, Subject::Ir(text)) => reject_paragraphs(text)?,
            (Self::Reject, Subject::Classes(classes)) => {
                let log = Log::of(classes, Flags::default().options(), &[])?;
                log.forbid(|blame| blame == Blame::Compiler)?;
                let origin = format!("{}", classes.display());
                let line = |problem: &Problem| {
                    let message = problem.to_string().replace(&origin, "");
                    format!("{}\n", message.trim_start_matches(['/', '!', ':', ' ']))
                };
                log.problems.iter().map(line).collect()
            }
            (Self::Compile { print_before, print_after, flags }, Subject::Classes(classes)) => {
                let mut options = flags.options();
                (options.print_before, options.print_after) = (print_before, print_after);
                let log = Log::of(classes, options, &[])?;
                log.forbid(|_| true)?;
                // Whatever a front end makes must survive the text form too.
                optimize(&log.printed, &[])?;
                log.printed.strip_suffix('\n').unwrap_or_default().to_owned()
            }
            (Self::Disassemble { target, lines, flags }, _) => disassemble(
                subject,
                if target.is_empty() { &Isa::ALL } else { &target },
                lines,
                flags.options(),
            )?,
            _ => return Err("that command is not for this kind of file".into()),
        };
        if text.is_empty() { Err("the command printed nothing".into()) } else { Ok(Some(text)) }
    }
}

fn optimize(text: &str, passes: &[Pass]) -> Result<String, Failed> {
    let (printed, _) = optimize_ir(text, passes)?;
    require_same(
        &printed,
        &optimize_ir(&printed, &[])?.0,
        "the text does not read back as itself",
    )?;
    Ok(printed)
}

fn require_same(before: &str, after: &str, problem: &str) -> Result<(), Failed> {
    if before == after {
        Ok(())
    } else {
        Err(format!("{problem}:\n{}", diff(before, after)).into())
    }
}

/// Lines are counted within the paragraph, so that adding one changes no other's message.
fn reject_paragraphs(text: &str) -> Result<String, Failed> {
    let mut messages = String::new();
    for paragraph in text.replace("\r\n", "\n").split("\n\n") {
        match optimize_ir(paragraph, &[]) {
            Err(Error::Input(message)) => messages += &format!("{message}\n"),
            Ok((functions, _)) if functions.is_empty() => {}
            Ok((functions, _)) => return Err(format!("this was accepted:\n{functions}").into()),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(messages)
}

fn disassemble(
    subject: Subject<'_>,
    isas: &[Isa],
    lines: usize,
    options: Options,
) -> Result<String, Failed> {
    let folder = scratch();
    let output = |&isa: &Isa| {
        let path = folder.path().join(isa.name());
        Target::new(isa, Cpu::Baseline).map(|target| Output { target, path })
    };
    let outputs = isas.iter().map(output).collect::<Result<Vec<_>, _>>()?;
    match subject {
        Subject::Classes(classes) => Log::of(classes, options, &outputs)?.forbid(|_| true)?,
        Subject::Ir(text) => {
            for Output { target, path } in &outputs {
                let blobs = compile_ir(text, target, &options)?;
                oatmill_oat::link(target.isa(), &Header::default(), &blobs)?.write(path)?;
            }
        }
    }
    let mut listings = Vec::new();
    for Output { target, path } in &outputs {
        for method in OatFile::open(path)?.methods() {
            let listing = format!("{}: {}", target.isa(), oatmill_oat::disassemble(method)?);
            listings.push(listing.split_inclusive('\n').take(lines).collect::<String>());
        }
    }
    Ok(listings.join("\n"))
}

/// All that a job has said.
#[derive(Default)]
struct Log {
    printed: String,
    problems: Vec<Problem>,
}

impl Log {
    fn of(classes: &Path, options: Options, outputs: &[Output]) -> Result<Self, Error> {
        let mut log = Self::default();
        let job = Job::new(options, Some(&jdk_home()))?;
        job.run(&[Source::Path(classes.into())], &[], outputs, &mut log)?;
        Ok(log)
    }

    fn forbid(&self, is_forbidden: fn(Blame) -> bool) -> Result<(), Failed> {
        let problem = self.problems.iter().find(|problem| is_forbidden(problem.blame()));
        problem.map_or(Ok(()), |problem| Err(format!("{problem}\n{}", self.printed).into()))
    }
}

impl Observer for Log {
    fn problem(&mut self, problem: &Problem) {
        self.problems.push(problem.clone());
    }

    fn printed(&mut self, text: &str) -> io::Result<()> {
        self.printed += text;
        Ok(())
    }
}
