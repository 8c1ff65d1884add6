//! What the launcher asks of the runtime.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Debug;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use oatmill_classpath::{Class, Fingerprints};
use oatmill_model::MethodRef;
use oatmill_oat::OatFile;
use oatmill_trace_file::Clock;

use crate::ground::bundle::Bundle;
use crate::ground::console::say;
use crate::ground::flags::Flags;
use crate::ground::limits::MAX_HEAP;
use crate::ground::platform::Resources;

/// The property that holds the class path.
pub const CLASS_PATH: &str = "java.class.path";
/// The property that holds the module path.
pub const MODULE_PATH: &str = "jdk.module.path";
/// The property that names the module in which the program starts.
pub const MAIN_MODULE: &str = "jdk.module.main";
/// The property that holds what is appended to the boot loader's path.
pub const BOOT_APPEND: &str = "jdk.boot.class.path.append";
/// How the properties start that each hold `MODULE=PATH`.
pub const PATCHES: &str = "jdk.module.patch";
/// The property that holds the modules which replace the JDK's.
pub const UPGRADE_PATH: &str = "jdk.module.upgrade.path";
pub(crate) const BASE: &str = "java.base";

static CONFIG: OnceLock<Config> = OnceLock::new();
static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A program and its circumstances.
#[derive(Debug, Default)]
pub struct Config {
    /// The JDK's folder. The launcher has found it to be of a supported release.
    pub jdk_home: PathBuf,
    /// The files of a package, among which are that folder and the class path.
    pub bundle: Option<&'static Bundle>,
    /// What to run.
    pub launch: Launch,
    /// What to print first.
    pub preamble: Preamble,
    /// Whether to stop short of calling `main`.
    pub is_dry_run: bool,
    /// The arguments of `main`.
    pub args: Vec<OsString>,
    /// The system properties whose values are the user's, which include `java.class.path`.
    pub properties: BTreeMap<OsString, OsString>,
    /// Those through which options reach the JDK as it boots, such as `jdk.module.addopens.0`.
    pub boot_properties: BTreeMap<String, OsString>,
    /// The values of `-javaagent`, each `JAR` or `JAR=OPTIONS`.
    pub agents: Vec<OsString>,
    /// The VM's options, only for the program to read.
    pub vm_options: Vec<OsString>,
    /// The `-XX` flags.
    pub flags: Flags,
    /// How many processors the program is told that it has, once the runtime has started.
    pub(crate) processors: i32,
    /// Code that the launcher has found to be fresh.
    pub compiled: Vec<CompiledCode>,
    /// Where more code may be found, and boot images are kept.
    pub store: Option<Box<dyn Store>>,
    /// How much of Android the program gets.
    pub android: Android,
    /// The folder of the JARs that are part of Android.
    pub android_libraries: PathBuf,
    /// The `-ea` and `-da` options in order: a class, a package followed by `...`, or nothing.
    pub assertions: Vec<(String, bool)>,
    /// Whether the JDK's own assertions are on.
    pub system_assertions: bool,
    /// Whether the features that the release has in preview are on.
    pub enables_preview: bool,
    /// Whether `finalize` is never called.
    pub disables_finalization: bool,
    /// Whether to log each class that is defined. The program may change it.
    pub logs_classes: AtomicBool,
    /// Collects after every so many slow allocations and verifies the heap, to find our own bugs.
    pub gc_stress: Option<u32>,
    /// Deoptimises at one in so many of the places where code can, to find our own bugs.
    pub deopt_stress: Option<u32>,
    /// How hot methods are compiled, unless they are not.
    pub jit: Option<JitOptions>,
    /// A pattern for the methods whose remarks and IR the JIT is to print.
    pub jit_explained: Option<String>,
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
    /// The samples after which code moves up, if a number was asked for. With 0, none does.
    pub samples: Option<u16>,
    /// The code cache's size in bytes, if one was asked for.
    pub max_size: Option<u64>,
    /// Whether to log each compilation.
    pub is_verbose: bool,
    /// Whether to report at the end where the compiler's time went.
    pub timings: bool,
    /// Whether to verify the IR after each pass.
    pub verifies_ir: bool,
    /// Whether each hot method gets baseline code first, and not only behind a backlog.
    pub starts_with_baseline: bool,
    /// Whether all that it optimises is speculative, and on the least evidence.
    pub speculates_at_once: bool,
    /// Whether the thread that asks for a compilation waits for it.
    pub waits: bool,
}

/// What a run is for.
#[derive(Debug, Default)]
pub enum Launch {
    /// The `main` of the class of this binary name.
    Class(OsString),
    /// The one that this JAR's manifest names.
    Jar(OsString),
    /// That of `MODULE` or `MODULE/CLASS`.
    Module(OsString),
    /// That of `MODULE/CLASS`, which is the JDK's launcher of source files.
    Source(OsString),
    /// A list of the modules that can be found.
    ListModules,
    /// What the module of this name declares.
    DescribeModule(OsString),
    /// Only the preamble.
    #[default]
    Nothing,
}

