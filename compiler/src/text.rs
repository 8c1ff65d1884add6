//! Jobs that start from text IR. They know no class, so only what the text binds is bound.

use oatmill_ir::{Arena, Form, Function, Neighbours};
use oatmill_model::{MethodRef, Unresolving};
use oatmill_oat::Blob;
use oatmill_timings::Stage;

use crate::fault::Failure;
use crate::runner::Runner;
use crate::timing::Clock;
use crate::worker::Worker;
use crate::{Error, Options, Pass, Problem, Report, Target};

static PARSE: Stage = Stage::new("ParseIR");

/// Runs `passes` in the order given on each function in `text`, and returns the result as text,
/// with a report of the time. The IR is verified at every step.
///
/// `BBOpt` stands for `GVN`, `BoundsCheckElimination` and `SuspendCheckElimination` as well as for
/// itself, unless one of those is named.
pub fn optimize_ir(text: &str, passes: &[Pass]) -> Result<(String, Report), Error> {
    if let Some(pass) = passes.iter().find(|pass| !pass.takes_ir()) {
        return Err(Error::options(format!("{pass} takes bytecode, not IR")));
    }
    let (clock, mut report) = (Clock::start(true), Report::new([], 1));
    let printed = clock.record("Optimize", || {
        let arena = Arena::new();
        let mut runner = Runner { verifies: true, ..Runner::default() };
        let functions = read(&arena, text)?;
        let neighbours = Neighbours::new(&arena, &functions);
        for mut function in functions {
            for &pass in passes {
                check_form(pass, &function)?;
                let ran = runner.run(&with_implied(pass, passes), &mut function, &neighbours);
                ran.map_err(|failure| fault(function.method, failure))?;
            }
            runner.print(format_args!("{function}"));
            report.methods.total += 1;
            report.methods.compiled += 1;
        }
        // A blank line stands between functions, but not after the last.
        runner.printed.pop();
        Ok(runner.printed)
    })?;
    clock.stop(&mut report);
    report.workers.clear();
    Ok((printed, report))
}

/// Compiles each function in `text`, for tests of the back ends. One over registers takes the whole
/// way, as a method does. One in SSA goes to the back end as it stands.
#[doc(hidden)]
pub fn compile_ir(text: &str, target: &Target, options: &Options) -> Result<Vec<Blob>, Error> {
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
        blobs.extend(compiled.map_err(|failure| fault(method, failure))?);
    }
    Ok(blobs)
}

/// What runs for one of the `named` passes. Callers rely on `BBOpt` alone to remove repeated values
/// and checks.
fn with_implied(pass: Pass, named: &[Pass]) -> Vec<Pass> {
    const IMPLIED: [&str; 3] = ["GVN", "BoundsCheckElimination", "SuspendCheckElimination"];
    let is_implied = |pass: &Pass| IMPLIED.contains(&pass.name());
    let implies = pass.name() == "BBOpt" && !named.iter().any(is_implied);
    Pass::all().filter(|other| implies && is_implied(other)).chain([pass]).collect()
}

fn read<'a>(arena: &'a Arena, text: &str) -> Result<Vec<Function<'a>>, Error> {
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
