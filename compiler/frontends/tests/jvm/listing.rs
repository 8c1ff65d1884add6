//! The listing of bytecode, with `javap` as its judge.

use std::process::Command;

use oatmill_classpath::Class;
use oatmill_frontends::listing::{Line, Operand, list};

use crate::assembler::assemble;
use crate::{VALID, cases};

/// As `javap` has it, but for what names a constant and for the cases of a switch.
fn spell(line: &Line) -> String {
    let operands = line.operands.iter().filter_map(|operand| match operand {
        _ if line.mnemonic.starts_with("ldc") || line.mnemonic == "multianewarray" => None,
        Operand::Plain(text) => Some(format!(" {text}")),
        Operand::Target(position) => Some(format!(" {position}")),
        Operand::Symbol(_) | Operand::Case(..) => None,
    });
    format!("{}: {}{}", line.position, line.mnemonic, operands.collect::<String>())
}

#[test]
fn positions_mnemonics_and_numbers_are_those_of_javap() {
    let ranges = [0x00..=0x0f, 0x1a..=0x35, 0x3b..=0x83, 0x85..=0x98, 0xac..=0xb1, 0xbe..=0xbf];
    let without_operands = ranges.into_iter().flatten().map(|opcode| format!("{opcode} "));
    let without_operands: String = without_operands.collect();
    let folder = tempfile::tempdir().unwrap();
    let (mut paths, mut ours) = (Vec::new(), Vec::new());
    for (index, code) in cases(VALID).map(|case| case.1).chain([&*without_operands]).enumerate() {
        let (path, bytes) = (folder.path().join(format!("{index}.class")), assemble(code).bytes);
        std::fs::write(&path, &bytes).unwrap();
        paths.push(path);
        let class = Class::parse(bytes).unwrap();
        ours.extend(
            list(class.method(0).code().unwrap().unwrap()).unwrap().lines.iter().map(spell),
        );
    }

    let output = Command::new("javap").arg("-c").args(paths).output().unwrap().stdout;
    let theirs = str::from_utf8(&output).unwrap().lines().filter_map(|line| {
        let words = line.split(['#', '{']).next()?.split([' ', ',']);
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let is_instruction = words.first()?.strip_suffix(':')?.parse::<u32>().is_ok()
            && words.get(1)?.starts_with(char::is_alphabetic);
        is_instruction.then(|| words.join(" "))
    });
    assert_eq!(ours, theirs.collect::<Vec<_>>());
}
