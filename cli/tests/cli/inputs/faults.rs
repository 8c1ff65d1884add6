//! A full disk, a read-only one, a limit on files, an input that shrinks, and a kill. None damages
//! an earlier output or a later run.

use std::fs::File;
use std::io::{self, Read};
use std::process::{Command, Stdio};

use super::under;
use crate::sandbox::{Run, Sandbox};

/// Runs a script that ends in the command, where it may mount what it likes. Permissions would not
/// do, since the superuser ignores them.
fn with_own_mounts(script: &str, command: &Command) -> Command {
    under(&["unshare", "--map-root-user", "--mount", "sh", "-ec", script, "sh"], command)
}

/// The command finds a folder on a disk that has so many bytes left.
fn with_little_room(folder: &str, room: u32, command: &Command) -> Command {
    let script = format!(
        r#"mkdir -p spare
        mount -t tmpfs -o size=$(($(du -sk {folder} | cut -f1) + 1024))k none spare
        cp -a {folder}/. spare
        cat /dev/zero >spare/filler 2>/dev/null || truncate --size=-{room} spare/filler
        mount --bind spare {folder}
        "$@" && status=0 || status=$?
        umount {folder}
        rm -r {folder} spare/filler
        cp -a spare {folder}
        exit $status"#
    );
    with_own_mounts(&script, command)
}

/// Kills the command at each call that changes a file, one to a run, and has `check` look at what
/// is left.
fn kill_at_every_step(command: &Command, mut check: impl FnMut()) {
    let steps_of = |calls: &str| {
        let is_killed = |step: &u32| {
            let injection = format!("--inject={calls}:signal=KILL:when={step}");
            let strace = ["strace", "-f", "-o/dev/null", &format!("--trace={calls}"), &injection];
            let output = under(&strace, command).output().unwrap();
            assert!(matches!(output.status.code(), None | Some(0)), "{output:?}");
            check();
            !output.status.success()
        };
        (1..).take_while(is_killed).count()
    };
    let steps = ["/^write", "/^rename"].map(steps_of);
    assert!(!steps.contains(&0), "{steps:?}");
}

#[test]
fn a_full_disk_leaves_the_earlier_output() {
    let sandbox = Sandbox::new();
    sandbox.write("disk/out", "earlier");
    sandbox.write("disk/out.json", "earlier");
    for (arguments, room) in [
        ("compile app -o disk/out", 0),
        ("compile app --opt quick --only *.x -o /dev/null --timings-out disk/out.json", 0),
        ("compile jrt:java.base --only java.lang.Boolean.* -o disk/out", 4096),
        ("explain app --only Shop.total -o disk/out", 4096),
    ] {
        let mut command = with_little_room("disk", room, &sandbox.command(arguments));
        Run::of(&mut command, 1).says("disk/out").says("No space left on device");
        assert_eq!(sandbox.list("disk"), ["out", "out.json"]);
        assert_eq!(["disk/out", "disk/out.json"].map(|it| sandbox.read(it)), [b"earlier"; 2]);
    }
}

