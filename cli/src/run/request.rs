//! What the words of `oatmill run` ask for.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::time::Duration;

use oatmill_runtime::{Config, JitOptions, Launch, TraceOptions};
use oatmill_traces::Clock;

use super::class_path;
use super::flags::{self, ADDED_MODULES, Flag};
use super::words::{Words, split_variable};
use crate::console::say;
use crate::failure::Failure;
use crate::size::parse_size;

pub(super) const CLASS_PATH: &str = "java.class.path";

/// Variables whose options come before the command line's, and how `java` owns up to each.
const VARIABLES: [(&str, &str); 2] = [("JAVA_TOOL_OPTIONS", ""), ("JDK_JAVA_OPTIONS", "NOTE: ")];

const DEFAULT_SAMPLING_INTERVAL: Duration = Duration::from_millis(5);

/// The options so far. Of two that disagree, the later counts.
#[derive(Default)]
pub(super) struct Request {
    pub(super) jdk: Option<PathBuf>,
    pub(super) aot: bool,
    pub(super) oat_files: Vec<PathBuf>,
    pub(super) no_oat: bool,
    interprets: bool,
    pub(super) properties: BTreeMap<String, String>,
    /// The values of the options that may repeat, by the name of their numbered properties.
    lists: BTreeMap<&'static str, Vec<String>>,
    is_jar: bool,
    args: Vec<String>,
    vm_options: Vec<String>,
    initial_heap: Option<u64>,
    max_heap: Option<u64>,
    stack_size: Option<u64>,
    assertions: Vec<(String, bool)>,
    system_assertions: bool,
    gc_stress: Option<u32>,
    no_jit: bool,
    jit: JitOptions,
    pub(super) save_profile: Option<PathBuf>,
    method_trace: Option<TraceOptions>,
    writes_perf_map: bool,
}

/// The word that ends the options.
pub(super) enum Goal {
    Launch(Launch),
    Help,
}

impl Request {
    pub(super) fn parse(words: Vec<String>) -> Result<(Self, Goal), Failure> {
        let mut request = Self::default();
        if let Some(path) = env::var_os("CLASSPATH") {
            request.set(CLASS_PATH, class_path::expand(&path.to_string_lossy()));
        }
        for (name, prefix) in VARIABLES {
            if let Some(value) = env::var_os(name) {
                say(format_args!("{prefix}Picked up {name}: {}", value.display()));
                let in_variable = |failure| Failure::Usage(format!("in {name}: {failure}"));
                request.read_variable(&value.to_string_lossy()).map_err(in_variable)?;
            }
        }
        let mut words = Words::new(words);
        let goal = request.read(&mut words)?.ok_or_else(|| {
            Failure::usage(match request.is_jar {
                true => "-jar needs a JAR file",
                false => "name a main class, -jar FILE or -m MODULE; see oatmill run --help",
            })
        })?;
        request.args = words.rest();
        if request.max_heap.is_some_and(|max| request.initial_heap > Some(max)) {
            return Err(Failure::usage("-Xms is larger than -Xmx"));
        }
        if let Goal::Launch(launch) = &goal {
            request.describe(launch);
        }
        Ok((request, goal))
    }

    /// The modules that `--add-modules` names.
    pub(super) fn added_modules(&self) -> impl Iterator<Item = &str> {
        self.lists.get(ADDED_MODULES).into_iter().flatten().flat_map(|list| list.split(','))
    }

    /// Whether code from a file may run. It has no trace points.
    pub(super) fn uses_stored_code(&self) -> bool {
        !self.interprets && !self.method_trace.as_ref().is_some_and(TraceOptions::is_exact)
    }

