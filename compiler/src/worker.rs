//! One method's way from bytecode to a blob for each target.

use std::time::Duration;

use oatmill_backends::{Backend, Settings, Trivial};
use oatmill_classpath::DependencySink;
use oatmill_ir::{Arena, Form, Function, Program};
use oatmill_model::MethodRef;
use oatmill_oat::{Blob, Tier};
use oatmill_passes::remark;
use oatmill_timings::{Stage, recorded_time};

use crate::fault::{Failure, blame, contain};
use crate::plan::Task;
use crate::reuse::Notes;
use crate::runner::Runner;
use crate::window::{Bodies, Window};
use crate::{Options, Pass, Target, tier};

static RECOGNIZE: Stage = Stage::new("SpotTrivial");
static CHOOSE: Stage = Stage::new("ChooseTier");

/// The passes that follow `Resolve`.
struct Ways {
    optimizing: Vec<Pass>,
    baseline: Vec<Pass>,
}

impl Ways {
    fn new(options: &Options) -> Self {
        let later = || options.passes().filter(|&pass| pass > Pass::RESOLVE);
        Self {
            optimizing: later().filter(|pass| pass.leads_to(Form::Ssa)).collect(),
            baseline: later().filter(|pass| pass.leads_to(Form::Registers)).collect(),
        }
    }
}

/// What one thread keeps from method to method.
pub(crate) struct Worker<'o> {
    pub(crate) options: &'o Options,
    ways: Ways,
    pub(crate) runner: Runner<'o>,
    generators: Vec<Generator<'o>>,
}

impl<'o> Worker<'o> {
    pub(crate) fn new(options: &'o Options, targets: impl IntoIterator<Item = &'o Target>) -> Self {
        let generators = targets.into_iter().map(|target| Generator::new(target, options));
        Self {
            options,
            ways: Ways::new(options),
            runner: Runner::new(options),
            generators: generators.collect(),
        }
    }

    /// The back end of each target.
    pub(crate) fn backends(&mut self) -> impl Iterator<Item = &mut Backend> {
        self.generators.iter_mut().map(|generator| &mut generator.backend)
    }

    /// The time that each target's back end has taken, in a timed job.
    pub(crate) fn backend_times(&self) -> impl Iterator<Item = Duration> {
        self.generators.iter().map(|generator| generator.time)
    }

    /// A blob for each target, or `None` if the filter turns the method away.
    pub(crate) fn compile(
        &mut self,
        arena: &Arena,
        task: &Task<'_>,
    ) -> Result<Option<Vec<Blob>>, Failure> {
        self.compile_noting(arena, task, &Bodies::new(arena, task.host.class_path()), None)
    }

    /// Like [`Self::compile`], with the callees of earlier methods at hand, and notes what the code
    /// rests on.
    pub(crate) fn compile_noting(
        &mut self,
        arena: &Arena,
        task: &Task<'_>,
        bodies: &Bodies<'_>,
        notes: Option<&Notes<'_>>,
    ) -> Result<Option<Vec<Blob>>, Failure> {
        let Task { host, method, bytecode_size, .. } = *task;
        let _span = tracing::debug_span!("method", name = %method.reference()).entered();
        let sink = notes.map(|notes| notes as &dyn DependencySink);
        let window = Pass::RESOLVE
            .charge(|| Window::new(host.resolver(method).reporting_to(sink), bodies))?;
        let function =
            self.runner.build(arena, || oatmill_frontends::build(arena, method.class(), method))?;
        notes.inspect(|notes| notes.begin(method, &function));
        let is_wanted = self.options.filter.admits_body(&function, bytecode_size);
        let mut blobs = is_wanted
            .then(|| self.compile_function(function, &window, bytecode_size))
            .transpose()?;
        if host.is_shadowed() {
            blobs.iter_mut().flatten().for_each(Blob::mark_shadowed);
        }
        Ok(blobs)
    }

