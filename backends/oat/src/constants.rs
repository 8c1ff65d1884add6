//! Compresses blocks of string constants.
//!
//! Much of a class library's text is tables of characters that mostly ascend. Deflate finds no
//! repeats in those, but many in the steps from each character to the next.

use std::sync::{LazyLock, Mutex};

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use oatmill_model::Mutf8;

/// A block is inflated for the first of its constants that is used. Only one with a single constant
/// is larger than this.
pub(crate) const BLOCK_SIZE: usize = 2048;

pub(crate) struct Deflater(Compress);

impl Deflater {
    pub(crate) fn new() -> Self {
        Self(Compress::new(Compression::default(), false))
    }

    /// The block of this text, and whether it holds steps.
    pub(crate) fn block(&mut self, text: &[u8]) -> (Vec<u8>, bool) {
        let plain = self.deflate(text);
        let may_be_table = text.iter().filter(|byte| !byte.is_ascii()).count() > text.len() / 8;
        let steps =
            may_be_table.then(|| to_steps(text)).flatten().map(|steps| self.deflate(&steps));
        let steps = steps.filter(|steps| steps.len() < plain.len());
        steps.map_or((plain, false), |steps| (steps, true))
    }

    pub(crate) fn deflate(&mut self, input: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        self.0.reset();
        loop {
            out.reserve(BLOCK_SIZE);
            let rest = &input[self.0.total_in() as usize..];
            let status = self.0.compress_vec(rest, &mut out, FlushCompress::Finish);
            if status.expect("any bytes can be deflated") == Status::StreamEnd {
                return out;
            }
        }
    }
}

/// The text of a block, unless it is damaged or not of this size.
pub(crate) fn inflate(block: &[u8], is_steps: bool, size: usize) -> Option<Box<[u8]>> {
    let bytes = inflate_up_to(block, 2 * size)?;
    let text = if is_steps { from_steps(&bytes) } else { bytes };
    (text.len() == size).then(|| text[..].into())
}

pub(crate) fn inflate_up_to(deflated: &[u8], limit: usize) -> Option<Vec<u8>> {
    // Making one takes longer than inflating a block does.
    static INFLATER: LazyLock<Mutex<Decompress>> = LazyLock::new(|| Decompress::new(false).into());
    let (mut inflater, mut bytes) = (INFLATER.lock().ok()?, Vec::new());
    inflater.reset(false);
    while bytes.len() <= limit {
        bytes.reserve(2 * BLOCK_SIZE);
        let rest = &deflated[inflater.total_in() as usize..];
        match inflater.decompress_vec(rest, &mut bytes, FlushDecompress::None).ok()? {
            Status::Ok => {}
            Status::StreamEnd => return Some(bytes),
            Status::BufError => break,
        }
    }
    None
}

/// `None` if the text is not the one encoding of its units.
fn to_steps(text: &[u8]) -> Option<Vec<u8>> {
    let mut last = 0;
    let step =
        |unit: u16| unit.wrapping_sub(std::mem::replace(&mut last, unit)).to_le_bytes().into();
    let (low, high): (Vec<u8>, Vec<u8>) = Mutf8(text).units().map::<(_, _), _>(step).unzip();
    Some([low, high].concat()).filter(|steps| from_steps(steps) == text)
}

fn from_steps(steps: &[u8]) -> Vec<u8> {
    let (low, high) = steps.split_at(steps.len() / 2);
    let units = low.iter().zip(high).scan(0_u16, |unit, (&low, &high)| {
        *unit = unit.wrapping_add(u16::from_le_bytes([low, high]));
        Some(*unit)
    });
    Mutf8::encode(units).collect()
}
