//! Jobs that start from text IR.

use std::io;

use oatmill_classpath::{ClassPath, Lambda, MethodResolver};
use oatmill_ir::{Arena, Form, Function, Neighbours, Program};
use oatmill_model::{MethodRef, Unresolving};
use oatmill_oat::Blob;
use oatmill_timings::Stage;

use crate::fault::Failure;
use crate::runner::Runner;
use crate::timing::Clock;
use crate::window::{Bodies, Window};
use crate::worker::Worker;
use crate::{Error, Observer, Options, Pass, Problem, Report, Request, Target};

static PARSE: Stage = Stage::new("ParseIR");

/// Runs `passes` in the order given on each function in `text`, and returns the result as text,
/// with a report of the time. The IR is verified at every step. No class is known, so only what the
/// text binds is bound, and only its own functions are inlined.
pub fn optimize_ir(text: &str, passes: &[Pass]) -> Result<(String, Report), Error> {
    #[derive(Default)]
    struct Printed(String);
    impl Observer for Printed {
        fn printed(&mut self, text: &str) -> io::Result<()> {
            self.0 += text;
            Ok(())
        }
    }
    let (options, mut printed) = (&Options::default(), Printed::default());
    let report = Request::new(options).optimize_ir(text, passes, &mut printed)?;
    Ok((printed.0, report))
}

impl Request<'_> {
    /// Like [`optimize_ir`], with the surroundings that a compile of the inputs gives its methods.
    /// Prints each result, unless the options have just had it printed.
    pub fn optimize_ir(
        &self,
        text: &str,
        passes: &[Pass],
        observer: &mut dyn Observer,
    ) -> Result<Report, Error> {
        if let Some(pass) = passes.iter().find(|pass| !pass.takes_ir()) {
            return Err(Error::options(format!("{pass} takes bytecode, not IR")));
        }
        let options = &Options { verify_ir: true, timings: true, ..self.options.clone() };
        let class_path = if self.inputs.is_empty() { None } else { Some(self.open()?.0) };
        let profile = options.profile.as_ref().map(|it| it.table());
        let is_printed = passes.last().is_some_and(|last| options.print_after.contains(last));
        let (clock, mut report) = (Clock::start(options), Report::new([], 1));
        clock.record("Optimize", || {
            let (arena, callees, mut runner) = (Arena::new(), Arena::new(), Runner::new(options));
            let functions = read(&arena, text)?;
            let callable = if class_path.is_some() { &[][..] } else { &functions };
            let (neighbours, count) = (Neighbours::new(&arena, callable), functions.len());
            let bodies =
                class_path.as_ref().map(|it| Bodies::new(&callees, it).following(profile.as_ref()));
            for (index, function) in functions.into_iter().enumerate() {
                let window = match class_path.as_ref().zip(bodies.as_ref()) {
                    Some((path, bodies)) => {
                        Some(Window::new(resolver(path, function.method)?, bodies))
                    }
                    None => None,
                };
                let program = window.as_ref().map_or(&neighbours as &dyn Program, |it| it);
                let ran = optimize(&mut runner, function, passes, program);
                // A blank line stands between functions, but not after the last.
                if let (Ok(function), false) = (&ran, is_printed) {
                    let gap = if index + 1 < count { "\n" } else { "" };
                    runner.output.print(format!("{function}{gap}"));
                }
                runner.output.replay(observer).map_err(Error::Observer)?;
                ran?;
                report.methods.total += 1;
                report.methods.compiled += 1;
            }
            Ok(())
        })?;
        clock.stop(&mut report);
        report.workers.clear();
        Ok(report)
    }
}

fn optimize<'a>(
    runner: &mut Runner<'_>,
    mut function: Function<'a>,
    passes: &[Pass],
    program: &'a dyn Program,
) -> Result<Function<'a>, Error> {
    runner.take_up(&function);
    for &pass in passes {
        check_form(pass, &function)?;
        runner.run(&[pass], &mut function, program).map_err(|it| fault(function.method, it))?;
    }
    Ok(function)
}

/// That of an input's method, whose class may be a hidden one or may not link.
fn resolver<'a>(path: &'a ClassPath, method: MethodRef<'_>) -> Result<MethodResolver<'a>, Error> {
    let host = path.find(method.class).or_else(|| path.find(Lambda::host_name(method.class)?));
    let find = |host: oatmill_classpath::ClassEntry<'a>| {
        let class = host.load().ok()?;
        let hidden = class.hidden_class_index(method.class).map(|it| &*class.hidden_classes()[it]);
        Some(host.resolver(hidden.unwrap_or(class).find_method(method.name, method.ty)?))
    };
    let missing = || Error::Input(crate::printable(&format!("{method} is not on the class path")));
    host.and_then(find).ok_or_else(missing)
}

/// Compiles each function in `text`, for tests of the back ends. One over registers takes the whole
/// way, as a method does. One in SSA goes to the back end as it stands.
#[doc(hidden)]
pub fn compile_ir(
    text: &str,
    target: &Target,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Vec<Blob>, Error> {
    options.check()?;
    let arena = Arena::new();
    let mut worker = Worker::new(options, [target]);
    let mut blobs = Vec::new();
    for function in read(&arena, text)? {
        let method = function.method;
        let compiled = match function.form {
            Form::Registers => worker.compile_function(function, &Unresolving, 0),
            Form::Ssa => worker.generate(&function),
        };
        worker.runner.output.replay(observer).map_err(Error::Observer)?;
        blobs.extend(compiled.map_err(|failure| fault(method, failure))?);
    }
    Ok(blobs)
}

pub(crate) fn read<'a>(arena: &'a Arena, text: &str) -> Result<Vec<Function<'a>>, Error> {
    let _timing = PARSE.enter();
    PARSE.add_work(text.len() as u64);
    let functions = oatmill_ir::parse(arena, text).map_err(Error::input)?;
    for function in &functions {
        let invalid = |error| Error::Input(format!("{}: {error}", function.method));
        oatmill_ir::verify(function).map_err(invalid)?;
    }
    Ok(functions)
}

fn check_form(pass: Pass, function: &Function<'_>) -> Result<(), Error> {
    let problem = match pass.needs_other_than(function.form) {
        None => return Ok(()),
        Some(Form::Ssa) => "needs SSA, so run SSATransform first",
        Some(Form::Registers) => "cannot take a function that is in SSA already",
    };
    Err(Error::Input(format!("{}: {pass} {problem}", function.method)))
}

fn fault(method: MethodRef<'_>, failure: Failure) -> Error {
    Error::Fault(Problem::new(method, failure).to_string())
}
