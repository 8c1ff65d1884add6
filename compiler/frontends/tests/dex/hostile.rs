//! Damaged code, and methods that are very large.

use std::fmt::Write;

use oatmill_classpath::{Class, Code};

use crate::support::{Case, assemble, check, class_of, outcome};

const ROUNDS: u64 = 300;
/// A code item's sizes, which come before its instructions.
const HEADER: usize = 16;
/// Enough to take in a try range and its handlers.
const TRAILER: usize = 12;

/// The offsets in the file of each method's instructions.
fn code_ranges(class: &Class) -> Vec<std::ops::Range<usize>> {
    let ranges = class.methods().map(|method| {
        let Ok(Some(Code::Dex(code))) = method.code() else { panic!("{method:?} has no code") };
        let start = code.units.as_ptr().addr() - code.file.bytes().as_ptr().addr();
        start..start + 2 * code.units.len()
    });
    ranges.collect()
}

#[test]
fn damaged_code_is_rejected_or_verifies() {
    let mut cases = crate::opcodes::cases();
    cases.extend(Case::parse_all(include_str!("typing.cases")));
    cases.extend(Case::parse_all(include_str!("control.cases")));
    let intact = assemble(&cases);
    let ranges = code_ranges(&class_of(intact.clone()));
    let mut state = 1_u64;
    let mut random = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut counts = [0; 2];
    for round in 0..ROUNDS {
        let mut dex = intact.clone();
        for code in &ranges {
            let reach =
                if round % 4 == 0 { code.start - HEADER..code.end + TRAILER } else { code.clone() };
            // One bit keeps most code nearly valid, and so gets it further than a whole byte does.
            let damage = if round % 2 == 0 { random(256) } else { 1 << random(8) };
            dex[reach.start + random(reach.len())] ^= damage as u8;
        }
        let files = oatmill_classpath::dex::DexFile::parse(dex).unwrap();
        let Ok(class) = files[0].class(0) else { continue };
        for method in class.methods() {
            counts[usize::from(outcome(&class, method).starts_with("rejected"))] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 10_000), "accepted and rejected: {counts:?}");
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).fold(String::new(), |mut text, index| {
        writeln!(text, "{}", line(index)).unwrap();
        text
    })
}

/// A loop of `blocks` branches in one try range, which passes constants among 250 registers.
fn long_loop(locals: usize, blocks: usize) -> String {
    let start = repeated(250, |register| format!("const/16 v{register}, 0"));
    let body = repeated(blocks / 2, |block| {
        let (from, to) = (1 + block % 249, 1 + block * 7 % 249);
        format!(
            "if-eqz v0, :b{block} ;; move/16 v{to}, v{from} ;; sput v{to}, LT;->f:F ;; :b{block}"
        )
    });
    format!(
        ".locals {locals}\n{start}:loop\n{body}goto/32 :loop\n:handler ;; return v9\n\
         .catchall {{:loop .. :handler}} :handler"
    )
}

#[test]
fn large_methods_are_translated_up_to_the_limits() {
    let tables = repeated(2_000, |table| format!("fill-array-data p0, :t{table}"));
    let data =
        repeated(2_000, |table| format!(":t{table}\n.array-data 4\n{table}\n.end array-data"));
    check(&[
        Case::new("()F", &long_loop(600, 8_000), "catch"),
        Case::new("()F", &long_loop(65_000, 1_000), "rejected\n=> 65000 registers in"),
        Case::new("([I)V", &format!("{tables}return-void\n{data}"), "fill_array int [1999]"),
    ]);
}
