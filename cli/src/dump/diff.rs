//! How the sizes change from one file to another.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

use oatmill_model::MethodRef;
use oatmill_oat::{ReadError, Size};
use serde::Serialize;

use super::header::show_path;
use super::stats::{Census, KIND_WIDTH, count, ratio};

#[derive(Serialize)]
pub(super) struct DiffView {
    old: Side,
    new: Side,
    kinds: Vec<KindChange>,
    packages: Changes,
    methods: Changes,
}

#[derive(Serialize)]
struct Side {
    file: String,
    file_bytes: u64,
    target: &'static str,
}

#[derive(Serialize)]
struct KindChange {
    name: &'static str,
    old_bits: u64,
    new_bits: u64,
    children: Vec<KindChange>,
}

#[derive(Serialize)]
struct Changes {
    added: usize,
    removed: usize,
    resized: usize,
    largest: Vec<Change>,
}

/// A size is `None` in a file that lacks the package or method.
#[derive(Serialize)]
struct Change {
    name: String,
    old_code_bytes: Option<u64>,
    new_code_bytes: Option<u64>,
}

impl DiffView {
    pub(super) fn new(old: &Census<'_>, new: &Census<'_>, top: usize) -> Result<Self, ReadError> {
        let packages = [old, new].map(|census| {
            census.packages.iter().map(|(&package, totals)| (package, totals.code_bytes)).collect()
        });
        Ok(Self {
            old: Side::new(old),
            new: Side::new(new),
            kinds: KindChange::between(&old.sizes.children, &new.sizes.children),
            packages: Changes::new(packages, top),
            methods: Changes::new([method_sizes(old)?, method_sizes(new)?], top),
        })
    }
}

fn method_sizes<'a>(census: &Census<'a>) -> Result<Vec<(MethodRef<'a>, u64)>, ReadError> {
    census.methods.iter().map(|(method, own)| Ok((method.reference()?, own.code_bytes))).collect()
}

/// Each key's value on either side.
fn join<K: Ord, V: Copy>(sides: [Vec<(K, V)>; 2]) -> BTreeMap<K, [Option<V>; 2]> {
    let mut joined = BTreeMap::new();
    for (side, entries) in sides.into_iter().enumerate() {
        for (key, value) in entries {
            joined.entry(key).or_insert([None; 2])[side] = Some(value);
        }
    }
    joined
}

impl Side {
    fn new(Census { file, .. }: &Census<'_>) -> Self {
        Self { file: show_path(file.path()), file_bytes: file.size(), target: file.isa().name() }
    }
}

impl KindChange {
    /// The largest change first.
    fn between(old: &[Size], new: &[Size]) -> Vec<Self> {
        let sides = [old, new].map(|sizes| sizes.iter().map(|size| (size.name, size)).collect());
        let mut kinds = Vec::from_iter(join(sides).into_iter().map(|(name, sizes)| {
            let [old_bits, new_bits] = sizes.map(|size| size.map_or(0, |size| size.bits));
            let [old, new] = sizes.map(|size| size.map_or(&[][..], |size| &size.children));
            Self { name, old_bits, new_bits, children: Self::between(old, new) }
        }));
        kinds.sort_by_key(|kind| Reverse(kind.old_bits.abs_diff(kind.new_bits)));
        kinds
    }

    fn is_changed(&self) -> bool {
        self.old_bits != self.new_bits || self.children.iter().any(Self::is_changed)
    }

    fn show(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        if !self.is_changed() {
            return Ok(());
        }
        let sizes = [self.old_bits, self.new_bits].map(|bits| Some((bits + 4) / 8));
        writeln!(f, "{:<KIND_WIDTH$}{}", format!("{indent}{}", self.name), columns(sizes))?;
        self.children.iter().try_for_each(|child| child.show(f, &format!("{indent}  ")))
    }
}

impl Changes {
    fn new<K: Ord + Display>(sides: [Vec<(K, u64)>; 2], top: usize) -> Self {
        let mut changes =
            Vec::from_iter(join(sides).into_iter().filter(|(_, [old, new])| old != new));
        changes.sort_by_key(|(_, [old, new])| Reverse(old.unwrap_or(0).abs_diff(new.unwrap_or(0))));
        let [added, removed] =
            [0, 1].map(|side| changes.iter().filter(|(_, sizes)| sizes[side].is_none()).count());
        let largest =
            changes.iter().take(top).map(|&(ref key, [old_code_bytes, new_code_bytes])| Change {
                name: key.to_string(),
                old_code_bytes,
                new_code_bytes,
            });
        Self {
            added,
            removed,
            resized: changes.len() - added - removed,
            largest: largest.collect(),
        }
    }
}

/// Two sizes, and the change from one to the other in bytes and as a share.
fn columns(sizes: [Option<u64>; 2]) -> String {
    let [old, new] = sizes.map(Option::unwrap_or_default);
    let (sign, change) = (if new < old { '-' } else { '+' }, old.abs_diff(new));
    let share = match old {
        0 => "new".into(),
        _ => format!("{sign}{:.1}%", 100.0 * ratio(change, old)),
    };
    let [old, new] = sizes.map(|size| size.map_or("-".into(), count));
    format!("{old:>13}{new:>13}{:>13}{share:>10}", format!("{sign}{}", count(change)))
}

impl Display for DiffView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, side) in [("old", &self.old), ("new", &self.new)] {
            writeln!(f, "{label}: {} for {}", side.file, side.target)?;
        }
        writeln!(f, "\n{:KIND_WIDTH$}{:>13}{:>13}{:>13}", "bytes", "old", "new", "change")?;
        let files = [&self.old, &self.new].map(|side| Some(side.file_bytes));
        writeln!(f, "{:KIND_WIDTH$}{}", "File", columns(files))?;
        self.kinds.iter().try_for_each(|kind| kind.show(f, "  "))?;

        for (title, changes) in [("packages", &self.packages), ("methods", &self.methods)] {
            let Changes { added, removed, resized, largest } = changes;
            writeln!(f, "\nCode of {title}: {added} added, {removed} removed, {resized} resized")?;
            for Change { name, old_code_bytes, new_code_bytes } in largest {
                writeln!(f, "{}  {name}", columns([*old_code_bytes, *new_code_bytes]))?;
            }
        }
        Ok(())
    }
}
