//! A full disk, a read-only one, and a kill. None damages an earlier output or a later run.

use std::process::Command;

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
