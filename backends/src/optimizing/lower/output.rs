//! Reads Cranelift's output, with the help of what the lowering knew.

use oatmill_ir::{Arena, ArenaVec, Function, Inst};
use oatmill_model::Isa;
use oatmill_oat::{BlobBuilder, Frame, Relocation, Site, SiteKind};

use super::{Lowered, Origin};
use crate::generated::{Call, Field, Generated};
use crate::late::Name;
use crate::optimizing::peephole::Shortened;
use crate::package::{Code, Package, Preamble};
use crate::stages::{self, PC_MAPPING_TABLE};

impl<'a> Lowered<'a> {
    pub(crate) fn preamble(
        &self,
        arena: &'a Arena,
        isa: Isa,
        generated: &Generated,
    ) -> Preamble<'a> {
        let roots_offset = self.deferred.root_area.map_or(0, |area| generated.offset_of(area));
        let frame = Frame { size: generated.frame_size, roots_offset };
        Preamble::new(arena, isa, frame, self.calls_java, &[], generated.alignment)
    }

    /// Gives `builder` everything but the method's name.
    pub(crate) fn package(
        &self,
        function: &Function<'a>,
        isa: Isa,
        generated: &Generated,
        (preamble, shortened): (Preamble<'a>, &Shortened<'_, 'a>),
        builder: &mut BlobBuilder,
    ) {
        let arena = function.arena;
        let code = Code { preamble, body: shortened.code, alignment: shortened.alignment };
        let mut package = Package::new(function, isa, code, self.literals, builder);

        let sites = self.sites(arena, isa, generated, shortened);
        package.add_pc_table(sites.iter().map(|&(site, _)| site));
        package.add_gc_map(sites.iter().map(|&(_, inst)| {
            let Some(inst) = inst else { return &[][..] };
            let roots = arena.alloc_slice_fill_iter(self.roots.during(inst));
            roots.sort_unstable();
            roots
        }));
        let mut holes =
            ArenaVec::from_iter_in(shortened.additions.relocations.iter().copied(), arena);
        for &Field { offset, form, name } in &generated.fields {
            if let Name::Symbol(target) = &self.deferred.names[name] {
                holes.push(((shortened.moved(offset), form), target));
            }
        }
        holes.sort_unstable_by_key(|&((offset, _), _)| offset);
        let relocation = |&((offset, form), &target)| Relocation { offset, form, target };
        package.add_relocations(holes.iter().map(relocation));
    }

    /// Each with the instruction whose roots are live there.
    fn sites(
        &self,
        arena: &'a Arena,
        isa: Isa,
        generated: &Generated,
        shortened: &Shortened<'_, 'a>,
    ) -> ArenaVec<'a, (Site, Option<Inst>)> {
        let _stage = stages::enter(&PC_MAPPING_TABLE);
        let mut sites = ArenaVec::new_in(arena);
        for &Call { return_address, handler } in &generated.calls {
            let native_pc = shortened.moved_end(return_address);
            let origin = self.origins.of_call(generated.location_at(return_address - 1));
            let handler = handler.map(|offset| shortened.moved(offset));
            let bytecode_pc = origin.position.0;
            sites.push((
                Site { native_pc, kind: SiteKind::Call, bytecode_pc, handler },
                origin.inst,
            ));
        }
        for trap in &generated.traps {
            if let Some((kind, origin)) =
                self.origins.of_trap(trap.code, || generated.location_at(trap.offset))
            {
                // On s390x Cranelift names a trapping instruction by its last byte.
                let native_pc =
                    shortened.moved(trap.offset - trap.offset % isa.instruction_alignment());
                let bytecode_pc = origin.position.0;
                sites.push((Site { native_pc, kind, bytecode_pc, handler: None }, None));
            }
        }
        for &(native_pc, kind, location) in &shortened.additions.sites {
            let Origin { position, inst } = self.origins.of_call(location);
            let site = Site { native_pc, kind, bytecode_pc: position.0, handler: None };
            sites.push((site, inst.filter(|_| kind == SiteKind::Call)));
        }
        sites.sort_unstable_by_key(|(site, _)| (site.native_pc, site.kind));
        sites
    }
}
