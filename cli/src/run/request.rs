//! What the words of `oatmill run` ask for: the order in which they are read, and those that are
//! the launcher's own.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use oatmill_classpath::Dex;
use oatmill_runtime::{
    Android, CLASS_PATH, Config, Launch, MAIN_MODULE, Origin, Stream, UPGRADE_PATH,
};

use super::class_path::Expansion;
use super::jdk::Installation;
use super::options::{self, ForLauncher, Meaning};
use super::vm_options::VmOptions;
use crate::console::say;
use crate::failure::Failure;
use crate::words::{Words, read_file, split_plain};

/// A variable that holds options.
struct Variable {
    name: &'static str,
    /// How `java` starts the line in which it owns up to it.
    note: &'static str,
    origin: Origin,
}

const FIRST: Variable =
    Variable { name: "JAVA_TOOL_OPTIONS", note: "", origin: Origin::Environment };
const BEFORE_THE_LINE: Variable =
    Variable { name: "JDK_JAVA_OPTIONS", note: "NOTE: ", origin: Origin::CommandLine };
const LAST: Variable = Variable { name: "_JAVA_OPTIONS", note: "", origin: Origin::Environment };

/// Whose rules the words are read by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Java,
    /// That of the JDK's other launchers, without `@FILE`, `CLASSPATH` and `JDK_JAVA_OPTIONS`.
    Tool,
}

/// The options so far. Of two that disagree, the later counts.
#[derive(Default)]
pub(super) struct Request {
    pub(super) jdk: Option<PathBuf>,
    pub(super) code: CodeOptions,
    /// Whether the program is to get Android's classes, whatever its class path holds.
    is_android: bool,
    vm: VmOptions,
    mode: Mode,
    /// The last that `-cp` or `CLASSPATH` gave.
    class_path: Option<Expansion>,
    /// Whether the words are those of a VM options file, which cannot name another.
    is_in_file: bool,
}

/// Which stored code is wanted.
#[derive(Default)]
pub(super) struct CodeOptions {
    pub(super) aot: bool,
    pub(super) oat_files: Vec<PathBuf>,
    pub(super) no_oat: bool,
    pub(super) no_learn: bool,
    /// There is to be none at all.
    pub(super) is_excluded: bool,
}

/// What the first word that is no option stands for.
#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    /// A class, or a source file if there is one of that name.
    #[default]
    Class,
    Jar,
    Source,
    /// Nothing, since an option has said what to do.
    Settled,
}

/// What ends the options.
pub(super) enum Goal {
    /// The first word that is no option.
    Word(OsString),
    Module(OsString),
    /// A run without a program.
    Nothing,
    FullVersion(Stream),
    Help,
}

impl Request {
    pub(super) fn parse(words: Vec<OsString>, dialect: Dialect) -> Result<(Self, Goal), Failure> {
        let mut request = Self::default();
        request.read_variable(&FIRST)?;
        let mut words = Words::new(words);
        words.expands_files = dialect == Dialect::Java;
        if dialect == Dialect::Java {
            if let Some(path) = env::var_os("CLASSPATH") {
                request.set_class_path(&path);
            }
            request.read_variable(&BEFORE_THE_LINE)?;
        }
        let goal = match (request.read(&mut words, Origin::CommandLine)?, request.mode) {
            (Some(goal @ (Goal::Help | Goal::FullVersion(_))), _) => goal,
            (_, mode) if mode == Mode::Settled || request.vm.wants_no_program => Goal::Nothing,
            (Some(goal), _) => goal,
            (None, Mode::Jar) => return Err(Failure::usage("-jar needs a JAR file")),
            (None, _) => {
                let message = "name a main class, a source file, -jar FILE or -m MODULE";
                return Err(Failure::Usage(format!("{message}; see oatmill run --help")));
            }
        };
        request.vm.config.args = words.rest();
        Ok((request, goal))
    }

