//! The launcher's options, as one table. Those that start with `-XX:` lead on to the runtime's
//! [`Flags`](oatmill_runtime::Flags).

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use oatmill_runtime::{BOOT_APPEND, MODULE_PATH, PATCHES, Stream, UPGRADE_PATH};

/// How an option's name and value are written.
#[derive(Clone, Copy)]
enum Form {
    /// `-server`
    Alone,
    /// `-Xmx1g`
    Joined,
    /// `-ea` or `-ea:VALUE`
    Colon,
    /// `--add-opens VALUE` or, for a name with two dashes, `--add-opens=VALUE`
    Apart,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Launcher(ForLauncher),
    /// The program can read these, under the first of their names.
    Vm(ForVm),
    /// Another spelling of this, followed by the value.
    Alias(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ForLauncher {
    ClassPath,
    Jar,
    Module,
    Source,
    DryRun,
    ListModules,
    DescribeModule,
    ValidateModules,
    Version(Stream),
    ShowVersion(Stream),
    FullVersion(Stream),
    ShowSettings,
    ShowResolvedModules,
    Help,
    NoArgumentFiles,
    OptionsFile,
    Aot,
    Oat,
    NoOat,
    NoStoredCode,
    NoLearn,
    Jdk,
    Android,
    JitTimings,
    VerifyIr,
    SaveProfile,
    Perf,
    /// It chooses among VMs, or is for a desktop.
    Ignored,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ForVm {
    Flag,
    FlagsFile,
    /// Stands for these flags. The value is added to each that ends in `=`.
    Flags(&'static [&'static str]),
    StackSize,
    Property,
    /// Sets this property for the boot.
    Sets(&'static str),
    /// Sets this property for the boot, to one of these words.
    Chooses(&'static str, &'static [&'static str]),
    /// Sets the next of the properties `NAME.0`, `NAME.1` and so on for the boot.
    Adds(&'static str),
    /// Adds to the path in this property of the boot.
    Appends(&'static str),
    Agent,
    Assertions(bool),
    SystemAssertions(bool),
    EnablePreview,
    Finalization,
    Interpret(bool),
    Verbose,
    GcStress,
    DeoptStress,
    UseJit,
    JitSamples,
    JitThreshold,
    JitBaseline,
    JitSpeculate,
    JitExplain,
    Trace,
    TraceFile,
    TraceSize,
    TraceStream,
    TraceSample,
    TraceClock,
    /// It has HotSpot write its archive of classes, in place of running a program.
    Archive,
    /// It tunes or watches HotSpot.
    Ignored,
    /// It asks for a file or a report that oatmill does not make. The program is none the worse.
    Unheeded,
    /// It changes what a program does, in a way that oatmill lacks.
    Unsupported,
}

pub(super) const ADDED_MODULES: &str = "jdk.module.addmods";

/// The first row that fits a word counts.
#[rustfmt::skip]
const OPTIONS: &[(&[&str], Form, Meaning)] = {
    use ForLauncher::*;
    use ForVm::*;
    use Form::*;
    use Meaning::*;
    &[
        // What to run.
        (&["-cp", "-classpath", "--class-path"], Apart, Launcher(ClassPath)),
        (&["-jar"], Alone, Launcher(Jar)),
        (&["-m", "--module"], Apart, Launcher(Module)),
        (&["--source"], Apart, Launcher(Source)),
        (&["--dry-run"], Alone, Launcher(DryRun)),
        (&["--jdk"], Apart, Launcher(Jdk)),
        (&["--android"], Alone, Launcher(Android)),

        // What to print.
        (&["-version", "-Xinternalversion"], Alone, Launcher(Version(Stream::Error))),
        (&["--version"], Alone, Launcher(Version(Stream::Output))),
        (&["-showversion"], Alone, Launcher(ShowVersion(Stream::Error))),
        (&["--show-version"], Alone, Launcher(ShowVersion(Stream::Output))),
        (&["-fullversion"], Alone, Launcher(FullVersion(Stream::Error))),
        (&["--full-version"], Alone, Launcher(FullVersion(Stream::Output))),
        (&["-XshowSettings"], Colon, Launcher(ShowSettings)),
        (&["--list-modules"], Alone, Launcher(ListModules)),
        (&["-d", "--describe-module"], Apart, Launcher(DescribeModule)),
        (&["--validate-modules"], Alone, Launcher(ValidateModules)),
        (&["--show-resolved-modules"], Alone, Launcher(ShowResolvedModules)),
        (&["--show-module-resolution"], Alone, Alias("-Djdk.module.showModuleResolution=true")),
        (&["-Xdiag"], Alone, Alias("-Dsun.java.launcher.diag=true")),
        (&["-h", "-help", "--help", "-?", "-X", "--help-extra"], Alone, Launcher(Help)),
        (&["-verbose"], Colon, Vm(Verbose)),
        (&["-verbosegc"], Alone, Alias("-verbose:gc")),

        // Where more options are.
        (&["--disable-@files"], Alone, Launcher(NoArgumentFiles)),
        (&["-XX:VMOptionsFile="], Joined, Launcher(OptionsFile)),
        (&["-XX:Flags="], Joined, Vm(FlagsFile)),

        // Modules.
        (&["--module-path", "-p"], Apart, Vm(Sets(MODULE_PATH))),
        (&["--upgrade-module-path"], Apart, Vm(Sets(UPGRADE_PATH))),
        (&["--patch-module"], Apart, Vm(Adds(PATCHES))),
        (&["--limit-modules"], Apart, Vm(Sets("jdk.module.limitmods"))),
        (&["--add-modules"], Apart, Vm(Adds(ADDED_MODULES))),
        (&["--add-opens"], Apart, Vm(Adds("jdk.module.addopens"))),
        (&["--add-exports"], Apart, Vm(Adds("jdk.module.addexports"))),
        (&["--add-reads"], Apart, Vm(Adds("jdk.module.addreads"))),
        (&["--enable-native-access"], Apart, Vm(Adds("jdk.module.enable.native.access"))),
        (&["--illegal-native-access"], Apart, Vm(Chooses("jdk.module.illegal.native.access", &["allow", "warn", "deny"]))),
        (&["--sun-misc-unsafe-memory-access"], Apart, Vm(Chooses("sun.misc.unsafe.memory.access", &["allow", "warn", "debug", "deny"]))),

        // What the program sees.
        (&["-javaagent:"], Joined, Vm(Agent)),
        (&["-Xbootclasspath/a:"], Joined, Vm(Appends(BOOT_APPEND))),
        (&["-D"], Joined, Vm(Property)),
        (&["-ea", "-enableassertions"], Colon, Vm(Assertions(true))),
        (&["-da", "-disableassertions"], Colon, Vm(Assertions(false))),
        (&["-esa", "-enablesystemassertions"], Alone, Vm(SystemAssertions(true))),
        (&["-dsa", "-disablesystemassertions"], Alone, Vm(SystemAssertions(false))),
        (&["--enable-preview"], Alone, Vm(EnablePreview)),
        (&["--finalization="], Joined, Vm(Finalization)),
        (&["-Xrs"], Alone, Vm(Flags(&["+ReduceSignalUsage"]))),
        (&["-Xverify:none"], Alone, Vm(Flags(&["-BytecodeVerificationLocal", "-BytecodeVerificationRemote"]))),
        (&["-Xverify:remote"], Alone, Vm(Flags(&["-BytecodeVerificationLocal", "+BytecodeVerificationRemote"]))),
        (&["-Xverify:all", "-Xverify"], Alone, Vm(Flags(&["+BytecodeVerificationLocal", "+BytecodeVerificationRemote"]))),
        (&["-noverify"], Alone, Alias("-Xverify:none")),
        (&["-verifyremote"], Alone, Alias("-Xverify:remote")),
        (&["-verify", "-Xfuture"], Alone, Alias("-Xverify:all")),

        // Memory.
        (&["-Xms"], Joined, Vm(Flags(&["InitialHeapSize=", "MinHeapSize="]))),
        (&["-Xmx"], Joined, Vm(Flags(&["MaxHeapSize="]))),
        (&["-Xss"], Joined, Vm(StackSize)),
        (&["-ms"], Joined, Alias("-Xms")),
        (&["-mx"], Joined, Alias("-Xmx")),
        (&["-ss"], Joined, Alias("-Xss")),
        (&["-Xgc-stress"], Colon, Vm(GcStress)),
        (&["-Xdeopt-stress"], Colon, Vm(DeoptStress)),

        // Stored code and the JIT.
        (&["--aot"], Alone, Launcher(Aot)),
        (&["--oat"], Apart, Launcher(Oat)),
        (&["--no-oat"], Alone, Launcher(NoOat)),
        (&["--no-stored-code"], Alone, Launcher(NoStoredCode)),
        (&["--no-learn"], Alone, Launcher(NoLearn)),
        (&["-Xint"], Alone, Vm(Interpret(true))),
        (&["-Xmixed", "-Xcomp"], Alone, Vm(Interpret(false))),
        (&["-Xusejit"], Colon, Vm(UseJit)),
        (&["-Xjitthreshold"], Colon, Vm(JitThreshold)),
        (&["-Xjitsamples"], Colon, Vm(JitSamples)),
        (&["-Xjitbaseline"], Alone, Vm(JitBaseline)),
        (&["-Xjitspeculate"], Alone, Vm(JitSpeculate)),
        (&["-Xjitexplain"], Colon, Vm(JitExplain)),
        (&["-Xjitmaxsize"], Colon, Vm(Flags(&["ReservedCodeCacheSize="]))),
        (&["-Xmaxjitcodesize"], Joined, Vm(Flags(&["ReservedCodeCacheSize="]))),
        (&["-Xbatch"], Alone, Vm(Flags(&["-BackgroundCompilation"]))),
        (&["--timings"], Alone, Launcher(JitTimings)),
        (&["--verify-ir"], Alone, Launcher(VerifyIr)),

        // Watching a run.
        (&["--save-profile"], Apart, Launcher(SaveProfile)),
        (&["--perf"], Alone, Launcher(Perf)),
        (&["-Xmethod-trace"], Alone, Vm(Trace)),
        (&["-Xmethod-trace-file"], Colon, Vm(TraceFile)),
        (&["-Xmethod-trace-file-size"], Colon, Vm(TraceSize)),
        (&["-Xmethod-trace-stream"], Alone, Vm(TraceStream)),
        (&["-Xmethod-trace-sample"], Colon, Vm(TraceSample)),
        (&["-Xprofile"], Colon, Vm(TraceClock)),

        // What oatmill lacks.
        (&["-agentlib", "-agentpath", "-Xrun", "-Xbootclasspath"], Joined, Vm(Unsupported)),
        (&["-XX:AbortVMOnException=", "-XX:DiagnoseSyncOnValueBasedClasses=1"], Joined, Vm(Unsupported)),
        (&["-XX:+AllowParallelDefineClass", "-XX:+PreserveAllAnnotations"], Alone, Vm(Unsupported)),
        (&["-XX:StartFlightRecording", "-XX:+HeapDumpBeforeFullGC", "-XX:+HeapDumpAfterFullGC"], Joined, Vm(Unheeded)),
        (&["-Xshare:dump"], Alone, Vm(Archive)),
        (&["-Xmn", "-Xmaxf", "-Xminf", "-Xloggc:", "--illegal-access="], Joined, Vm(ForVm::Ignored)),
        (&["-Xshare", "-Xlog", "-Xcheck"], Colon, Vm(ForVm::Ignored)),
        (&["-Xnoclassgc", "-noclassgc", "-Xdebug", "-debug", "-Xnoagent"], Alone, Vm(ForVm::Ignored)),
        (&["-server", "-client", "-splash"], Colon, Launcher(ForLauncher::Ignored)),

        (&["-XX:"], Joined, Vm(Flag)),
    ]
};

/// What a word is.
pub(super) struct Found<'a> {
    pub(super) meaning: Meaning,
    /// The first of its names, if it is one whose value may be the next word.
    pub(super) long_name: Option<&'static str>,
    /// Its value, unless that is the next word.
    pub(super) value: Option<&'a OsStr>,
}

pub(super) fn find(word: &OsStr) -> Option<Found<'_>> {
    OPTIONS.iter().find_map(|&(names, form, meaning)| {
        let value = names.iter().find_map(|name| {
            match (form, word.as_bytes().strip_prefix(name.as_bytes())?) {
                (Form::Apart, []) => Some(None),
                (_, rest @ []) | (Form::Joined, rest) | (Form::Colon, [b':', rest @ ..]) => {
                    Some(Some(rest))
                }
                (Form::Apart, [b'=', rest @ ..]) if name.starts_with("--") => Some(Some(rest)),
                _ => None,
            }
        })?;
        let long_name = matches!(form, Form::Apart).then_some(names[0]);
        Some(Found { meaning, long_name, value: value.map(OsStr::from_bytes) })
    })
}

/// How the `-XX` options start that a run could go on without, but not as it was meant to.
#[rustfmt::skip]
const FLAGS_FOR_HOTSPOT: &[&str] = &[
    // A later step will look for the file or the listing.
    "ArchiveClassesAtExit=", "DumpLoadedClassList=", "AOTCacheOutput=", "AOTMode=record", "AOTMode=create",
    "+PrintFlagsFinal", "+PrintFlagsInitial",
    // An agent will add or remove methods.
    "+AllowRedefinitionToAddDeleteMethods",
    // Something will compile through HotSpot.
    "+EnableJVMCI", "+UseJVMCICompiler",
];

/// Whether one of the VM's options asks for something that `oatmill run` goes on without.
pub(super) fn needs_hotspot(option: &OsStr) -> bool {
    let text = option.to_string_lossy();
    // Those from a file of flags have no prefix.
    let flag = text.strip_prefix("-XX:").unwrap_or(&text);
    let meaning = find(option).map(|found| found.meaning);
    matches!(meaning, Some(Meaning::Vm(ForVm::Unheeded | ForVm::Archive)))
        || FLAGS_FOR_HOTSPOT.iter().any(|start| flag.starts_with(start))
        || text.strip_prefix("-Xlog").is_some_and(asks_for_log)
        || text.starts_with("--add-modules=") && text.contains("jdk.incubator.foreign")
}

/// Many scripts use `-Xlog` only to silence HotSpot, or to send its warnings elsewhere.
fn asks_for_log(rest: &str) -> bool {
    let selections = rest.strip_prefix(':').and_then(|it| it.split(':').next()).unwrap_or_default();
    let is_quiet = |it: &str| ["=off", "=warning", "=error"].iter().any(|end| it.ends_with(end));
    !matches!(selections, "disable" | "async") && !selections.split(',').all(is_quiet)
}
