//! The compiler as a library: compiles a class path, and says what was left out and what was slow.
//!
//! ```text
//! cargo run -p oatmill-compiler --example compile_class_path -- app.jar app.oat
//! ```

use std::env;
use std::error::Error;

use oatmill_compiler::{Cpu, Isa, Job, Observer, Options, Output, Problem, Source, Target};

/// A bad class or method costs only itself, and is told to the job's observer.
#[derive(Default)]
struct LeftOut(Vec<Problem>);

impl Observer for LeftOut {
    fn problem(&mut self, problem: &Problem) {
        self.0.push(problem.clone());
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [class_path, output] = &env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give a class path, and the .oat file to write".into());
    };
    let mut options = Options::default();
    options.timings = true;
    let target = Target::new(Isa::host().unwrap_or(Isa::X86_64), Cpu::Baseline)?;
    let outputs = [Output { target, path: output.into() }];

    let mut left_out = LeftOut::default();
    let job = Job::new(options, None)?;
    let report = job.run(&Source::split(class_path), &[], &outputs, &mut left_out)?;

    left_out.0.iter().for_each(|problem| println!("left out: {problem}"));
    let (compiled, total) = (report.methods.compiled, report.methods.total);
    println!("{compiled} of {total} methods became {} bytes of code", report.code_bytes);
    for stage in report.stages.rows().iter().take(3) {
        println!("{:5.1}% of the time went to {}", stage.percent, stage.name);
    }
    Ok(())
}
