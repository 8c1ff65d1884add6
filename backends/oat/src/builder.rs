//! Packages the output of a back end as a [`Blob`].

use std::iter::once;

use oatmill_model::{Isa, MethodRef, Slot};

use crate::blob::{Part, TargetKind};
use crate::interner::{Interner, hash};
use crate::packing::GroupWriter;
use crate::schema::{
    BlobCalleeRow, BlobInlineeRow, BlobLineRow, BlobMethodRow, BlobSchema, BlobStringRow, ExitRow,
    FileSchema, FrameRow, InlinedRow, MethodSchema, RelocationRow, RootWordRow, SiteRootsRow,
    SiteRow, SlotRow,
};
use crate::source::{Positions, fingerprint};
use crate::{Blob, Frame, Home, InlinedCall, Relocation, RelocationTarget, Resumption, Site, Tier};

/// The largest alignment that code or literal data may ask for.
pub const MAX_ALIGNMENT: u32 = 256;

/// Makes blobs one after another in the same scratch memory; a worker keeps one.
///
/// A method takes [`start`](Self::start), any [`literal`](Self::literal) and
/// [`relocations`](Self::relocations), at most one [`pc_table`](Self::pc_table) with at most one
/// [`lines`](Self::lines) and one [`gc_map`](Self::gc_map) after it, then any
/// [`resumptions`](Self::resumptions), and [`finish`](Self::finish). A step panics if its arguments
/// break its rules, which is a fault of the back end. The next `start` recovers.
#[derive(Debug)]
pub struct BlobBuilder {
    isa: Isa,
    body: Vec<u8>,
    code_size: u32,
    alignment: u32,
    site_count: usize,
    is_resumable: bool,
    tables: GroupWriter<MethodSchema>,
    masks: Interner<RootWordRow>,
    mask: Vec<RootWordRow>,
    site_roots: Vec<SiteRootsRow>,
    positions: Positions,
    inlined: Vec<InlinedRow>,
    callees: Vec<BlobCalleeRow>,
    lines: Vec<BlobLineRow>,
    inlinees: Vec<u32>,
    relocations: Vec<RelocationRow>,
    slots: Vec<SlotRow>,
    strings: Interner<u8>,
    packed_symbols: GroupWriter<BlobSchema>,
    packed_slots: GroupWriter<FileSchema>,
}

impl BlobBuilder {
    /// A builder of blobs for this instruction set.
    pub fn new(isa: Isa) -> Self {
        Self {
            isa,
            body: Vec::new(),
            code_size: 0,
            alignment: 1,
            site_count: 0,
            is_resumable: false,
            tables: GroupWriter::new(),
            masks: Interner::default(),
            mask: Vec::new(),
            site_roots: Vec::new(),
            positions: Positions::default(),
            inlined: Vec::new(),
            callees: Vec::new(),
            lines: Vec::new(),
            inlinees: Vec::new(),
            relocations: Vec::new(),
            slots: Vec::new(),
            strings: Interner::default(),
            packed_symbols: GroupWriter::new(),
            packed_slots: GroupWriter::new(),
        }
    }

    /// Begins a method. The code is not empty, and `alignment` is a power of two.
    pub fn start(&mut self, code: &[u8], alignment: u32, frame: Frame) {
        assert!(!code.is_empty(), "a method has no code");
        self.body.clear();
        self.inlined.clear();
        self.callees.clear();
        self.lines.clear();
        self.inlinees.clear();
        self.relocations.clear();
        self.slots.clear();
        self.strings.clear();
        self.tables.restart();
        (self.alignment, self.site_count) = (self.isa.instruction_alignment(), 0);
        self.is_resumable = false;

        self.literal(code, alignment);
        self.code_size = offset(self.body.len());
        self.tables.table(once(FrameRow { size: frame.size, roots_offset: frame.roots_offset }));
    }

