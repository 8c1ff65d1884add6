//! Methods at each stage of their way, for `oatmill explain`.
//!
//! A [`Worker`] compiles each method as it would for any job, and is only watched. Every stage
//! becomes a column of lines, and each line says what it came from, which is all that the page
//! needs to compare the columns and to tie them together.

mod bytecode;
mod column;
mod ir;
mod native;

use std::cell::RefCell;

use oatmill_classpath::ClassPath;
use oatmill_ir::{Arena, Function};
use rayon::prelude::*;
use serde::Serialize;

use self::column::Column;
use self::ir::Snapshots;
use crate::fault::Failure;
use crate::plan::{ClassPlan, Task};
use crate::verification::Rejections;
use crate::worker::Worker;
use crate::{
    BUILD, Error, Observer, Options, Outcome, Output, Pass, Place, Problem, Remark, Request, Target,
};

/// The most methods that one page shows.
pub const MAX_METHODS: usize = 100;

/// All that the page shows, which it reads as JSON.
#[derive(Debug, Serialize)]
pub struct Explanation {
    build: &'static str,
    target: &'static str,
    methods: Vec<Story>,
    /// How many of the methods have no code, because they are invalid or by a fault of ours.
    #[serde(skip)]
    pub unfinished: usize,
}

/// One method's way.
#[derive(Debug, Serialize)]
struct Story {
    name: String,
    origin: String,
    bytecode_bytes: u32,
    code_bytes: Option<usize>,
    /// Why the columns end early.
    problem: Option<String>,
    inlined: Vec<bytecode::Inlined>,
    columns: Vec<Column>,
    remarks: Vec<ShownRemark>,
}

#[derive(Debug, Serialize)]
struct ShownRemark {
    pass: &'static str,
    outcome: Outcome,
    name: &'static str,
    message: String,
    /// Its place, and the calls through which that was inlined.
    at: String,
    /// In the method's own source. There is none for a remark on the whole method.
    line: Option<u32>,
}

impl From<Remark> for ShownRemark {
    fn from(Remark { pass, outcome, name, message, places, .. }: Remark) -> Self {
        let at = Vec::from_iter(places.iter().map(Place::to_string)).join(", inlined at ");
        let line = places.last().and_then(|place| place.offset.and(place.line));
        Self { pass, outcome, name, message, at, line }
    }
}

impl Story {
    /// It has only the first column.
    fn of_bytecode(
        task: &Task<'_>,
        inlined: Vec<bytecode::Inlined>,
        problem: Option<String>,
    ) -> Self {
        Self {
            name: task.method.reference().to_string(),
            origin: task.host.origin().to_string(),
            bytecode_bytes: task.bytecode_size,
            code_bytes: None,
            problem,
            columns: vec![bytecode::column(task.method, &inlined)],
            inlined,
            remarks: Vec::new(),
        }
    }
}

impl Explanation {
    /// The number of methods.
    pub fn method_count(&self) -> usize {
        self.methods.len()
    }
}

impl Request<'_> {
    /// Compiles the methods that [`Options::only`] selects, for a page that is to go to `output`. One
    /// that fails is shown as far as it came.
    pub fn explain(
        &self,
        output: &Output,
        observer: &mut dyn Observer,
    ) -> Result<Explanation, Error> {
        self.options.check()?;
        let (class_path, rejections) = self.open()?;
        output.check(&class_path)?;
        let methods = self.stories(&class_path, &rejections, &output.target, observer);
        let methods = class_path.check_unchanged().map_err(Error::input).and(methods)?;
        let unfinished = methods.iter().filter(|story| story.problem.is_some()).count();
        Ok(Explanation { build: BUILD, target: output.target.isa().name(), methods, unfinished })
    }

    fn stories(
        &self,
        class_path: &ClassPath,
        rejections: &Rejections,
        target: &Target,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Story>, Error> {
        let tasks = self.select(class_path, observer)?;
        let mut stories = Vec::new();
        for tasks in tasks.chunk_by(|a, b| a.host.name() == b.host.name()) {
            match rejections.of(tasks[0].host.name()) {
                Some(problem) => {
                    observer.problem(problem);
                    stories.extend(tasks.iter().map(|task| {
                        Story::of_bytecode(task, Vec::new(), Some(problem.to_string()))
                    }));
                }
                None => {
                    for task in tasks {
                        stories.push(self.follow(class_path, task, target, observer)?);
                    }
                }
            }
        }
        Ok(stories)
    }

    fn select<'a>(
        &self,
        class_path: &'a ClassPath,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Task<'a>>, Error> {
        for error in class_path.problems() {
            observer.problem(&Problem::in_container(error));
        }
        let plan = |index| ClassPlan::new(class_path.input(index), self.options);
        let plans: Vec<_> = (0..class_path.inputs().len()).into_par_iter().map(plan).collect();
        let mut tasks = Vec::new();
        for plan in plans {
            match plan {
                Ok(plan) => tasks.extend(plan.tasks),
                Err(problem) => observer.problem(&problem),
            }
        }
        match tasks.len() {
            0 => Err(Error::input(
                "--only selects no method that has bytecode; a pattern looks like \
                 'java.lang.String.length' or 'java.lang.String.*'",
            )),
            1..=MAX_METHODS => Ok(tasks),
            count => Err(Error::Input(format!(
                "--only selects {count} methods, and a page holds at most {MAX_METHODS}"
            ))),
        }
    }

    fn follow(
        &self,
        class_path: &ClassPath,
        task: &Task<'_>,
        target: &Target,
        observer: &mut dyn Observer,
    ) -> Result<Story, Error> {
        let snapshots = RefCell::new(Snapshots::new(class_path));
        let watcher = |pass: Pass, function: &Function<'_>| {
            snapshots.borrow_mut().take(pass, function);
        };
        let remarks = Pass::all().collect();
        let options = Options { remarks, tier_remarks: true, ..self.options.clone() };
        let mut worker = Worker::new(&options, [target]);
        worker.runner.watcher = Some(&watcher);
        worker.backends().for_each(|backend| backend.start_listing());
        let outcome = worker.compile(&Arena::new(), task);
        let listing = worker.backends().find_map(|backend| backend.take_listing());
        let remarks = std::mem::take(&mut worker.runner.output).into_remarks();
        drop(worker);

        let (name, origin) = (task.method.reference(), task.host.origin());
        let report = |failure: Failure| {
            let problem = Problem::new(format_args!("{origin}: {name}"), failure);
            observer.problem(&problem);
            problem.to_string()
        };
        let (blob, problem) = match outcome.map_err(report) {
            Ok(blobs) => (blobs.into_iter().flatten().next(), None),
            Err(problem) => (None, Some(problem)),
        };
        let (passes, inlined) = snapshots.into_inner().finish();
        let mut story = Story::of_bytecode(task, inlined, problem);
        story.columns.extend(passes);
        story.remarks.extend(remarks.map(ShownRemark::from));
        if let Some((blob, listing)) = blob.as_ref().zip(listing) {
            story.columns.extend((!listing.blocks.is_empty()).then(|| native::cranelift(&listing)));
            story.columns.push(native::machine(blob, &listing)?);
        }
        Ok(Story { code_bytes: blob.map(|blob| blob.body().len()), ..story })
    }
}
