//! Puts together Cranelift's output and what the lowering knew, as the parts of a blob.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::{
    CompiledCode, FinalizedMachExceptionHandler, FinalizedMachReloc, FinalizedRelocTarget,
};
use oatmill_ir::{Arena, ArenaVec, ArrayData, Function};
use oatmill_model::Isa;
use oatmill_oat::{BlobBuilder, Form, Frame, InlinedCall, Relocation, Site, SiteKind, Target};

use crate::entry_check;
use crate::lower::{Lowered, Origin};
use crate::stages::{self, CLEANUP, GC_MAP, LAUNCHPADS, LITERAL_DATA, PC_MAPPING_TABLE};

/// Gives `builder` everything but the method's name.
pub(crate) fn package<'a>(
    function: &Function<'a>,
    isa: Isa,
    lowered: &Lowered<'a>,
    compiled: &CompiledCode,
    builder: &mut BlobBuilder,
) {
    let arena = function.arena;
    let body_start = add_code(arena, isa, lowered, compiled, builder);
    let package = Package { arena, isa, lowered, compiled, body_start };
    let literal_offsets = package.add_literals(builder);
    let origins = package.add_pc_table(function, builder);
    package.add_gc_map(&origins, builder);
    package.add_relocations(&literal_offsets, builder);
}

/// Returns the size of the entry check, which shifts all of Cranelift's offsets.
fn add_code(
    arena: &Arena,
    isa: Isa,
    lowered: &Lowered<'_>,
    compiled: &CompiledCode,
    builder: &mut BlobBuilder,
) -> u32 {
    let _stage = stages::enter(&LAUNCHPADS);
    let buffer = &compiled.buffer;
    let layout = buffer.frame_layout().expect("Cranelift describes every frame");
    let frame = Frame {
        size: layout.frame_to_fp_offset,
        roots_offset: lowered.root_area.map_or(0, |area| layout.stackslots[area].offset),
    };
    let mut code = match lowered.calls_java || entry_check::exceeds_slack(frame.size) {
        true => entry_check::encode(arena, isa, frame.size, buffer.alignment),
        false => ArenaVec::new_in(arena),
    };
    let body_start = code.len() as u32;
    code.extend_from_slice_copy(buffer.data());
    // Only s390x folds an access's offset into the address of its slot.
    for reloc in buffer.relocs().iter().filter(|reloc| reloc.kind == Reloc::S390xPCRel32Dbl) {
        let offset_in_slot = reloc.addend as i32 - 2;
        code[(body_start + reloc.offset) as usize..][..4]
            .copy_from_slice(&offset_in_slot.to_be_bytes());
    }
    builder.start(&code, buffer.alignment, frame);
    body_start
}

struct Package<'p, 'a> {
    arena: &'a Arena,
    isa: Isa,
    lowered: &'p Lowered<'a>,
    compiled: &'p CompiledCode,
    body_start: u32,
}