    /// Takes what a front end has built the rest of the way.
    pub(crate) fn compile_function<'a>(
        &mut self,
        mut function: Function<'a>,
        program: &'a dyn Program,
        bytecode_size: u32,
    ) -> Result<Vec<Blob>, Failure> {
        let Self { options, ways, runner, generators } = self;
        runner.run(&[Pass::RESOLVE], &mut function, program)?;
        let choice = runner.remarking(
            CHOOSE.name(),
            options.tier_remarks,
            &mut function,
            program,
            |function| match generate_trivial(generators, function, bytecode_size)? {
                Some(blobs) => Ok(Choice::Trivial(blobs)),
                None => blame(CHOOSE.name(), || {
                    let _timing = CHOOSE.enter();
                    Choice::Tier(tier::choose(options.level(), function, program))
                }),
            },
        )?;
        let tier = match choice {
            Choice::Tier(tier) => tier,
            Choice::Trivial(blobs) => {
                runner.skip(&function, "is trivial and leaves after Resolve", &[]);
                self.print_clif(function.method);
                return Ok(blobs);
            }
        };
        if tier == Tier::Baseline {
            runner.skip(
                &function,
                "is for the baseline tier, which has few passes",
                &ways.baseline,
            );
        }
        let way = if tier == Tier::Baseline { &ways.baseline } else { &ways.optimizing };
        runner.run(way, &mut function, program)?;
        let mut in_ssa = None;
        if tier == Tier::Baseline && generators.iter().any(|it| !it.backend.has_baseline()) {
            runner.run(&[Pass::TO_SSA], in_ssa.insert(function.clone()), program)?;
        }
        let generate = |backend: &mut Backend| {
            let stand_in = in_ssa.as_ref().filter(|_| !backend.has_baseline());
            backend.compile(stand_in.unwrap_or(&function), tier, bytecode_size)
        };
        let blobs = generators.iter_mut().map(|generator| generator.run(generate)).collect();
        self.print_clif(function.method);
        blobs
    }

    /// Gives a function in SSA to the back ends as it stands.
    pub(crate) fn generate(&mut self, function: &Function<'_>) -> Result<Vec<Blob>, Failure> {
        let tier = if self.options.quick { Tier::Baseline } else { Tier::Optimized };
        let generate = |backend: &mut Backend| backend.compile(function, tier, 0);
        let blobs = self.generators.iter_mut().map(|generator| generator.run(generate)).collect();
        self.print_clif(function.method);
        blobs
    }

    fn print_clif(&mut self, method: MethodRef<'_>) {
        for generator in self.generators.iter_mut().filter(|_| self.options.print_clif) {
            let listing = generator.backend.take_listing().unwrap_or_default();
            let isa = generator.target.isa();
            let remark = if listing.blocks.is_empty() { ": baseline code has none" } else { "" };
            self.runner
                .print(format_args!("; Cranelift IR of {method} for {isa}{remark}\n{listing}"));
        }
    }
}

/// What becomes of a method after `Resolve`.
enum Choice {
    Trivial(Vec<Blob>),
    Tier(Tier),
}

/// A blob for each target, if the method is trivial on all of them.
fn generate_trivial(
    generators: &mut [Generator<'_>],
    function: &Function<'_>,
    bytecode_size: u32,
) -> Result<Option<Vec<Blob>>, Failure> {
    let recognized = blame(RECOGNIZE.name(), || {
        let _timing = RECOGNIZE.enter();
        Trivial::recognize(function).filter(|_| !generators.is_empty()).inspect(|_| {
            remark!(tier::TRIVIAL, None, "the method is trivial: its shape's code is ready");
        })
    })?;
    let Some(trivial) = recognized else { return Ok(None) };
    let generate =
        |backend: &mut Backend| Ok(backend.compile_trivial(function, &trivial, bytecode_size));
    generators.iter_mut().map(|generator| generator.run(generate)).collect()
}

/// A back end, and what it takes to replace one that a fault has left in an unknown state.
struct Generator<'o> {
    backend: Backend,
    target: &'o Target,
    options: &'o Options,
    time: Duration,
}

impl<'o> Generator<'o> {
    fn new(target: &'o Target, options: &'o Options) -> Self {
        let mut backend = Backend::new(target, Settings { verify: options.verify_ir });
        if options.print_clif {
            backend.start_listing();
        }
        Self { backend, target, options, time: Duration::ZERO }
    }

    fn run<R>(
        &mut self,
        job: impl FnOnce(&mut Backend) -> Result<R, oatmill_backends::Error>,
    ) -> Result<R, Failure> {
        let start = recorded_time();
        let outcome = contain(|| job(&mut self.backend).map_err(|error| error.to_string()));
        self.time += recorded_time() - start;
        outcome.flatten().map_err(|cause| {
            let stage = self.backend.stage();
            self.backend = Self::new(self.target, self.options).backend;
            Failure::Fault { stage, cause: format!("for {}: {cause}", self.target.isa()) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cpu, Isa, Problem};

    #[test]
    fn a_back_end_that_fails_is_blamed_and_then_works_as_before() {
        // The first function lacks an edge's argument, which only the verifier would have caught.
        let text = "function T.bad(I)I static ssa {\nb0(v0:int):\n\
                    branch lt v0, v0 then b1(v0) else b1\nb1(v1:int):\nreturn v1\n}\n\
                    function T.good(I)I static ssa {\nb0(v0:int):\nv1:int = neg v0\nreturn v1\n}";
        let arena = Arena::new();
        let [bad, good] = &oatmill_ir::parse(&arena, text).unwrap()[..] else { panic!() };
        let options = Options { verify_ir: true, ..Options::default() };
        let target = Target::new(Isa::Aarch64, Cpu::Baseline).unwrap();
        let mut worker = Worker::new(&options, [&target]);

        let before = worker.generate(good).unwrap();
        let message = Problem::new(bad.method, worker.generate(bad).unwrap_err()).to_string();
        assert!(message.starts_with("T.bad(I)I failed in "), "{message}");
        assert!(message.contains("a bug in oatmill: for aarch64: "), "{message}");
        assert_eq!(worker.generate(good).unwrap(), before);
    }
}
