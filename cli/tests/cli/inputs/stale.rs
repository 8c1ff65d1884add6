//! Code is never run for another class, another JDK or another processor than it was made for.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::thread::sleep;

use oatmill_tests::jdk_home;

use super::{replaced, under};
use crate::cache::SETTLING;
use crate::sandbox::{Run, Sandbox};

impl Sandbox {
    /// Changes a file and nothing that `ls` shows of it.
    fn overwrite(&self, name: &str, content: Vec<u8>) {
        let before = self.path(name).metadata().unwrap();
        assert_eq!(content.len() as u64, before.len());
        self.write(name, content);
        File::open(self.path(name)).unwrap().set_modified(before.modified().unwrap()).unwrap();
    }

    /// Makes `jdk`, which has an image of its own and links for all else.
    fn own_jdk(&self) {
        self.write("jdk/lib/modules", fs::read(jdk_home().join("lib/modules")).unwrap());
        for folder in [".", "lib"] {
            for name in self.list(jdk_home().join(folder)) {
                let [own, real] =
                    [self.path("jdk"), jdk_home()].map(|it| it.join(folder).join(&name));
                if !own.exists() {
                    symlink(real, own).unwrap();
                }
            }
        }
    }

    /// That image, with 1232 for the hash code of `true`.
    fn patched_image(&self) -> Vec<u8> {
        // It is `iload_0; ifeq; sipush`.
        let code = |hash: u16| [&[0x1a, 0x99, 0, 9, 0x11], &hash.to_be_bytes()[..]].concat();
        replaced(self.read("jdk/lib/modules"), &code(1231), &code(1232))
    }

    /// Compiles so little of `java.base` that it takes no time. A run that has it asks for no more.
    fn thin_base(&self, arguments: &str) {
        self.run(&format!("compile jrt:java.base --only java.lang.Boolean.* {arguments}"), 0);
    }
}

#[test]
fn a_jar_is_replaced_under_the_same_name_size_and_time() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.one_and_two();
    for name in ["one", "two"] {
        let mut jar = std::process::Command::new("jar");
        jar.args(["c0Mf", &format!("{name}.jar"), "-C", name, "."]);
        Run::of(jar.current_dir(sandbox.path(".")), 0);
    }
    assert_eq!(sandbox.prints("--aot -cp one.jar Main"), "one");
    sleep(SETTLING);
    assert_eq!(sandbox.prints("-cp one.jar Main"), "one");
    sandbox.overwrite("one.jar", sandbox.read("two.jar"));
    sleep(SETTLING);
    assert_eq!(sandbox.prints("-cp one.jar Main"), "two");
}

#[test]
fn a_class_is_replaced_while_the_program_runs() {
    let sandbox = Sandbox::new();
    let source = r#"
        import java.nio.file.*;
        class Late { static String name() { return "=one"; } }
        class Swap {
            public static void main(String[] args) throws Exception {
                Files.write(Path.of("made/0/Late.class"), Files.readAllBytes(Path.of(args[0])));
                System.out.print(Late.name());
            }
        }"#;
    sandbox.make(&[("Swap.java", source)]);
    sandbox.write("same", sandbox.read("made/0/Late.class"));
    sandbox.write("other", replaced(sandbox.read("same"), b"=one", b"=two"));
    assert_eq!(sandbox.launch("--aot -cp made/0 Swap same", 0).stdout, "=one");
    assert_eq!(sandbox.launch("--aot -cp made/0 Swap other", 0).stdout, "=two");
    // Now that is the class which is compiled.
    assert_eq!(sandbox.launch("--aot -cp made/0 Swap other", 0).stdout, "=two");
}

