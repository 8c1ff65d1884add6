//! Every opcode once. The regular families are spelled out by loops, and the others in a file.

use std::collections::BTreeSet;

use oatmill_classpath::Code;

use crate::support::{Case, check};

const OPCODES_IN_USE: usize = 224;
const OPERATORS: [&str; 11] =
    ["add", "sub", "mul", "div", "rem", "and", "or", "xor", "shl", "shr", "ushr"];
/// Each number's name and descriptor, the suffix of its return, and its second argument's register.
const NUMBERS: [(&str, &str, &str, &str); 4] = [
    ("int", "I", "", "p1"),
    ("long", "J", "-wide", "p2"),
    ("float", "F", "", "p1"),
    ("double", "D", "-wide", "p2"),
];
/// Each type's descriptor, storage and kind, and the suffixes of its accesses and of its return.
const STORAGES: [(&str, &str, &str, &str, &str); 9] = [
    ("I", "int", "int", "", ""),
    ("F", "float", "float", "", ""),
    ("J", "long", "long", "-wide", "-wide"),
    ("D", "double", "double", "-wide", "-wide"),
    ("LT;", "ref", "ref", "-object", "-object"),
    ("Z", "boolean", "int", "-boolean", ""),
    ("B", "byte", "int", "-byte", ""),
    ("C", "char", "int", "-char", ""),
    ("S", "short", "int", "-short", ""),
];

pub(crate) fn cases() -> Vec<Case> {
    let mut cases = Case::parse_all(include_str!("opcodes.cases"));
    let mut add = |descriptor: String, body: String, expected: String| {
        cases.push(Case::new(&descriptor, &body, &expected));
    };
    for family in [arithmetic, literals, conversions, branches, accesses, calls] {
        family(&mut add);
    }
    cases
}

type Add<'a> = &'a mut dyn FnMut(String, String, String);

fn arithmetic(add: Add<'_>) {
    for (kind, ty, wide, second) in NUMBERS {
        let is_integer = matches!(kind, "int" | "long");
        for op in &OPERATORS[..if is_integer { 11 } else { 5 }] {
            let right = if op.contains("sh") { "I" } else { ty };
            let divides = is_integer && matches!(*op, "div" | "rem");
            let check = if divides { "zero_check v1\n=> " } else { "" };
            for operands in [" p0, p0,", "/2addr p0,"] {
                add(
                    format!("({ty}{right}){ty}"),
                    format!("{op}-{kind}{operands} {second} ;; return{wide} p0"),
                    format!("{check}v0:{kind} = {op} v0, v1 return v0"),
                );
            }
        }
        let unary = |op| format!("{op}-{kind} p0, p0 ;; return{wide} p0");
        add(format!("({ty}){ty}"), unary("neg"), format!("v0:{kind} = neg v0"));
        if is_integer {
            add(format!("({ty}){ty}"), unary("not"), format!("{kind} = const -1 v0:{kind} = xor"));
        }
    }
}

fn literals(add: Add<'_>) {
    for (form, count, literal) in [("lit16", 8, -30_000), ("lit8", 11, -100)] {
        for op in &OPERATORS[..count] {
            let (name, operands) = match (*op, form) {
                ("sub", "lit16") => ("rsub-int".into(), "v1, v0"),
                ("sub", _) => ("rsub-int/lit8".into(), "v1, v0"),
                _ => (format!("{op}-int/{form}"), "v0, v1"),
            };
            add(
                "(I)I".into(),
                format!("{name} v0, p0, {literal} ;; return v0"),
                format!("v1:int = const {literal}\n=> = {op} {operands}"),
            );
        }
    }
}

fn conversions(add: Add<'_>) {
    for (from, source, ..) in NUMBERS {
        for (to, target, wide, _) in NUMBERS.into_iter().filter(|to| to.0 != from) {
            let body = format!("{from}-to-{to} v0, p0 ;; return{wide} v0");
            add(format!("({source}){target}"), body, format!(":{to} = convert v0"));
        }
    }
    for to in ["byte", "char", "short"] {
        add("(I)I".into(), format!("int-to-{to} p0, p0 ;; return p0"), format!("narrow {to} v0"));
    }
}

fn branches(add: Add<'_>) {
    for test in ["eq", "ne", "lt", "ge", "gt", "le"] {
        for (operands, right) in [(" p0, p1,", "v1"), ("z p0,", "v2")] {
            add(
                "(II)I".into(),
                format!("if-{test}{operands} :taken ;; return p0 ;; :taken ;; return p1"),
                format!("branch {test} v0, {right} then b2 else b1 b1: return v0 b2: return v1"),
            );
        }
    }
}

fn accesses(add: Add<'_>) {
    for (ty, storage, kind, variant, returned) in STORAGES {
        let mut get = |params: &str, instruction: String, expected: String| {
            let body = format!("{instruction} ;; return{returned} v0");
            add(format!("({params}){ty}"), body, format!(":{kind} = {expected}"));
        };
        let load = format!("array_load {storage} v0, v1");
        get(&format!("[{ty}I"), format!("aget{variant} v0, p0, p1"), load);
        get("LT;", format!("iget{variant} v0, p0, LT;->f:{ty}"), format!("get T.f:{ty} v0"));
        get("", format!("sget{variant} v0, LT;->f:{ty}"), format!("get_static T.f:{ty}"));

        let mut put = |params: &str, instruction: String, expected: String| {
            add(format!("({params}{ty})V"), format!("{instruction} ;; return-void"), expected);
        };
        let store = format!("bounds_check v1,\n=> array_store {storage} v0, v1, v2");
        put(&format!("[{ty}I"), format!("aput{variant} p2, p0, p1"), store);
        put("LT;", format!("iput{variant} p1, p0, LT;->f:{ty}"), format!("put T.f:{ty} v0, v"));
        put("", format!("sput{variant} p0, LT;->f:{ty}"), format!("put_static T.f:{ty} v"));
    }
}

fn calls(add: Add<'_>) {
    for name in ["virtual", "super", "direct", "static", "interface"] {
        let kind = if name == "direct" { "special" } else { name };
        let callee = if name == "static" { "f(LT;JFI)D" } else { "f(JFI)D" };
        for registers in [" {p0, p1, p2, p3, p4}", "/range {p0 .. p4}"] {
            add(
                "(LT;JFI)D".into(),
                format!(
                    "invoke-{name}{registers}, LT;->{callee}\nmove-result-wide v0\nreturn-wide v0"
                ),
                format!(":double = call {kind} T.{callee}\n=> v0, v1, v2, v3"),
            );
        }
    }
}

#[test]
fn every_opcode_is_translated() {
    let class = check(&cases());
    let mut seen = BTreeSet::new();
    for method in class.methods() {
        let Ok(Some(Code::Dex(code))) = method.code() else { panic!("{method:?} has no code") };
        seen.extend(code.instructions().map(|instruction| instruction.unwrap().opcode));
    }
    assert_eq!(seen.len(), OPCODES_IN_USE, "{seen:x?}");
}
