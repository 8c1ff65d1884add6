//! Where a file's bytes go.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display};

use indicatif::HumanCount;
use oatmill_model::{ClassName, Mutf8};
use oatmill_oat::{Method, OatFile, ReadError, Size, Tier};
use serde::Serialize;

use super::header::show_path;
use super::selection::Selected;

/// The width of the names in a tree of kinds, indentation included.
pub(super) const KIND_WIDTH: usize = 22;

/// The sizes of a whole file, and of the methods that were selected.
pub(super) struct Census<'a> {
    pub(super) file: &'a OatFile,
    pub(super) sizes: Size,
    pub(super) methods: Vec<(Method<'a>, Totals)>,
    /// Shared code counts for the first of its methods.
    pub(super) packages: BTreeMap<Package<'a>, Totals>,
    tiers: [Totals; Tier::ALL.len()],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Package<'a>(&'a [u8]);

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Totals {
    methods: u64,
    pub(super) code_bytes: u64,
    bytecode_bytes: u64,
}

impl<'a> Census<'a> {
    pub(super) fn new(file: &'a OatFile, classes: &[Selected<'a>]) -> Result<Self, ReadError> {
        let (mut methods, mut packages) = (Vec::new(), BTreeMap::<_, Totals>::new());
        let (mut addresses, mut tiers) = (HashSet::new(), [Totals::default(); _]);
        for class in classes {
            let package = packages.entry(Package::of(class.name)).or_default();
            for &method in &class.methods {
                let code_bytes = method.code()?.len() as u64;
                let own = Totals {
                    methods: 1,
                    code_bytes,
                    bytecode_bytes: method.bytecode_size().into(),
                };
                methods.push((method, own));
                let is_first = addresses.insert(method.address());
                let share = if is_first { own } else { Totals { code_bytes: 0, ..own } };
                for sum in [&mut *package, &mut tiers[method.tier()? as usize]] {
                    *sum = sum.plus(share);
                }
            }
        }
        Ok(Self { file, sizes: file.sizes()?, methods, packages, tiers })
    }
}

impl<'a> Package<'a> {
    fn of(class: ClassName<'a>) -> Self {
        Self(&class.bytes()[..class.bytes().iter().rposition(|&byte| byte == b'/').unwrap_or(0)])
    }
}

impl Display for Package<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => f.write_str("(unnamed package)"),
            name => ClassName(Mutf8(name)).dotted().fmt(f),
        }
    }
}

impl Totals {
    fn plus(self, other: Self) -> Self {
        Self {
            methods: self.methods + other.methods,
            code_bytes: self.code_bytes + other.code_bytes,
            bytecode_bytes: self.bytecode_bytes + other.bytecode_bytes,
        }
    }

    fn expansion(self) -> f64 {
        ratio(self.code_bytes, self.bytecode_bytes)
    }
}

/// Zero for a part of nothing.
pub(super) fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

#[derive(Serialize)]
pub(super) struct StatsView {
    file: String,
    file_bytes: u64,
    target: &'static str,
    kinds: Vec<Kind>,
    #[serde(flatten)]
    totals: Totals,
    native_bytes_per_bytecode_byte: f64,
    tiers: Vec<Ranked>,
    largest_packages: Vec<Ranked>,
    largest_methods: Vec<Ranked>,
}

#[derive(Serialize)]
struct Kind {
    name: &'static str,
    bits: u64,
    percent_of_parent: f64,
    saved_bits: u64,
    children: Vec<Kind>,
}

#[derive(Serialize)]
struct Ranked {
    name: String,
    #[serde(flatten)]
    totals: Totals,
}

