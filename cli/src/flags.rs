//! Flags that several commands share.

use clap::ValueEnum;
use oatmill_compiler::bisection::Bisection;
use oatmill_compiler::{Error, Options, Pass, Pattern};

const TIER_CHOICE: &str = "ChooseTier";

/// What one value of a flag stands for, which for `all` is several things.
pub(crate) type Group<T> = Box<[T]>;

/// Where every command's options start.
pub(crate) fn default_options() -> Options {
    let mut options = Options::default();
    options.bisection = Bisection::inherited();
    options
}

/// Which methods are compiled, and through which passes.
#[derive(clap::Args, Default)]
pub(crate) struct Selection {
    /// Only methods whose java.lang.String.length form matches, with * as a wildcard; may repeat
    #[arg(long, value_name = "PATTERN")]
    pub(crate) only: Vec<String>,
    /// No method that matches; may repeat
    #[arg(long, value_name = "PATTERN")]
    pub(crate) exclude: Vec<String>,
    /// Leave out these passes, which must not be mandatory
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Passes")]
    #[arg(value_parser = parse_pass)]
    disable_pass: Vec<Pass>,
}

impl Selection {
    pub(crate) fn apply(&self, options: &mut Options) {
        options.only = self.only.iter().map(Pattern::new).collect();
        options.exclude = self.exclude.iter().map(Pattern::new).collect();
        options.disabled = self.disable_pass.clone();
    }
}

/// What is shown of the passes' work.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Passes")]
pub(crate) struct Watching {
    /// Print the IR before these passes, or before all
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(value_parser = |name: &str| parse_passes(name, Pass::takes_ir))]
    print_before: Vec<Group<Pass>>,
    /// Print the IR after these passes, or after all
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(value_parser = |name: &str| parse_passes(name, |_| true))]
    print_after: Vec<Group<Pass>>,
    /// Print what each pass did or declined, or only these; ChooseTier says why a method has its tier
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = parse_remarkers)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    remarks: Vec<Group<Remarker>>,
    /// How to print remarks
    #[arg(long, value_name = "FORMAT", default_value = "text", requires = "remarks")]
    pub(crate) remarks_format: RemarkFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum RemarkFormat {
    /// A line for each, which starts with its file and line
    #[default]
    Text,
    /// A line for each, which is a JSON object
    Json,
}

/// A pass, or `None` for the choice of a tier.
type Remarker = Option<Pass>;

impl Watching {
    pub(crate) fn asks_for_remarks(&self) -> bool {
        !self.remarks.is_empty()
    }

    pub(crate) fn apply(&self, options: &mut Options) {
        options.print_before = self.print_before.concat();
        options.print_after = self.print_after.concat();
        let remarkers = self.remarks.concat();
        options.tier_remarks = remarkers.contains(&None);
        options.remarks = remarkers.into_iter().flatten().collect();
    }
}

/// One name of a list, in which a space may follow each comma.
pub(crate) fn parse_pass(name: &str) -> Result<Pass, Error> {
    name.trim().parse()
}

fn parse_passes(name: &str, is_among_all: fn(Pass) -> bool) -> Result<Group<Pass>, Error> {
    if name.trim().eq_ignore_ascii_case("all") {
        return Ok(Pass::all().filter(|&pass| is_among_all(pass)).collect());
    }
    Ok([parse_pass(name)?].into())
}

fn parse_remarkers(name: &str) -> Result<Group<Remarker>, Error> {
    if name.trim().eq_ignore_ascii_case(TIER_CHOICE) {
        return Ok([None].into());
    }
    let passes = parse_passes(name, |_| true)?;
    Ok(passes.iter().copied().map(Some).chain((passes.len() > 1).then_some(None)).collect())
}
