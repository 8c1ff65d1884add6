//! A class path's way: read, verify, compile, link, write.

use std::path::{Path, PathBuf};

use oatmill_classpath::{ClassPath, Jdk};
use oatmill_oat::{Input, Linker, Threads};
use oatmill_timings::{Stage, is_recording};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::output::{LINK, WRITE};
use crate::plan::{ClassPlan, READ, Task};
use crate::profile::Table;
use crate::reuse::{Locator, Reuse};
use crate::schedule::{self, CLEANUP, Collector};
use crate::timing::Clock;
use crate::verification::{self, VERIFY};
use crate::{
    Blame, Error, Filter, Observer, Options, Output, Problem, Profile, Report, Setup, Source,
    output,
};

/// One compilation of a class path. Its time counts from [`Job::new`].
#[derive(Debug)]
pub struct Job {
    jdk: Option<Jdk>,
    store: Option<Locator>,
    context: Context,
}

/// What every step of a job works with.
#[derive(Debug)]
pub(crate) struct Context {
    pub(crate) options: Options,
    pub(crate) pool: ThreadPool,
    pub(crate) clock: Clock,
}

impl Job {
    /// Prepares to compile against the JDK in this folder. Without one, the JDK is that of
    /// `JAVA_HOME` or of the `java` on `PATH`, and there need be none.
    pub fn new(options: Options, jdk_home: Option<&Path>) -> Result<Self, Error> {
        options.check()?;
        let clock = Clock::start(&options);
        let pool = ThreadPoolBuilder::new().num_threads(options.threads.get()).build();
        let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
        let jdk = clock.time(&READ, || Jdk::find(jdk_home)).map_err(Error::input)?;
        Ok(Self { jdk, store: None, context: Context { options, pool, clock } })
    }

    /// Sets aside any JDK that was found, so that all references to it are left to the runtime.
    #[must_use]
    pub fn without_jdk(self) -> Self {
        Self { jdk: None, ..self }
    }

    /// Keeps the methods' code in a store, and takes from there the code that no change since the
    /// last job bears on. The output is the same, byte for byte. If the job has a use for a store,
    /// it asks `locate` for the file, which must lie where only the user can write.
    ///
    /// A store that is absent, damaged or for other options counts as empty, and one that cannot be
    /// written is no error. None is used for the JDK's modules, for under 16 KiB of bytecode, or if
    /// the options ask for timings, printed IR, remarks, verified IR or missing classes.
    #[must_use]
    pub fn reusing(self, locate: impl FnOnce() -> Option<PathBuf> + Send + Sync + 'static) -> Self {
        Self { store: Some(Locator(Box::new(locate))), ..self }
    }

    /// The folder of the JDK that was found.
    pub fn jdk_home(&self) -> Option<&Path> {
        self.jdk.as_ref().map(Jdk::home)
    }

    /// Compiles the classes of `inputs`, which may refer to those of `libraries` and of the JDK.
    /// The outputs share one run of the front ends and passes, which is all that runs if there is
    /// no output.
    pub fn run(
        self,
        inputs: &[Source],
        libraries: &[Source],
        outputs: &[Output],
        observer: &mut dyn Observer,
    ) -> Result<Report, Error> {
        let Self { jdk, store, mut context } = self;
        let Context { options, clock, .. } = &mut context;
        if options.profile.is_none() {
            options.profile = clock.time(&READ, || Profile::of_apps(inputs, observer));
        }
        if options.filter == Filter::SpeedProfile && options.profile.is_none() {
            return Err(Error::options(
                "the filter speed-profile needs a profile; give one, or choose everything or speed",
            ));
        }
        let mut written = Ok(0);
        let mut report = context.pool.scope(|scope| {
            let (context @ Context { clock, .. }, written) = (&context, &mut written);
            if let Some(hash) = jdk.as_ref().map(Jdk::hash_ahead) {
                scope.spawn(|_| clock.time(&READ, hash));
            }
            let class_path = clock.time(&READ, || ClassPath::open(jdk, inputs, libraries));
            let class_path = class_path.map_err(Error::input)?;
            // Another thread writes, while this one saves the store and frees the classes.
            let write = move |chain: Vec<_>, linkers| {
                scope.spawn(move |_| *written = context.write(outputs, &chain, linkers));
            };
            let report = context.compile(&class_path, outputs, store, observer, write);
            clock.time(&CLEANUP, || drop(class_path));
            report
        })?;
        report.code_bytes = written?;
        context.clock.stop(&mut report);
        Ok(report)
    }
}