impl StatsView {
    pub(super) fn new(census: &Census<'_>, top: usize) -> Result<Self, ReadError> {
        let totals = census.packages.values().copied().fold(Totals::default(), Totals::plus);
        let packages = census.packages.iter().map(|(&package, &totals)| (package, totals));
        let methods = largest(census.methods.iter().copied(), top)
            .map(|(method, totals)| Ok(Ranked { name: method.reference()?.to_string(), totals }));
        Ok(Self {
            file: show_path(census.file.path()),
            file_bytes: census.file.size(),
            target: census.file.isa().name(),
            kinds: Kind::parts_of(&census.sizes),
            totals,
            native_bytes_per_bytecode_byte: totals.expansion(),
            tiers: (Tier::ALL.into_iter().zip(census.tiers))
                .map(|(tier, totals)| Ranked { name: tier.name().into(), totals })
                .collect(),
            largest_packages: largest(packages, top)
                .map(|(package, totals)| Ranked { name: package.to_string(), totals })
                .collect(),
            largest_methods: methods.collect::<Result<_, _>>()?,
        })
    }
}

fn largest<T>(
    all: impl Iterator<Item = (T, Totals)> + Clone,
    top: usize,
) -> impl Iterator<Item = (T, Totals)> {
    let mut sizes = Vec::from_iter(all.clone().map(|(_, totals)| Reverse(totals.code_bytes)));
    let least = (top < sizes.len()).then(|| sizes.select_nth_unstable(top).1.0);
    let mut large = Vec::from_iter(all.filter(|(_, totals)| Some(totals.code_bytes) >= least));
    large.sort_by_key(|(_, totals)| Reverse(totals.code_bytes));
    large.into_iter().take(top)
}

impl Kind {
    fn parts_of(parent: &Size) -> Vec<Self> {
        let kinds = parent.children.iter().map(|size| Self {
            name: size.name,
            bits: size.bits,
            percent_of_parent: 100.0 * ratio(size.bits, parent.bits),
            saved_bits: size.saved_bits,
            children: Self::parts_of(size),
        });
        kinds.collect()
    }

    fn show(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        let name = format!("{indent}{}", self.name);
        let (bytes, bits) = (count((self.bits + 4) / 8), count(self.bits));
        write!(f, "{name:<KIND_WIDTH$}{bytes:>14}{bits:>15}{:>10.1}%", self.percent_of_parent)?;
        match self.saved_bits {
            0 => writeln!(f)?,
            saved => writeln!(f, "{:>18}", count(saved / 8))?,
        }
        self.children.iter().try_for_each(|child| child.show(f, &format!("{indent}  ")))
    }
}

/// With commas, and as a string so that it can be padded.
pub(super) fn count(number: u64) -> String {
    HumanCount(number).to_string()
}

impl Display for StatsView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {} bytes for {}\n", self.file, count(self.file_bytes), self.target)?;
        writeln!(
            f,
            "{:KIND_WIDTH$}{:>14}{:>15}  of parent  saved by sharing",
            "", "bytes", "bits"
        )?;
        self.kinds.iter().try_for_each(|kind| kind.show(f, ""))?;

        let Totals { methods, code_bytes, bytecode_bytes } = self.totals;
        let [methods, code, bytecode] = [methods, code_bytes, bytecode_bytes].map(count);
        writeln!(
            f,
            "\n{methods} methods: {code} bytes of code from {bytecode} of bytecode, \
             {:.2} native bytes per bytecode byte",
            self.native_bytes_per_bytecode_byte
        )?;
        writeln!(f, "\n        code    bytecode   ratio     methods  tier")?;
        for Ranked { name, totals } in &self.tiers {
            let Totals { methods, code_bytes, bytecode_bytes } = *totals;
            let [methods, code, bytecode] = [methods, code_bytes, bytecode_bytes].map(count);
            writeln!(
                f,
                "{code:>12}{bytecode:>12}{:>8.2}{methods:>12}  {name}",
                totals.expansion()
            )?;
        }
        for (title, list) in
            [("packages", &self.largest_packages), ("methods", &self.largest_methods)]
        {
            writeln!(f, "\n        code    bytecode   ratio  largest {title}")?;
            for Ranked { name, totals } in list {
                let [code, bytecode] = [totals.code_bytes, totals.bytecode_bytes].map(count);
                writeln!(f, "{code:>12}{bytecode:>12}{:>8.2}  {name}", totals.expansion())?;
            }
        }
        Ok(())
    }
}
