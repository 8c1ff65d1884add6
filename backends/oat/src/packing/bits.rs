//! Streams of bits, least significant first whatever the host or target.

use super::Coding;

/// A four-bit prefix below this is the number itself. From here on it counts the bytes that follow.
const FIRST_LONG_PREFIX: u32 = 12;
const PREFIX_BITS: u32 = 4;

/// The number of bits that `value` needs.
pub(super) fn width(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

#[derive(Debug, Default)]
pub(super) struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        (self.pending, self.pending_bits) = (0, 0);
    }

    #[inline]
    pub(super) fn write(&mut self, value: u32, bits: u32) {
        debug_assert!(width(value) <= bits && bits <= u32::BITS);
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        if self.pending_bits >= u32::BITS {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= u32::BITS;
            self.pending_bits -= u32::BITS;
        }
    }

    pub(super) fn write_number(&mut self, value: u32) {
        if value < FIRST_LONG_PREFIX {
            return self.write(value, PREFIX_BITS);
        }
        let bytes = width(value).div_ceil(8);
        self.write(FIRST_LONG_PREFIX + bytes - 1, PREFIX_BITS);
        self.write(value, 8 * bytes);
    }

    /// Writes a coded table's cell. Unless it is fixed, a code below `1 << (width - 1)` is a one and
    /// those bits. Any other is a zero for each bit that it has beyond them, a one, and its bits but
    /// the highest.
    #[inline]
    pub(super) fn write_cell(&mut self, code: u32, coding: Coding, width: u32) {
        if coding == Coding::Fixed || width == 0 {
            return self.write(code, width);
        }
        let zeros = self::width(code).saturating_sub(width - 1);
        let bits = width - 1 + zeros.saturating_sub(1);
        self.write(0, zeros);
        self.write((code & !(1 << bits)) << 1 | 1, bits + 1);
    }

    pub(super) fn position(&self) -> u64 {
        8 * self.bytes.len() as u64 + u64::from(self.pending_bits)
    }

    /// Pads to a whole byte and returns all that was written.
    pub(super) fn flush(&mut self) -> &[u8] {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        (self.pending, self.pending_bits) = (0, 0);
        &self.bytes
    }
}

/// Reads zeros past the end, so that a caller need only check the position once.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitReader<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) position: u64,
}

impl BitReader<'_> {
    /// At least the next 57 bits.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get((self.position / 8) as usize..).unwrap_or_default();
        let window = match rest.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => rest.iter().rfold(0, |window, &byte| window << 8 | u64::from(byte)),
        };
        window >> (self.position % 8)
    }

    #[inline]
    pub(super) fn read(&mut self, bits: u32) -> u32 {
        let value = self.peek() & ((1 << bits) - 1);
        self.position += u64::from(bits);
        value as u32
    }

    #[inline]
    pub(super) fn read_number(&mut self) -> u32 {
        match self.read(PREFIX_BITS) {
            short @ ..FIRST_LONG_PREFIX => short,
            prefix => self.read(8 * (prefix - FIRST_LONG_PREFIX + 1)),
        }
    }

    #[inline]
    pub(super) fn read_cell(&mut self, coding: Coding, width: u8) -> u32 {
        match (coding, u32::from(width)) {
            (_, 0) => 0,
            (Coding::Fixed, width) => self.read(width),
            (_, width) => {
                let zeros = self.peek().trailing_zeros().min(u32::BITS + 1 - width);
                let bits = width - 1 + zeros.saturating_sub(1);
                self.position += u64::from(zeros + 1);
                self.read(bits) | u32::from(zeros > 0) << bits
            }
        }
    }

    pub(super) fn is_in_bounds(&self) -> bool {
        self.position.div_ceil(8) <= self.bytes.len() as u64
    }
}
