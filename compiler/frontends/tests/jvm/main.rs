//! The JVM front end on assembled bytecode, with `java` as the judge of what it means.

mod assembler;
mod compiled;
mod evaluator;
mod limits;
mod listing;
mod verification;

use std::process::Command;

use assembler::assemble;
use evaluator::evaluate;
use oatmill_classpath::Class;
use oatmill_frontends::build;
use oatmill_ir::{Arena, Function, verify};

/// Each is a title after `==` and then assembly. An invalid case's title is its message.
const VALID: &str = include_str!("valid.cases");
const INVALID: &str = include_str!("invalid.cases");

fn cases(file: &str) -> impl Iterator<Item = (&str, &str)> + Clone {
    file.split("== ").skip(1).map(|case| case.split_once('\n').unwrap()).map(|(a, b)| (a.trim(), b))
}

/// Translates a class's first method. Whatever is accepted must pass the IR's verifier.
fn translate<T>(class: Vec<u8>, inspect: impl FnOnce(&Function<'_>) -> T) -> Result<T, String> {
    let (arena, class) = (Arena::new(), Class::parse(class).unwrap());
    let function = build(&arena, &class, class.method(0)).map_err(|error| error.to_string())?;
    verify(&function).unwrap_or_else(|error| panic!("{error}\n{function}"));
    Ok(inspect(&function))
}

/// The line that `Oracle.java` prints for each class.
fn ask_java(classes: impl Iterator<Item = Vec<u8>>, arguments: &[i32]) -> Vec<String> {
    consult("Oracle", classes, arguments.iter().map(i32::to_string))
}

/// Runs one of the Java programs here, which prints a line for each class.
fn consult(
    program: &str,
    classes: impl Iterator<Item = Vec<u8>>,
    arguments: impl IntoIterator<Item = String>,
) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let write = |(index, class)| std::fs::write(folder.path().join(format!("{index}")), class);
    let count = classes.enumerate().map(write).map(Result::unwrap).count();
    let output = Command::new("java")
        .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
        .arg(format!("{}/tests/jvm/{program}.java", env!("CARGO_MANIFEST_DIR")))
        .arg(folder.path())
        .arg(count.to_string())
        .args(arguments)
        .output()
        .expect("java is on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines: Vec<_> = str::from_utf8(&output.stdout).unwrap().lines().map(String::from).collect();
    assert_eq!(lines.len(), count);
    lines
}

#[test]
fn valid_code_computes_what_java_computes() {
    let arguments = [-1, 0, 1, 2, 3, 4, 7, 8];
    let expected = ask_java(cases(VALID).map(|(_, code)| assemble(code).bytes), &arguments);
    for ((title, code), expected) in cases(VALID).zip(expected) {
        let results = translate(assemble(code).bytes, |function| {
            format!("valid {}", arguments.map(|argument| evaluate(function, argument)).join(" "))
        });
        assert_eq!(results, Ok(expected), "{title}");
    }
}

#[test]
fn invalid_code_is_rejected_as_java_rejects_it() {
    let verdicts = ask_java(cases(INVALID).map(|(_, code)| assemble(code).bytes), &[]);
    for ((message, code), verdict) in cases(INVALID).zip(verdicts) {
        assert_eq!(translate(assemble(code).bytes, |_| ()), Err(message.into()));
        assert_eq!(verdict, "invalid", "{message}");
    }
}

/// Gives numbers below a bound, which follow from the seed.
fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    }
}

/// The converse does not hold, since translation leaves the classes of references to verification.
#[test]
fn mutants_are_accepted_whenever_java_accepts_them() {
    let mut below = dice(1);
    let mut mutants = Vec::new();
    for (title, code) in cases(VALID).chain(cases(INVALID)) {
        let original = assemble(code);
        for _ in 0..50 {
            let mut bytes = original.bytes.clone();
            let code = &mut bytes[original.code.clone()];
            for _ in 0..=below(2) {
                let choices = [below(256) as u8, code[below(code.len())], below(8) as u8];
                code[below(code.len())] = choices[below(choices.len())];
            }
            mutants.push((title, bytes));
        }
    }
    let verdicts = ask_java(mutants.iter().map(|(_, bytes)| bytes.clone()), &[]);
    assert!(verdicts.iter().filter(|verdict| *verdict == "valid").count() > 300);
    for ((title, bytes), verdict) in mutants.into_iter().zip(verdicts) {
        if let Err(error) = translate(bytes.clone(), |_| ()) {
            assert_eq!(verdict, "invalid", "a mutant of \"{title}\": {error}\n{bytes:02x?}");
        }
    }
}
