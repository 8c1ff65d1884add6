//! The commands of `docs/walkthrough.md`, as a reader would type them.

use std::path::Path;

use crate::sandbox::{Run, Sandbox, under};

const PAGE: &str = include_str!("../../../docs/walkthrough.md");

fn blocks(language: &str) -> impl Iterator<Item = &str> {
    PAGE.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn each_command_succeeds_and_prints_what_the_page_shows() {
    let sandbox = Sandbox::new();
    let folder = Path::new(env!("CARGO_BIN_EXE_oatmill")).parent().unwrap().display();
    let script = format!("exec 2>&1\nPATH='{folder}':$PATH\n{}", String::from_iter(blocks("sh\n")));
    let mut shell = under(&["sh", "-ec", &script], &sandbox.command(""));
    let run = Run::of(&mut shell, 0);
    assert_eq!((blocks("sh\n").count(), blocks("text\n").count()), (5, 2));
    for shown in blocks("text\n") {
        assert!(run.stdout.contains(shown), "no {shown} in:\n{}", run.stdout);
    }
    assert!(
        run.stdout.contains("Methods: 0 with other work") && run.stdout.contains("Inline done: ")
    );
    assert_eq!(sandbox.list("out"), ["base.html", "base.json", "new.json", "regex.oat"]);
}
