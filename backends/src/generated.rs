//! What Cranelift has made of a function.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{self as clif, ExternalName, SourceLoc};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{
    FinalizedMachExceptionHandler, FinalizedMachReloc, FinalizedRelocTarget, MachTrap,
};
use oatmill_oat::Form;

use crate::Error;

/// The parts that oatmill reads. Cranelift's own record has 6 KB, however little it holds.
pub(crate) struct Generated {
    pub(crate) code: Box<[u8]>,
    pub(crate) alignment: u32,
    /// How far the stack pointer is below the frame pointer.
    pub(crate) frame_size: u32,
    /// How far each stack slot is above the stack pointer.
    slots: Box<[u32]>,
    /// These and the next three ascend by offset.
    pub(crate) fields: Box<[Field]>,
    pub(crate) calls: Box<[Call]>,
    pub(crate) traps: Box<[MachTrap]>,
    pub(crate) stretches: Box<[Stretch]>,
}

/// Bytes of an instruction that await the address of a symbol.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) offset: u32,
    pub(crate) form: Form,
    /// The index of the symbol's external name.
    pub(crate) name: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub(crate) return_address: u32,
    pub(crate) handler: Option<u32>,
}

/// Code that has one source location.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) location: SourceLoc,
}

impl Generated {
    pub(crate) fn new(
        function: &clif::Function,
        dominators: &DominatorTree,
        generator: &dyn TargetIsa,
        allocator: &mut regalloc2::Ctx,
    ) -> Result<Self, Error> {
        let control = &mut ControlPlane::default();
        let outcome = generator.compile_function(function, dominators, allocator, false, control);
        let buffer = &outcome.as_ref().map_err(|error| Error::Cranelift(error.to_string()))?.buffer;
        let layout = buffer.frame_layout().expect("Cranelift describes every frame");
        let base = function.params.base_srcloc();

        let mut code = Box::<[u8]>::from(buffer.data());
        // Only s390x folds an access's offset into the address of its slot.
        for reloc in buffer.relocs().iter().filter(|reloc| reloc.kind == Reloc::S390xPCRel32Dbl) {
            let offset_in_slot = reloc.addend as i32 - 2;
            code[reloc.offset as usize..][..4].copy_from_slice(&offset_in_slot.to_be_bytes());
        }
        let mut fields = Vec::with_capacity(buffer.relocs().len());
        fields.extend(buffer.relocs().iter().filter_map(Field::of));
        let calls = buffer.call_sites().map(|call| Call {
            return_address: call.ret_addr,
            handler: call.exception_handlers.iter().find_map(|handler| match *handler {
                FinalizedMachExceptionHandler::Default(offset) => Some(offset),
                _ => None,
            }),
        });
        let stretches = buffer.get_srclocs_sorted().iter();
        let stretches = stretches.map(|it| Stretch {
            start: it.start,
            end: it.end,
            location: it.loc.expand(base),
        });
        Ok(Self {
            code,
            alignment: buffer.alignment,
            frame_size: layout.frame_to_fp_offset,
            slots: function
                .sized_stack_slots
                .keys()
                .map(|it| layout.stackslots[it].offset)
                .collect(),
            fields: fields.into(),
            calls: calls.collect(),
            traps: buffer.traps().into(),
            stretches: stretches.collect(),
        })
    }

    pub(crate) fn offset_of(&self, slot: clif::StackSlot) -> u32 {
        self.slots[slot.index()]
    }

    /// That of the instruction which has this byte.
    pub(crate) fn location_at(&self, offset: u32) -> SourceLoc {
        let stretch = self.stretches.get(self.stretches.partition_point(|it| it.end <= offset));
        stretch.filter(|it| it.start <= offset).expect("every site has a location").location
    }
}

impl Field {
    /// `None` for the second instruction of a pair, which the form of the first covers.
    fn of(reloc: &FinalizedMachReloc) -> Option<Self> {
        let form = match (reloc.kind, reloc.addend) {
            (Reloc::X86CallPCRel4, -4) => Form::X86Relative,
            (Reloc::Arm64Call, 0) => Form::Aarch64Branch,
            (Reloc::Aarch64AdrPrelPgHi21, 0) => Form::Aarch64PagePair,
            (Reloc::RiscvCallPlt | Reloc::RiscvPCRelHi20, 0) => Form::RiscvPair,
            (Reloc::S390xPLTRel32Dbl, 2) | (Reloc::S390xPCRel32Dbl, _) => Form::S390xRelative,
            (Reloc::Aarch64AddAbsLo12Nc | Reloc::RiscvPCRelLo12I, 0) => return None,
            _ => panic!("{reloc:?} is not relative to the code"),
        };
        let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = reloc.target else {
            panic!("the code refers to {:?}", reloc.target)
        };
        Some(Self { offset: reloc.offset, form, name: name.index() })
    }
}
