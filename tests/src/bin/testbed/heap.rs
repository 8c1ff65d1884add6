//! Allocation, and a collector that moves everything and leaves poison behind.

use std::collections::HashMap;
use std::mem::{offset_of, take};
use std::ops::Range;

use oatmill_model::Storage;
use oatmill_model::layout::{
    self, ArrayHeader, CARD_DIRTY, CARD_SHIFT, OBJECT_ALIGNMENT, ObjectHeader, ThreadRecord,
};

use crate::Testbed;
use crate::images::Stop;
use crate::memory::{self, Address};

/// Small, so that inline allocation both succeeds and runs out.
const BUFFER_SIZE: u32 = 96;
/// The most that may be allocated from one collection to the next.
const MAX_SPACE: u32 = 16 << 20;
/// How often each site has a collection before they thin out.
const EAGER_VISITS: u32 = 6;
const POISON: u8 = 0xfd;
/// In place of a moved object's class. Its lock word then says where it went.
const MOVED: Address = Address(2);

const TOP: usize = offset_of!(ThreadRecord, allocation_top);
const CLASS: usize = offset_of!(ObjectHeader, class);
const LOCK: usize = offset_of!(ObjectHeader, lock);

/// The objects lie in one stretch, and each collection copies them to just beyond it, so that a
/// stale reference stays stale for a long time.
pub(crate) struct Heap {
    thread: Address,
    /// What survived the last collection. Newer objects follow it.
    old: Range<u32>,
    /// The words outside the heap and the stack that hold references.
    pub(crate) globals: Vec<Address>,
    /// Those of them that compiled code stores to.
    pub(crate) statics: Vec<Address>,
    pub(crate) collections: u64,
    /// Whether the next safepoint must collect.
    pub(crate) is_due: bool,
    /// How often compiled code has stopped at each site.
    visits: HashMap<Address, u32>,
}

pub(crate) fn class_of(object: Address) -> Address {
    object.get(CLASS)
}

pub(crate) fn length_of(array: Address) -> u32 {
    array.get(offset_of!(ArrayHeader, length))
}

pub(crate) fn ints(array: Address) -> Vec<i32> {
    let first = layout::array_data(Storage::Int);
    (0..length_of(array)).map(|index| array.get(first + 4 * index)).collect()
}

fn card(word: Address) -> Address {
    Address(memory::CARDS.start).plus(word.0 >> CARD_SHIFT)
}

/// Stores a reference as compiled code must.
pub(crate) fn store(word: Address, reference: Address) {
    word.set(0, reference);
    card(word).set(0, CARD_DIRTY);
}

impl Heap {
    pub(crate) fn new(thread: Address) -> Self {
        let start = memory::HEAP.start;
        let globals = [offset_of!(ThreadRecord, exception), offset_of!(ThreadRecord, result)]
            .map(|offset| thread.plus(offset));
        let heap = Self {
            thread,
            old: start..start,
            globals: globals.into(),
            statics: Vec::new(),
            collections: 0,
            is_due: false,
            visits: HashMap::new(),
        };
        heap.open_buffer(Address(start));
        heap
    }

    fn top(&self) -> Address {
        self.thread.wide(TOP)
    }

    fn open_buffer(&self, at: Address) {
        assert!(at.0 - self.old.start < MAX_SPACE, "the test heap is full");
        at.fill(BUFFER_SIZE, 0);
        self.thread.set(TOP, u64::from(at.0));
        self.thread.set(offset_of!(ThreadRecord, allocation_end), u64::from(at.0 + BUFFER_SIZE));
    }

    /// Whether a site has been seen so often that stopping there again would show nothing new.
    pub(crate) fn is_familiar(&self, site: Stop) -> bool {
        self.visits.get(&site.pc).is_some_and(|&visits| visits > 4 * EAGER_VISITS)
    }

    pub(crate) fn allocate(&mut self, class: Address, size: u32) -> Address {
        let (object, size) = (self.top(), size.next_multiple_of(OBJECT_ALIGNMENT));
        self.open_buffer(object.plus(size));
        object.fill(size, 0);
        object.set(CLASS, class);
        object
    }
}

