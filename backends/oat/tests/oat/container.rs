//! The ELF file, as binutils and the file system see it.

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use oatmill_model::layout::helper_entry;
use oatmill_model::{Helper, Isa};
use oatmill_oat::{OatFile, RelocationTarget, link};

use crate::support::{Code, all_slots, header, method, sample, write};

/// The output of a tool that must not complain, with each run of blanks made one space.
pub(crate) fn run(tool: &str, options: &[&str], path: &Path) -> String {
    let output = Command::new(tool).args(options).arg(path).env("LC_ALL", "C").output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{tool}: {output:?}");
    let text = String::from_utf8_lossy(&output.stdout);
    text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ") + "\n").collect()
}

#[test]
fn readelf_sees_a_shared_object_with_a_sized_symbol_for_each_method() {
    let machines = ["Advanced Micro Devices X86-64", "AArch64", "RISC-V", "IBM S/390"];
    for (isa, machine) in Isa::ALL.into_iter().zip(machines) {
        let written = write(isa, &sample(isa));
        let text = run("readelf", &["-a", "-W", "--enable-checks"], &written.path);
        assert!(
            text.contains(&format!("Machine: {machine}\n")) && text.contains("Type: DYN"),
            "{text}"
        );
        assert_eq!(text.contains("big endian"), isa == Isa::S390x);
        assert_eq!(text.contains("RVC, double-float ABI"), isa == Isa::Riscv64);

        let symbols = run("objdump", &["-t"], &written.path);
        for method in written.file.methods() {
            let (address, size) = (method.address(), method.code().unwrap().len());
            let line =
                format!("{address:016x} g F .text {size:016x} {}\n", method.reference().unwrap());
            assert!(symbols.contains(&line), "{line}{symbols}");
        }
    }
}

#[test]
fn objdump_follows_calls_to_their_symbols() {
    for isa in Isa::ALL {
        let written = write(isa, &sample(isa));
        let text = run("objdump", &["--disassemble=a.Main.run()V"], &written.path);
        let leaf = written.file.method(method("a/Leaf.get()I")).unwrap().address();
        for callee in [&format!("{leaf:x} <a.Leaf."), "<oat_slot_thunks>", "<oat_helper_Throw>"] {
            assert!(text.contains(callee), "{callee}\n{text}");
        }
    }
}

#[test]
fn thunks_are_what_objdump_says_they_are() {
    for isa in Isa::ALL {
        let targets = [Helper::Link, Helper::DoubleRemainder].map(RelocationTarget::Helper);
        let code = Code::new(isa)
            .call(targets[0])
            .call(targets[1])
            .call(RelocationTarget::Thunk(all_slots()[0]));
        let written = write(isa, &[code.finish("a/A.f()V")]);
        let [link, remainder] = [Helper::Link, Helper::DoubleRemainder].map(helper_entry);
        assert_eq!(written.file.slot_address(1), 0x10008);

        let expected = match isa {
            Isa::X86_64 => format!(
                "jmp *{link:#x}(%r15); int3; jmp *{remainder:#x}(%r15); int3; \
                 mov 0xfbe6(%rip),%eax # 1000c; mov %eax,0x24(%r15); mov (%rax),%eax; jmp *%rax"
            ),
            Isa::Aarch64 => format!(
                "ldr x16, [x21, #{link}]; br x16; ldr x16, [x21, #{remainder}]; br x16; adrp x16, 10000; \
                 add x16, x16, #0xc; ldr w16, [x16]; str w16, [x21, #36]; ldr w16, [x16]; br x16"
            ),
            Isa::Riscv64 => format!(
                "ld t6,{link}(a0); jr t6; ld t6,{remainder}(a0); jr t6; \
                 auipc t6,0x10; lwu t6,-1052(t6) # 1000c; sw t6,36(a0); lwu t6,0(t6); jr t6"
            ),
            Isa::S390x => format!(
                "lg %r1,{link}(%r2); br %r1; lg %r1,{remainder}(%r2); br %r1; \
                 llgfrl %r1,1000c; st %r1,36(%r2); llgf %r1,0(%r1); br %r1"
            ),
        };
        let text = run("objdump", &["-d", "--no-show-raw-insn"], &written.path);
        let lines = text.lines().skip_while(|line| !line.ends_with("<oat_helper_Link>:"));
        let instructions = lines.filter_map(|line| line.split_once(": ")?.1.split(" <").next());
        assert_eq!(Vec::from_iter(instructions).join("; "), expected);
    }
}

#[test]
fn the_segments_hold_the_code_and_the_slots() {
    let file = write(Isa::X86_64, &sample(Isa::X86_64)).file;
    let [text, slots] = Vec::from_iter(file.segments()).try_into().unwrap();
    assert_eq!(
        (text.address, text.file_offset, text.is_executable, text.is_writable),
        (0, 0, true, false)
    );
    for method in file.methods() {
        assert!(text.bytes[method.address() as usize..].starts_with(method.code().unwrap()));
    }
    assert_eq!((slots.address, slots.size), (file.slot_address(0), 8 * file.slot_count()));
    assert_eq!((slots.bytes.len(), slots.is_executable, slots.is_writable), (0, false, true));
}

#[test]
fn a_file_without_methods_is_valid() {
    let written = write(Isa::Riscv64, &[]);
    run("readelf", &["-a"], &written.path);
    assert_eq!((written.file.classes().len(), written.file.slot_count()), (0, 0));
    assert!(written.file.method_at(0x400).is_none());
}

#[test]
fn writing_replaces_the_file_behind_a_link_and_spares_those_who_have_it_open() {
    let written = write(Isa::X86_64, &sample(Isa::X86_64));
    let [alias, plain] = ["alias", "plain"].map(|name| written.folder.path().join(name));
    symlink(&written.path, &alias).unwrap();
    link(Isa::S390x, &header(), []).unwrap().write(&alias).unwrap();

    written.file.verify().unwrap();
    assert_eq!(written.file.methods().len(), 4);
    assert_eq!(OatFile::open(&written.path).unwrap().isa(), Isa::S390x);
    assert_eq!(fs::read_dir(&written.folder).unwrap().count(), 2);
    fs::write(&plain, "").unwrap();
    let mode = |path| fs::metadata(path).unwrap().permissions().mode();
    assert_eq!(mode(&written.path), mode(&plain));
}

#[test]
fn a_pipe_is_written_through_and_a_folder_is_an_error() {
    let written = write(Isa::X86_64, &[]);
    let linked = link(Isa::X86_64, &header(), []).unwrap();
    let pipe = written.folder.path().join("pipe");
    run("mkfifo", &[], &pipe);
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        move || fs::read(pipe).unwrap()
    });
    linked.write(&pipe).unwrap();
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), fs::read(&written.path).unwrap());

    assert!(linked.write(written.folder.path()).is_err());
    assert!(linked.write(&written.folder.path().join("missing/out.oat")).is_err());
}