    /// All that the runtime needs, but for what comes from the class path and the cache.
    pub(super) fn finish(&mut self, goal: Goal, jdk: &Installation) -> Result<Config, Failure> {
        let launch = match goal {
            Goal::Module(main) => Some(Launch::Module(main)),
            Goal::Word(file) if self.mode == Mode::Jar => Some(Launch::Jar(file)),
            Goal::Word(file) if self.mode == Mode::Source || is_source_file(file.as_ref()) => {
                Some(self.launch_source(file, jdk)?)
            }
            Goal::Word(class) => {
                self.vm.set_default(CLASS_PATH, ".");
                Some(Launch::Class(class))
            }
            Goal::Nothing | Goal::FullVersion(_) | Goal::Help => None,
        };
        if let Some(launch) = launch {
            self.describe(launch);
        }
        self.widen_wildcards(jdk);
        self.vm.set("sun.java.launcher", "SUN_STANDARD");
        self.vm.set_default(CLASS_PATH, "");
        self.vm.set_default("java.library.path", jdk.library_path());
        self.read_variable(&LAST)?;
        self.code.is_excluded |= self.vm.excludes_stored_code();
        // The code of one of the JDK's modules has what it knows of the others built in.
        let config = &self.vm.config;
        self.code.no_oat |= config.boot_properties.contains_key(UPGRADE_PATH)
            || config.patches().any(|(module, _)| jdk.modules().any(|it| it == module));
        self.vm.config.jdk_home.clone_from(&jdk.home);
        self.vm.take_config()
    }

    /// How much of Android the program gets, with such DEX on its class path.
    pub(super) fn android(&self, dex: Dex) -> Android {
        match (dex, self.is_android) {
            (Dex::Code, _) | (Dex::Resource, true) => Android::Loader,
            (Dex::Absent, true) => Android::Classes,
            (Dex::Absent | Dex::Resource, false) => Android::Absent,
        }
    }

    /// The names of the `-XX` options that the runtime has no flag for.
    pub(super) fn other_flags(&self) -> &[String] {
        &self.vm.other_flags
    }

    fn set_class_path(&mut self, class_path: &OsStr) {
        let expansion = self.class_path.insert(Expansion::of(class_path));
        self.vm.set(CLASS_PATH, &expansion.for_java);
    }

    /// `folder/*` takes DEX too, but not for a program that `java` could run.
    fn widen_wildcards(&mut self, jdk: &Installation) {
        let config = &self.vm.config;
        let is_in_force = |it: &Expansion| config.class_path() == Some(&it.for_java);
        let Some(expansion) = self.class_path.take().filter(is_in_force) else { return };
        if self.is_android
            || matches!(&config.launch, Launch::Class(main) if !expansion.suits_java(main, jdk.release))
        {
            self.vm.set(CLASS_PATH, expansion.for_android);
        }
    }

    /// The JDK's compiler has a launcher for source files.
    fn launch_source(&mut self, file: OsString, jdk: &Installation) -> Result<Launch, Failure> {
        if self.mode != Mode::Source {
            self.vm.set_default(CLASS_PATH, ".");
        }
        self.read_own("--add-modules=ALL-DEFAULT".into())?;
        let (main, properties) = jdk.source_launcher();
        let config = &mut self.vm.config;
        config
            .boot_properties
            .extend(properties.iter().map(|&(it, value)| (it.into(), value.into())));
        config.args.insert(0, file);
        Ok(Launch::Source(main.into()))
    }

    /// Sets the properties by which `java` tells the JDK what it launches.
    fn describe(&mut self, launch: Launch) {
        let command = launch.target().into_iter().chain(self.vm.config.args.iter().map(|it| &**it));
        self.vm.set("sun.java.command", Vec::from_iter(command).join(" ".as_ref()));
        match &launch {
            Launch::Jar(file) => self.vm.set(CLASS_PATH, file),
            Launch::Module(main) => {
                self.vm.config.boot_properties.insert(MAIN_MODULE.into(), module_of(main).into());
            }
            _ => {}
        }
        self.vm.config.launch = launch;
    }

    fn read_variable(&mut self, variable: &Variable) -> Result<(), Failure> {
        let Variable { name, note, origin } = variable;
        let Some(value) = env::var_os(name) else { return Ok(()) };
        say(format_args!("{note}Picked up {name}: {}", value.display()));
        self.read_options(value.as_bytes(), *origin).map_err(|failure| failure.within(name))
    }

    fn read_options(&mut self, text: &[u8], origin: Origin) -> Result<(), Failure> {
        let mode = self.mode;
        match self.read(&mut split_plain(text)?, origin)? {
            None if self.mode == mode || self.mode == Mode::Source => Ok(()),
            _ => Err(Failure::usage("only the command line may say what to run")),
        }
    }

    /// Reads an option that stands for one of the user's.
    fn read_own(&mut self, option: OsString) -> Result<(), Failure> {
        self.read(&mut Words::new(vec![option]), Origin::CommandLine).map(drop)
    }

