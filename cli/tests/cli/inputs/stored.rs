//! Files that released versions wrote, which every later one must open. None is ever written again.
//! `docs/testing.md` lists those of the other formats.

use crate::sandbox::{RELEASED_OAT_FILES, Run, Sandbox, own_file};

#[test]
fn text_ir_of_the_first_release_opens_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let released = std::fs::read_to_string(own_file("inputs/release-1.mir")).unwrap();
    sandbox.write("clean.mir", &released);
    sandbox.write("saved.mir", format!("\u{feff}\r\n{}", released.replace('\n', " \r\n\r\n")));
    let clean = sandbox.run("opt clean.mir", 0);
    assert_eq!(clean.stdout, released);
    assert_eq!(sandbox.run("opt saved.mir", 0).stdout, released);
}

#[test]
fn an_oat_file_of_each_version_is_dumped_and_never_run() {
    let sandbox = Sandbox::with_echo();
    for file in RELEASED_OAT_FILES {
        let dump = Run::of(sandbox.command("dump --only *").arg(file), 0);
        assert!(dump.stdout.contains("a.Leaf.get()I"), "{}", dump.stdout);
        let run =
            Run::of(sandbox.launcher("--oat").arg(file).args(["-cp", "echo", "Echo", "a"]), 0);
        assert_eq!(run.says("is not used: it is from oatmill build").stdout, "[a]\n");
    }
}
