//! What the launcher asks of the runtime.

use std::fmt::Debug;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use oatmill_classpath::{Class, Fingerprints};
use oatmill_oat::OatFile;
use oatmill_traces::Clock;

static CONFIG: OnceLock<Config> = OnceLock::new();
static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A program and its circumstances.
#[derive(Debug)]
pub struct Config {
    /// The JDK's folder. The launcher has found it to be of a supported release.
    pub jdk_home: PathBuf,
    /// What to run.
    pub launch: Launch,
    /// The arguments of `main`.
    pub args: Vec<String>,
    /// System properties, later ones first in effect. They include `java.class.path`, and the
    /// `jdk.module.*` ones through which the JDK takes its module options.
    pub properties: Vec<(String, String)>,
    /// The launcher's own options, as the management API reports them.
    pub vm_options: Vec<String>,
    /// Code that the launcher has found to be fresh.
    pub compiled: Vec<CompiledCode>,
    /// Where more code may be found, and boot images are kept.
    pub store: Option<Box<dyn Store>>,
    /// Whether a part of the class path holds DEX, if the launcher knows.
    pub holds_dex: Option<bool>,
    /// The heap's least size in bytes, if one was asked for.
    pub initial_heap: Option<u64>,
    /// The heap's greatest size in bytes, if one was asked for.
    pub max_heap: Option<u64>,
    /// A thread's stack size in bytes, if one was asked for.
    pub stack_size: Option<u64>,
    /// The `-ea` and `-da` options in order: a class, a package followed by `...`, or nothing.
    pub assertions: Vec<(String, bool)>,
    /// Whether the JDK's own assertions are on.
    pub system_assertions: bool,
    /// Collects after every so many slow allocations and verifies the heap, to find our own bugs.
    pub gc_stress: Option<u32>,
    /// How hot methods are compiled, unless they are not.
    pub jit: Option<JitOptions>,
    /// Where to write the profile of the run.
    pub save_profile: Option<PathBuf>,
    /// How methods are traced, if they are.
    pub method_trace: Option<TraceOptions>,
    /// Whether to write the map from which `perf` takes the names of methods.
    pub writes_perf_map: bool,
}

/// How methods are traced.
#[derive(Clone, Debug)]
pub struct TraceOptions {
    /// Where the trace goes.
    pub file: PathBuf,
    /// What each record reads.
    pub clock: Clock,
    /// Whether records are written as they come, and so have no limit.
    pub is_stream: bool,
    /// The most bytes of records that are otherwise kept.
    pub buffer_size: u64,
    /// The time between samples, unless every call is recorded.
    pub sampling_interval: Option<Duration>,
}

impl TraceOptions {
    /// Whether every call is recorded. The launcher must then give the runtime no compiled code.
    pub fn is_exact(&self) -> bool {
        self.sampling_interval.is_none()
    }
}

impl Default for TraceOptions {
    fn default() -> Self {
        Self {
            file: "oatmill.trace".into(),
            clock: Clock::default(),
            is_stream: false,
            buffer_size: 10 << 20,
            sampling_interval: None,
        }
    }
}

/// How hot methods are compiled.
#[derive(Clone, Copy, Debug, Default)]
pub struct JitOptions {
    /// The entries and back edges after which a method is hot, if a number was asked for. With 0,
    /// each method is compiled before it first runs.
    pub threshold: Option<u16>,
    /// The code cache's size in bytes, if one was asked for.
    pub max_size: Option<u64>,
    /// Whether to log each compilation.
    pub is_verbose: bool,
    /// Whether to report at the end where the compiler's time went.
    pub timings: bool,
    /// Whether to verify the IR after each pass.
    pub verifies_ir: bool,
    /// Whether the thread that asks for a compilation waits for it.
    pub waits: bool,
}

/// Where `main` is.
#[derive(Debug)]
pub enum Launch {
    /// In the class of this binary name.
    Class(String),
    /// Where this JAR's manifest says.
    Jar(String),
    /// In `MODULE` or `MODULE/CLASS`.
    Module(String),
    /// Nowhere: print the version.
    Version {
        /// Whether it is a result, as for `--version`, and not a message.
        to_stdout: bool,
    },
}

/// An `.oat` file, and the classes that it is for.
#[derive(Debug)]
pub enum CompiledCode {
    /// Those of this module of the JDK.
    Module(String, OatFile),
    /// Those of the class path, which were these.
    ClassPath(OatFile, Fingerprints),
}

/// What outlasts a run. A failure in it is never the program's.
pub trait Store: Debug + Send + Sync {
    /// Fresh code for a module of the JDK that [`Config::compiled`] lacks, and that is now needed.
    fn module(&self, name: &str) -> Option<OatFile>;

    /// A file that starts with exactly the bytes that were kept under this key.
    fn open_boot_image(&self, key: &str) -> Option<File>;

    /// Keeps what `make` gives. It is not called if there is no way to keep that.
    fn keep_boot_image(&self, key: &str, make: &dyn Fn() -> Option<Vec<u8>>);
}

impl Config {
    /// The launcher's code for a module of the JDK, or else for the class path.
    pub(crate) fn code(&self, module: Option<&str>) -> Option<&OatFile> {
        self.compiled.iter().find_map(|code| match code {
            CompiledCode::Module(name, file) => (module == Some(name)).then_some(file),
            CompiledCode::ClassPath(file, _) => module.is_none().then_some(file),
        })
    }

    /// Whether the class path was compiled with another class of this one's name.
    pub(crate) fn contradicts(&self, class: &Class) -> bool {
        self.compiled.iter().any(|code| match code {
            CompiledCode::Module(..) => false,
            CompiledCode::ClassPath(_, classes) => classes.contradict(class),
        })
    }

    /// Whether the launcher was given this option.
    pub(crate) fn has_option(&self, option: &str) -> bool {
        self.vm_options.iter().any(|given| given == option)
    }

    pub(crate) fn logs_collections(&self) -> bool {
        let lists = self.vm_options.iter().filter_map(|option| option.strip_prefix("-verbose:"));
        lists.flat_map(|list| list.split(',')).any(|topic| topic == "gc")
    }

    /// The value that the launcher gives a system property.
    pub(crate) fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().rev().find(|(key, _)| key == name).map(|(_, value)| &**value)
    }

    /// Makes it the process's own. There is one runtime to a process.
    pub(crate) fn install(self) -> &'static Self {
        LazyLock::force(&STARTED);
        CONFIG.set(self).expect("there is one runtime to a process");
        config()
    }
}

pub(crate) fn config() -> &'static Config {
    CONFIG.get().expect("the runtime has started")
}

/// How long ago the runtime started.
pub(crate) fn uptime() -> Duration {
    STARTED.elapsed()
}
