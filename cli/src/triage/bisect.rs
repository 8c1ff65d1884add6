//! `oatmill bisect`.

use std::process::Command;

use oatmill_compiler::Pass;
use oatmill_compiler::bisection::{self, Bisection, Scope};

use super::trial::{self, Ending, Trials};
use crate::console::{print_result, say};
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    trial: trial::Args,
}

struct Search<'a> {
    trials: Trials<'a>,
    args: &'a trial::Args,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let mut search = Search { trials: Trials::new(&self.trial)?, args: &self.trial };
        let mut has_compiled = false;
        for scope in Scope::ALL {
            let (ending, methods) = search.try_out(scope, None)?;
            match ending.is_failure() {
                false if scope == Scope::Program => {
                    return Err(Failure::Job(format!(
                        "there is nothing to find: the command {ending}"
                    )));
                }
                false => continue,
                true => has_compiled |= !methods.is_empty(),
            }
            // No method has the empty name, so this withholds everything.
            if !methods.is_empty() && !search.fails(scope, "", last_pass())? {
                return search.narrow_down(scope, &methods);
            }
        }
        Err(Failure::job(match has_compiled {
            true => {
                "the command fails even if no method is compiled, so no method's code is to blame"
            }
            false => "the command compiles no method; it must start oatmill with its environment",
        }))
    }
}

impl Search<'_> {
    fn narrow_down(&mut self, scope: Scope, methods: &[String]) -> Result<(), Failure> {
        say(format_args!("searching {} methods", methods.len()));
        let method = first_failing(methods, |method| self.fails(scope, method, last_pass()))?;
        if scope == Scope::Code {
            say(format_args!("found in {} runs", self.trials.count));
            return print_result(format_args!(
                "method: {method}\npass: none; it fails with only the mandatory passes and the back end\n"
            ));
        }
        let passes: Vec<_> = Pass::all().filter(|pass| !pass.is_mandatory()).collect();
        let &pass = first_failing(&passes, |&pass| self.fails(scope, method, pass))?;

        // A search has only inferred one side of the border, and the failure may come and go.
        let before = Pass::all().take_while(|&it| it < pass).last().unwrap_or(pass);
        if !self.fails(scope, method, pass)? || self.fails(scope, method, before)? {
            return Err(Failure::job("the command does not fail the same way each time"));
        }
        say(format_args!("found in {} runs", self.trials.count));
        print_result(format_args!("method: {method}\npass: {pass}\n"))
    }

    fn fails(&mut self, scope: Scope, method: &str, pass: Pass) -> Result<bool, Failure> {
        Ok(self.try_out(scope, Some((method.into(), pass)))?.0.is_failure())
    }

    /// How the command ends under a limit, and the methods that it has compiled.
    fn try_out(
        &mut self,
        scope: Scope,
        limit: Option<(String, Pass)>,
    ) -> Result<(Ending, Vec<String>), Failure> {
        let unusable = |cause| Failure::Job(format!("cannot use a temporary folder: {cause}"));
        let folder = tempfile::TempDir::with_prefix("oatmill-bisect-").map_err(unusable)?;
        let orders =
            Bisection { folder: std::path::absolute(&folder).map_err(unusable)?, scope, limit };
        orders.issue().map_err(unusable)?;
        let mut command = Command::new(&self.args.command[0]);
        command.args(&self.args.command[1..]).env(bisection::VARIABLE, &orders.folder);
        Ok((self.trials.run(&mut command)?, orders.methods().map_err(unusable)?))
    }
}

fn last_pass() -> Pass {
    Pass::all().last().expect("there are passes")
}

/// The first of the limits at which the command fails, given that it does at the last.
fn first_failing<T>(
    limits: &[T],
    mut fails: impl FnMut(&T) -> Result<bool, Failure>,
) -> Result<&T, Failure> {
    let (mut first, mut last) = (0, limits.len() - 1);
    while first < last {
        let middle = first.midpoint(last);
        if fails(&limits[middle])? { last = middle } else { first = middle + 1 }
    }
    Ok(&limits[last])
}
