//! What `docs/limits.md` states, in processes that have little memory and CPU time to spend.

use std::fs::File;

use super::{replaced, under};
use crate::sandbox::{Run, Sandbox};

const CPU: &str = "--cpu=30";
const MAIN: &str = ".method public static main([Ljava/lang/String;)V\n.registers 3\n";
const TOO_DEEP: &str = "the hierarchy is over the limit of 512 levels";

impl Sandbox {
    #[track_caller]
    fn compile_capped(&self, arguments: &str, status: i32) -> Run {
        let compile = self.command(&format!("compile -j2 -o out.oat {arguments}"));
        Run::of(&mut under(&["prlimit", CPU, "--data=400000000"], &compile), status)
    }

    /// Of the addresses that it may have, the runtime sets aside the first 4 GiB.
    #[track_caller]
    fn launch_capped(&self, arguments: &str, status: i32) -> Run {
        // The cap leaves no time to compile `java.base`.
        self.launch("-version", 0);
        let launcher = self.launcher(&format!("-Xmx64m --aot {arguments}"));
        Run::of(&mut under(&["prlimit", CPU, "--as=6000000000"], &launcher), status)
    }

    /// Packs a folder that has a file of 300 MiB of zeros.
    fn bomb(&self, name: &str, folder: &str, entry: &str) {
        self.write(&format!("{folder}/{entry}"), "");
        File::create(self.path(folder).join(entry)).unwrap().set_len(300 << 20).unwrap();
        self.jar(name, folder, "");
    }
}

#[test]
fn an_archive_that_expands_too_far_is_refused_at_any_depth() {
    const CAUSE: &str = "the archive expands past the limit of 256 MiB";
    let sandbox = Sandbox::with_echo();
    sandbox.bomb("inner/classes.jar", "echo", "classes.dex");
    sandbox.compile_capped("inner/classes.jar", 1).says(CAUSE);
    sandbox.launch_capped("-cp inner/classes.jar Absent", 1).says(CAUSE);

    sandbox.write("inner/classes.jar", {
        replaced(sandbox.read("inner/classes.jar"), b"classes.dex", b"Large.class")
    });
    let run = sandbox.launch_capped("-cp inner/classes.jar Echo a", 0);
    assert_eq!(run.says("the class path is interpreted").says(CAUSE).stdout, "[a]\n");

    sandbox.jar("outer/classes.jar", "inner", "");
    sandbox.compile_capped("outer/classes.jar", 1).says("classes.jar!classes.jar").says(CAUSE);
    sandbox.jar("outermost.aar", "outer", "");
    sandbox.compile_capped("outermost.aar", 1).says("outermost.aar: it adds no class");
    sandbox.launch_capped("-cp outermost.aar:outer/classes.jar Echo", 1).says("Could not find");
}

#[test]
fn a_hierarchy_that_is_too_deep_or_circular_is_named() {
    let sandbox = Sandbox::new();
    let java =
        "class C_own extends C_top { public static void main(String[] a) {} } class C_top {}";
    let class = |own, parent| format!(".class public LC{own:04};\n.super LC{parent:04};\n");
    let chain: String = (1..600).map(|level| class(level, level + 1)).collect();
    let invalid = ".method static invalid()I\n.registers 1\nreturn-void\n.end method\n";
    let main = format!("{MAIN}return-void\n.end method\n{invalid}");
    let top = ".class public LC0600;\n.super Ljava/lang/Object;\n";
    sandbox.make(&[
        ("Template.java", java),
        ("deep.smali", &format!("{}{main}{chain}{top}", class(0, 1))),
    ]);
    let write = |folder: &str, template: &str, own: u32, parent: u32| {
        let [own, parent] = [own, parent].map(|level| format!("C{level:04}"));
        let bytes = replaced(sandbox.read(template), b"C_top", parent.as_bytes());
        let bytes = if own == parent { bytes } else { replaced(bytes, b"C_own", own.as_bytes()) };
        sandbox.write(&format!("{folder}/{own}.class"), bytes);
    };
    (0..5000).for_each(|level| write("deep", "made/0/C_own.class", level, level + 1));
    write("deep", "made/0/C_top.class", 5000, 5000);
    (0..3).for_each(|level| write("circle", "made/0/C_own.class", level, (level + 1) % 3));

    for input in ["deep", "made/1/classes.dex"] {
        let run = sandbox.compile_capped(&format!("{input} --strict"), 1);
        assert!(!run.says("class C0000: ").says(TOO_DEEP).stderr.contains("C0000.invalid"));
        sandbox.launch_capped(&format!("-cp {input} C0000"), 1).says("LinkageError").says(TOO_DEEP);
    }
    sandbox.launch_capped("-cp deep C4489", 0);
    sandbox.compile_capped("circle", 1).says("class C0001: the hierarchy is circular");
    sandbox.launch_capped("-cp circle C0000", 1).says("java.lang.ClassCircularityError: C0000");
}