impl Testbed {
    pub(crate) fn size_of(&self, object: Address) -> u32 {
        let class = self.classes.get(&class_of(object)).expect("a stale or false reference");
        match class.element {
            Some(element) => (layout::array_data(element) + length_of(object) * element.size())
                .next_multiple_of(OBJECT_ALIGNMENT),
            None => class.linked.instance_size(),
        }
    }

    /// The words of an object that hold references.
    pub(crate) fn references_in(&self, object: Address) -> Vec<Address> {
        let class = &self.classes[&class_of(object)];
        let first = layout::array_data(Storage::Ref);
        let elements =
            (class.element == Some(Storage::Ref)).then(|| first..first + 4 * length_of(object));
        let fields =
            class.linked.ancestry().map(|ancestor| ancestor.instance_fields().references.clone());
        fields
            .chain(elements)
            .flat_map(|range| range.step_by(4))
            .map(|offset| object.plus(offset))
            .collect()
    }

    /// A generational collector would find a new object's older referrers only by their cards.
    fn check_cards(&self) {
        let Range { start, end } = self.heap.old;
        let old = std::iter::successors(Some(Address(start)), |&object| {
            (object.0 < end).then(|| object.plus(self.size_of(object)))
        });
        let words =
            old.take_while(|object| object.0 < end).flat_map(|object| self.references_in(object));
        for word in words.chain(self.heap.statics.iter().copied()) {
            let is_young = word.get::<Address>(0).0 >= end;
            assert!(
                !is_young || card(word).get::<u8>(0) == CARD_DIRTY,
                "a store to {word:x?} had no barrier"
            );
        }
    }

    /// Collects on the first visits to a site, and then ever more rarely, so that loops stay quick.
    pub(crate) fn pass_safepoint(&mut self, top: Stop, result: Option<&mut u64>) {
        let is_filling = self.heap.top().0 - self.heap.old.end > MAX_SPACE / 16;
        let visits = self.heap.visits.entry(top.pc).or_default();
        *visits += 1;
        // Further out, the testbed holds references that nothing describes.
        if self.depth > 1 {
            return;
        }
        if take(&mut self.heap.is_due)
            || is_filling
            || *visits <= EAGER_VISITS
            || visits.is_power_of_two()
        {
            self.collect(top, result);
        }
    }

    /// Moves every object that the frames from `top` or `result` can reach.
    fn collect(&mut self, top: Stop, result: Option<&mut u64>) {
        self.check_cards();
        let from = self.heap.old.start..self.heap.top().0;
        let start =
            if from.end + MAX_SPACE < memory::HEAP.end { from.end } else { memory::HEAP.start };
        let mut copy = Evacuation { testbed: self, from: from.clone(), next: Address(start) };

        for root in self.images.frames(top).flat_map(|frame| frame.roots) {
            let reference: Address = root.get(0);
            assert!(
                reference == Address::NULL || from.contains(&reference.0),
                "a root holds {reference:x?}"
            );
            root.set(0, copy.forward(reference));
        }
        if let Some(result) = result {
            *result = copy.forward(Address(*result as u32)).0.into();
        }
        for &word in self.heap.globals.iter().chain(&self.heap.statics) {
            word.set(0, copy.forward(word.get(0)));
        }
        let mut scan = Address(start);
        while scan != copy.next {
            for word in self.references_in(scan) {
                word.set(0, copy.forward(word.get(0)));
            }
            scan = scan.plus(self.size_of(scan));
        }

        Address(from.start).fill(from.end - from.start, POISON);
        card(Address(start)).fill(((scan.0 - start) >> CARD_SHIFT) + 2, 0);
        self.heap.statics.iter().for_each(|&word| card(word).set(0, 0_u8));
        self.heap.old = start..scan.0;
        self.heap.open_buffer(scan);
        self.heap.collections += 1;
    }
}

struct Evacuation<'a> {
    testbed: &'a Testbed,
    from: Range<u32>,
    next: Address,
}

impl Evacuation<'_> {
    fn forward(&mut self, object: Address) -> Address {
        if !self.from.contains(&object.0) {
            assert!(object.0 < memory::HEAP.start, "the stale reference {object:x?} was stored");
            return object;
        }
        if class_of(object) != MOVED {
            let size = self.testbed.size_of(object);
            self.next.copy_from(object, size);
            object.set(CLASS, MOVED);
            object.set(LOCK, self.next);
            self.next = self.next.plus(size);
        }
        object.get(LOCK)
    }
}