#[test]
fn a_cache_that_takes_no_new_code_never_gives_the_old() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.one_and_two();
    assert_eq!(sandbox.prints("--aot -cp one Main"), "one");
    let command = sandbox.command("run --aot -cp one Main");
    let mut read_only = with_own_mounts(r#"mount --bind -o ro cache cache; exec "$@""#, &command);
    let run = Run::of(&mut read_only, 0);
    assert_eq!((&*run.stdout, &*run.stderr), ("one\n", ""));

    sandbox.write("one/Main.class", sandbox.read("two/Main.class"));
    let files = sandbox.list(sandbox.entries());
    for (mut command, cause) in
        [(read_only, "Read-only file system"), (with_little_room("cache", 0, &command), "No space")]
    {
        let run = Run::of(&mut command, 0);
        assert_eq!(run.says("the class path is interpreted").says(cause).stdout, "two\n");
        assert_eq!(sandbox.list(sandbox.entries()), files);
    }
    assert_eq!(sandbox.prints("-cp one Main"), "two");
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error_that_names_the_file() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.write_classes("ask", &crate::launcher::ASK);
    let limited = |size: u32, arguments: &str, status| {
        let limit = format!("--fsize={size}");
        Run::of(&mut under(&["prlimit", &limit], &sandbox.command(arguments)), status)
    };
    limited(1000, "compile app -o out", 1).says("\"out\": File too large");
    limited(40_000, "explain app --only Shop.total -o out", 1).says("\"out\": File too large");
    limited(1000, "run -cp echo Echo", 1).says("libjvm.so").says("File too large");

    let run = limited(40_000, "run --aot --add-modules java.compiler -cp echo Echo a", 0);
    run.says("java.compiler is interpreted").says(".oat\": File too large");
    assert_eq!(run.stdout, "[a]\n");
    assert_eq!(limited(40_000, "run -cp ask Ask write=big", 0).stdout, "> write: IOException\n");
    limited(40_000, "run -Xmethod-trace-file:out -cp echo Echo", 0).says("\"out\": File too large");
    let files = [sandbox.list("."), sandbox.list(sandbox.entries())].concat();
    assert!(!files.iter().any(|name| name == "out" || name.starts_with(".oatmill")), "{files:?}");
}

#[test]
fn a_cache_need_not_let_its_files_be_executed() {
    let sandbox = Sandbox::with_warm_cache();
    let command = sandbox.command("run --aot -cp echo Echo a");
    let mut noexec = with_own_mounts(r#"mount --bind -o noexec cache cache; exec "$@""#, &command);
    // The second starts from a boot image.
    for _ in 0..2 {
        let run = Run::of(&mut noexec, 0);
        assert_eq!((&*run.stdout, &*run.stderr), ("[a]\n", ""));
    }
}

#[test]
fn an_input_that_is_cut_short_during_a_compile_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write_classes("ask", &crate::launcher::ASK);
    // The code of a class that is stored as it is stays in the mapping.
    let mut jar = Command::new("jar");
    oatmill_tests::output_of(
        jar.args(["cf0", "ask.jar", "-C", "ask", "."]).current_dir(sandbox.path(".")),
    );
    let mut command = sandbox.command("compile ask.jar -j1 --print-after all -o out.oat");
    let mut compile = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It cannot go far until the rest is read.
    let mut printed = compile.stdout.take().unwrap();
    printed.read_exact(&mut [0]).unwrap();
    File::create(sandbox.path("ask.jar")).unwrap();
    io::copy(&mut printed, &mut io::sink()).unwrap();
    let output = compile.wait_with_output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    assert!(message.contains("ask.jar: it was cut short") && !sandbox.path("out.oat").exists());
}

#[test]
fn a_killed_compile_leaves_the_earlier_output_or_the_whole_new_one() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app -o whole.oat", 0);
    let reset = || ["out.oat", "out.json"].map(|name| sandbox.write(name, "earlier"));
    reset();
    let command = sandbox.command("compile app -j1 -o out.oat --timings-out out.json");
    kill_at_every_step(&command, || {
        assert!([b"earlier".into(), sandbox.read("whole.oat")].contains(&sandbox.read("out.oat")));
        assert!(sandbox.read("out.json") == b"earlier" || sandbox.json("out.json")["schema"] == 1);
        reset();
    });
}

#[test]
fn a_killed_run_leaves_a_cache_that_the_next_can_use() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.one_and_two();
    let install =
        |name| sandbox.write("own/Main.class", sandbox.read(&format!("{name}/Main.class")));
    install("one");
    sandbox.prints("--aot -cp own Main");
    let mut versions = ["two", "one"];
    install(versions[0]);
    kill_at_every_step(&sandbox.command("run --aot -cp own Main"), || {
        assert_eq!(sandbox.prints("-cp own Main"), versions[0]);
        versions.reverse();
        install(versions[0]);
    });
}
