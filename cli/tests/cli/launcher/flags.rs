//! The `-XX` flags take effect, and a program can read them.

use std::os::unix::process::ExitStatusExt;

use crate::sandbox::Sandbox;

/// Each row has options, questions, and a part of the answers.
#[track_caller]
fn check(rows: &[(&str, &str, &str)]) {
    let sandbox = Sandbox::with_ask();
    for (options, questions, expected) in rows {
        sandbox.answers_as_java(format!("$J {options} -cp ask Ask {questions}"), expected);
    }
}

#[test]
fn limits_hold() {
    check(&[
        (
            "-Xmx1g -XX:MaxHeapSize=32m -XX:MaxDirectMemorySize=1m -XX:ActiveProcessorCount=7",
            "heap direct exhaust processors",
            "heap: 5\ndirect: OutOfMemoryError\nexhaust: OutOfMemoryError\nprocessors: 7",
        ),
        (
            "-XX:MaxRAM=1g -XX:MaxRAMPercentage=50 -Dsun.nio.MaxDirectMemorySize=1",
            "heap direct",
            "heap: 9",
        ),
        ("-XX:MaxRAM=128m", "heap", "heap: 6"),
        ("-XX:MaxMetaspaceSize=16m", "echo define", "define: OutOfMemoryError"),
        ("-XX:CompressedClassSpaceSize=1m", "echo define", "define: OutOfMemoryError"),
    ]);
}

#[test]
fn results_change() {
    const ALL: &str = "weak soft boxes frames hidden null signal=TERM signal=USR1";
    check(&[
        (
            "",
            ALL,
            "weak: true\nsoft: false\nboxes: false\nframes: 1024\nhidden: false\nnull: Cannot",
        ),
        (
            "-XX:SoftRefLRUPolicyMSPerMB=0 -XX:AutoBoxCacheMax=500 -XX:MaxJavaStackTraceDepth=0 -Xrs \
             -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames -XX:-ShowCodeDetailsInExceptionMessages",
            ALL,
            "soft: true\nboxes: true\nframes: 2003\nhidden: true\nnull: null\nsignal: Illegal",
        ),
        (
            "-XX:+DisableExplicitGC -XX:-StackTraceInThrowable",
            "weak frames",
            "weak: false\nframes: 0",
        ),
    ]);
}

#[test]
fn a_program_reads_and_changes_flags() {
    let sandbox = Sandbox::with_ask();
    sandbox.write("flags", "# a comment\n+DisableExplicitGC\nMaxRAM=1g\n");
    sandbox.write("options", "-Xss2m '-Dfile=a b'\n");
    let names = "CompactStrings ObjectAlignmentInBytes MaxHeapSize MaxDirectMemorySize \
                 MaxMetaspaceSize MaxRAMPercentage DisableExplicitGC ThreadStackSize HeapDumpPath Absent";
    let questions = String::from_iter(names.split(' ').map(|name| format!(" flag={name}")));
    let line = format!(
        "JAVA_TOOL_OPTIONS=-XX:HeapDumpPath=there _JAVA_OPTIONS=-XX:MaxRAMPercentage=5 $J -XX:Flags=flags -mx32m -XX:MaxRAMPercentage=9 \
         -XX:VMOptionsFile=options -cp ask Ask property=file {questions} clear=MaxRAM manageable=MaxRAM \
         manageable=HeapDumpPath clear=ShowCodeDetailsInExceptionMessages null"
    );
    sandbox.answers_as_java(line, "false MANAGEMENT true\nnull: null");
    let listing = sandbox.launch("-Xmx64m -XX:+PrintFlagsFinal -version", 0);
    let row = listing.stdout.lines().find(|row| row.contains(" MaxHeapSize ")).unwrap();
    assert_eq!(row.split_whitespace().nth(3), Some("67108864"));
}

