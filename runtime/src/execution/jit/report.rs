//! What the JIT tells the user, all of it on standard error: the program owns standard output.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use oatmill_compiler::printable;
use oatmill_timings::Timings;

use super::Grade;
use super::queue::Subject;
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::ground::config::{config, uptime};
use crate::ground::state;

state! {
    timings: LazyLock<Timings> = LazyLock::new(Timings::new),
    totals: LazyLock<Mutex<Totals>> = LazyLock::new(Mutex::default),
}

/// What has been compiled so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    methods: u64,
    loops: u64,
    bytecode_bytes: u64,
    code_bytes: u64,
    pub(crate) time: Duration,
}

/// A closed standard error is no reason to end the program.
fn say(text: impl Display) {
    _ = std::io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(super) fn warn(message: impl Display) {
    say(format_args!("warning: JIT: {}", printable(&message.to_string())));
}

pub(super) fn explain(line: &str) {
    say(printable(line));
}

pub(super) fn log(message: impl Display) {
    if config().jit.is_some_and(|options| options.is_verbose) {
        let seconds = uptime().as_secs_f64();
        say(format_args!("[{seconds:.3}s][jit] {}", printable(&message.to_string())));
    }
}

pub(super) fn compiled(
    subject: Subject,
    grade: Grade,
    bytecode_size: u32,
    code: Range<u32>,
    time: Duration,
) {
    let (size, milliseconds) = (code.len(), time.as_secs_f64() * 1e3);
    let tier = match grade {
        Grade::Baseline => " in baseline code",
        Grade::Optimized => "",
        Grade::Speculative => " in speculative code",
    };
    log(format_args!("{subject}{tier}: {size} bytes at {:#x}, {milliseconds:.2} ms", code.start));
    let totals = &mut *EXECUTION.jit.report.totals.lock().unwrap();
    *(if subject.header.is_some() { &mut totals.loops } else { &mut totals.methods }) += 1;
    totals.bytecode_bytes += u64::from(bytecode_size);
    totals.code_bytes += size as u64;
    totals.time += time;
}

pub(crate) fn report_withdrawal(method: Method, code: CodeAddress, reason: impl Display) {
    log(format_args!("{method:?}: withdrawn at {:#x}, as {reason}", code.bits()));
}

pub(crate) fn totals() -> Totals {
    *EXECUTION.jit.report.totals.lock().unwrap()
}

fn is_timed() -> bool {
    config().jit.is_some_and(|options| options.timings)
}

/// Accounts for the stages of `work`, if that was asked for.
pub(super) fn timed(work: impl FnOnce()) {
    if is_timed() { EXECUTION.jit.report.timings.record(work) } else { work() }
}

/// Prints the breakdown of the compilations that have ended, if that was asked for.
pub(crate) fn finish() {
    if is_timed() {
        let Totals { methods, loops, bytecode_bytes, code_bytes, time } = totals();
        say(format_args!(
            "JIT: {methods} methods and {loops} loops, {bytecode_bytes} bytes of bytecode, \
             {code_bytes} bytes of code, {:.2} s\n{}",
            time.as_secs_f64(),
            format!("{:#}", EXECUTION.jit.report.timings.breakdown()).trim_end()
        ));
    }
}
