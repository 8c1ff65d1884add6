//! Attributes (JVMS 4.7), and a method's code, which is one.

use oatmill_model::{ClassName, Mutf8};

use super::ConstantPool;
use crate::reader::{Reader, Result, ensure};

/// The names and bodies of some attributes, in the file's order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a> {
    pool: Option<&'a ConstantPool>,
    reader: Reader<'a>,
}

impl<'a> Attributes<'a> {
    /// Checks the list that `reader` is at and moves past it.
    pub(super) fn parse(pool: &'a ConstantPool, reader: &mut Reader<'a>) -> Result<Self> {
        let count = reader.be16()?;
        let start = *reader;
        for _ in 0..count {
            read_attribute(pool, reader)?;
        }
        Ok(Self { pool: Some(pool), reader: Reader::new(reader.since(start)) })
    }

    /// The list at a file offset where one has been parsed before.
    pub(crate) fn at(pool: &'a ConstantPool, offset: u32) -> Self {
        let mut reader = Reader::new(&pool.bytes()[offset as usize..]);
        Self::parse(pool, &mut reader).expect("the parser has checked it")
    }

    /// The constants that they index. The empty list of a DEX class has none.
    pub fn pool(self) -> Option<&'a ConstantPool> {
        self.pool
    }

    /// The body of the first with this name.
    pub fn get(mut self, name: &str) -> Option<&'a [u8]> {
        self.find(|attribute| attribute.0 == name).map(|(_, body)| body)
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = (Mutf8<'a>, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let pool = self.pool.filter(|_| !self.reader.rest().is_empty())?;
        read_attribute(pool, &mut self.reader).ok()
    }
}

pub(super) fn read_attribute<'a>(
    pool: &'a ConstantPool,
    reader: &mut Reader<'a>,
) -> Result<(Mutf8<'a>, &'a [u8])> {
    let name = pool.utf8(reader.be16()?)?;
    let length = reader.be32()?;
    Ok((name, reader.take(length as usize)?))
}

/// A method's `Code` attribute.
#[derive(Clone, Copy, Debug)]
pub struct JvmCode<'a> {
    /// The constants that the instructions index.
    pub pool: &'a ConstantPool,
    /// The greatest depth of the operand stack, in slots.
    pub max_stack: u16,
    /// The number of local variables, in slots.
    pub max_locals: u16,
    /// The instructions: at least one byte, and fewer than 65,536.
    pub bytes: &'a [u8],
    /// The code's own attributes, such as its line numbers.
    pub attributes: Attributes<'a>,
    handlers: &'a [[u8; 8]],
}

/// A row of the exception table. Its offsets are in the code, but may not start instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExceptionHandler<'a> {
    /// The first offset that it covers.
    pub start: u16,
    /// The first offset after `start` that it does not cover.
    pub end: u16,
    /// Where the handler starts.
    pub handler: u16,
    /// What it catches, or `None` for everything.
    pub class: Option<ClassName<'a>>,
}

impl<'a> JvmCode<'a> {
    /// Parses the attribute whose body is at `offset`, just after its length.
    pub(crate) fn parse(pool: &'a ConstantPool, offset: u32) -> Result<Self> {
        let mut reader = Reader::at(pool.bytes(), offset - 4)?;
        let length = reader.be32()?;
        let mut reader = Reader::new(reader.take(length as usize)?);
        let (max_stack, max_locals, length) = (reader.be16()?, reader.be16()?, reader.be32()?);
        ensure!((1..=0xffff).contains(&length), "the code is {length} bytes long");
        let bytes = reader.take(length as usize)?;
        let count = reader.be16()?;
        let handlers = reader.records(count)?;
        let attributes = Attributes::parse(pool, &mut reader)?;
        ensure!(reader.rest().is_empty(), "the Code attribute is longer than its content");
        Ok(Self { pool, max_stack, max_locals, bytes, attributes, handlers })
    }

    /// The exception table, in order.
    pub fn handlers(self) -> impl ExactSizeIterator<Item = Result<ExceptionHandler<'a>>> + Clone {
        self.handlers.iter().map(move |row| {
            let mut row = Reader::new(row);
            let (start, end, handler, class) = (row.be16()?, row.be16()?, row.be16()?, row.be16()?);
            let length = self.bytes.len() as u16;
            ensure!(
                start < end && end <= length && handler < length,
                "the handler at {handler} for {start}..{end} does not fit the code"
            );
            let class = (class != 0).then(|| self.pool.class(class)).transpose()?;
            Ok(ExceptionHandler { start, end, handler, class })
        })
    }
}
