//! The memory floor: the address space, objects and their shapes, handles, and the collector.
//!
//! It knows a class only by its record and its [`Shape`], and a thread only as a [`Mutator`]. It
//! neither stops threads nor throws: a collection is handed a [`World`] that is already stopped.

mod address;
mod address_space;
mod group;
mod handles;
pub(crate) mod heap;
mod loan;
mod mutator;
pub(crate) mod object;
mod place;
mod raw;
mod records;
mod shape;
mod side_table;
mod stream;
pub(crate) mod value;

pub(crate) use address::{Address, CodeAddress, CompressedRef, Plain, RecordAddress, WideAddress};
pub(crate) use address_space::{
    FOREIGN_STUBS, HEAP, IMAGES, JIT_CODE, JIT_SLOTS, PAGE_SIZE, RECORDS, STUBS, TRAMPOLINES,
    map_over, map_twice, reserve, tune_malloc,
};
pub(crate) use group::Group;
pub(crate) use loan::Loan;
pub(crate) use mutator::{Mutator, World};
pub(crate) use raw::{bits_of, element_offset};
pub(crate) use records::{
    allocate_record, allocate_vital_record, has_record_room, is_reserve_low, records_end,
    records_used, restore, store, with_reserve,
};
pub(crate) use shape::{Referent, SHAPES, Shape, Strength};
pub(crate) use side_table::SideTable;
pub(crate) use stream::{Reader, Writer};

use crate::ground::Given;
use crate::ground::state;

/// All that changes on this floor, but for the tables that `tests/floors.rs` lists.
static MEMORY: State = State::new();

state! {
    mod group, heap, loan, mutator, records;
}

pub(crate) static UPCALLS: Given<dyn Upcalls> = Given::new();

/// What memory needs from above. None is a safepoint, and the heap may be locked.
pub(crate) trait Upcalls: Sync {
    /// The shape of a class of the boot image that is not yet among [`SHAPES`].
    fn wake_shape(&self, record: RecordAddress) -> &'static Shape;

    /// For the verifier's messages.
    fn class_name(&self, record: RecordAddress) -> String;

    fn before_collection(&self, is_full: bool);

    /// A soft reference that is used from now on is to note this time.
    fn set_soft_clock(&self, time: i64);
}

/// What nearly every module needs, from this floor up.
pub(crate) mod prelude {
    pub(crate) use oatmill_model::{Kind, Storage};

    pub(crate) use super::object::{Global, Object, Root};
    pub(crate) use super::place::Place;
    pub(crate) use super::raw::{NoSafepoint, RawRef, Threadless};
    pub(crate) use super::value::Value;
    pub(crate) use super::{
        Address, CodeAddress, CompressedRef, Group, Mutator, RecordAddress, WideAddress,
    };
}