#[test]
fn running_out_of_memory_does_what_is_asked() {
    let sandbox = Sandbox::with_ask();
    let commands = "'-XX:OnOutOfMemoryError=echo \"> one\"; test -d /proc/%p && echo \"> two\"'";
    let line = format!("$J -Xmx32m {commands} -cp ask Ask exhaust exhaust");
    sandbox.answers_as_java(line, "one\ntwo\nexhaust: OutOfMemoryError\nexhaust");
    let line = "$J -Xmx32m -XX:+ExitOnOutOfMemoryError -cp ask Ask echo=a exhaust; echo \"> $?\"";
    sandbox.answers_as_java(line, "echo: a\n3");

    let options = "-Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=app";
    let line = format!(
        "$J {options} -cp ask Ask exhaust; head -c 18 app/*.hprof | sed 's/^/> /'; rm app/*.hprof"
    );
    sandbox.answers_as_java(line, "JAVA PROFILE 1.0.2");

    let mut crash = sandbox.launcher("-Xmx32m -XX:+CrashOnOutOfMemoryError");
    let output = crash.args(["-XX:OnError=touch crashed", "-cp", "ask", "Ask", "exhaust"]).output();
    assert_eq!(output.unwrap().status.signal(), Some(6));
    assert!(sandbox.path("crashed").exists());
}

#[test]
fn a_timer_ends_the_process() {
    let run = Sandbox::with_ask().launch("-XX:SelfDestructTimer=0.002 -cp ask Ask sleep", 255);
    assert_eq!(run.stdout, "VM self-destructed\n");
}

#[test]
fn a_flag_that_hotspot_would_refuse_is_refused() {
    let sandbox = Sandbox::with_echo();
    sandbox
        .launch("-XX:MaxHeapSise=1g -cp echo Echo", 1)
        .says("Unrecognized VM option 'MaxHeapSise'");
    sandbox.launch("-XX:MaxRAMPercentage=200 Echo", 2).says("needs a number from 0");
    sandbox.launch("-XX:ExitOnOutOfMemoryError=true Echo", 2).says("needs a + or a -");
    for options in [
        "-XX:+UseStringDeduplication -XX:MaxGCPauseMillis=5 -XX:+UseBiasedLocking -XX:CompileCommand=quiet",
        "-XX:+Anything -XX:+IgnoreUnrecognizedVMOptions",
        "--android -XX:HeapGrowthLimit=64m",
    ] {
        assert_eq!(sandbox.launch(&format!("{options} -cp echo Echo"), 0).stderr, "");
    }
}

/// The process is shown other files in the place of those that lead to its control groups.
#[test]
fn defaults_follow_a_container() {
    let sandbox = Sandbox::with_ask();
    for (file, content) in [
        ("2/outer/memory.max", "134217728"),
        ("2/outer/own/memory.max", "max"),
        ("2/outer/own/cpu.max", "50000 100000"),
        ("1/memory.limit_in_bytes", "1073741824"),
        ("1/cpu.cfs_quota_us", "-1"),
        ("1/cpu.cfs_period_us", "100000"),
    ] {
        sandbox.write(file, format!("{content}\n"));
    }
    let free = sandbox.answers("$J -XX:-UseContainerSupport -cp ask Ask heap processors").lines;
    for (group, mount, options, expected) in [
        ("0::/outer/own", "/ 2 rw - cgroup2 none rw", "", ["heap: 6", "processors: 1"]),
        ("3:cpu,memory:/c", "/c 1 rw - cgroup none rw,cpu,memory", "", ["heap: 8", &free[1]]),
        (
            "0::/outer/own",
            "/ 2 rw - cgroup2 none rw",
            "-XX:-UseContainerSupport",
            [&free[0], &free[1]],
        ),
    ] {
        sandbox.write("cgroup", format!("{group}\n"));
        sandbox.write("mountinfo", format!("9 8 0:7 {mount}\n"));
        let answers = sandbox.answers(format!(
            "unshare --map-root-user --mount sh -ec 'mount --bind cgroup /proc/$$/cgroup
            mount --bind mountinfo /proc/$$/mountinfo
            exec $J {options} -cp ask Ask heap processors'"
        ));
        assert_eq!(answers.lines, expected, "{group} {options}");
    }
}
