//! The `.oat` files in memory, and the frames that their code leaves on the stack.

use std::mem::offset_of;

use oatmill_model::layout::SlotRecord;
use oatmill_model::{ClassName, MethodRef, Slot};
use oatmill_oat::{OatFile, SiteKind, SlotKind};

use crate::machines::Machine;
use crate::memory::{self, Address, Region};

const IMAGE_SIZE: u32 = 0x0200_0000;

pub(crate) struct Images {
    machine: &'static Machine,
    files: Vec<(Address, &'static OatFile)>,
}

/// Where a frame is stopped.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub(crate) pc: Address,
    pub(crate) kind: SiteKind,
    pub(crate) frame_pointer: Address,
}

/// What the tables say of a stopped frame.
pub(crate) struct Frame {
    pub(crate) stack_pointer: Address,
    pub(crate) handler: Option<Address>,
    pub(crate) roots: Vec<Address>,
    /// The bytecode offset in each inlined method, innermost first, and last in its own.
    pub(crate) offsets: Vec<u32>,
    pub(crate) caller: Stop,
}

impl Images {
    pub(crate) fn map(
        machine: &'static Machine,
        files: &'static [OatFile],
        link_stub: Address,
    ) -> Self {
        let mut region = Region(memory::IMAGES);
        let map = |file: &'static OatFile| {
            let base = region.take(IMAGE_SIZE);
            file.segments().for_each(|segment| base.plus(segment.address).write(segment.bytes));
            for index in file.slots(SlotKind::Method).chain(file.slots(SlotKind::Dynamic)) {
                let slot = base.plus(file.slot_address(index));
                slot.set(offset_of!(SlotRecord, value), link_stub);
                slot.set(offset_of!(SlotRecord, state), slot);
            }
            (base, file)
        };
        Self { machine, files: files.iter().map(map).collect() }
    }

    fn containing(&self, address: Address) -> Option<(Address, &'static OatFile, u32)> {
        self.files.iter().find_map(|&(base, file)| {
            let offset = address.0.checked_sub(base.0)?;
            (offset < IMAGE_SIZE).then_some((base, file, offset))
        })
    }

    pub(crate) fn slot(&self, address: Address) -> Slot<'static> {
        let (_, file, offset) = self.containing(address).expect("a slot lies in an image");
        file.slot(file.slot_at(offset).expect("a slot starts here")).unwrap()
    }

    pub(crate) fn code(&self, method: MethodRef<'_>) -> Option<Address> {
        self.files.iter().find_map(|(base, file)| Some(base.plus(file.method(method)?.address())))
    }

    /// The slot through which a class's code finds its own record.
    pub(crate) fn own_slot(&self, class: ClassName<'_>) -> Option<Address> {
        self.files.iter().find_map(|(base, file)| {
            Some(base.plus(file.slot_address(file.class(class)?.slot().unwrap())))
        })
    }

    /// The size of the frame that the method whose entry check ends at `pc` is about to make.
    pub(crate) fn frame_size(&self, pc: Address) -> u32 {
        let (_, file, pc) = self.containing(pc).expect("compiled code called");
        file.method_stopped_at(pc, SiteKind::Call).unwrap().tables().unwrap().frame().size
    }

    pub(crate) fn is_code(&self, pc: Address) -> bool {
        self.containing(pc).is_some()
    }

    /// The compiled frames from `top` outwards, as far as the place where the testbed called in.
    pub(crate) fn frames(&self, top: Stop) -> impl Iterator<Item = Frame> {
        std::iter::successors(self.frame(top), |frame| self.frame(frame.caller))
    }

    fn frame(&self, stop: Stop) -> Option<Frame> {
        let (base, file, pc) = self.containing(stop.pc)?;
        let method = file.method_stopped_at(pc, stop.kind).expect("a method holds this address");
        let tables = method.tables().unwrap();
        let Some((site, roots)) = tables.find(pc - method.address(), stop.kind) else {
            panic!(
                "no {:?} site at {:#x} in {}",
                stop.kind,
                pc - method.address(),
                method.reference().unwrap()
            )
        };
        let stack_pointer = stop.frame_pointer.minus(tables.frame().size);
        let root = |index: u32| stack_pointer.plus(tables.frame().roots_offset + 4 * index);
        // Beyond the outermost frame it is whatever the register held.
        let frame_pointer = Address(stop.frame_pointer.get::<u64>(0) as u32);
        let return_address = stop.frame_pointer.wide(self.machine.saved_link);
        Some(Frame {
            stack_pointer,
            handler: site.handler.map(|handler| base.plus(method.address() + handler)),
            roots: roots.map(root).collect(),
            offsets: tables.locations(site).map(|location| location.offset).collect(),
            caller: Stop { pc: return_address, kind: SiteKind::Call, frame_pointer },
        })
    }
}