#[test]
fn the_jdk_is_patched_in_place() {
    let sandbox = Sandbox::new();
    sandbox.program("own", "Boolean.hashCode(true)");
    sandbox.own_jdk();
    sandbox.thin_base("--jdk jdk -o old.oat");
    assert_eq!(sandbox.prints("--jdk jdk --oat old.oat --aot -cp own Main"), "1231");
    sleep(SETTLING);
    assert_eq!(sandbox.prints("--jdk jdk --oat old.oat -cp own Main"), "1231");

    sandbox.overwrite("jdk/lib/modules", sandbox.patched_image());
    sandbox.thin_base("--jdk jdk -o new.oat");
    let run = sandbox.run("run --jdk jdk --oat old.oat --oat new.oat -cp own Main", 0);
    assert_eq!(run.says("\"old.oat\" is not used").says("modules\" has changed").stdout, "1232\n");
}

#[test]
fn a_copy_of_the_jdk_shares_its_code_until_it_differs() {
    let sandbox = Sandbox::new();
    sandbox.program("own", "Boolean.hashCode(true) + \" \" + java.util.logging.Level.FINE");
    sandbox.own_jdk();
    sandbox.thin_base("-o base.oat");
    let line = "--oat base.oat --aot --add-modules java.logging -cp own Main";
    assert_eq!(sandbox.prints(line), "1231 FINE");
    sleep(SETTLING);
    let written = || sandbox.entry("java.logging").unwrap().metadata().unwrap().modified().unwrap();
    let before = written();
    assert_eq!(sandbox.prints(&format!("--jdk jdk {line}")), "1231 FINE");
    // The original has been checked last, which says nothing of the copy.
    assert_eq!(sandbox.prints(line), "1231 FINE");
    assert_eq!(written(), before);

    sandbox.overwrite("jdk/lib/modules", sandbox.patched_image());
    sandbox.thin_base("--jdk jdk -o base.oat");
    assert_eq!(sandbox.prints(&format!("--jdk jdk {line}")), "1232 FINE");
    assert_ne!(written(), before);
}

#[test]
fn the_jdk_is_upgraded_while_the_program_runs() {
    let sandbox = Sandbox::new();
    sandbox.own_jdk();
    sandbox.write("upgrade", sandbox.patched_image());
    let upgrade = r#"new java.io.File("upgrade").renameTo(new java.io.File("jdk/lib/modules"))"#;
    sandbox.program("own", &format!("{upgrade} ? java.util.logging.Level.FINE : null"));
    sandbox.thin_base("--jdk jdk -o base.oat");
    sandbox.run("compile jrt:java.logging --jdk jdk", 0);
    let code = || fs::read(sandbox.entry("java.logging").unwrap()).unwrap();
    let before = code();
    assert_eq!(sandbox.prints("--jdk jdk --oat base.oat -cp own Main"), "FINE");
    assert!(code() == before, "the old JDK's classes got the new one's code");
}

#[test]
fn the_cache_moves_to_an_older_processor() {
    let sandbox = Sandbox::new();
    sandbox.program("own", "Math.fma(args.length, 2f, 3f) + Integer.bitCount(args.length - 1)");
    sandbox.thin_base("-o base.oat");
    sandbox.run("compile own --cpu native -o native.oat", 0);
    let line = "--oat base.oat --oat native.oat --aot -cp own Main";
    assert_eq!(sandbox.prints(line), "35.0");
    sandbox.run("compile own", 0);

    let command = sandbox.command(&format!("run {line}"));
    let run = Run::of(&mut under(&["qemu-x86_64", "-cpu", "qemu64"], &command), 0);
    assert_eq!(run.says("\"native.oat\" is not used: this processor lacks").stdout, "35.0\n");
    sandbox.run("cache list", 0).says("1 entry");
    // What the older one has compiled serves the newer.
    let code = || fs::read(sandbox.entry("own").unwrap()).unwrap();
    let before = code();
    assert_eq!(sandbox.prints("--oat base.oat --aot -cp own Main"), "35.0");
    assert!(code() == before && sandbox.oat("native.oat").header().cpu_features.contains("avx"));
}
