//! Puts a tier's output together as the parts of a blob.

use oatmill_ir::{Arena, ArenaVec, ArrayData, Function};
use oatmill_model::Isa;
use oatmill_oat::{
    BlobBuilder, Frame, Home, InlinedCall, Relocation, RelocationTarget, Resumption, Site, SiteKind,
};

use crate::entry_check;
use crate::stages::{self, CLEANUP, GC_MAP, LAUNCHPADS, LITERAL_DATA, PC_MAPPING_TABLE};

/// What comes before a method's body: any entry check, and any prologue that was made after the body.
pub(crate) struct Preamble<'a> {
    bytes: ArenaVec<'a, u8>,
    /// Where the entry check's stub returns to, if there is one.
    check_end: Option<u32>,
    frame: Frame,
}

impl<'a> Preamble<'a> {
    /// Its size is a multiple of `alignment`. The prologue may lie at any address.
    pub(crate) fn new(
        arena: &'a Arena,
        isa: Isa,
        frame: Frame,
        calls_java: bool,
        prologue: &[u8],
        alignment: u32,
    ) -> Self {
        let _stage = stages::enter(&LAUNCHPADS);
        let is_checked = calls_java || entry_check::exceeds_slack(frame.size);
        let mut bytes = ArenaVec::with_capacity_in(entry_check::MAX_SIZE + prologue.len(), arena);
        if is_checked {
            entry_check::encode(&mut bytes, isa, frame.size);
        }
        let length = bytes.len() + prologue.len();
        let padding = length.next_multiple_of(alignment as usize) - length;
        if padding != 0 {
            bytes.splice(..0, entry_check::nop(isa).iter().copied().cycle().take(padding));
        }
        let check_end = is_checked.then_some(bytes.len() as u32);
        bytes.extend_from_slice_copy(prologue);
        Self { bytes, check_end, frame }
    }

    pub(crate) fn size(&self) -> u32 {
        self.bytes.len() as u32
    }
}

/// A method's machine code.
pub(crate) struct Code<'c, 'a> {
    pub(crate) preamble: Preamble<'a>,
    /// A tier's offsets count from its start.
    pub(crate) body: &'c [u8],
    pub(crate) alignment: u32,
}

/// A blob that is being made. It takes its tables, and then its relocations.
pub(crate) struct Package<'p, 'a> {
    function: &'p Function<'a>,
    builder: &'p mut BlobBuilder,
    check_end: Option<u32>,
    pub(crate) body_start: u32,
    literal_offsets: ArenaVec<'a, u32>,
}

impl<'p, 'a> Package<'p, 'a> {
    pub(crate) fn new(
        function: &'p Function<'a>,
        isa: Isa,
        Code { preamble, body, alignment }: Code<'_, 'a>,
        literals: &[ArrayData<'_>],
        builder: &'p mut BlobBuilder,
    ) -> Self {
        let (arena, body_start) = (function.arena, preamble.size());
        let Preamble { mut bytes, check_end, frame } = preamble;
        let stage = stages::enter(&CLEANUP);
        bytes.extend_from_slice_copy(body);
        builder.start(&bytes, alignment, frame);
        drop(stage);

        let mut literal_offsets = ArenaVec::new_in(arena);
        for ArrayData { element, bytes } in literals {
            let _stage = stages::enter(&LITERAL_DATA);
            LITERAL_DATA.add_work(bytes.len() as u64);
            let bytes = arena.alloc_slice_copy(bytes);
            if isa.is_big_endian() {
                bytes.chunks_mut(element.size() as usize).for_each(<[u8]>::reverse);
            }
            literal_offsets.push(builder.literal(bytes, element.size()));
        }
        Self { function, builder, check_end, body_start, literal_offsets }
    }

    /// The sites ascend by offset and then by kind.
    pub(crate) fn add_pc_table(&mut self, sites: impl ExactSizeIterator<Item = Site>) {
        let _stage = stages::enter(&PC_MAPPING_TABLE);
        let Self { function, body_start, .. } = *self;
        let mut all = ArenaVec::with_capacity_in(sites.len() + 1, function.arena);
        all.extend(self.check_end.map(|native_pc| Site {
            native_pc,
            kind: SiteKind::Call,
            bytecode_pc: 0,
            handler: None,
        }));
        all.extend(sites.map(|site| Site {
            native_pc: body_start + site.native_pc,
            handler: site.handler.map(|handler| body_start + handler),
            ..site
        }));
        PC_MAPPING_TABLE.add_work(all.len() as u64);
        let inlined = function.inlined.iter().map(|inlined| InlinedCall {
            start: inlined.start.0,
            method: inlined.method,
            call: inlined.call.0,
        });
        self.builder.pc_table(&all, function.arena.alloc_slice_fill_iter(inlined));
        self.builder.lines(|offset| {
            let started = function.lines.partition_point(|start| start.position.0 <= offset);
            function.lines[..started].last().map(|start| start.line)
        });
    }

    /// Takes the ascending roots of each site.
    pub(crate) fn add_gc_map<'r>(&mut self, roots: impl Iterator<Item = &'r [u32]>) {
        let _stage = stages::enter(&GC_MAP);
        self.builder.gc_map(self.check_end.map(|_| &[][..]).into_iter().chain(roots));
    }

    /// Takes the resumption of each site, the homes that they count, and the offset of a way out.
    pub(crate) fn add_resumptions(
        &mut self,
        sites: &[Resumption],
        homes: &[(u32, Home)],
        exit: u32,
    ) {
        let _stage = stages::enter(&GC_MAP);
        let check = self.check_end.map(|_| Resumption::ENTRY);
        let sites = check.into_iter().chain(sites.iter().copied());
        self.builder.resumptions(sites, homes, self.body_start + exit);
    }

    pub(crate) fn add_relocations(self, relocations: impl Iterator<Item = Relocation<'a>>) {
        let _stage = stages::enter(&CLEANUP);
        self.builder.relocations(relocations.map(|Relocation { offset, form, target }| {
            let target = match target {
                RelocationTarget::Literal(index) => {
                    RelocationTarget::Literal(self.literal_offsets[index as usize])
                }
                other => other,
            };
            Relocation { offset: self.body_start + offset, form, target }
        }));
    }
}
