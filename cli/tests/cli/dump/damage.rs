//! Hostile names, bad files, wrong usage and a reader that leaves.

use std::io::pipe;

use super::{TILL, VIEWS, json, names, text, till};
use crate::sandbox::Run;

/// `Run` refuses any control character in what the command writes.
#[test]
fn names_stay_text() {
    let sandbox = till();
    let mut class = TILL[0].clone();
    for (name, hostile) in
        [(&b"\x07hostile"[..], &b"\x07\x1bc\"\\\n\xc2\x9b"[..]), (b"\x04Till", b"\x04\x07/\x1bT")]
    {
        let start = class.windows(name.len()).position(|window| window == name).unwrap();
        class[start..][..name.len()].copy_from_slice(hostile);
    }
    sandbox.write("\x1bc.class", class);
    sandbox.run("compile \x1bc.class -o \x07.oat", 0);
    for view in VIEWS.into_iter().chain(["--address 400", "--diff till.oat"]) {
        text(&sandbox, &format!("\x07.oat {view}"));
        json(&sandbox, &format!("\x07.oat {view}"));
    }
    let name = r#"\u0007.\u001bT.\u001bc"\u005c\u000a\u009b()Ljava/lang/String;"#;
    assert_eq!(names(&json(&sandbox, "\x07.oat --list-methods")["methods"])[0], name);
    assert!(text(&sandbox, "\x07.oat").contains(r#"<string "</script>\u001b[2J\u009b"">"#));
}

#[test]
fn a_bad_file_is_named_with_what_is_wrong() {
    let sandbox = till();
    let mut bytes = sandbox.read("till.oat");
    sandbox.write("cut.oat", &bytes[..bytes.len() - 1]);
    bytes[0x400] ^= 1;
    sandbox.write("changed.oat", bytes);
    let cases = [
        ("cut.oat", "the file is truncated"),
        ("changed.oat", "the file is damaged: bad checksum"),
        ("Till.class", "not an .oat file"),
        ("app", "not an .oat file"),
        ("absent.oat", "No such file"),
    ];
    for (file, problem) in cases {
        for arguments in [format!("{file} --json"), format!("till.oat --diff {file}")] {
            let run = sandbox.run(&format!("dump {arguments}"), 1);
            assert_eq!(run.says(&format!("{file}: {problem}")).stdout, "");
        }
    }
    for arguments in ["", "a --oat-file=b", "a --stats --list-classes", "a --address xyz"] {
        sandbox.run(&format!("dump {arguments}"), 2);
    }
}

#[test]
fn a_closed_pipe_ends_every_view_quietly() {
    let sandbox = till();
    for (view, format) in VIEWS.into_iter().flat_map(|view| [(view, ""), (view, "--json")]) {
        let (_, writer) = pipe().unwrap();
        let run =
            Run::of(sandbox.command(&format!("dump till.oat {view} {format}")).stdout(writer), 0);
        assert_eq!(run.stderr, "");
    }
}
