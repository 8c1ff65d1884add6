//! What the runtime needs to know of a method's frames, read in place.

use oatmill_model::Isa;

use crate::packing::{Directory, Schema, Table, partition_point};
use crate::schema::{
    CalleeRow, CalleeSchema, ExitRow, FrameRow, InlinedRow, MethodSchema, RootWordRow,
    SiteRootsRow, SiteRow,
};
use crate::{Resumptions, Size};

/// A point at which the runtime may find a frame stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The offset of the return address, or of the instruction that faults.
    pub native_pc: u32,
    /// Why the frame is stopped there.
    pub kind: SiteKind,
    /// The position of the bytecode instruction, which [`MethodTables::locations`] makes sense of.
    /// Outside inlined code it is the instruction's offset.
    pub bytecode_pc: u32,
    /// The offset at which to resume if the call throws.
    pub handler: Option<u32>,
}

/// Why a frame is stopped at a [`Site`]. A fault and a return address may share an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteKind {
    /// It made a call.
    Call,
    /// It faulted on a null reference. Such a site has no handler and no roots.
    NullFault,
    /// It trapped on a zero divisor. Such a site has no handler and no roots.
    ZeroFault,
}

impl SiteKind {
    /// Every kind, in the order of its discriminant.
    pub const ALL: [Self; 3] = [Self::Call, Self::NullFault, Self::ZeroFault];

    /// The spelling in dumps.
    pub fn name(self) -> &'static str {
        ["call", "null_fault", "zero_fault"][self as usize]
    }
}

/// One of the Java frames that a site stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// The index for [`OatFile::inlined_method`](crate::OatFile::inlined_method), or `None` in the
    /// compiled method itself.
    pub inlined: Option<u32>,
    /// The offset of the bytecode instruction: in bytes for a class file, in code units for DEX.
    pub offset: u32,
}

/// The shape of a method's stack frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Bytes from the stack pointer, once the prologue has run, up to the frame pointer.
    pub size: u32,
    /// Bytes from that stack pointer to root 0. Root `n` lies `4 * n` bytes further up.
    pub roots_offset: u32,
}

/// A method's frame, pc table and GC map.
#[derive(Clone, Copy, Debug)]
pub struct MethodTables<'a> {
    bytes: &'a [u8],
    directory: Directory<MethodSchema>,
    pc_unit: u32,
}

impl<'a> MethodTables<'a> {
    /// Reads the tables at the start of `bytes`, unless they are cut short.
    pub(crate) fn parse(isa: Isa, bytes: &'a [u8]) -> Option<Self> {
        let directory = Directory::parse(bytes)?;
        Some(Self { bytes, directory, pc_unit: isa.instruction_alignment() })
    }

    /// The shape of the frame.
    pub fn frame(&self) -> Frame {
        let row = self.directory.table::<FrameRow>(self.bytes).get(0).unwrap_or_default();
        Frame { size: row.size, roots_offset: row.roots_offset }
    }

    /// The site of this kind at this offset, and its roots.
    pub fn find(&self, native_pc: u32, kind: SiteKind) -> Option<(Site, Roots<'a>)> {
        let key = (native_pc / self.pc_unit, kind as u32);
        let (index, row) = self.site_rows().seek(|row| (row.native_pc, row.kind) < key)?;
        self.site(index, row).filter(|(site, _)| (site.native_pc, site.kind) == (native_pc, kind))
    }

    /// Every site with its roots, in order of offset and then of kind.
    pub fn sites(&self) -> impl Iterator<Item = (Site, Roots<'a>)> + use<'a> {
        let tables = *self;
        self.site_rows().rows().zip(0..).filter_map(move |(row, index)| tables.site(index, row))
    }

    /// What the interpreter needs to take over its frames, if it is baseline code that rests on
    /// classes of the class path.
    pub fn resumptions(&self) -> Option<Resumptions<'a>> {
        let Self { bytes, directory, pc_unit } = *self;
        let exit = directory.table::<ExitRow>(bytes).get(0)?.native_pc.wrapping_mul(pc_unit);
        Some(Resumptions { exit, sites: directory.table(bytes), homes: directory.table(bytes) })
    }