impl Launch {
    /// The word that leads to `main`, if there is a program.
    pub fn target(&self) -> Option<&OsStr> {
        match self {
            Self::Class(word) | Self::Jar(word) | Self::Module(word) | Self::Source(word) => {
                Some(word)
            }
            Self::ListModules | Self::DescribeModule(_) | Self::Nothing => None,
        }
    }
}

/// What is printed before the program starts.
#[derive(Debug, Default)]
pub struct Preamble {
    /// The settings that this `-XshowSettings` option selects.
    pub settings: Option<OsString>,
    /// The modules of the boot layer.
    pub resolved_modules: bool,
    /// The version.
    pub version: Option<Stream>,
}

/// Where something is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output, as a result.
    Output,
    /// Standard error, as a message.
    Error,
}

/// How much of Android a program gets. Libraries probe for its classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Android {
    /// Nothing.
    #[default]
    Absent,
    /// The built-in classes.
    Classes,
    /// Those, and a `PathClassLoader` as the system class loader.
    Loader,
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

    /// Portable code that is likely to have the class whose file has this digest.
    fn portable(&self, digest: u128) -> Option<&OatFile>;

    /// Is told of each class that there is none for.
    fn note_class(&self, class: &Class, source: ClassSource<'_>);

    /// Is told of each method of such a class that runs.
    fn note_method(&self, method: MethodRef<'_>);

    /// Is told of what has stayed hot in the code of a module of the JDK, or else of the class path.
    fn note_profile(&self, module: Option<&str>, rules: Vec<u8>);

    /// Is told as the process ends.
    fn finish(&self);

    /// A file, and the page in it from which it has exactly the bytes that were kept under this key.
    fn open_boot_image(&self, key: &str) -> Option<(File, u64)>;

    /// Keeps what `make` gives. It is not called if there is no way to keep that.
    fn keep_boot_image(&self, key: &str, make: &dyn Fn() -> Option<Vec<u8>>);
}

/// Where a loader says that it has read a class.
#[derive(Clone, Copy, Debug)]
pub enum ClassSource<'a> {
    /// It may be empty, or a mere label.
    Url(&'a str),
    /// A DEX file, an archive or a folder.
    Path(&'a Path),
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

    /// Each module that is patched, with the path of its patches.
    pub fn patches(&self) -> impl Iterator<Item = (&str, &OsStr)> {
        let values = self.boot_properties.iter().filter(|it| it.0.starts_with(PATCHES));
        values.filter_map(|(_, value)| {
            let (module, path) = split_at_equals(value);
            module.to_str().zip(path)
        })
    }

    /// A thread's stack size in bytes, if one was asked for.
    pub(crate) fn stack_size(&self) -> Option<u64> {
        self.flags.thread_stack_size.given().filter(|&size| size > 0).map(|size| size << 10)
    }

    /// The value of `java.class.path`, unless the program is a module and has none.
    pub fn class_path(&self) -> Option<&OsStr> {
        let path = self.properties.get(OsStr::new(CLASS_PATH)).map_or(OsStr::new(""), |it| it);
        (!path.is_empty() || !self.boot_properties.contains_key(MAIN_MODULE)).then_some(path)
    }

    /// Settles what follows from the machine, and makes it the process's own. There is one runtime
    /// to a process.
    pub(crate) fn install(mut self) -> &'static Self {
        LazyLock::force(&STARTED);
        if self.flags.max_heap_size.given() > Some(MAX_HEAP) {
            say(format_args!("warning: the heap is limited to {} MiB", MAX_HEAP >> 20));
        }
        let resources = Resources::find(self.flags.use_container_support.get());
        self.flags.settle(&resources, MAX_HEAP);
        let asked = self.flags.active_processor_count.given().filter(|&count| count > 0);
        self.processors = asked.map_or(resources.processors as i32, |count| count as i32);
        CONFIG.set(self).expect("there is one runtime to a process");
        config()
    }
}

/// What comes before the first `=`, and any rest after it.
pub fn split_at_equals(text: &OsStr) -> (&OsStr, Option<&OsStr>) {
    let mut parts = text.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    (parts.next().unwrap_or_default(), parts.next())
}

#[inline]
pub(crate) fn config() -> &'static Config {
    CONFIG.get().expect("the runtime has started")
}

/// How many processors the program is told that it has.
pub(crate) fn processors() -> i32 {
    config().processors
}

/// How long ago the runtime started.
pub(crate) fn uptime() -> Duration {
    STARTED.elapsed()
}