#[test]
fn an_entry_of_over_a_gibibyte_is_not_read() {
    let sandbox = Sandbox::with_echo();
    File::create(sandbox.path("echo/Huge.class")).unwrap().set_len((1 << 30) + 1).unwrap();
    sandbox.compile_capped("echo --strict", 1).says("Huge.class").says("over the limit of 1 GiB");
}

#[test]
fn a_class_may_have_1024_interfaces() {
    let sandbox = Sandbox::new();
    let start = |flags, name: &str| format!(".class {flags} L{name};\n.super Ljava/lang/Object;\n");
    let interface = |index| start("public interface abstract", &format!("I{index}"));
    let implements = |index| format!(".implements LI{index};\n");
    let main = format!("{MAIN}return-void\n.end method\n");
    let wide = start("public", "Wide") + &String::from_iter((0..1024).map(implements)) + &main;
    let wider = format!(".class public LWider;\n.super LWide;\n{}{main}", implements(1024));
    let all: String = (0..=1024).map(interface).chain([wide, wider]).collect();
    sandbox.make(&[("wide.smali", &all)]);
    let input = "made/0/classes.dex";
    sandbox.compile_capped(&format!("{input} --strict"), 1).says("Wider").says("1024 interfaces");
    sandbox.launch_capped(&format!("-cp {input} Wide"), 0);
    sandbox.launch_capped(&format!("-cp {input} Wider"), 1).says("1024 interfaces");
}

#[test]
fn a_method_is_compiled_up_to_the_limit_and_refused_past_it() {
    const CAUSE: &str = "the method is over the limit of 262144 instructions";
    let sandbox = Sandbox::new();
    let class = |body: String| {
        format!(
            ".class public LLarge;\n.super Ljava/lang/Object;\n{MAIN}\
             array-length v0, p0\narray-length v1, p0\n{body}return-void\n.end method\n"
        )
    };
    let tiny_loop = |label| format!(":l{label}\nadd-int/2addr v0, v1\nif-lt v0, v1, :l{label}\n");
    let table: String = (0..300_000).map(|number| format!("{}t\n", number % 100)).collect();
    let filled = format!(
        "const v0, 300000\nnew-array v0, v0, [B\nfill-array-data v0, :table\nreturn-void\n\
         :table\n.array-data 1\n{table}.end array-data\n"
    );
    sandbox.make(&[
        ("loops.smali", &class((0..8000).map(tiny_loop).collect())),
        ("table.smali", &class(filled)),
        ("long.smali", &class("add-int/2addr v0, v1\n".repeat(1 << 18))),
    ]);
    for input in ["made/0/classes.dex", "made/1/classes.dex"] {
        sandbox.compile_capped(input, 0).says("1 of 1 methods compiled");
        assert_eq!(
            sandbox.launch_capped(&format!("--oat out.oat -cp {input} Large"), 0).stderr,
            ""
        );
    }
    sandbox.compile_capped("made/2/classes.dex --strict", 1).says(CAUSE);
    sandbox.launch_capped("-cp made/2/classes.dex Large", 1).says("VerifyError").says(CAUSE);
}
