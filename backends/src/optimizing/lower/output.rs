//! Reads Cranelift's output, with the help of what the lowering knew.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{ExternalName, SourceLoc};
use cranelift_codegen::{
    CompiledCode, FinalizedMachExceptionHandler, FinalizedMachReloc, FinalizedRelocTarget,
};
use oatmill_ir::{Arena, ArenaVec, Function, Inst};
use oatmill_model::Isa;
use oatmill_oat::{BlobBuilder, Form, Frame, Relocation, Site, SiteKind};

use super::Lowered;
use crate::optimizing::peephole::Shortened;
use crate::package::{Code, Package};
use crate::stages::{self, PC_MAPPING_TABLE};

impl<'a> Lowered<'a> {
    /// Gives `builder` everything but the method's name, and returns where Cranelift's code starts.
    pub(crate) fn package(
        &self,
        function: &Function<'a>,
        isa: Isa,
        compiled: &CompiledCode,
        shortened: &Shortened<'_>,
        builder: &mut BlobBuilder,
    ) -> u32 {
        let (arena, buffer) = (function.arena, &compiled.buffer);
        let layout = buffer.frame_layout().expect("Cranelift describes every frame");
        let frame = Frame {
            size: layout.frame_to_fp_offset,
            roots_offset: self.root_area.map_or(0, |area| layout.stackslots[area].offset),
        };
        let body = if isa == Isa::S390x { with_addends(arena, compiled) } else { shortened.code };
        let (alignment, calls_java) = (buffer.alignment, self.calls_java);
        let code = Code { prologue: &[], body, alignment, frame, calls_java };
        let mut package = Package::new(function, isa, &code, self.literals, builder);

        let sites = self.sites(arena, isa, compiled, shortened);
        package.add_pc_table(sites.iter().map(|&(site, _)| site));
        package.add_gc_map(sites.iter().map(|&(_, inst)| {
            let Some(inst) = inst else { return &[][..] };
            let roots = arena.alloc_slice_fill_iter(self.roots.during(inst));
            roots.sort_unstable();
            roots
        }));
        let body_start = package.body_start;
        package.add_relocations(buffer.relocs().iter().filter_map(|reloc| {
            let form = form(reloc)?;
            let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = reloc.target else {
                panic!("the code refers to {:?}", reloc.target)
            };
            Some(Relocation {
                offset: shortened.moved(reloc.offset),
                form,
                target: self.targets[name.index()],
            })
        }));
        body_start
    }

    /// Each with the instruction whose roots are live there.
    fn sites(
        &self,
        arena: &'a Arena,
        isa: Isa,
        compiled: &CompiledCode,
        shortened: &Shortened<'_>,
    ) -> ArenaVec<'a, (Site, Option<Inst>)> {
        let _stage = stages::enter(&PC_MAPPING_TABLE);
        let mut sites = ArenaVec::new_in(arena);
        for call in compiled.buffer.call_sites() {
            let native_pc = shortened.moved(call.ret_addr);
            let origin = self.origins.of_call(location_at(compiled, call.ret_addr - 1));
            let handler = call.exception_handlers.iter().find_map(|handler| match *handler {
                FinalizedMachExceptionHandler::Default(offset) => Some(shortened.moved(offset)),
                _ => None,
            });
            let bytecode_pc = origin.position.0;
            sites.push((
                Site { native_pc, kind: SiteKind::Call, bytecode_pc, handler },
                origin.inst,
            ));
        }
        for trap in compiled.buffer.traps() {
            if let Some((kind, origin)) =
                self.origins.of_trap(trap.code, || location_at(compiled, trap.offset))
            {
                // On s390x Cranelift names a trapping instruction by its last byte.
                let native_pc =
                    shortened.moved(trap.offset - trap.offset % isa.instruction_alignment());
                let bytecode_pc = origin.position.0;
                sites.push((Site { native_pc, kind, bytecode_pc, handler: None }, None));
            }
        }
        sites.sort_unstable_by_key(|(site, _)| (site.native_pc, site.kind));
        sites
    }
}

/// Only s390x folds an access's offset into the address of its slot.
fn with_addends<'a>(arena: &'a Arena, compiled: &CompiledCode) -> &'a [u8] {
    let code = arena.alloc_slice_copy(compiled.buffer.data());
    let relocs = compiled.buffer.relocs().iter();
    for reloc in relocs.filter(|reloc| reloc.kind == Reloc::S390xPCRel32Dbl) {
        let offset_in_slot = reloc.addend as i32 - 2;
        code[reloc.offset as usize..][..4].copy_from_slice(&offset_in_slot.to_be_bytes());
    }
    code
}

fn location_at(compiled: &CompiledCode, offset: u32) -> SourceLoc {
    let ranges = compiled.buffer.get_srclocs_sorted();
    let range = ranges.get(ranges.partition_point(|range| range.end <= offset));
    range.filter(|range| range.start <= offset).expect("every site has a location").loc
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
