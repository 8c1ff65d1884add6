//! Frame states as compiled code carries them for the runtime.

use serde::{Deserialize, Serialize};

use crate::StateItem;

/// Where a compiled frame has what a register or a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "i128", into = "i128")]
pub enum Location {
    /// The next of the words that the code has stored on its way out.
    Word,
    /// The frame's root with this index.
    Root(u32),
    /// Nowhere, since it always has these bits.
    Constant(i64),
    /// It is the state's object with this index.
    Object(u32),
}

/// With the variant in its two lowest bits, most take one byte.
impl From<Location> for i128 {
    fn from(location: Location) -> Self {
        match location {
            Location::Word => 0,
            Location::Root(index) => Self::from(index) << 2 | 1,
            Location::Constant(bits) => Self::from(bits) << 2 | 2,
            Location::Object(index) => Self::from(index) << 2 | 3,
        }
    }
}

impl From<i128> for Location {
    fn from(number: i128) -> Self {
        let operand = (number >> 2) as i64;
        let index = operand as u32;
        [Self::Word, Self::Root(index), Self::Constant(operand), Self::Object(index)]
            [number as usize & 3]
    }
}

type Item<'a> = StateItem<'a, Location>;

/// All the states of one method. Neighbours are much alike, so each is stored as a number of items
/// that it shares with the one before, and the rest. Its first item goes last, as that always differs.
#[derive(Default)]
pub struct PackedStates<'a> {
    bytes: Vec<u8>,
    last: Vec<Item<'a>>,
    count: u32,
}

impl<'a> PackedStates<'a> {
    /// Returns the state's index.
    pub fn push(&mut self, mut items: Vec<Item<'a>>) -> u32 {
        items.rotate_left(1);
        let shared = items.iter().zip(&self.last).take_while(|(new, old)| new == old).count();
        let bytes = std::mem::take(&mut self.bytes);
        self.bytes =
            postcard::to_extend(&(shared, &items[shared..]), bytes).expect("a vector grows");
        (self.last, self.count) = (items, self.count + 1);
        self.count - 1
    }

    /// What [`Self::unpack`] reads.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The state with this index.
    pub fn unpack(mut bytes: &'a [u8], index: u32) -> Option<Vec<Item<'a>>> {
        let mut items = Vec::new();
        for _ in 0..=index {
            let (shared, own): (usize, Vec<Item<'_>>);
            ((shared, own), bytes) = postcard::take_from_bytes(bytes).ok()?;
            items.truncate(shared);
            items.extend(own);
        }
        items.rotate_right(1);
        Some(items)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_costs_only_what_differs_from_the_last() {
        let state = |point, registers| {
            let registers = (0..registers).map(|it| StateItem::Register(it, Location::Root(it)));
            Vec::from_iter([StateItem::At(point)].into_iter().chain(registers))
        };
        let (states, mut packed) =
            ([state(1, 20), state(2, 20), state(3, 0)], PackedStates::default());
        let ends = states.clone().map(|state| (packed.push(state), packed.bytes().len()));
        assert_eq!(ends, [(0, 68), (1, 72), (2, 76)]);
        for (state, index) in states.into_iter().zip(0..) {
            assert_eq!(PackedStates::unpack(packed.bytes(), index), Some(state));
        }
    }
}
