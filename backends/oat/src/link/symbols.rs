//! Names the ELF symbols.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use oatmill_model::{ClassName, Helper, Mutf8};

use super::program::{Method, Program};
use super::text::Text;
use super::{LinkError, offset};
use crate::elf::Symbol;

/// The symbols of the methods in `order` and then of the thunks, and the table with their names.
pub(super) fn spell(
    program: &Program,
    order: &[usize],
    text: &Text,
) -> Result<(Vec<u8>, Vec<Symbol>), LinkError> {
    let mut speller = Speller { program, table: vec![0], last_class: None };
    let symbols = order.iter().map(|&index| {
        let method = &program.methods[index];
        let name = offset(speller.method(method))?;
        let body = program.body(method);
        Ok(Symbol { name, address: body.address, size: body.code_size })
    });
    let mut symbols = symbols.collect::<Result<_, _>>()?;
    speller.thunks(text, &mut symbols)?;
    Ok((speller.table, symbols))
}

/// Its methods return where a name starts.
struct Speller<'a> {
    program: &'a Program,
    table: Vec<u8>,
    /// And where the table has it, with its dot.
    last_class: Option<(u32, Range<usize>)>,
}

impl Speller<'_> {
    /// `java.lang.String.length()I`, which is how a `MethodRef` displays.
    fn method(&mut self, method: &Method) -> usize {
        let class = ClassName(Mutf8(self.program.strings.get(method.class)));
        let start = self.table.len();
        match self.last_class.clone().filter(|(last, _)| *last == method.class) {
            Some((_, shown)) => self.table.extend_from_within(shown),
            None => _ = self.show(format_args!("{}.", class.dotted())),
        }
        self.last_class = Some((method.class, start..self.table.len()));
        for part in [method.name, method.ty] {
            match self.program.strings.get(part) {
                text if Mutf8(text).is_plain() => self.table.extend_from_slice(text),
                text => _ = self.show(Mutf8(text)),
            }
        }
        self.table.push(0);
        start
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
        let start = self.table.len();
        write!(self.table, "{text}").expect("a vector takes any write");
        start
    }
}
