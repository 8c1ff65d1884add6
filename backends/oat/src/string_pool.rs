//! The strings of a method's tables, as literal data.
//!
//! A pool holds runs of strings. A zero ends each string, and a byte that modified UTF-8 never has
//! ends each run. It is stored as the length of its deflated form, in 32 bits, and then that form.

use oatmill_model::Mutf8;

use crate::constants::{self, Deflater};

const END_OF_RUN: u8 = 0xff;

/// A pool that is being filled, or that has been read back.
#[derive(Debug, Default)]
pub struct StringPool(Vec<u8>);

impl StringPool {
    /// Longer strings are rare, and pack better as constants.
    const MAX_STRING: usize = 96;
    /// A pool takes no new run past this, since it is inflated whole.
    const FULL: usize = 32 << 10;

    /// Whether a pool is the place for this string.
    pub fn suits(text: Mutf8<'_>) -> bool {
        text.0.len() <= Self::MAX_STRING && !text.0.contains(&0) && !text.0.contains(&END_OF_RUN)
    }

    /// Whether further runs belong in another.
    pub fn is_full(&self) -> bool {
        self.0.len() >= Self::FULL
    }

    /// Adds strings that it [suits](Self::suits), and returns the offset of their run.
    pub fn add_run<'a>(&mut self, texts: impl IntoIterator<Item = Mutf8<'a>>) -> u32 {
        let offset = self.0.len() as u32;
        texts.into_iter().for_each(|text| self.0.extend(text.0.iter().chain(&[0])));
        self.0.push(END_OF_RUN);
        offset
    }

    /// The strings of the run at this offset.
    pub fn run(&self, offset: u32) -> impl Iterator<Item = Mutf8<'_>> {
        let run = self.0[offset as usize..].split(|&byte| byte == END_OF_RUN).next();
        let texts = run.unwrap_or_default().split_inclusive(|&byte| byte == 0);
        texts.map(|text| Mutf8(&text[..text.len() - 1]))
    }

    /// Its literal data.
    pub fn pack(&self) -> Vec<u8> {
        let deflated = Deflater::new().deflate(&self.0);
        [&(deflated.len() as u32).to_le_bytes(), &deflated[..]].concat()
    }

    /// Reads it back, given each byte of its literal data by its offset.
    pub fn unpack(byte: impl Fn(u32) -> u8) -> Option<Self> {
        let length = u32::from_le_bytes([0, 1, 2, 3].map(&byte));
        let deflated: Vec<_> = (4..4 + length).map(byte).collect();
        constants::inflate_up_to(&deflated, usize::MAX).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_come_back_as_they_were_added() {
        let runs: [&[&str]; 3] = [&["one", "", "three"], &[""], &["one"]];
        let mut pool = StringPool::default();
        let offsets = runs.map(|run| pool.add_run(run.iter().map(|text| Mutf8::plain(text))));
        let packed = pool.pack();
        let pool = StringPool::unpack(|offset| packed[offset as usize]).unwrap();
        for (run, offset) in runs.into_iter().zip(offsets) {
            assert!(pool.run(offset).eq(run.iter().map(|text| Mutf8::plain(text))), "{run:?}");
        }
    }
}
