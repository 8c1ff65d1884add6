//! Checked reading of binary formats.

use std::fmt;

/// Why bytes are not a well-formed class file, DEX file or container.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FormatError(Box<str>);

impl FormatError {
    /// An error with this message.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().into())
    }
}

pub(crate) type Result<T, E = FormatError> = std::result::Result<T, E>;

/// A [`FormatError`] from a format string.
macro_rules! malformed {
    ($($message:tt)*) => { $crate::FormatError::new(format_args!($($message)*)) };
}

/// Returns a [`FormatError`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::reader::malformed!($($message)*).into());
        }
    };
}

pub(crate) use {ensure, malformed};

/// A checked range of a file's bytes, which lets a structure point into bytes that it owns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub(crate) start: u32,
    end: u32,
}

impl Span {
    /// Where `part`, a slice of `file`, lies in it.
    pub(crate) fn locate(part: &[u8], file: &[u8]) -> Self {
        let start = part.as_ptr().addr() - file.as_ptr().addr();
        Self { start: start as u32, end: (start + part.len()) as u32 }
    }

    pub(crate) fn of(self, file: &[u8]) -> &[u8] {
        &file[self.start as usize..self.end as usize]
    }
}

/// A cursor whose every read is checked against the end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub(crate) fn at(bytes: &'a [u8], offset: u32) -> Result<Self> {
        let rest = bytes.get(offset as usize..);
        rest.map(Self::new).ok_or_else(|| malformed!("offset {offset:#x} is past the end"))
    }

    pub(crate) fn rest(self) -> &'a [u8] {
        self.rest
    }

    /// What has been read since this cursor was `earlier`.
    pub(crate) fn since(self, earlier: Self) -> &'a [u8] {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }

    pub(crate) fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(truncated)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.rest.split_first_chunk().ok_or_else(truncated)?;
        self.rest = rest;
        Ok(*first)
    }

    /// `count` records of `N` bytes each.
    pub(crate) fn records<const N: usize>(
        &mut self,
        count: impl Into<u32>,
    ) -> Result<&'a [[u8; N]]> {
        Ok(self.take(count.into() as usize * N)?.as_chunks().0)
    }

    pub(crate) fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub(crate) fn be16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub(crate) fn be32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub(crate) fn le16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(crate) fn le32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(crate) fn uleb128(&mut self) -> Result<u32> {
        self.leb128().map(|(value, _)| value)
    }

    pub(crate) fn sleb128(&mut self) -> Result<i32> {
        let (value, bits) = self.leb128()?;
        let unused = u32::BITS.saturating_sub(bits);
        Ok((value << unused) as i32 >> unused)
    }

    /// The value and the number of bits that encoded it.
    fn leb128(&mut self) -> Result<(u32, u32)> {
        let mut value = 0;
        for shift in (0..u32::BITS).step_by(7) {
            let byte = self.u8()?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok((value, shift + 7));
            }
        }
        Err(malformed!("a LEB128 number is longer than five bytes"))
    }
}

#[cold]
pub(crate) fn truncated() -> FormatError {
    malformed!("the data is cut short")
}
