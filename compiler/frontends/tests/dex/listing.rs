//! The listing of bytecode, with `dexdump` as its judge.

use std::process::Command;

use oatmill_frontends::listing::{Line, Operand, list};

use crate::opcodes;
use crate::support::{assemble, class_of};

/// The words that `dexdump` must have in its line too, in this order.
fn words(line: &Line) -> Vec<String> {
    let operands = line.operands.iter().filter_map(|operand| match operand {
        Operand::Plain(text) if text.starts_with('v') || line.mnemonic.contains("/lit") => {
            Some(text.clone())
        }
        Operand::Target(position) if line.mnemonic != "goto/32" => Some(format!("{position:04x}")),
        _ => None,
    });
    [format!("{:04x}:", line.position), line.mnemonic.clone()].into_iter().chain(operands).collect()
}

#[test]
fn every_opcode_is_listed_as_dexdump_lists_it() {
    let (dex, file) = (assemble(&opcodes::cases()), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, &dex).unwrap();
    let output = Command::new("dexdump").arg("-d").arg(file.path()).output().unwrap().stdout;
    let output = String::from_utf8_lossy(&output);
    let mut theirs = output
        .lines()
        .filter_map(|line| Some(line.split_once('|')?.1))
        .filter(|text| !text.starts_with('[') && !text.contains("units)"));

    let class = class_of(dex);
    for method in class.methods() {
        for line in list(method.code().unwrap().unwrap()).unwrap().lines {
            let text = theirs.next().unwrap();
            let mut rest = text.split([' ', ',', '{', '}']);
            let is_found = |word: &String| rest.any(|other| other == word);
            assert!(words(&line).iter().all(is_found), "{line:?}\n{text}");
        }
    }
    assert_eq!(theirs.next(), None);
}