    /// All that the runtime needs, but for compiled code.
    pub(super) fn into_config(mut self, launch: Launch, jdk_home: PathBuf) -> Config {
        for (name, values) in self.lists {
            let numbered = values.into_iter().enumerate();
            self.properties.extend(numbered.map(|(index, it)| (format!("{name}.{index}"), it)));
        }
        Config {
            jdk_home,
            launch,
            args: self.args,
            properties: self.properties.into_iter().collect(),
            vm_options: self.vm_options,
            compiled: Vec::new(),
            store: None,
            holds_dex: None,
            initial_heap: self.initial_heap,
            max_heap: self.max_heap,
            stack_size: self.stack_size,
            assertions: self.assertions,
            system_assertions: self.system_assertions,
            gc_stress: self.gc_stress,
            jit: (!self.no_jit && !self.interprets).then_some(self.jit),
            save_profile: self.save_profile,
            method_trace: self.method_trace,
            writes_perf_map: self.writes_perf_map,
        }
    }

    fn read_variable(&mut self, value: &str) -> Result<(), Failure> {
        let words = split_variable(value).ok_or_else(|| Failure::usage("a quote is not closed"))?;
        match self.read(&mut Words::new(words))? {
            None if !self.is_jar => Ok(()),
            _ => Err(Failure::usage("only the command line may say what to run")),
        }
    }

    /// Reads options until a word says what to do.
    fn read(&mut self, words: &mut Words) -> Result<Option<Goal>, Failure> {
        while let Some(word) = words.next()? {
            if !word.starts_with('-') {
                let launch = if self.is_jar { Launch::Jar(word) } else { Launch::Class(word) };
                return Ok(Some(Goal::Launch(launch)));
            }
            let unknown =
                || Failure::Usage(format!("unknown option {word:?}; see oatmill run --help"));
            let (flag, joined) = flags::find(&word).ok_or_else(unknown)?;
            let value = match joined {
                Some(value) => value.to_owned(),
                None => (words.next()?.filter(|value| !value.starts_with('-')))
                    .ok_or_else(|| Failure::Usage(format!("{word} needs a value")))?,
            };
            if flag.is_for_vm() {
                self.vm_options.push(joined.map_or(format!("{word}={value}"), |_| word.clone()));
            }
            words.expands_files &= flag != Flag::NoArgumentFiles;
            let goal = self.apply(flag, value);
            if let Some(goal) = goal.map_err(|cause| Failure::Usage(format!("{word:?} {cause}")))? {
                return Ok(Some(goal));
            }
        }
        Ok(None)
    }

