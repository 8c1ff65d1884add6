//! The launcher's options, as one table.

/// How an option's name and value are written.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// `-server`
    Alone,
    /// `-Xmx1g`
    Joined,
    /// `-ea` or `-ea:VALUE`
    Colon,
    /// `--add-opens VALUE` or, for a name with two dashes, `--add-opens=VALUE`
    Apart,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flag {
    ClassPath,
    Jar,
    Module,
    Version {
        to_stdout: bool,
    },
    Help,
    NoArgumentFiles,
    Aot,
    Oat,
    NoOat,
    Jdk,
    Interpret,
    Mixed,
    Property,
    /// Sets this property.
    Sets(&'static str),
    /// Sets the next of the properties `NAME.0`, `NAME.1` and so on.
    Adds(&'static str),
    Assertions(bool),
    SystemAssertions(bool),
    InitialHeap,
    MaxHeap,
    StackSize,
    GcStress,
    UseJit,
    JitThreshold,
    JitMaxSize,
    JitTimings,
    VerifyIr,
    JitWaits,
    Verbose,
    SaveProfile,
    Perf,
    Trace,
    TraceFile,
    TraceSize,
    TraceStream,
    TraceSample,
    TraceClock,
    /// The runtime looks for it among the VM's arguments.
    PassedOn,
    /// It tunes or watches HotSpot.
    Ignored,
    /// It changes what a program does, in a way that oatmill lacks.
    Unsupported,
}

pub(super) const MODULE_PATH: &str = "jdk.module.path";
pub(super) const ADDED_MODULES: &str = "jdk.module.addmods";

const FLAGS: &[(&[&str], Form, Flag)] = {
    use Flag::*;
    use Form::*;
    &[
        (&["-cp", "-classpath", "--class-path"], Apart, ClassPath),
        (&["-jar"], Alone, Jar),
        (&["-m", "--module"], Apart, Module),
        (&["-version"], Alone, Version { to_stdout: false }),
        (&["--version"], Alone, Version { to_stdout: true }),
        (&["-h", "-help", "--help", "-?"], Alone, Help),
        (&["--disable-@files"], Alone, NoArgumentFiles),
        (&["--aot"], Alone, Aot),
        (&["--oat"], Apart, Oat),
        (&["--no-oat"], Alone, NoOat),
        (&["--jdk"], Apart, Jdk),
        (&["-Xint"], Alone, Interpret),
        (&["-Xmixed", "-Xcomp"], Alone, Mixed),
        (&["-D"], Joined, Property),
        (&["-p", "--module-path"], Apart, Sets(MODULE_PATH)),
        (&["--limit-modules"], Apart, Sets("jdk.module.limitmods")),
        (&["--add-modules"], Apart, Adds(ADDED_MODULES)),
        (&["--add-opens"], Apart, Adds("jdk.module.addopens")),
        (&["--add-exports"], Apart, Adds("jdk.module.addexports")),
        (&["--add-reads"], Apart, Adds("jdk.module.addreads")),
        (&["--enable-native-access"], Apart, Adds("jdk.module.enable.native.access")),
        (&["--illegal-native-access"], Apart, Sets("jdk.module.illegal.native.access")),
        (&["--sun-misc-unsafe-memory-access"], Apart, Sets("sun.misc.unsafe.memory.access")),
        (&["-ea", "-enableassertions"], Colon, Assertions(true)),
        (&["-da", "-disableassertions"], Colon, Assertions(false)),
        (&["-esa", "-enablesystemassertions"], Alone, SystemAssertions(true)),
        (&["-dsa", "-disablesystemassertions"], Alone, SystemAssertions(false)),
        (&["-Xms"], Joined, InitialHeap),
        (&["-Xmx"], Joined, MaxHeap),
        (&["-Xss"], Joined, StackSize),
        (&["-Xgc-stress"], Colon, GcStress),
        (&["-Xusejit"], Colon, UseJit),
        (&["-Xjitthreshold"], Colon, JitThreshold),
        (&["-Xjitmaxsize"], Colon, JitMaxSize),
        (&["--timings"], Alone, JitTimings),
        (&["--verify-ir"], Alone, VerifyIr),
        (&["-Xbatch"], Alone, JitWaits),
        (&["-verbose"], Colon, Verbose),
        (&["--save-profile"], Apart, SaveProfile),
        (&["--perf"], Alone, Perf),
        (&["-Xmethod-trace"], Alone, Trace),
        (&["-Xmethod-trace-file"], Colon, TraceFile),
        (&["-Xmethod-trace-file-size"], Colon, TraceSize),
        (&["-Xmethod-trace-stream"], Alone, TraceStream),
        (&["-Xmethod-trace-sample"], Colon, TraceSample),
        (&["-Xprofile"], Colon, TraceClock),
        (&["-Xverify"], Colon, PassedOn),
        (&["-noverify", "-Xfuture", "--enable-preview"], Alone, PassedOn),
        (&["-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC"], Alone, PassedOn),
        (&["-XX:", "-Xmn", "-Xloggc:", "--illegal-access="], Joined, Ignored),
        (&["-Xshare", "-Xlog", "-Xcheck", "-splash"], Colon, Ignored),
        (&["-server", "-client", "-Xnoclassgc", "-Xdebug", "-Xdiag", "-Xrs"], Alone, Ignored),
        (
            &["-javaagent", "-agentlib", "-agentpath", "-Xrun", "-Xbootclasspath"],
            Joined,
            Unsupported,
        ),
        (&["--patch-module", "--upgrade-module-path", "--source"], Joined, Unsupported),
    ]
};

/// The flag that a word names, and its value unless that is the next word.
pub(super) fn find(word: &str) -> Option<(Flag, Option<&str>)> {
    FLAGS.iter().find_map(|&(names, form, flag)| {
        let value = names.iter().find_map(|name| match (form, word.strip_prefix(name)?) {
            (Form::Apart, "") => Some(None),
            (_, rest @ "") | (Form::Joined, rest) => Some(Some(rest)),
            (Form::Colon, rest) => rest.strip_prefix(':').map(Some),
            (Form::Apart, rest) if name.starts_with("--") => rest.strip_prefix('=').map(Some),
            _ => None,
        })?;
        Some((flag, value))
    })
}

impl Flag {
    /// Whether it is one of the VM's arguments, which the management API lists.
    pub(super) fn is_for_vm(self) -> bool {
        use Flag::*;
        !matches!(
            self,
            ClassPath
                | Jar
                | Module
                | NoArgumentFiles
                | Aot
                | Oat
                | NoOat
                | Jdk
                | JitTimings
                | VerifyIr
                | SaveProfile
                | Perf
        )
    }
}