    /// Reads options until a word says what to do.
    fn read(&mut self, words: &mut Words, origin: Origin) -> Result<Option<Goal>, Failure> {
        let is_option = |word: &OsString| word.as_bytes().starts_with(b"-");
        while let Some(word) = words.next()? {
            if !is_option(&word) {
                return Ok(Some(Goal::Word(word)));
            }
            let unknown =
                || Failure::Usage(format!("unknown option {word:?}; see oatmill run --help"));
            let found = options::find(&word).ok_or_else(unknown)?;
            let value = match found.value {
                Some(value) => value.to_owned(),
                None => (words.next()?.filter(|value| !is_option(value)))
                    .ok_or_else(|| Failure::Usage(format!("{} needs a value", word.display())))?,
            };
            match found.meaning {
                Meaning::Alias(name) => self.read_own(joined(&[name], &value))?,
                Meaning::Launcher(ForLauncher::NoArgumentFiles) => words.expands_files = false,
                Meaning::Launcher(option) => {
                    if let Some(goal) = self.apply(option, value, origin)? {
                        return Ok(Some(goal));
                    }
                }
                Meaning::Vm(option) => {
                    let long = found.long_name.map(|name| joined(&[name, "="], &value));
                    self.vm.apply(option, long.unwrap_or(word), value, origin)?;
                }
            }
        }
        Ok(None)
    }

    fn apply(
        &mut self,
        option: ForLauncher,
        value: OsString,
        origin: Origin,
    ) -> Result<Option<Goal>, Failure> {
        use ForLauncher::*;
        let config = &mut self.vm.config;
        match option {
            Module => return Ok(Some(Goal::Module(value))),
            Help => return Ok(Some(Goal::Help)),
            FullVersion(stream) => return Ok(Some(Goal::FullVersion(stream))),
            Version(stream) => {
                config.preamble.version = Some(stream);
                return Ok(Some(Goal::Nothing));
            }
            ShowVersion(stream) => config.preamble.version = Some(stream),
            ShowSettings if value.is_empty() => {
                config.preamble.settings = Some("-XshowSettings".into())
            }
            ShowSettings => config.preamble.settings = Some(joined(&["-XshowSettings:"], &value)),
            ShowResolvedModules => config.preamble.resolved_modules = true,
            ListModules => (config.launch, self.mode) = (Launch::ListModules, Mode::Settled),
            DescribeModule => {
                (config.launch, self.mode) = (Launch::DescribeModule(value), Mode::Settled)
            }
            ValidateModules => {
                self.mode = Mode::Settled;
                self.read_own("-Djdk.module.validation=true".into())?;
            }
            DryRun => config.is_dry_run = true,
            Jar if self.mode == Mode::Source => {
                return Err(Failure::usage("-jar cannot follow --source"));
            }
            Jar | Source if self.mode == Mode::Settled => {}
            Jar => self.mode = Mode::Jar,
            Source => {
                self.mode = Mode::Source;
                self.read_own(joined(&["-Djdk.internal.javac.source="], &value))?;
            }
            ClassPath => self.set_class_path(&value),
            OptionsFile if self.is_in_file => {
                return Err(Failure::usage("a VM options file cannot name another"));
            }
            OptionsFile => {
                self.is_in_file = true;
                let read = self.read_options(&read_file(&value)?, origin);
                read.map_err(|failure| failure.within(format_args!("{value:?}")))?;
                self.is_in_file = false;
            }
            Aot => self.code.aot = true,
            Oat => self.code.oat_files.push(value.into()),
            NoOat => self.code.no_oat = true,
            NoStoredCode => self.code.is_excluded = true,
            NoLearn => self.code.no_learn = true,
            Jdk => self.jdk = Some(value.into()),
            Android => self.is_android = true,
            JitTimings => self.vm.jit.timings = true,
            VerifyIr => self.vm.jit.verifies_ir = true,
            // Only what is interpreted can be profiled.
            SaveProfile => (config.save_profile, self.code.no_oat) = (Some(value.into()), true),
            Perf => config.writes_perf_map = true,
            NoArgumentFiles | Ignored => {}
        }
        Ok(None)
    }
}

fn is_source_file(path: &Path) -> bool {
    path.as_os_str().as_bytes().ends_with(b".java") && path.exists()
}

pub(crate) fn joined(parts: &[&str], value: &OsStr) -> OsString {
    parts.iter().map(OsStr::new).chain([value]).collect()
}

/// The first part of `MODULE` or `MODULE/CLASS`.
pub(super) fn module_of(main: &OsStr) -> &OsStr {
    OsStr::from_bytes(main.as_bytes().split(|&byte| byte == b'/').next().unwrap_or_default())
}
