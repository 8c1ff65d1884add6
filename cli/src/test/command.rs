//! What a `test:` line can ask for.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;

use clap::Parser;
use oatmill_compiler::{
    Blame, Cpu, Error, Isa, Job, Observer, Options, Output, Pass, Problem, Profile, Remark,
    Request, Source, Target, compile_ir, optimize_ir,
};
use oatmill_oat::{Header, OatFile};

use super::case::diff;
use super::{Failed, Surroundings};
use crate::compile::{Level, parse_isa};
use crate::flags::{Selection, Watching, default_options, parse_pass};

#[derive(Parser)]
#[command(name = "test:", no_binary_name = true)]
pub(super) enum Command {
    /// Prints the IR, which must read back as itself.
    RoundTrip,
    /// Prints why each paragraph of IR, or some of the bytecode, is refused.
    Reject,
    /// Prints the IR after these passes.
    Opt {
        #[arg(long, required = true, value_delimiter = ',', value_parser = parse_pass)]
        passes: Vec<Pass>,
        /// Prints nothing, and fails if they change anything.
        #[arg(long, conflicts_with = "Watching")]
        unchanged: bool,
        #[command(flatten)]
        watching: Watching,
    },
    /// Takes bytecode through the front end and the passes.
    Compile {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        watching: Watching,
    },
    /// Prints Cranelift's IR, by default for x86_64.
    Clif {
        #[arg(long, value_delimiter = ',', value_parser = parse_isa, default_value = "x86_64")]
        target: Vec<Isa>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Prints the machine code, by default for every instruction set.
    Disassemble {
        #[arg(long, value_delimiter = ',', value_parser = parse_isa)]
        target: Vec<Isa>,
        /// Prints only so many lines of each method.
        #[arg(long, default_value_t = usize::MAX)]
        lines: usize,
        #[command(flatten)]
        flags: Flags,
    },
}

#[derive(clap::Args, Default)]
pub(super) struct Flags {
    /// Most tests are of the optimiser, so here that is `full` unless it is given.
    #[arg(long)]
    opt: Option<Level>,
    /// The `profile:` lines of the opening comment.
    #[arg(skip)]
    profile: Option<Profile>,
    #[command(flatten)]
    selection: Selection,
}

impl Flags {
    fn options(self) -> Options {
        let mut options = default_options();
        options.threads = NonZeroUsize::MIN;
        options.verify_ir = true;
        options.profile = self.profile;
        self.selection.apply(&mut options);
        self.opt.unwrap_or(Level::Full).apply(&mut options);
        options
    }
}

/// What a test is run on.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Ir(&'a str),
    Classes(&'a Path),
}

impl Command {
    pub(super) fn read(line: &str, rules: &[&str]) -> Result<Self, Failed> {
        // A pattern may be in quotes, as it was on the command line.
        let mut command = Self::try_parse_from(crate::words::split_plain(line.as_bytes())?.rest())?;
        if let Self::Compile { flags, .. }
        | Self::Clif { flags, .. }
        | Self::Disassemble { flags, .. } = &mut command
            && !rules.is_empty()
        {
            flags.profile = Some(Profile::parse(rules.join("\n").as_bytes())?);
        }
        Ok(command)
    }

    /// The text that must be as expected, unless the command has checked all there is.
    pub(super) fn run(
        self,
        subject: Subject<'_>,
        around: &Surroundings<'_>,
    ) -> Result<Option<String>, Failed> {
        let text = match (self, subject) {
            (Self::RoundTrip, Subject::Ir(text)) => optimize(text, &[])?,
            (Self::Opt { passes, unchanged: false, watching }, Subject::Ir(text)) => {
                let (mut options, mut log) = (default_options(), Log::default());
                watching.apply(&mut options);
                Request::new(&options).optimize_ir(text, &passes, &mut log)?;
                optimize(&log.printed, &[])?;
                log.printed
            }
            (Self::Opt { passes, unchanged: true, .. }, Subject::Ir(text)) => {
                require_same(&optimize(text, &[])?, &optimize(text, &passes)?, "the IR changed")?;
                return Ok(None);
            }
            (Self::Reject, Subject::Ir(text)) => reject_paragraphs(text)?,
            (Self::Reject, Subject::Classes(classes)) => {
                let log = Log::of(classes, Flags::default().options(), &[], around)?;
                log.forbid(|blame| blame == Blame::Compiler)?;
                let origin = format!("{}", classes.display());
                let line = |problem: &Problem| {
                    let message = problem.to_string().replace(&origin, "");
                    format!("{}\n", message.trim_start_matches(['/', '!', ':', ' ']))
                };
                log.problems.iter().map(line).collect()
            }
            (Self::Compile { watching, flags }, Subject::Classes(classes)) => {
                let mut options = flags.options();
                watching.apply(&mut options);
                let log = Log::of(classes, options, &[], around)?;
                log.forbid(|_| true)?;
                // Whatever a front end makes must survive the text form too.
                optimize(&log.printed, &[])?;
                log.text()
            }
            (Self::Clif { target, flags }, _) => {
                let mut options = flags.options();
                options.print_clif = true;
                generate(subject, &target, options, around)?.1.text()
            }
            (Self::Disassemble { target, lines, flags }, _) => {
                let isas = if target.is_empty() { &Isa::ALL[..] } else { &target };
                disassemble(&generate(subject, isas, flags.options(), around)?.0, lines)?
            }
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

/// The code for each instruction set.
fn generate(
    subject: Subject<'_>,
    isas: &[Isa],
    options: Options,
    around: &Surroundings<'_>,
) -> Result<(Vec<OatFile>, Log), Failed> {
    let folder = tempfile::TempDir::with_prefix("oatmill-test-")?;
    let output = |&isa: &Isa| {
        let path = folder.path().join(isa.name());
        Target::new(isa, Cpu::Baseline).map(|target| Output { target, path })
    };
    let outputs = isas.iter().map(output).collect::<Result<Vec<_>, _>>()?;
    let mut log = Log::default();
    match subject {
        Subject::Classes(classes) => log = Log::of(classes, options, &outputs, around)?,
        Subject::Ir(text) => {
            for Output { target, path } in &outputs {
                let blobs = compile_ir(text, target, &options, &mut log)?;
                oatmill_oat::link(target.isa(), &Header::default(), &blobs)?.write(path)?;
            }
        }
    }
    log.forbid(|_| true)?;
    Ok((outputs.iter().map(|it| OatFile::open(&it.path)).collect::<Result<_, _>>()?, log))
}

fn disassemble(files: &[OatFile], lines: usize) -> Result<String, Failed> {
    let mut listings = Vec::new();
    for file in files {
        for method in file.methods() {
            let listing = format!("{}: {}", file.isa(), oatmill_oat::disassemble(method)?);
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
    fn of(
        classes: &Path,
        options: Options,
        outputs: &[Output],
        around: &Surroundings<'_>,
    ) -> Result<Self, Error> {
        let mut log = Self::default();
        let job = Job::new(options, around.jdk)?;
        job.run(&[Source::Path(classes.into())], &around.libraries, outputs, &mut log)?;
        Ok(log)
    }

    /// Without the blank line that follows the last function.
    fn text(mut self) -> String {
        self.printed.truncate(self.printed.len() - usize::from(self.printed.ends_with("\n\n")));
        self.printed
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

    /// As a comment, so that all that is printed stays IR.
    fn remark(&mut self, remark: &Remark) -> io::Result<()> {
        self.printed(&format!("; {remark}\n"))
    }
}