impl<'a> Package<'_, 'a> {
    fn add_literals(&self, builder: &mut BlobBuilder) -> ArenaVec<'a, u32> {
        let mut offsets = ArenaVec::new_in(self.arena);
        for ArrayData { element, bytes } in &self.lowered.literals {
            let _stage = stages::enter(&LITERAL_DATA);
            LITERAL_DATA.add_work(bytes.len() as u64);
            let bytes = self.arena.alloc_slice_copy(bytes);
            if self.isa.is_big_endian() {
                bytes.chunks_mut(element.size() as usize).for_each(<[u8]>::reverse);
            }
            offsets.push(builder.literal(bytes, element.size()));
        }
        offsets
    }

    /// Returns the origin of each call, in the order of the table.
    fn add_pc_table(
        &self,
        function: &Function<'a>,
        builder: &mut BlobBuilder,
    ) -> ArenaVec<'a, Option<Origin>> {
        let _stage = stages::enter(&PC_MAPPING_TABLE);
        let mut sites = ArenaVec::new_in(self.arena);
        if self.body_start != 0 {
            sites.push((
                Site {
                    native_pc: self.body_start,
                    kind: SiteKind::Call,
                    bytecode_pc: 0,
                    handler: None,
                },
                None,
            ));
        }
        for call in self.compiled.buffer.call_sites() {
            let origin = self.lowered.origins.of_call(self.location_at(call.ret_addr - 1));
            let handler = call.exception_handlers.iter().find_map(|handler| match handler {
                FinalizedMachExceptionHandler::Default(offset) => Some(self.body_start + offset),
                _ => None,
            });
            let native_pc = self.body_start + call.ret_addr;
            sites.push((
                Site { native_pc, kind: SiteKind::Call, bytecode_pc: origin.position.0, handler },
                Some(origin),
            ));
        }
        for trap in self.compiled.buffer.traps() {
            if let Some((kind, origin)) =
                self.lowered.origins.of_trap(trap.code, || self.location_at(trap.offset))
            {
                // On s390x Cranelift names a trapping instruction by its last byte.
                let native_pc =
                    self.body_start + trap.offset - trap.offset % self.isa.instruction_alignment();
                sites.push((
                    Site { native_pc, kind, bytecode_pc: origin.position.0, handler: None },
                    None,
                ));
            }
        }
        sites.sort_unstable_by_key(|(site, _)| (site.native_pc, site.kind));
        PC_MAPPING_TABLE.add_work(sites.len() as u64);
        let inlined = function.inlined.iter().map(|inlined| InlinedCall {
            start: inlined.start.0,
            method: inlined.method,
            call: inlined.call.0,
        });
        builder.pc_table(
            self.arena.alloc_slice_fill_iter(sites.iter().map(|&(site, _)| site)),
            self.arena.alloc_slice_fill_iter(inlined),
        );
        builder.lines(|offset| {
            let started = function.lines.partition_point(|start| start.position.0 <= offset);
            function.lines[..started].last().map(|start| start.line)
        });
        ArenaVec::from_iter_in(sites.iter().map(|&(_, origin)| origin), self.arena)
    }

    fn location_at(&self, offset: u32) -> cranelift_codegen::ir::SourceLoc {
        let ranges = self.compiled.buffer.get_srclocs_sorted();
        let range = ranges.get(ranges.partition_point(|range| range.end <= offset));
        range.filter(|range| range.start <= offset).expect("every site has a location").loc
    }

    fn add_gc_map(&self, origins: &[Option<Origin>], builder: &mut BlobBuilder) {
        let _stage = stages::enter(&GC_MAP);
        builder.gc_map(origins.iter().map(|origin| {
            let Some(inst) = origin.and_then(|origin| origin.inst) else { return &[][..] };
            let roots = self.arena.alloc_slice_fill_iter(self.lowered.roots.during(inst));
            roots.sort_unstable();
            roots
        }));
    }

    fn add_relocations(&self, literal_offsets: &[u32], builder: &mut BlobBuilder) {
        let _stage = stages::enter(&CLEANUP);
        builder.relocations(self.compiled.buffer.relocs().iter().filter_map(|reloc| {
            let form = form(reloc)?;
            let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = reloc.target else {
                panic!("the code refers to {:?}", reloc.target)
            };
            let target = match self.lowered.targets[name.index()] {
                Target::Literal(index) => Target::Literal(literal_offsets[index as usize]),
                other => other,
            };
            Some(Relocation { offset: self.body_start + reloc.offset, form, target })
        }));
    }
}

/// `None` for the second instruction of a pair, which the form of the first covers.
fn form(reloc: &FinalizedMachReloc) -> Option<Form> {
    match (reloc.kind, reloc.addend) {
        (Reloc::X86CallPCRel4, -4) => Some(Form::X86Relative),
        (Reloc::Arm64Call, 0) => Some(Form::Aarch64Branch),
        (Reloc::Aarch64AdrPrelPgHi21, 0) => Some(Form::Aarch64PagePair),
        (Reloc::RiscvCallPlt | Reloc::RiscvPCRelHi20, 0) => Some(Form::RiscvPair),
        (Reloc::S390xPLTRel32Dbl, 2) | (Reloc::S390xPCRel32Dbl, _) => Some(Form::S390xRelative),
        (Reloc::Aarch64AddAbsLo12Nc | Reloc::RiscvPCRelLo12I, 0) => None,
        _ => panic!("{reloc:?} is not relative to the code"),
    }
}
