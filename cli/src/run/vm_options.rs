//! Turns the options that are the VM's into its configuration.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use oatmill_runtime::{
    CLASS_PATH, Config, FlagError, JitOptions, Origin, TraceOptions, parse_size, split_at_equals,
};
use oatmill_trace_file::Clock;

use super::options::ForVm;
use super::request::joined;
use super::store::BASE;
use crate::console::say;
use crate::failure::Failure;
use crate::words::{read_file, split_file};

const DEFAULT_SAMPLING_INTERVAL: Duration = Duration::from_millis(5);
const LEAST_HEAP: u64 = 2 << 20;
const NEEDS_A_SIZE: &str = "needs a size, such as 512k, 64m or 2g";

/// How the names start of the launcher's properties, which are not listed among the VM's options.
const UNLISTED: [&str; 3] = [CLASS_PATH, "sun.java.command", "sun.java.launcher"];
/// What follows `jdk.module.` in the names of the properties that only the module options may set.
const RESERVED: [&str; 9] = [
    "addexports",
    "addmods",
    "addopens",
    "addreads",
    "enable.native.access",
    "limitmods",
    "patch",
    "path",
    "upgrade.path",
];

#[derive(Default)]
pub(super) struct VmOptions {
    pub(super) config: Config,
    pub(super) jit: JitOptions,
    /// The names of the `-XX` options that the runtime has no flag for.
    pub(super) other_flags: Vec<String>,
    pub(super) wants_no_program: bool,
    interprets: bool,
}

impl VmOptions {
    /// Takes the option that is spelled `word`, and has this value.
    pub(super) fn apply(
        &mut self,
        option: ForVm,
        word: OsString,
        value: OsString,
        origin: Origin,
    ) -> Result<(), Failure> {
        let wrong = |word: &OsStr, cause| Failure::Usage(format!("{word:?} {cause}"));
        match option {
            ForVm::FlagsFile => {
                for flag in split_file(&read_file(&value)?) {
                    let set = self.set_flag(&flag, Origin::ConfigFile);
                    set.map_err(|it| wrong(&flag, it).within(format_args!("{value:?}")))?;
                    self.config.vm_options.push(flag);
                }
            }
            ForVm::Property => {
                let (name, value) = split_at_equals(&value);
                match is_reserved(name) {
                    true => {
                        say(format_args!("warning: {name:?} is ignored: only an option sets it"))
                    }
                    false => self.set(name, value.unwrap_or_default()),
                }
                if UNLISTED.iter().any(|start| name.as_bytes().starts_with(start.as_bytes())) {
                    return Ok(());
                }
            }
            ForVm::Unheeded => say(format_args!("warning: {word:?} has no effect on oatmill")),
            _ => self.take(option, value, origin).map_err(|cause| wrong(&word, cause))?,
        }
        self.config.vm_options.push(word);
        Ok(())
    }

    /// An error is the rest of a sentence about the option.
    fn take(&mut self, option: ForVm, value: OsString, origin: Origin) -> Result<(), String> {
        use ForVm::*;
        let (config, text) = (&mut self.config, &*value.to_string_lossy().into_owned());
        let size = || parse_size(text).ok_or(NEEDS_A_SIZE);
        match option {
            Flag => self.set_flag(&value, origin)?,
            Flags(flags) => {
                flags
                    .iter()
                    .try_for_each(|flag| self.set_flag(&joined(&[flag], &value), origin))?;
            }
            StackSize => {
                let flag = format!("ThreadStackSize={}", size()?.div_ceil(1 << 10));
                self.set_flag(flag.as_ref(), origin)
                    .map_err(|_| "is over the greatest stack, 1g")?;
            }
            Sets(name) => _ = config.boot_properties.insert(name.into(), value),
            Chooses(name, words) => {
                choose(text, &Vec::from_iter(words.iter().map(|&word| (word, ()))))?;
                config.boot_properties.insert(name.into(), value);
            }
            Adds(name) => {
                let mut names = (0..).map(|index| format!("{name}.{index}"));
                let free = names.find(|name| !config.boot_properties.contains_key(name));
                config.boot_properties.extend(free.zip(Some(value)));
            }
            Appends(name) => {
                let path = config.boot_properties.entry(name.into()).or_default();
                path.extend([if path.is_empty() { "" } else { ":" }.as_ref(), &*value]);
            }
            Agent if value.is_empty() => return Err("needs a JAR".into()),
            Agent => config.agents.push(value),
            Assertions(are_on) => config.assertions.push((text.into(), are_on)),
            SystemAssertions(are_on) => config.system_assertions = are_on,
            EnablePreview => config.enables_preview = true,
            Finalization => {
                config.disables_finalization =
                    choose(text, &[("enabled", false), ("disabled", true)])?;
            }
            Interpret(interprets) => self.interprets = interprets,
            Verbose => text.split(',').try_for_each(|topic| self.log(topic, origin))?,
            GcStress => config.gc_stress = Some(period(text)?),
            DeoptStress => config.deopt_stress = Some(period(text)?),
            UseJit => {
                let flag = choose(text, &[("true", "+UseCompiler"), ("false", "-UseCompiler")])?;
                self.set_flag(flag.as_ref(), origin)?;
            }
            JitBaseline => self.jit.starts_with_baseline = true,
            JitSpeculate => self.jit.speculates_at_once = true,
            JitExplain => config.jit_explained = Some(text.into()),
            JitSamples => self.jit.samples = Some(count(text)?),
            JitThreshold => self.jit.threshold = Some(count(text)?),
            Trace => _ = self.trace(),
            TraceFile if text.is_empty() => return Err("needs a file".into()),
            TraceFile => self.trace().file = value.into(),
            TraceSize => self.trace().buffer_size = size()?,
            TraceStream => self.trace().is_stream = true,
            TraceSample => self.trace().sampling_interval = Some(interval(text)?),
            TraceClock => self.trace().clock = choose(text, &CLOCKS)?,
            Archive => self.wants_no_program = true,
            Unsupported => return Err("is not supported by oatmill".into()),
            FlagsFile | Property | Unheeded | Ignored => {}
        }
        Ok(())
    }

