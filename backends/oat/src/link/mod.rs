//! `Link`: gives blobs their numbers and addresses. Everything is numbered in order of first use
//! or by sorting, so the result depends only on the arguments.

mod alone;
mod index;
mod program;
mod strings;
mod symbols;
mod text;

pub use alone::Placed;
use oatmill_model::{ClassName, Isa};

use self::program::Intake;
use crate::elf::Symbol;
use crate::{Blob, Header};

/// Enough for any instruction set. A method gets only what its own code asks for: wider alignment
/// buys less speed than the padding costs in size.
const THUNK_ALIGNMENT: u32 = 4;

/// Why blobs do not make a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// Two blobs are of the same method.
    #[error("{0} was compiled twice")]
    Duplicate(String),
    /// A blob is for another instruction set.
    #[error("{0} was compiled for {1}, which is not the target")]
    WrongIsa(String, Isa),
    /// A relocation cannot express its target.
    #[error(
        "{0} cannot reach an address that it refers to; a call on aarch64 spans at most 128 MiB, \
         so compile the class path in parts"
    )]
    OutOfRange(String),
    /// The code, the slots, the tables or the names pass the limit.
    #[error("a section of the output would pass 1 GiB; compile the class path in parts")]
    TooLarge,
}

/// The sections of a file, ready to be [written](Self::write).
#[derive(Debug)]
pub struct Linked {
    pub(crate) isa: Isa,
    pub(crate) text: Vec<u8>,
    pub(crate) slots_address: u32,
    pub(crate) slots_size: u32,
    pub(crate) index: Vec<u8>,
    pub(crate) tables: Vec<u8>,
    pub(crate) constants: Vec<u8>,
    pub(crate) strings: Vec<u8>,
    pub(crate) symbols: Vec<Symbol>,
}

impl Linked {
    /// The bytes of code, literal data and thunks, with shared code counted once.
    pub fn code_size(&self) -> usize {
        self.text.len()
    }
}

/// Those among which a [`Linker`] may share its work.
pub trait Threads {
    /// What `work` makes of each item, in their order.
    fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R>;
}

/// Only the thread that calls.
pub struct OwnThread;

impl Threads for OwnThread {
    fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        items.into_iter().map(work).collect()
    }
}

/// Makes a file from blobs as they come, so that none need be kept. Their code is laid out in that
/// order.
pub struct Linker {
    isa: Isa,
    /// Or what first went wrong.
    intake: Result<Intake, LinkError>,
    /// Of each class, its name, its digest and its conditions.
    certificates: Vec<[Box<[u8]>; 3]>,
}

impl Linker {
    /// One that has no blob yet.
    pub fn new(isa: Isa) -> Self {
        Self { isa, intake: Ok(Intake::new(isa)), certificates: Vec::new() }
    }

    /// Takes in a blob. Any error waits for [`Self::finish`].
    pub fn add(&mut self, blob: &Blob) {
        if let Ok(Err(error)) = self.intake.as_mut().map(|intake| intake.add(blob)) {
            self.intake = Err(error);
        }
    }

    /// Records which bytes a class of portable code was compiled from, and on what conditions it is valid.
    pub fn certify(&mut self, class: ClassName<'_>, digest: u128, conditions: &[u8]) {
        self.certificates.push([class.bytes(), &digest.to_le_bytes(), conditions].map(Box::from));
    }

    /// Does what needs every blob.
    pub fn finish(self, header: &Header, threads: &impl Threads) -> Result<Linked, LinkError> {
        let (isa, mut program) = (self.isa, self.intake?.finish()?);
        let mut header_strings = Vec::new();
        header.encode(|text| *header_strings.push_mut(program.strings.intern(text)));
        let certificates = self.certificates.iter().map(|strings| {
            let [class, digest, conditions] =
                strings.each_ref().map(|it| program.strings.intern(it));
            header_strings.extend([digest, conditions]);
            (class, [digest, conditions])
        });
        let certificates = certificates.collect();
        let text = text::lay_out(isa, &mut program)?;
        let order = index::sort_methods(&program);
        let (mut string_table, symbols) = symbols::spell(&program, &order, &text)?;
        let strings = strings::store(&mut program, &header_strings, &mut string_table, threads)?;
        let header = header.encode(|text| strings.numbers[program.strings.intern(text) as usize]);
        Ok(Linked {
            isa,
            index: index::pack(header, &program, &certificates, &order, &text, &strings)?,
            text: text.bytes,
            slots_address: text.slots_address,
            slots_size: text.slots_size,
            tables: program.tables.into_items(),
            constants: strings.deflated,
            strings: string_table,
            symbols,
        })
    }
}

/// Links blobs that are all at hand.
pub fn link<'a>(
    isa: Isa,
    header: &Header,
    blobs: impl IntoIterator<Item = &'a Blob>,
) -> Result<Linked, LinkError> {
    let mut linker = Linker::new(isa);
    blobs.into_iter().for_each(|blob| linker.add(blob));
    linker.finish(header, &OwnThread)
}

/// An offset in a section. The limit keeps every address within 32 signed bits of every other.
pub(crate) fn offset(bytes: usize) -> Result<u32, LinkError> {
    if bytes <= 1 << 30 { Ok(bytes as u32) } else { Err(LinkError::TooLarge) }
}

/// The place of each index in `order`, a permutation.
fn places(order: &[usize]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&index, place)| places[index] = place);
    places
}
