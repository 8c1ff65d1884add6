//! Gives a file's symbols their full names.

use super::{OatFile, Problem, ReadError};
use crate::elf::{Symbol, index_section};
use crate::{Linked, link};

impl OatFile {
    /// The same file with every method's symbol named in full.
    pub fn symbolize(&self) -> Result<Linked, ReadError> {
        if self.version() == 1 {
            return Err(self.error(Problem::Symbolized));
        }
        // The copy gets a new checksum, which must not vouch for damage.
        self.verify()?;
        let layout = &self.layout;
        let mut strings = self.section(&layout.strings).to_vec();
        let mut symbols: Vec<Symbol> = self.symbols().collect();
        for (symbol, method) in symbols.iter_mut().zip(self.methods()) {
            let name = format!("{}\0", method.reference()?).into_bytes();
            if !strings.get(symbol.name as usize..).is_some_and(|own| own.starts_with(&name)) {
                symbol.name = self.require("size of names", link::offset(strings.len()).ok())?;
                strings.extend(name);
            }
        }
        Ok(Linked {
            isa: self.isa(),
            text: self.section(&layout.text).into(),
            slots_address: layout.slot_addresses.start,
            slots_size: layout.slot_addresses.end - layout.slot_addresses.start,
            index: index_section(self.section(&layout.index)),
            tables: self.section(&layout.tables).into(),
            constants: self.section(&layout.constants).into(),
            strings,
            symbols,
        })
    }
}
