//! Finds out what there is to compile in a class.

use oatmill_classpath::{Class, ClassEntry, Method};
use oatmill_timings::Stage;

use crate::fault::blame;
use crate::profile::Table;
use crate::{Options, Problem};

pub(crate) static READ: Stage = Stage::new("Read");
static LAMBDAS: Stage = Stage::new("LambdaClasses");

/// A method to compile.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    /// Its class, or the host of its hidden class.
    pub(crate) host: ClassEntry<'a>,
    pub(crate) method: Method<'a>,
    pub(crate) bytecode_size: u32,
    /// A hidden class's methods are not.
    pub(crate) is_counted: bool,
}

/// The work that one input class brings.
#[derive(Default)]
pub(crate) struct ClassPlan<'a> {
    pub(crate) tasks: Vec<Task<'a>>,
    pub(crate) skipped: u64,
}

impl<'a> ClassPlan<'a> {
    pub(crate) fn new(host: ClassEntry<'a>, options: &Options) -> Result<Self, Problem> {
        if options.classes.as_ref().is_some_and(|it| !it.contains(host.name().bytes())) {
            return Ok(Self::default());
        }
        let failed = |failure| {
            Problem::new(format_args!("{}: {}", host.origin(), host.name().dotted()), failure)
        };
        let class = blame(READ.name(), || host.load()).map_err(failed)?;
        let class = class.map_err(Problem::in_container)?;
        let hierarchy = blame(READ.name(), || host.check_hierarchy()).map_err(failed)?;
        hierarchy.map_err(|error| Problem::in_container(&error))?;
        let hidden = blame(LAMBDAS.name(), || {
            let _timing = LAMBDAS.enter();
            class.hidden_classes()
        });
        let hidden = hidden.map_err(failed)?;
        LAMBDAS.add_work(hidden.len() as u64);

        let mut plan = Self::default();
        plan.add(host, class, true, options);
        hidden.iter().for_each(|class| plan.add(host, class, false, options));
        Ok(plan)
    }

    /// Skips the methods that a profile does not call hot. If that is all of the host's, the runtime
    /// will not attach its lambdas' code either.
    pub(crate) fn only_hot(mut self, profile: &Table<'_>) -> Self {
        let is_hot = |task: &Task<'_>| profile.is_hot(task.method.reference());
        let has_hot_host = self.tasks.iter().any(|task| task.is_counted && is_hot(task));
        let others = self.tasks.extract_if(.., |task| !has_hot_host || !is_hot(task));
        self.skipped += others.filter(|task| task.is_counted).count() as u64;
        self
    }

    fn add(&mut self, host: ClassEntry<'a>, class: &'a Class, is_counted: bool, options: &Options) {
        READ.add_work(class.methods().len() as u64);
        for method in class.methods().filter(|method| method.has_code()) {
            // The front end is the one to complain of code that cannot be found.
            let bytecode_size =
                method.code().ok().flatten().map_or(0, |code| code.bytes().len() as u32);
            if options.selects(method.reference(), bytecode_size) {
                self.tasks.push(Task { host, method, bytecode_size, is_counted });
            } else {
                self.skipped += u64::from(is_counted);
            }
        }
    }
}
