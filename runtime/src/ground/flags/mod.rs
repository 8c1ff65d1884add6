//! The VM's flags, which `-XX:NAME=VALUE` sets and `HotSpotDiagnosticMXBean` shows, as one table.
//!
//! Names and meanings are HotSpot's. A flag of HotSpot's that the table lacks tunes or watches a
//! part that oatmill does not have.

mod ergonomics;
mod flag;
mod value;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

pub(crate) use flag::Setting;
pub use flag::{Flag, Origin};
use oatmill_model::layout::OBJECT_ALIGNMENT;
use value::Spelling;
pub use value::parse_size;
pub(crate) use value::{Commands, FlagValue, with_process_id};

use crate::ground::limits::MAX_JIT_CODE;

macro_rules! flags {
    ($($(#[$doc:meta])* $name:literal $field:ident: $ty:ty = $flag:expr;)*) => {
        /// The value of each flag, and where that came from.
        #[derive(Debug)]
        pub struct Flags {
            $(#[doc = concat!("`", $name, "`.")] $(#[$doc])* pub $field: Flag<$ty>,)*
        }

        impl Default for Flags {
            fn default() -> Self {
                Self { $($field: $flag,)* }
            }
        }

        impl Flags {
            pub(crate) fn all(&self) -> impl ExactSizeIterator<Item = (&'static str, &dyn Setting)> {
                [$(($name, &self.$field as &dyn Setting),)*].into_iter()
            }

            fn find_mut(&mut self, name: &str) -> Option<&mut dyn Setting> {
                match name {
                    $($name => Some(&mut self.$field),)*
                    _ => None,
                }
            }
        }
    };
}

flags! {
    // The heap. The sizes that are not given follow from the shares.
    "MaxHeapSize" max_heap_size: u64 = Flag::new(0);
    "InitialHeapSize" initial_heap_size: u64 = Flag::new(0);
    "MinHeapSize" min_heap_size: u64 = Flag::new(0);
    /// The memory that the shares are of.
    "MaxRAM" max_ram: u64 = Flag::new(0);
    "MaxRAMPercentage" max_ram_percentage: f64 = Flag::new(25.0).within(0.0, 100.0);
    /// The greatest heap's share of a small memory.
    "MinRAMPercentage" min_ram_percentage: f64 = Flag::new(50.0).within(0.0, 100.0);
    "InitialRAMPercentage" initial_ram_percentage: f64 = Flag::new(0.0).within(0.0, 100.0);
    "MaxRAMFraction" max_ram_fraction: u64 = Flag::new(4).within(1, u64::MAX);
    "MinRAMFraction" min_ram_fraction: u64 = Flag::new(2).within(1, u64::MAX);
    "InitialRAMFraction" initial_ram_fraction: u64 = Flag::new(64).within(1, u64::MAX);
    /// The most that a share may come to.
    "ErgoHeapSizeLimit" ergo_heap_size_limit: u64 = Flag::new(0);
    "DisableExplicitGC" disable_explicit_gc: bool = Flag::new(false);
    "SoftRefLRUPolicyMSPerMB" soft_millis_per_mib: i64 = Flag::new(1000).within(0, i64::MAX);
    /// Zero asks for a number that suits the processors.
    "ParallelGCThreads" parallel_gc_threads: u64 = Flag::new(0).within(0, u32::MAX.into());
    "UseSerialGC" use_serial_gc: bool = Flag::new(false);
    "VerifyBeforeGC" verify_before_gc: bool = Flag::new(false);
    "VerifyAfterGC" verify_after_gc: bool = Flag::new(false);
    "PrintGC" print_gc: bool = Flag::new(false);

    // Other memory, and processors.
    "MaxDirectMemorySize" max_direct_memory_size: u64 = Flag::new(0).within(0, i64::MAX as u64);
    "MaxMetaspaceSize" max_metaspace_size: u64 = Flag::new(u64::MAX);
    "CompressedClassSpaceSize" class_space_size: u64 = Flag::new(1 << 30).within(1 << 20, 4 << 30);
    "ReservedCodeCacheSize" code_cache_size: u64 = Flag::new(MAX_JIT_CODE.into());
    /// In KiB. Zero asks for the default.
    "ThreadStackSize" thread_stack_size: u64 = Flag::new(1024).within(0, 1 << 20);
    /// Under 1, it asks for the number that the process may use.
    "ActiveProcessorCount" active_processor_count: i64 = Flag::new(-1).within(i32::MIN.into(), i32::MAX.into());
    "UseContainerSupport" use_container_support: bool = Flag::new(true);
    /// The most local references that C may ask for at once. Under 1, it is no limit.
    "MaxJNILocalCapacity" max_jni_local_capacity: i64 = Flag::new(1 << 16);
    "MaxFDLimit" max_fd_limit: bool = Flag::new(true);

    // How the process ends.
    "HeapDumpOnOutOfMemoryError" heap_dump_on_out_of_memory: bool = Flag::new(false).manageable();
    "HeapDumpPath" heap_dump_path: OsString = Flag::new(OsString::new()).manageable();
    "OnOutOfMemoryError" on_out_of_memory: Commands = Flag::new(Commands::default());
    "CrashOnOutOfMemoryError" crash_on_out_of_memory: bool = Flag::new(false);
    "ExitOnOutOfMemoryError" exit_on_out_of_memory: bool = Flag::new(false);
    "OnError" on_error: Commands = Flag::new(Commands::default());
    "CreateCoredumpOnCrash" create_core_dump: bool = Flag::new(true);
    /// In minutes. Zero is never.
    "SelfDestructTimer" self_destruct_timer: f64 = Flag::new(0.0).within(0.0, i32::MAX.into());
    "ReduceSignalUsage" reduce_signal_usage: bool = Flag::new(false);

    // What a program sees.
    "StackTraceInThrowable" stack_trace_in_throwable: bool = Flag::new(true);
    /// Zero is no limit.
    "MaxJavaStackTraceDepth" max_stack_trace_depth: u64 = Flag::new(1024).within(0, (1 << 30) - 1);
    "ShowHiddenFrames" show_hidden_frames: bool = Flag::new(false);
    "ShowCodeDetailsInExceptionMessages" show_code_details: bool = Flag::new(true).manageable();
    "AutoBoxCacheMax" auto_box_cache_max: u64 = Flag::new(128).within(0, i32::MAX as u64);
    "BytecodeVerificationRemote" verify_remote: bool = Flag::new(true);
    "BytecodeVerificationLocal" verify_local: bool = Flag::new(false);
    /// Without them, each virtual thread has a thread of the system.
    "VMContinuations" vm_continuations: bool = Flag::new(true);
    "UseCompiler" use_compiler: bool = Flag::new(true);
    "BackgroundCompilation" background_compilation: bool = Flag::new(true);

    // Attaching.
    "DisableAttachMechanism" disable_attach: bool = Flag::new(false);
    "StartAttachListener" start_attach_listener: bool = Flag::new(false);
    "EnableDynamicAgentLoading" dynamic_agent_loading: bool = Flag::new(true);

    // The flags themselves, and the VM's messages.
    "IgnoreUnrecognizedVMOptions" ignore_unrecognized: bool = Flag::new(false);
    "PrintFlagsFinal" print_flags_final: bool = Flag::new(false);
    "PrintCommandLineFlags" print_command_line_flags: bool = Flag::new(false);
    "DisplayVMOutputToStderr" output_to_stderr: bool = Flag::new(false);

    // The layout of objects, by which libraries estimate their sizes.
    "UseCompressedOops" compressed_oops: bool = Flag::fixed(true);
    "UseCompressedClassPointers" compressed_class_pointers: bool = Flag::fixed(true);
    "UseCompactObjectHeaders" compact_object_headers: bool = Flag::fixed(false);
    "ObjectAlignmentInBytes" object_alignment: u64 = Flag::fixed(OBJECT_ALIGNMENT.into());
    "CompactStrings" compact_strings: bool = Flag::fixed(true);

    // These have no effect. Scripts often give them, and to look one up in HotSpot takes time.
    "UnlockDiagnosticVMOptions" unlock_diagnostic: bool = Flag::new(false);
    "UnlockExperimentalVMOptions" unlock_experimental: bool = Flag::new(false);
    "UseParallelGC" use_parallel_gc: bool = Flag::new(false);
    "UseG1GC" use_g1_gc: bool = Flag::new(false);
    "TieredCompilation" tiered_compilation: bool = Flag::new(true);
    "TieredStopAtLevel" tiered_stop_at_level: u64 = Flag::new(4).within(0, 4);
    "OmitStackTraceInFastThrow" omit_stack_trace_in_fast_throw: bool = Flag::new(false);
    "UsePerfData" use_perf_data: bool = Flag::new(false);
}

/// Why an option sets no flag.
#[derive(Debug, PartialEq, Eq)]
pub enum FlagError<'a> {
    /// The table lacks this name.
    Unknown(&'a str),
    /// What is wrong with the value, as the rest of a sentence about the option.
    Invalid(String),
}

impl Flags {
    /// Takes what follows `-XX:`, which is `+NAME`, `-NAME` or `NAME=VALUE`.
    pub fn set<'a>(&mut self, option: &'a OsStr, origin: Origin) -> Result<(), FlagError<'a>> {
        let (name, spelling) = Spelling::split(option.as_bytes());
        let flag = self.find_mut(name).ok_or(FlagError::Unknown(name))?;
        flag.parse(spelling, origin).map_err(FlagError::Invalid)
    }

    pub(crate) fn find(&self, name: &str) -> Option<(&'static str, &dyn Setting)> {
        self.all().find(|(own, _)| *own == name)
    }

    /// What `-XX:+PrintCommandLineFlags` and `-XX:+PrintFlagsFinal` ask for, in HotSpot's forms.
    pub(crate) fn listing(&self) -> String {
        let chosen = self.print_command_line_flags.get().then(|| self.chosen_line());
        chosen.into_iter().chain(self.print_flags_final.get().then(|| self.table())).collect()
    }

    /// Those that do not have their defaults, as options.
    pub(crate) fn chosen_line(&self) -> String {
        let chosen = self.sorted().filter(|(_, flag)| flag.origin() != Origin::Default);
        let options = chosen.map(|(name, flag)| match flag.value() {
            FlagValue::Switch(is_on) => format!("-XX:{}{name} ", if is_on { '+' } else { '-' }),
            value => format!("-XX:{name}={value} "),
        });
        String::from_iter(options) + "\n"
    }

    pub(crate) fn table(&self) -> String {
        let rows = self.sorted().map(|(name, flag)| {
            let (value, origin) = (flag.value(), flag.origin());
            let sort = if flag.is_manageable() { "{manageable}" } else { "{product}" };
            let (ty, value) = (value.type_name(), value.to_string());
            format!("{ty:>9} {name:<40} = {value:<30} {sort:>20} {{{origin}}}\n")
        });
        format!("[Global flags]\n{}", String::from_iter(rows))
    }

    fn sorted(&self) -> impl Iterator<Item = (&'static str, &dyn Setting)> {
        BTreeMap::from_iter(self.all()).into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(options: &str) -> Result<Flags, FlagError<'_>> {
        let mut flags = Flags::default();
        options.split(' ').try_for_each(|it| flags.set(it.as_ref(), Origin::CommandLine))?;
        Ok(flags)
    }

    #[test]
    fn values_are_read_as_by_hotspot() {
        let flags = parsed("MaxHeapSize=1g MaxHeapSize=0x10M -MaxFDLimit MaxRAMPercentage=75 ActiveProcessorCount=-1").unwrap();
        assert_eq!(flags.max_heap_size.given(), Some(16 << 20));
        assert_eq!((flags.max_fd_limit.get(), flags.max_ram_percentage.get()), (false, 75.0));
        assert_eq!(flags.max_ram.given(), None);
        assert!(parsed("-UseCompressedOops").unwrap().compressed_oops.get());
    }

    #[test]
    fn commands_add_up_until_they_are_reset() {
        let commands = |options| parsed(options).unwrap().on_error.get().for_process(7);
        assert_eq!(commands("OnError=a%p;;b%%p OnError=c"), ["a7", "b%p\nc"]);
        assert_eq!(commands("OnError=a OnError:=b"), ["b"]);
    }

    #[test]
    fn a_wrong_value_is_refused() {
        for option in [
            "MaxFDLimit",
            "MaxFDLimit=true",
            "+MaxRAM",
            "MaxRAM=-1",
            "MaxRAM=1x",
            "MaxRAMPercentage=101",
            "MaxRAMPercentage=NaN",
            "+MaxFDLimit=1",
        ] {
            assert!(matches!(parsed(option), Err(FlagError::Invalid(_))), "{option}");
        }
        assert_eq!(parsed("Other:a=b").unwrap_err(), FlagError::Unknown("Other"));
    }
}