    fn apply(&mut self, flag: Flag, value: String) -> Result<Option<Goal>, &'static str> {
        let size = || parse_size(&value).ok_or("needs a size, such as 512k, 64m or 2g");
        match flag {
            Flag::Module => return Ok(Some(Goal::Launch(Launch::Module(value)))),
            Flag::Version { to_stdout } => {
                return Ok(Some(Goal::Launch(Launch::Version { to_stdout })));
            }
            Flag::Help => return Ok(Some(Goal::Help)),
            Flag::Unsupported => return Err("is not supported by oatmill"),
            Flag::Jar => self.is_jar = true,
            Flag::ClassPath => self.set(CLASS_PATH, class_path::expand(&value)),
            Flag::Aot => self.aot = true,
            Flag::Oat => self.oat_files.push(value.into()),
            Flag::NoOat => self.no_oat = true,
            Flag::Jdk => self.jdk = Some(value.into()),
            Flag::Interpret | Flag::Mixed => self.interprets = flag == Flag::Interpret,
            Flag::Property => {
                let (name, value) = value.split_once('=').unwrap_or((&value, ""));
                self.set(name, value);
            }
            Flag::Sets(name) => self.set(name, value),
            Flag::Adds(name) => self.lists.entry(name).or_default().push(value),
            Flag::Assertions(are_on) => self.assertions.push((value, are_on)),
            Flag::SystemAssertions(are_on) => self.system_assertions = are_on,
            // For these two, zero asks for the default.
            Flag::InitialHeap => self.initial_heap = Some(size()?).filter(|&size| size > 0),
            Flag::StackSize => self.stack_size = Some(size()?).filter(|&size| size > 0),
            Flag::MaxHeap if size()? < 2 << 20 => return Err("is under the least heap, 2m"),
            Flag::MaxHeap => self.max_heap = Some(size()?),
            Flag::GcStress if value.is_empty() => self.gc_stress = Some(1),
            Flag::GcStress => {
                let period = value.parse().ok().filter(|&period| period > 0);
                self.gc_stress = Some(period.ok_or("needs a number from 1 up")?);
            }
            Flag::UseJit => {
                self.no_jit = !value.parse::<bool>().map_err(|_| "needs true or false")?;
            }
            Flag::JitThreshold => {
                let threshold = value.parse().map_err(|_| "needs a number from 0 to 65535")?;
                self.jit.threshold = Some(threshold);
            }
            Flag::JitMaxSize => self.jit.max_size = Some(size()?),
            Flag::JitTimings => self.jit.timings = true,
            Flag::VerifyIr => self.jit.verifies_ir = true,
            Flag::JitWaits => self.jit.waits = true,
            Flag::Verbose => self.jit.is_verbose |= value.split(',').any(|it| it == "jit"),
            Flag::SaveProfile => {
                // Only what is interpreted can be profiled.
                (self.save_profile, self.no_oat) = (Some(value.into()), true);
            }
            Flag::Perf => self.writes_perf_map = true,
            Flag::Trace => _ = self.trace(),
            Flag::TraceFile if value.is_empty() => return Err("needs a file"),
            Flag::TraceFile => self.trace().file = value.into(),
            Flag::TraceSize => self.trace().buffer_size = size()?,
            Flag::TraceStream => self.trace().is_stream = true,
            Flag::TraceSample => self.trace().sampling_interval = Some(interval(&value)?),
            Flag::TraceClock => self.trace().clock = clock(&value)?,
            Flag::NoArgumentFiles | Flag::PassedOn | Flag::Ignored => {}
        }
        Ok(None)
    }

    /// Any of its options turns tracing on.
    fn trace(&mut self) -> &mut TraceOptions {
        self.method_trace.get_or_insert_default()
    }

    /// Sets the properties by which `java` tells the JDK what it launches.
    fn describe(&mut self, launch: &Launch) {
        self.set("sun.java.launcher", "SUN_STANDARD");
        let default = if matches!(launch, Launch::Class(_)) { "." } else { "" };
        self.properties.entry(CLASS_PATH.into()).or_insert(default.into());
        let (Launch::Class(what) | Launch::Jar(what) | Launch::Module(what)) = launch else {
            return;
        };
        self.set("sun.java.command", [std::slice::from_ref(what), &self.args].concat().join(" "));
        match launch {
            Launch::Jar(_) => self.set(CLASS_PATH, what),
            Launch::Module(_) => self.set("jdk.module.main", module_of(what)),
            _ => {}
        }
    }

    fn set(&mut self, name: &str, value: impl Into<String>) {
        self.properties.insert(name.to_owned(), value.into());
    }
}

fn interval(microseconds: &str) -> Result<Duration, &'static str> {
    match microseconds.parse() {
        Ok(number @ 1..) => Ok(Duration::from_micros(number)),
        _ if microseconds.is_empty() => Ok(DEFAULT_SAMPLING_INTERVAL),
        _ => Err("needs a number of microseconds, from 1 up"),
    }
}

fn clock(name: &str) -> Result<Clock, &'static str> {
    match name {
        "wallclock" => Ok(Clock::Wall),
        "threadcpuclock" => Ok(Clock::ThreadCpu),
        "dualclock" => Ok(Clock::Dual),
        _ => Err("needs wallclock, threadcpuclock or dualclock"),
    }
}

/// The first part of `MODULE` or `MODULE/CLASS`.
pub(super) fn module_of(main: &str) -> &str {
    main.split_once('/').map_or(main, |(module, _)| module)
}
