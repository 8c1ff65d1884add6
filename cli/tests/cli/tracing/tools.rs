//! `perf` and `gdb` name Java methods.

use std::fs;
use std::process::{Command, Stdio};

use oatmill_tests::{output_of, with_time_limit};

use super::sandbox;
use crate::sandbox::Sandbox;

/// How `Hot` gets its code, ahead of time and from the JIT.
const WAYS: [&str; 2] = ["--aot", "--no-oat -Xjitthreshold:0"];

const CRUNCH: &str = "Hot.crunch([II)I";
/// Its callers, through the runtime.
const CALLERS: [&str; 4] =
    ["Hot.repeat(I)V", "oatmill_runtime::", ".invoke", "Hot.main([Ljava/lang/String;)V"];

/// A tool whose own arguments are followed by a command line of `oatmill run`.
fn around(sandbox: &Sandbox, tool: &str, own: &[&str], launch: &str) -> Command {
    let (launcher, mut command) = (sandbox.launcher(launch), with_time_limit(tool));
    command.args(own).arg(launcher.get_program()).args(launcher.get_args());
    command.envs(launcher.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env_remove("DEBUGINFOD_URLS").current_dir(sandbox.path("."));
    command
}

fn has_in_order(text: &str, parts: &[&str]) -> bool {
    parts.iter().try_fold(text, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[test]
fn perf_names_the_hot_method_and_its_callers() {
    let sandbox = sandbox();
    let perf = |line: &str| {
        output_of(Command::new("perf").args(line.split(' ')).current_dir(sandbox.path(".")))
    };
    for way in WAYS {
        // This fills the cache.
        sandbox.launch(&format!("{way} -cp traced Hot 0 0"), 0);
        let record =
            ["record", "-e", "cpu-clock:u", "-F", "500", "-g", "-N", "-o", "perf.data", "--"];
        let launch = format!("--perf {way} -cp traced Hot 10000 0");
        output_of(&mut around(&sandbox, "perf", &record, &launch));

        let report = perf("report -i perf.data --comm main --no-children -g none --sort sym -q");
        assert!(report.lines().next().unwrap().contains(CRUNCH), "{way}:\n{report}");
        let samples = perf("script -i perf.data --no-inline -F pid,ip,sym");
        let hot = Vec::from_iter(samples.split("\n\n").filter(|stack| stack.contains(CRUNCH)));
        let whole = hot.iter().filter(|stack| has_in_order(stack, &CALLERS));
        assert!(whole.count() > hot.len() * 9 / 10, "{way}:\n{}", hot[0]);
        // Stored code is listed too, as it is a copy where files cannot be executed.
        let named = "jdk.internal.reflect.NativeMethodAccessorImpl.invoke(";
        let map = format!("/tmp/perf-{}.map", samples.split_whitespace().next().unwrap());
        assert!(fs::read_to_string(&map).unwrap().contains(named));
        fs::remove_file(map).unwrap();
    }
}

#[test]
fn the_map_follows_no_link_and_outlasts_a_kill() {
    let sandbox = sandbox();
    sandbox.write("precious", "kept");
    // The launcher takes over the process, and so the id, of a shell that has planted a link.
    let script = r#"mkfifo out
        sh -c 'ln -sf "$PWD/precious" /tmp/perf-$$.map; exec "$@" >out' - "$@" &
        read -r line <out; kill -KILL $!; wait; cat /tmp/perf-$!.map; rm /tmp/perf-$!.map"#;
    let launch = "--perf --no-oat -Xjitthreshold:0 -cp traced Hot 1 100000";
    let map = output_of(&mut around(&sandbox, "sh", &["-c", script, "-"], launch));
    assert_eq!(sandbox.read("precious"), b"kept");
    assert!(map.ends_with('\n') && map.contains(CRUNCH));
    for line in map.lines() {
        let [address, size, name] = *Vec::from_iter(line.splitn(3, ' ')) else { panic!("{line}") };
        let is_number = |text| u32::from_str_radix(text, 16).is_ok_and(|number| number > 0);
        assert!(is_number(address) && is_number(size) && !name.is_empty(), "{line}");
    }
}

#[test]
fn gdb_shows_java_methods_in_a_process_that_it_starts() {
    let sandbox = sandbox();
    let commands = [
        "handle SIGSEGV SIGILL nostop noprint pass",
        "set breakpoint pending on",
        "starti",
        &format!("hbreak '{CRUNCH}'"),
        "continue",
        "backtrace",
        "delete",
        "break Java_java_io_FileOutputStream_writeBytes",
        "continue",
        "backtrace",
    ];
    let commands = commands.iter().flat_map(|command| ["-ex", command]);
    let own = Vec::from_iter(["-batch", "-nx"].into_iter().chain(commands).chain(["--args"]));
    for way in WAYS {
        let output =
            output_of(&mut around(&sandbox, "gdb", &own, &format!("{way} -cp traced Hot 1 0")));
        let printing = ["writeBytes", "java.io.PrintStream.println(", "Hot.main(", "start_thread"];
        assert!(has_in_order(&output, &[&[CRUNCH][..], &CALLERS, &printing].concat()), "{output}");
    }
}

#[test]
fn gdb_shows_java_methods_in_a_process_that_it_attaches_to() {
    let sandbox = sandbox();
    // The debugger becomes the process's parent, which any system lets attach.
    let script = r#"mkfifo out; "$@" >out &
        read -r line <out; exec gdb -batch -nx -p $! -ex 'thread apply all backtrace' -ex kill"#;
    for way in WAYS {
        let launch = format!("{way} -cp traced Hot 1 100000");
        let output =
            output_of(around(&sandbox, "sh", &["-c", script, "-"], &launch).stdin(Stdio::null()));
        assert!(
            has_in_order(&output, &[CALLERS[3], "oatmill_runtime::", "start_thread"]),
            "{output}"
        );
        fs::remove_file(sandbox.path("out")).unwrap();
    }
}
