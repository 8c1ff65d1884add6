//! Holds the runtime to its floors, as the compiler would if each were a crate.
//!
//! - A path leads only to its own floor or a lower one. A prelude is its floor's, like any module.
//! - An `impl` is for a type or a trait of its own floor. Else a lower floor could call upwards
//!   through a method, with no path to show it.
//! - What changes is in its floor's one `State`, and not in a static of its own.
//!
//! The sources are read as tokens, so macros and the files for other hosts are checked too.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use walkdir::WalkDir;

/// From the bottom up.
const FLOORS: [&str; 7] =
    ["ground", "memory", "threads", "classes", "execution", "library", "launch"];

/// The types of statics that hold only what is given at boot, or looked up once by a fixed name.
const FIXED_TYPES: &[&str] = &[
    "Given",
    "Stage",
    "ByRelease",
    "KnownClass",
    "KnownField",
    "KnownMethod",
    "InjectedField",
    "StateField",
    "MemberFields",
    "ExecutableFields",
    "Wrapper",
];

/// The other statics that there may be.
const OTHER_STATICS: &[&str] = &[
    // Computed once, from the options, the system, the JDK or the runtime's own tables.
    "ground::CONFIG",
    "ground::STARTED",
    "ground::ADDRESS_SPACE",
    "ground::ENCODING",
    "classes::CLASS_VERSION",
    "execution::ALPHABETS",
    "library::BY_CLASS",
    "library::INTRINSICS",
    "library::ENV",
    "library::VM",
    // Large tables of zeros. In a `State`, which is not all zeros, they would be in the executable.
    "memory::OWNERS",
    "memory::SHAPES",
    "classes::UNLISTED",
    "execution::SITES",
    "execution::TARGETS",
    // Symbols of C's.
    "execution::DESCRIPTOR",
    "library::environ",
];

/// What the sources of one floor declare and use.
#[derive(Default)]
struct Floor {
    /// Its types and traits.
    declared: HashSet<String>,
    /// Each name that is taken from the crate's root, with its file.
    imports: Vec<(String, String)>,
    /// For each `impl`, the names of which one must be the floor's own, with its file.
    impls: Vec<(Vec<String>, String)>,
    /// The name of each static whose type is none of [`FIXED_TYPES`], but for those of threads.
    statics: Vec<String>,
}

impl Floor {
    /// `depth` is how many times `super` it takes to reach the crate's root.
    fn read(&mut self, file: &str, source: TokenStream, depth: usize) {
        let tokens = Vec::from_iter(source);
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            if let TokenTree::Group(group) = token {
                let is_module = matches!(before, [.., keyword, _] if is(keyword, "mod"));
                let count = self.statics.len();
                self.read(file, group.stream(), depth + usize::from(is_module));
                if matches!(before, [.., name, _] if is(name, "thread_local")) {
                    self.statics.truncate(count);
                }
                continue;
            }
            match (token.to_string().as_str(), after) {
                ("struct" | "enum" | "trait", [name, ..]) => {
                    self.declared.insert(name.to_string());
                }
                ("handle", [bang, TokenTree::Group(body), ..]) if is(bang, "!") => {
                    self.declared.extend(body.stream().into_iter().find_map(as_name));
                }
                ("static", _) if !before.last().is_some_and(|last| is(last, "'")) => {
                    self.note_static(after)
                }
                ("crate", _) => self.note_path(file, after, 0),
                ("super", _) => self.note_path(file, after, depth - 1),
                ("impl", _) if starts_item(before) => {
                    self.impls.extend(owners(&tokens[at..]).map(|names| (names, file.into())));
                }
                _ => {}
            }
        }
    }

    /// `item` follows the keyword.
    fn note_static(&mut self, item: &[TokenTree]) {
        let Some(colon) = item.iter().position(|token| is(token, ":")) else { return };
        let first_name = |token: &TokenTree| match token {
            TokenTree::Group(array) => array.stream().into_iter().find_map(as_name),
            _ => as_name(token.clone()),
        };
        let ty = item[colon..].iter().find_map(first_name);
        if !ty.is_some_and(|ty| FIXED_TYPES.contains(&ty.as_str())) {
            self.statics.push(item[colon - 1].to_string());
        }
    }

    /// Follows the rest of a path, from a module that is `depth` below the root.
    fn note_path(&mut self, file: &str, path: &[TokenTree], depth: usize) {
        if let [first, second, rest @ ..] = path
            && is(first, ":")
            && is(second, ":")
        {
            self.note_segment(file, rest, depth);
        }
    }

    fn note_segment(&mut self, file: &str, path: &[TokenTree], depth: usize) {
        match path {
            [TokenTree::Group(group), ..] => Vec::from_iter(group.stream())
                .split(|token| is(token, ","))
                .for_each(|branch| self.note_segment(file, branch, depth)),
            [name, ..] if depth == 0 => self.imports.push((name.to_string(), file.into())),
            [name, rest @ ..] if is(name, "super") => self.note_path(file, rest, depth - 1),
            _ => {}
        }
    }

    /// `reachable` are this floor and those below it.
    fn faults(&self, reachable: &[&str]) -> Vec<String> {
        let upward = self.imports.iter().filter(|(name, _)| !reachable.contains(&name.as_str()));
        let is_own = |name| self.declared.contains(name);
        let foreign = self.impls.iter().filter(|(names, _)| !names.iter().any(is_own));
        (upward.map(|(name, file)| format!("{file} uses crate::{name}")))
            .chain(foreign.map(|(names, file)| format!("{file} implements {}", names.join(" "))))
            .collect()
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn as_name(token: TokenTree) -> Option<String> {
    matches!(token, TokenTree::Ident(_)).then(|| token.to_string())
}

/// Whether an `impl` after these tokens is an item, and not a type.
fn starts_item(before: &[TokenTree]) -> bool {
    before.last().is_none_or(|last| {
        matches!(last, TokenTree::Group(_)) || is(last, ";") || is(last, "unsafe")
    })
}

/// The names in the header of an `impl`, or only its type's if it has no trait. There are none
/// where a macro fills the header in.
fn owners(item: &[TokenTree]) -> Option<Vec<String>> {
    let is_body = |token: &TokenTree| matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    let header = item[..item.iter().position(is_body)?].iter().cloned();
    let body = Group::new(Delimiter::Brace, TokenStream::new());
    let parsed: syn::ItemImpl = syn::parse2(header.clone().chain([body.into()]).collect()).ok()?;
    match (parsed.trait_, *parsed.self_ty) {
        (None, syn::Type::Path(ty)) => Some(vec![ty.path.segments.last()?.ident.to_string()]),
        _ => Some(header.skip(1).filter_map(as_name).collect()),
    }
}

fn sources() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn read_floor(name: &str) -> Floor {
    let (mut floor, sources) = (Floor::default(), sources());
    let paths = WalkDir::new(sources.join(name)).into_iter().map(|it| it.unwrap().into_path());
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "rs")) {
        let file = path.strip_prefix(&sources).unwrap();
        let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
        let source = fs::read_to_string(&path).unwrap().parse().unwrap();
        floor.read(file.to_str().unwrap(), source, depth);
    }

    floor
}