    /// The Java frames at one of the sites: any inlined ones, innermost first, and then the
    /// method's own. Only a file's tables name the inlined methods.
    pub fn locations(&self, site: Site) -> Locations<'a> {
        Locations { chain: self.chain(site), callees: self.callees() }
    }

    pub(crate) fn chain(&self, site: Site) -> Chain<'a> {
        let calls = self.inlined_rows();
        Chain { calls, callers: calls.len(), position: Some(site.bytecode_pc) }
    }

    /// The bits that each table and each of its columns takes.
    pub fn sizes(&self) -> Vec<Size> {
        let mut sizes = Self::no_sizes();
        self.add_sizes(&mut sizes);
        sizes
    }

    pub(crate) fn no_sizes() -> Vec<Size> {
        [Directory::<MethodSchema>::no_sizes(), Directory::<CalleeSchema>::no_sizes()].concat()
    }

    /// Adds to what [`Self::no_sizes`] gave. Returns the bytes that the tables take, padding included.
    pub(crate) fn add_sizes(&self, sizes: &mut [Size]) -> usize {
        let (own, after) = sizes.split_at_mut(MethodSchema::TABLES.len());
        self.directory.add_sizes(self.bytes, own);
        let callees = Directory::<CalleeSchema>::parse(self.callees());
        let callees = callees.filter(|_| self.inlined_rows().len() > 0);
        callees.inspect(|callees| callees.add_sizes(self.callees(), after));
        self.directory.size() + callees.map_or(0, |callees| callees.size())
    }

    /// The distinct offsets in the method's own bytecode that its sites lead to, in ascending order.
    pub(crate) fn own_offsets(&self) -> Vec<u32> {
        let calls = self.inlined_rows();
        let sites = self.site_rows().rows().map(|site| site.bytecode_pc);
        let end = calls.get(0).map(|first| first.start);
        let positions = sites.chain(calls.rows().map(|row| row.call));
        let mut offsets = Vec::from_iter(positions.filter(|&at| end.is_none_or(|end| at < end)));
        offsets.sort_unstable();
        offsets.dedup();
        offsets
    }

    fn callees(&self) -> &'a [u8] {
        &self.bytes[self.directory.size()..]
    }

    fn inlined_rows(&self) -> Table<'a, InlinedRow> {
        self.directory.table(self.bytes)
    }

    fn site_rows(&self) -> Table<'a, SiteRow> {
        self.directory.table(self.bytes)
    }

    fn site(&self, index: u32, row: SiteRow) -> Option<(Site, Roots<'a>)> {
        let site = Site {
            native_pc: row.native_pc.wrapping_mul(self.pc_unit),
            kind: *SiteKind::ALL.get(row.kind as usize)?,
            bytecode_pc: row.bytecode_pc,
            handler: row.handler.checked_sub(1).map(|pc| pc.wrapping_mul(self.pc_unit)),
        };
        let mask = self.directory.table::<SiteRootsRow>(self.bytes).get(index).unwrap_or_default();
        let words = self.directory.table(self.bytes);
        Some((site, Roots { words, next: mask.first_word.checked_sub(1), base: 0, bits: 0 }))
    }
}

/// The Java frames at a site, innermost first.
#[derive(Clone, Debug)]
pub struct Locations<'a> {
    chain: Chain<'a>,
    /// Not parsed until an inlined frame is asked for.
    callees: &'a [u8],
}

impl Iterator for Locations<'_> {
    type Item = Location;

    fn next(&mut self) -> Option<Location> {
        let location = self.chain.next()?;
        let Some(call) = location.inlined else { return Some(location) };
        let callees = Directory::<CalleeSchema>::parse(self.callees)?;
        let callee = callees.table::<CalleeRow>(self.callees).get(call)?;
        Some(Location { inlined: Some(callee.method), ..location })
    }
}

/// Like [`Locations`], but an inlined frame has the index of its call among the method's own.
#[derive(Clone, Debug)]
pub(crate) struct Chain<'a> {
    calls: Table<'a, InlinedRow>,
    /// How many of them can still be on the chain.
    callers: u32,
    position: Option<u32>,
}

impl Iterator for Chain<'_> {
    type Item = Location;

    fn next(&mut self) -> Option<Location> {
        let position = self.position.take()?;
        let is_started = |index| self.calls.get(index).is_some_and(|row| row.start <= position);
        let Some(index) = partition_point(0..self.callers, is_started).checked_sub(1) else {
            return Some(Location { inlined: None, offset: position });
        };
        let call = self.calls.get(index)?;
        // A caller comes before its callee, so even a damaged chain ends.
        self.callers = index;
        self.position = Some(call.call);
        Some(Location { inlined: Some(index), offset: position.checked_sub(call.start)? })
    }
}

/// The indexes of the roots that are live at a site, in ascending order.
#[derive(Clone, Debug)]
pub struct Roots<'a> {
    words: Table<'a, RootWordRow>,
    next: Option<u32>,
    base: u32,
    bits: u32,
}

impl Iterator for Roots<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        while self.bits == 0 {
            let index = self.next?;
            let word = self.words.get(index)?;
            self.next = (word.continues != 0).then_some(index + 1);
            (self.base, self.bits) = (word.position.wrapping_mul(u32::BITS), word.bits);
        }
        let lowest = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(self.base + lowest)
    }
}
