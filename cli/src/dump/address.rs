//! What lies at an address.

use std::fmt::{self, Display};

use oatmill_oat::{Method, OatFile, ReadError, name_at};
use serde::Serialize;

use super::header::show_path;
use super::method::InstructionView;
use crate::failure::Failure;

#[derive(Serialize)]
pub(super) struct AddressView {
    address: u32,
    /// That of a method, a thunk or a slot.
    name: String,
    offset: u32,
    /// The other methods that have the same code.
    shared_with: Vec<String>,
    /// The one that holds the address, after the one before it, since a stack has return addresses.
    instructions: Vec<InstructionView>,
}

impl AddressView {
    pub(super) fn new(file: &OatFile, address: u32) -> Result<Self, Failure> {
        let (name, offset) = name_at(file, address)?.ok_or_else(|| {
            Failure::job(format_args!(
                "{}: no code or slot is at {address:#x}",
                show_path(file.path())
            ))
        })?;
        let (shared_with, instructions) = match file.method_at(address) {
            Some(method) => (sharers(method)?, instructions_to(method, offset)?),
            None => Default::default(),
        };
        Ok(Self { address, name, offset, shared_with, instructions })
    }
}

fn sharers(method: Method<'_>) -> Result<Vec<String>, ReadError> {
    let others = method.file().methods().filter(|other| other.index() != method.index());
    let sharers = others.filter(|other| other.address() == method.address());
    sharers.map(|other| Ok(other.reference()?.to_string())).collect()
}

fn instructions_to(method: Method<'_>, offset: u32) -> Result<Vec<InstructionView>, ReadError> {
    let mut instructions = InstructionView::all(method)?;
    instructions.retain(|instruction| instruction.offset <= offset);
    Ok(instructions.split_off(instructions.len().saturating_sub(2)))
}

impl Display for AddressView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:#x} is {} + {:#x}", self.address, self.name, self.offset)?;
        self.instructions.iter().try_for_each(|instruction| write!(f, "{instruction}"))?;
        self.shared_with.iter().try_for_each(|other| writeln!(f, "shared with {other}"))
    }
}