impl Context {
    /// Gives `write` the record of the class path and each output's linker, unless nothing is to be
    /// written. Like each step below, it runs in the pool.
    fn compile(
        &self,
        class_path: &ClassPath,
        outputs: &[Output],
        store: Option<Locator>,
        observer: &mut dyn Observer,
        write: impl FnOnce(Vec<Input>, Vec<Linker>),
    ) -> Result<Report, Error> {
        let Self { options, pool, clock } = self;
        outputs.iter().try_for_each(|output| output.check(class_path))?;
        let on_stale = || {
            let message = "a binary profile is for other DEX files, and so says nothing".into();
            observer.problem(&Problem { blame: Blame::Nobody, message });
        };
        let profile = options.profile.as_ref();
        let profile = profile.map(|it| clock.time(&READ, || it.table_for(class_path, on_stale)));
        let profile = profile.as_ref();

        let targets: Vec<_> = outputs.iter().map(|output| &output.target).collect();
        let mut report =
            Report::new(targets.iter().map(|target| target.isa()), pool.current_num_threads());
        let mut collector = Collector {
            class_path,
            observer,
            report: &mut report,
            unproven: Default::default(),
            linkers: targets.iter().map(|target| Linker::new(target.isa())).collect(),
            records: None,
        };
        let tasks = self.plan(class_path, profile, &mut collector);
        let check_inputs = || class_path.check_unchanged().map_err(Error::input);
        let mut tasks = check_inputs().and(tasks)?;
        let has_patterns = !options.only.is_empty() || !options.exclude.is_empty();
        if has_patterns && tasks.is_empty() && options.filter != Filter::Verify {
            let message =
                "the patterns select no method; one looks like 'java.lang.String.*'".into();
            let blame = if options.strict { Blame::Input } else { Blame::Nobody };
            collector.problem(&Problem { blame, message });
        }
        let verifier = verification::Verifier::default();
        let examine =
            move |index| verification::examine(&verifier, class_path.input(index), options);
        let (doubts, chain) = rayon::join(
            || self.map(&VERIFY, 0..class_path.inputs().len(), examine),
            || self.map(&READ, class_path.elements(), output::describe),
        );
        clock.time(&READ, || class_path.shed_archives());
        collector.unproven = verification::settle(doubts, &mut tasks, &mut collector);
        if let Some(profile) = profile {
            clock.time(&LINK, || profile.arrange(&mut tasks));
        }
        let open = |store| Reuse::open(store, class_path, &tasks, options, &targets);
        let reuse = store.and_then(open);
        collector.records = reuse.as_ref().and_then(Reuse::start_records);
        schedule::run(self, profile, &targets, &tasks, reuse.as_ref(), &mut collector)?;
        let Collector { linkers, records, .. } = collector;
        check_inputs()?;

        let counts = &mut report.methods;
        counts.total = counts.compiled + counts.skipped + counts.rejected + counts.failed;
        if options.list_missing {
            report.referrers = class_path.missing_classes();
            report.missing_classes = report.referrers.keys().cloned().collect();
        }
        if options.list_dependencies {
            report.dependencies = class_path.dependencies();
        }
        report.setup = Some(Setup::new(class_path, &chain, options, &targets));
        if !options.strict || report.errors == 0 {
            write(chain, linkers);
        }
        if let Some((reuse, records)) = reuse.zip(records) {
            reuse.save(records);
        }
        Ok(report)
    }

    fn map<T, R: Send>(
        &self,
        stage: &'static Stage,
        items: impl IntoParallelIterator<Item = T> + Send,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let timed = |item| {
            // A thread that shares out its own work is in a busy period already.
            if is_recording() {
                let _timing = stage.enter();
                return work(item);
            }
            self.clock.time(stage, || work(item))
        };
        items.into_par_iter().map(timed).collect()
    }

    /// Reads the input classes, and lists their methods.
    fn plan<'a>(
        &self,
        class_path: &'a ClassPath,
        profile: Option<&Table<'_>>,
        collector: &mut Collector<'_>,
    ) -> Result<Vec<Task<'a>>, Error> {
        for error in class_path.problems() {
            collector.problem(&Problem::in_container(error));
        }
        let plans = self.map(&READ, 0..class_path.inputs().len(), |index| {
            let plan = ClassPlan::new(class_path.input(index), &self.options)?;
            Ok::<_, Problem>(match profile {
                Some(profile) if self.options.filter == Filter::SpeedProfile => {
                    plan.only_hot(profile)
                }
                _ => plan,
            })
        });
        let is_any_read = plans.iter().any(Result::is_ok);
        let mut tasks = Vec::new();
        self.clock.time(&READ, || {
            for plan in plans {
                match plan {
                    Ok(plan) => {
                        tasks.extend(plan.tasks);
                        collector.report.methods.skipped += plan.skipped;
                    }
                    Err(problem) => {
                        collector.report.rejected_classes +=
                            u64::from(problem.blame != Blame::Nobody);
                        collector.problem(&problem);
                    }
                }
            }
        });
        if is_any_read { Ok(tasks) } else { Err(Error::input("there is no class to compile")) }
    }

    /// Links and writes the files, and returns their bytes of code.
    fn write(
        &self,
        outputs: &[Output],
        chain: &[Input],
        linkers: Vec<Linker>,
    ) -> Result<u64, Error> {
        // No file is replaced unless all of them link.
        let linked = self
            .map(&LINK, (outputs, linkers), |(output, linker)| output.link(self, chain, linker));
        let linked = linked.into_iter().collect::<Result<Vec<_>, _>>()?;
        let code_bytes = linked.iter().map(|linked| linked.code_size() as u64).sum();
        let written = self.map(&WRITE, (outputs, linked), |(output, linked)| output.write(linked));
        written.into_iter().collect::<Result<(), _>>().map(|()| code_bytes)
    }
}

impl Threads for Context {
    fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        self.map(&LINK, items, work)
    }
}