#[test]
fn nothing_goes_up() {
    for entry in fs::read_dir(sources()).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(name == "lib.rs" || FLOORS.iter().any(|&it| name == it), "{name:?} is on no floor");
    }
    let mut faults = Vec::new();
    for (level, name) in FLOORS.iter().enumerate() {
        faults.extend(read_floor(name).faults(&FLOORS[..=level]));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_way_up_is_found() {
    let count = |source: &str| {
        let mut floor = Floor::default();
        floor.read("threads/file.rs", source.parse().unwrap(), 2);
        floor.faults(&["memory", "threads"]).len()
    };
    for (source, faults) in [
        ("use crate::memory::Address; use super::Thread;", 0),
        ("use crate::{memory, classes::prelude::*};", 1),
        ("use crate::Config;", 1),
        ("use super::super::classes;", 1),
        ("use super::{super::{classes}};", 1),
        ("mod tests { use super::super::Thread; }", 0),
        ("macro_rules! up { () => { $crate::library::find() } }", 1),
        ("struct Thread; impl Thread {}", 0),
        ("impl Address {}", 1),
        ("trait Own {} impl Own for Address {}", 0),
        ("impl Deref for Address {}", 1),
        ("fn each() -> impl Iterator {}", 0),
    ] {
        assert_eq!(count(source), faults, "{source}");
    }
}

#[test]
fn each_floor_has_one_state() {
    let mut others = Vec::new();
    for floor in FLOORS {
        let statics =
            read_floor(floor).statics.into_iter().filter(|it| *it != floor.to_uppercase());
        others.extend(statics.map(|name| format!("{floor}::{name}")));
    }
    let mut allowed = OTHER_STATICS.to_vec();
    others.sort();
    allowed.sort();
    assert_eq!(others, allowed, "what changes belongs in its module's `state!`");
}

#[test]
fn each_static_is_found() {
    for (source, count) in [
        ("static COUNT: AtomicU32 = AtomicU32::new(0);", 1),
        ("fn next() { static mut COUNT: u32 = 0; }", 1),
        ("static FOUND: Mutex<Vec<KnownClass>> = Mutex::new(Vec::new());", 1),
        ("static FIELDS: [KnownField; 0] = [];", 0),
        ("thread_local! { static DEPTH: Cell<u32> = Cell::new(0); }", 0),
        ("struct Names { first: &'static str, last: &'static str }", 0),
    ] {
        let mut floor = Floor::default();
        floor.read("threads/file.rs", source.parse().unwrap(), 2);
        assert_eq!(floor.statics.len(), count, "{source}");
    }
}
