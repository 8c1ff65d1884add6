//! Accounts for every bit of a file.

use std::collections::hash_map::Entry;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{OatFile, ReadError};
use crate::packing::{Directory, Schema};
use crate::schema::FileSchema;
use crate::{MethodTables, Size};

/// The tables of the index that count with something else.
const METHOD_HEADERS: [FileSchema; 3] =
    [FileSchema::Methods, FileSchema::Bodies, FileSchema::Details];

/// The parts of `.text`.
struct Text {
    code: Size,
    data: Size,
    padding: Size,
}

impl OatFile {
    /// The whole file as a tree, in which each node is exactly the sum of its children.
    pub fn sizes(&self) -> Result<Size, ReadError> {
        let layout = &self.layout;
        let Text { code, data, padding } = self.text_sizes()?;
        let constants = Size::of_bytes("Strings", layout.constants.len());
        let (method_headers, index) = self.index_sizes()?;
        let symbol_names = Size::of_bytes("Names", self.symbol_name_bytes());
        let strings = Size::rest("Strings", 8 * layout.strings.len() as u64, [&symbol_names]);
        let mut kinds = vec![
            code,
            Size::sum("Literals", [data, constants]),
            method_headers,
            self.table_sizes()?,
            index,
            Size::sum("Symbols", [Size::of_bytes("Entries", layout.symbols.len()), symbol_names]),
            self.require("symbol names", strings)?,
            padding,
        ];
        let container = Size::rest("Container", 8 * self.map.len() as u64, &kinds);
        kinds.push(self.require("sections", container)?);
        let mut file = Size::sum("File", kinds);
        file.tidy();
        Ok(file)
    }

    fn text_sizes(&self) -> Result<Text, ReadError> {
        let [mut code, mut data] = ["Methods", "Arrays"].map(|name| Size::of_bits(name, 0));
        let mut seen = FxHashSet::with_capacity_and_hasher(self.methods().len(), FxBuildHasher);
        for method in self.methods() {
            let is_first = seen.insert(method.address());
            for (size, bytes) in [(&mut code, method.code()?), (&mut data, method.literals()?)] {
                *(if is_first { &mut size.bits } else { &mut size.saved_bits }) +=
                    8 * bytes.len() as u64;
            }
        }
        let thunks = self.symbols().skip(self.methods().len()).map(|symbol| symbol.size as usize);
        let code = Size::sum("Code", [code, Size::of_bytes("Thunks", thunks.sum())]);
        let padding = Size::rest("Padding", 8 * self.layout.text.len() as u64, [&code, &data]);
        Ok(Text { code, data, padding: self.require("code range", padding)? })
    }

    fn table_sizes(&self) -> Result<Size, ReadError> {
        let section = self.layout.tables.len();
        let (mut tables, mut seen) = (MethodTables::no_sizes(), FxHashMap::default());
        let (mut stored, mut saved) = (0, 0);
        for method in self.methods() {
            match seen.entry(method.tables_offset()) {
                Entry::Occupied(size) => saved += *size.get() as u64,
                Entry::Vacant(size) => {
                    stored += *size.insert(method.tables()?.add_sizes(&mut tables))
                }
            }
            self.require("method tables", (stored <= section).then_some(()))?;
        }
        let tables = self.require("method tables", with_headers(tables, section))?;
        Ok(Size { saved_bits: 8 * saved, ..Size::sum("MethodTables", tables) })
    }

    /// The method headers, and the rest of the index.
    fn index_sizes(&self) -> Result<(Size, Size), ReadError> {
        let (bytes, mut tables) =
            (self.section(&self.layout.index), Directory::<FileSchema>::no_sizes());
        self.index.add_sizes(bytes, &mut tables);
        let names = METHOD_HEADERS.map(|table| FileSchema::TABLES[table as usize].0);
        let tables = self.require("index", with_headers(tables, bytes.len()))?;
        let (headers, rest): (Vec<_>, _) =
            tables.into_iter().partition(|table| names.contains(&table.name));
        Ok((Size::sum("MethodHeaders", headers), Size::sum("Index", rest)))
    }

    /// The bytes of `.strtab` that are part of some symbol's name.
    fn symbol_name_bytes(&self) -> usize {
        let mut starts = Vec::from_iter(self.symbols().map(|symbol| symbol.name as usize));
        starts.sort_unstable();
        let (strings, mut end, mut count) = (self.section(&self.layout.strings), 0, 0);
        for start in starts {
            if (end..strings.len()).contains(&start) {
                let name = strings[start..].split_inclusive(|&byte| byte == 0).next();
                end = start + name.unwrap_or_default().len();
                count += end - start;
            }
        }
        count
    }
}

/// Adds what the columns leave of each table, and what the tables leave of their bytes.
fn with_headers(mut tables: Vec<Size>, bytes: usize) -> Option<Vec<Size>> {
    for table in &mut tables {
        table.children.push(Size::rest("(header)", table.bits, &table.children)?);
    }
    tables.push(Size::rest("(framing)", 8 * bytes as u64, &tables)?);
    Some(tables)
}