    /// Appends data after the code, and returns its offset for a [`RelocationTarget::Literal`].
    pub fn literal(&mut self, data: &[u8], alignment: u32) -> u32 {
        assert!(alignment.is_power_of_two() && alignment <= MAX_ALIGNMENT, "alignment {alignment}");
        self.alignment = self.alignment.max(alignment);
        // s390x can address only halfwords.
        let alignment = alignment.max(self.isa.instruction_alignment());
        let start = self.body.len().next_multiple_of(alignment as usize);
        self.body.resize(start, 0);
        self.body.extend_from_slice(data);
        offset(start)
    }

    /// Adds relocations, which lie within the code.
    pub fn relocations<'a>(&mut self, relocations: impl IntoIterator<Item = Relocation<'a>>) {
        for Relocation { offset, form, target } in relocations {
            assert!(
                offset + form.size() <= self.code_size,
                "{form:?} at {offset} is past the code"
            );
            let (target, operand) = match target {
                RelocationTarget::Slot(slot) => (TargetKind::Slot, self.slot(slot)),
                RelocationTarget::Thunk(slot @ (Slot::Method { .. } | Slot::Dynamic { .. })) => {
                    (TargetKind::Thunk, self.slot(slot))
                }
                RelocationTarget::Method(slot @ Slot::Method { .. }) => {
                    (TargetKind::Method, self.slot(slot))
                }
                RelocationTarget::Thunk(slot) | RelocationTarget::Method(slot) => {
                    panic!("{slot:?} cannot be called")
                }
                RelocationTarget::Helper(helper) => (TargetKind::Helper, helper as u32),
                RelocationTarget::Literal(offset) => (TargetKind::Literal, offset),
            };
            let (form, target) = (form as u32, target as u32);
            self.relocations.push(RelocationRow { offset, form, target, operand });
        }
    }

    fn slot(&mut self, slot: Slot<'_>) -> u32 {
        self.slots.push(SlotRow::encode(slot, |text| self.strings.intern(text)));
        self.slots.len() as u32 - 1
    }

    /// Packs the sites, which strictly ascend by native pc and then by kind, and those of the
    /// inlined calls that they lie in or under. The calls strictly ascend by start.
    pub fn pc_table(&mut self, sites: &[Site], inlined: &[InlinedCall<'_>]) {
        let key = |site: &Site| (site.native_pc, site.kind);
        assert!(sites.is_sorted_by(|a, b| key(a) < key(b)), "sites are out of order");
        let (unit, code_size) = (self.isa.instruction_alignment(), self.code_size);
        let pack = |pc: u32| {
            assert!(pc & (unit - 1) == 0 && pc <= code_size, "no instruction is at {pc}");
            pc >> unit.trailing_zeros()
        };
        self.site_count = sites.len();
        self.inlinees.extend(inlined.iter().map(|call| fingerprint(call.method)));
        self.inlinees.sort_unstable();
        self.inlinees.dedup();
        self.positions.compact(sites, inlined);
        for (row, callee) in self.positions.calls(inlined) {
            let [class, name, ty] = intern_name(&mut self.strings, callee);
            self.inlined.push(row);
            self.callees.push(BlobCalleeRow { class, name, ty });
        }
        self.tables.table(sites.iter().map(|site| SiteRow {
            native_pc: pack(site.native_pc),
            kind: site.kind as u32,
            bytecode_pc: self.positions.renumber(site.bytecode_pc),
            handler: site.handler.map_or(0, |pc| pack(pc) + 1),
        }));
    }

    /// Records the source line, if `line_at` knows it, of each offset in the method's own bytecode
    /// that the pc table leads to.
    pub fn lines(&mut self, mut line_at: impl FnMut(u32) -> Option<u32>) {
        let lines = self.positions.own_offsets().iter().map(|&offset| BlobLineRow {
            line: line_at(offset).map_or(0, |line| line.wrapping_add(1)),
        });
        self.lines.extend(lines);
        if self.lines.iter().all(|row| row.line == 0) {
            self.lines.clear();
        }
    }

    /// Packs the ascending indexes of the live roots, given for each site of the pc table in turn.
    pub fn gc_map<'a>(&mut self, roots_by_site: impl IntoIterator<Item = &'a [u32]>) {
        self.masks.clear();
        self.site_roots.clear();
        for roots in roots_by_site {
            let first_word = if roots.is_empty() { 0 } else { self.intern_mask(roots) + 1 };
            self.site_roots.push(SiteRootsRow { first_word });
        }
        assert_eq!(self.site_roots.len(), self.site_count, "sets of roots, and sites");
        if !self.masks.items().is_empty() {
            self.tables.table(self.site_roots.iter().copied());
            self.tables.table(self.masks.items().iter().copied());
        }
    }

    fn intern_mask(&mut self, roots: &[u32]) -> u32 {
        assert!(roots.is_sorted(), "roots are out of order");
        let position = |root: &u32| root / u32::BITS;
        let last = roots.last().map(position);
        self.mask.clear();
        self.mask.extend(roots.chunk_by(|a, b| position(a) == position(b)).map(|word| {
            RootWordRow {
                bits: word.iter().fold(0, |bits, root| bits | 1 << (root % u32::BITS)),
                position: position(&word[0]),
                continues: u32::from(word.first().map(position) != last),
            }
        }));
        let id = self.masks.intern(&self.mask);
        offset(self.masks.range(id).start)
    }

    /// Packs what lets the interpreter take over at each site. The method has nothing inlined.
    pub fn resumptions(
        &mut self,
        sites: impl Iterator<Item = Resumption> + Clone,
        homes: &[(u32, Home)],
        exit: u32,
    ) {
        assert!(self.inlined.is_empty(), "inlined code cannot be resumed");
        self.is_resumable = true;
        self.tables.table(once(ExitRow { native_pc: exit / self.isa.instruction_alignment() }));
        self.tables.table(sites.map(Resumption::row));
        self.tables.table(homes.iter().map(|&(register, home)| home.row(register)));
    }

    /// Names the method and makes its blob.
    pub fn finish(&mut self, method: MethodRef<'_>, tier: Tier, bytecode_size: u32) -> Blob {
        if !self.is_resumable {
            self.tables.table(self.inlined.iter().copied());
        }
        let [class, name, ty] = intern_name(&mut self.strings, method);
        let strings = self.strings.iter();
        self.packed_symbols.restart();
        self.packed_symbols.table(self.relocations.iter().copied());
        self.packed_symbols.table(once(BlobMethodRow { class, name, ty, bytecode_size }));
        self.packed_symbols
            .table(strings.map(|(text, hash)| BlobStringRow { length: offset(text.len()), hash }));
        self.packed_symbols.table(self.callees.iter().copied());
        self.packed_symbols.table(self.lines.iter().copied());
        self.packed_symbols
            .table(self.inlinees.iter().map(|&fingerprint| BlobInlineeRow { fingerprint }));
        self.packed_slots.restart();
        self.packed_slots.table(self.slots.iter().copied());

        let parts: [&[u8]; Part::COUNT] = [
            &self.body,
            self.tables.finish(),
            self.packed_symbols.finish(),
            self.packed_slots.finish(),
            self.strings.items(),
        ];
        let mut end = 0;
        Blob {
            bytes: parts.concat().into(),
            part_ends: parts.map(|part| {
                end += part.len();
                offset(end)
            }),
            code_size: self.code_size,
            tables_hash: hash(parts[Part::Tables as usize]),
            shareable_hash: (self.site_count == 0 && !self.is_resumable).then(|| hash(&self.body)),
            alignment: self.alignment as u16,
            isa: self.isa,
            tier,
            is_shadowed: false,
            is_unproven: false,
        }
    }
}

fn intern_name(strings: &mut Interner<u8>, method: MethodRef<'_>) -> [u32; 3] {
    [method.class.0, method.name, method.ty.text()].map(|text| strings.intern(text.0))
}

fn offset(length: usize) -> u32 {
    length.try_into().expect("a method is smaller than 4 GiB")
}
