//! Names the ELF symbols.
//!
//! A symbol's name must lie whole in `.strtab`, where it can share only its end with another. The
//! full names of a large library would be a quarter as large as its code, so there they are brief.

use std::fmt::Display;
use std::io::Write;

use oatmill_model::{ClassName, Helper, Mutf8};
use rustc_hash::FxHashMap;

use super::resolve::{Method, Program};
use super::strings::StringTable;
use super::text::Text;
use super::{LinkError, offset};
use crate::elf::Symbol;

/// The most that a file spends on full names.
const FULL_NAMES_LIMIT: usize = 1 << 20;

/// A brief name that would be longer than this leaves out outer classes, or else the class. The
/// more code a method has, the likelier its name is to be read.
fn brief_name_limit(code_size: u32) -> usize {
    13 + code_size as usize / 32
}

/// Says which methods get brief names.
pub(super) fn choose_brief(Program { methods, strings, .. }: &mut Program<'_>) {
    let parts =
        |method: &Method<'_>| [method.class, method.name, method.ty].map(|n| strings.get(n));
    if methods.iter().flat_map(parts).map(<[u8]>::len).sum::<usize>() > FULL_NAMES_LIMIT {
        for method in methods {
            let [class, name, ty] = parts(method);
            // The name must be found in the symbol even after that is spelled out in full.
            let can_be_found = Symbol::method_name(name) == name && !ty.contains(&b'.');
            method.is_brief = is_plain(class) && is_plain(name) && can_be_found;
        }
    }
}

/// The symbols of the methods in `order` and then of the thunks, and the table with their names.
pub(super) fn spell(
    program: &Program<'_>,
    order: &[usize],
    text: &Text,
) -> Result<(StringTable, Vec<Symbol>), LinkError> {
    let mut speller = Speller { program, table: StringTable::new(), tails: FxHashMap::default() };
    let methods = order.iter().map(|&index| &program.methods[index]);
    // A name without a class waits for the others, one of which is likely to end with it.
    let names = Vec::from_iter(methods.clone().map(|method| match method.is_brief {
        true => speller.brief(method),
        false => Some(speller.full(method)),
    }));
    let symbols = methods.zip(names).map(|(method, name)| {
        let name = offset(name.unwrap_or_else(|| speller.bare(method)))?;
        let address = text.body_addresses[method.body as usize];
        Ok(Symbol { name, address, size: method.blob.code_size })
    });
    let mut symbols = symbols.collect::<Result<_, _>>()?;
    speller.thunks(text, &mut symbols)?;
    Ok((speller.table, symbols))
}

/// Its methods return where a name starts.
struct Speller<'a> {
    program: &'a Program<'a>,
    table: StringTable,
    /// The brief names that the table has, by the end of a class's name and a method's name.
    tails: FxHashMap<(&'a [u8], u32), usize>,
}

impl Speller<'_> {
    /// `java.lang.String.length()I`, which is how a `MethodRef` displays.
    fn full(&mut self, method: &Method<'_>) -> usize {
        let class = ClassName(Mutf8(self.program.strings.get(method.class)));
        let start = self.show(format_args!("{}.", class.dotted()));
        for part in [method.name, method.ty] {
            match self.program.strings.get(part) {
                text if is_plain(text) => self.table.append(part, text),
                text => _ = self.show(Mutf8(text)),
            }
        }
        self.table.bytes.push(0);
        start
    }

    /// `String.length`, or `None` if there is no room for a class.
    fn brief(&mut self, method: &Method<'_>) -> Option<usize> {
        let [class, name] = [method.class, method.name].map(|part| self.program.strings.get(part));
        let limit = brief_name_limit(method.blob.code_size);
        let mut tails = tails(class).skip_while(|tail| tail.len() + 1 + name.len() > limit);
        let tail = tails.next()?;
        if let Some(&start) = self.tails.get(&(tail, method.name)) {
            return Some(start);
        }
        // The index needs the class's whole name, which can end in the same bytes.
        match self.table.has(method.class) {
            true => self.table.bytes.extend_from_slice(tail),
            false => self.table.append(method.class, class),
        }
        let dot = self.table.bytes.len();
        self.table.bytes.push(b'.');
        self.table.append(method.name, name);
        self.table.bytes.push(0);
        self.tails.insert((b"", method.name), dot + 1);
        for tail in [tail].into_iter().chain(tails) {
            self.tails.insert((tail, method.name), dot - tail.len());
        }
        Some(dot - tail.len())
    }

    /// `length`.
    fn bare(&mut self, method: &Method<'_>) -> usize {
        *self.tails.entry((b"", method.name)).or_insert_with(|| {
            let start = self.table.bytes.len();
            self.table.append(method.name, self.program.strings.get(method.name));
            self.table.bytes.push(0);
            start
        })
    }

    /// Slot thunks share a symbol, since one each would take several times the space of their code.
    fn thunks(&mut self, text: &Text, symbols: &mut Vec<Symbol>) -> Result<(), LinkError> {
        let helper_count = text.thunks.partition_point(|thunk| thunk.row.is_helper != 0);
        let (helpers, slots) = text.thunks.split_at(helper_count);
        for thunk in helpers {
            let name = Helper::ALL[thunk.row.operand as usize].signature().name;
            let name = offset(self.show(format_args!("oat_helper_{name}\0")))?;
            symbols.push(Symbol { name, address: thunk.row.address, size: thunk.size });
        }
        if let (Some(first), Some(last)) = (slots.first(), slots.last()) {
            let (name, address) = (offset(self.show("oat_slot_thunks\0"))?, first.row.address);
            symbols.push(Symbol { name, address, size: last.row.address + last.size - address });
        }
        Ok(())
    }

    fn show(&mut self, text: impl Display) -> usize {
        let start = self.table.bytes.len();
        write!(self.table.bytes, "{text}").expect("a vector takes any write");
        start
    }
}

/// Whether text displays as its own bytes.
fn is_plain(text: &[u8]) -> bool {
    text.iter().all(|&byte| byte.is_ascii_graphic() && byte != b'\\')
}

/// A class's name without its package, and then without each of its outer classes in turn. A
/// number says nothing by itself.
fn tails(class: &[u8]) -> impl Iterator<Item = &[u8]> {
    let simple = class.rsplit(|&byte| byte == b'/').next().unwrap_or(class);
    let is_inner = |start: usize| simple[start - 1] == b'$' && simple[start].is_ascii_alphabetic();
    (0..simple.len())
        .filter(move |&start| start == 0 || is_inner(start))
        .map(|start| &simple[start..])
}
