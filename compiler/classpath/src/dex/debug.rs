//! A method's `debug_info_item`: its lines and the names of its registers.

use oatmill_model::{MethodType, Mutf8};

use super::DexCode;
use crate::reader::{Reader, Result};

const END_SEQUENCE: u8 = 0;
const ADVANCE_PC: u8 = 1;
const ADVANCE_LINE: u8 = 2;
const START_LOCAL: u8 = 3;
const START_LOCAL_EXTENDED: u8 = 4;
const END_LOCAL: u8 = 5;
const RESTART_LOCAL: u8 = 6;
const SET_FILE: u8 = 9;
const FIRST_SPECIAL: u8 = 10;
const LINE_BASE: i32 = -4;
const LINE_RANGE: u8 = 15;

/// Methods can share an item, so what is read of it must be bounded by their own size.
const MAX_BYTES_PER_UNIT: usize = 64;
const MAX_PARAMETERS: usize = 255;

/// What holds from some position on. A name is a string's index plus one, or zero for none.
enum Event {
    Line { start: u32, line: u32 },
    Parameter { place: usize, name: u32 },
    Named { register: u32, name: u32 },
    Live { register: u32, is_live: bool },
}

impl<'a> DexCode<'a> {
    /// The source line of the instruction at a position.
    pub fn line(self, position: u32) -> Option<u32> {
        let mut found = None;
        let note = |event| {
            if let Event::Line { line, .. } = event {
                found = Some(line);
            }
        };
        self.replay(position, note).ok().and(found)
    }

    /// Tells where each line starts, in ascending order, as far as the item is well formed.
    pub(crate) fn each_line(self, mut note: impl FnMut(u32, u32)) {
        _ = self.replay(self.units.len() as u32, |event| {
            if let Event::Line { start, line } = event {
                note(start, line);
            }
        });
    }

    /// The name that a register has at a position, in a method of type `ty`.
    pub fn local_name(self, ty: MethodType<'_>, wanted: u16, position: u32) -> Option<Mutf8<'a>> {
        let widths = ty.params().map(|param| param.kind().slots() as u32);
        let mut next = u32::from(self.registers).checked_sub(widths.clone().sum())?;
        let wanted = u32::from(wanted);
        let parameter = widths.into_iter().position(|width| {
            next += width;
            next - width == wanted
        });
        let (mut found, mut live) = (0, true);
        let note = |event| match event {
            Event::Parameter { place, name } if parameter == Some(place) => found = name,
            Event::Named { register, name } if register == wanted => (found, live) = (name, true),
            Event::Live { register, is_live } if register == wanted => live = is_live,
            _ => {}
        };
        self.replay(position, note).ok().filter(|()| live)?;
        self.file.string(found.checked_sub(1)?).ok()
    }

    /// Tells of each event up to and including those at `end`.
    fn replay(self, end: u32, mut note: impl FnMut(Event)) -> Result<()> {
        if self.debug_info == 0 {
            return Ok(());
        }
        let bytes = self.file.bytes();
        let limit =
            self.debug_info as usize + MAX_BYTES_PER_UNIT * (self.units.len() + MAX_PARAMETERS);
        let mut item = Reader::at(&bytes[..limit.min(bytes.len())], self.debug_info)?;
        let (mut position, mut line) = (0_u32, item.uleb128()?);
        for place in 0..item.uleb128()? as usize {
            note(Event::Parameter { place, name: item.uleb128()? });
        }
        while position <= end {
            match item.u8()? {
                END_SEQUENCE => break,
                ADVANCE_PC => position = position.saturating_add(item.uleb128()?),
                ADVANCE_LINE => line = line.wrapping_add_signed(item.sleb128()?),
                opcode @ (START_LOCAL | START_LOCAL_EXTENDED) => {
                    note(Event::Named { register: item.uleb128()?, name: item.uleb128()? });
                    let _type = item.uleb128()?;
                    if opcode == START_LOCAL_EXTENDED {
                        let _signature = item.uleb128()?;
                    }
                }
                opcode @ (END_LOCAL | RESTART_LOCAL) => {
                    note(Event::Live { register: item.uleb128()?, is_live: opcode != END_LOCAL });
                }
                SET_FILE => _ = item.uleb128()?,
                opcode @ FIRST_SPECIAL.. => {
                    let step = opcode - FIRST_SPECIAL;
                    position = position.saturating_add((step / LINE_RANGE).into());
                    line = line.wrapping_add_signed(LINE_BASE + i32::from(step % LINE_RANGE));
                    if position <= end {
                        note(Event::Line { start: position, line });
                    }
                }
                _prologue_or_epilogue => {}
            }
        }
        Ok(())
    }
}