    fn set_flag(&mut self, option: &OsStr, origin: Origin) -> Result<(), String> {
        match self.config.flags.set(option, origin) {
            Err(FlagError::Invalid(cause)) => return Err(cause),
            Err(FlagError::Unknown(name)) => self.other_flags.push(name.into()),
            Ok(()) => {}
        }
        Ok(())
    }

    fn log(&mut self, topic: &str, origin: Origin) -> Result<(), String> {
        match topic {
            "" | "class" => self.config.logs_classes = true.into(),
            "gc" => self.set_flag("+PrintGC".as_ref(), origin)?,
            "jit" => self.jit.is_verbose = true,
            _ => {}
        }
        Ok(())
    }

    /// Any of its options turns tracing on.
    fn trace(&mut self) -> &mut TraceOptions {
        self.config.method_trace.get_or_insert_default()
    }

    pub(super) fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        self.config.properties.insert(name.into(), value.into());
    }

    pub(super) fn set_default(&mut self, name: &str, value: impl Into<OsString>) {
        self.config.properties.entry(name.into()).or_insert(value.into());
    }

    /// Code from a file has no trace points, and has what it knows of `java.base` built in.
    pub(super) fn excludes_stored_code(&self) -> bool {
        self.interprets
            || self.config.patches().any(|(module, _)| module == BASE)
            || self.config.method_trace.as_ref().is_some_and(TraceOptions::is_exact)
    }

    /// Checks the options against each other, and adds what follows from the flags.
    pub(super) fn take_config(&mut self) -> Result<Config, Failure> {
        let mut config = std::mem::take(&mut self.config);
        let flags = &config.flags;
        let least = flags.initial_heap_size.get().max(flags.min_heap_size.get());
        match flags.max_heap_size.given() {
            Some(max @ ..LEAST_HEAP) => {
                return Err(Failure::Usage(format!("-Xmx{max} is under the least heap, 2m")));
            }
            Some(max) if least > max => return Err(Failure::usage("-Xms is larger than -Xmx")),
            _ => {}
        }
        if let Some(max) = flags.auto_box_cache_max.given() {
            let name = "java.lang.Integer.IntegerCache.high";
            config.boot_properties.insert(name.into(), max.to_string().into());
        }
        self.jit.max_size = flags.code_cache_size.given();
        self.jit.waits = !flags.background_compilation.get();
        config.jit = (flags.use_compiler.get() && !self.interprets).then_some(self.jit);
        Ok(config)
    }
}

fn is_reserved(property: &OsStr) -> bool {
    let rest = property.to_str().and_then(|name| name.strip_prefix("jdk.module."));
    let mut rests = RESERVED.iter().filter_map(|name| rest?.strip_prefix(name));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}

const CLOCKS: [(&str, Clock); 3] =
    [("wallclock", Clock::Wall), ("threadcpuclock", Clock::ThreadCpu), ("dualclock", Clock::Dual)];

/// That of a kind of stress, which is 1 unless it is given.
fn period(text: &str) -> Result<u32, &'static str> {
    let period = if text.is_empty() { Some(1) } else { text.parse().ok() };
    period.filter(|&period| period > 0).ok_or("needs a number from 1 up")
}

fn choose<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|choice| choice.0));
        let (last, others) = names.split_last().expect("there is a choice");
        format!("needs {} or {last}", others.join(", "))
    })
}

fn interval(microseconds: &str) -> Result<Duration, &'static str> {
    match microseconds.parse() {
        Ok(number @ 1..) => Ok(Duration::from_micros(number)),
        _ if microseconds.is_empty() => Ok(DEFAULT_SAMPLING_INTERVAL),
        _ => Err("needs a number of microseconds, from 1 up"),
    }
}

fn count(text: &str) -> Result<u16, &'static str> {
    text.parse().map_err(|_| "needs a number from 0 to 65535")
}
