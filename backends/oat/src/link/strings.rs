//! Stores each of the program's strings in the form that suits its use.

use super::program::Program;
use super::{LinkError, Threads, offset};
use crate::SlotKind;
use crate::constants::{BLOCK_SIZE, Deflater};
use crate::file::MAX_JOINED_SIZE;
use crate::schema::{BlockRow, ConstantRow, JoinedRow, StringRow};

/// So many blocks take about a millisecond to deflate.
const BLOCKS_PER_SHARE: usize = 32;

/// The index's tables of strings.
#[derive(Default)]
pub(super) struct Strings {
    /// The file's number for each of the program's.
    pub(super) numbers: Vec<u32>,
    pub(super) ranges: Vec<StringRow>,
    pub(super) joined: Vec<JoinedRow>,
    /// By the program's numbers.
    pub(super) parts: Vec<u32>,
    pub(super) constants: Vec<ConstantRow>,
    pub(super) blocks: Vec<BlockRow>,
    pub(super) deflated: Vec<u8>,
}

/// The quickest to read comes first, here and in the numbering of a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Range,
    Joined,
    Constant,
    /// Nothing names it, so it has no number.
    Unlisted,
}

/// Appends to `table`, which is `.strtab`. The symbols there spell most names already, but a run that
/// read them from those would bring in megabytes.
pub(super) fn store(
    program: &mut Program,
    header: &[u32],
    table: &mut Vec<u8>,
    threads: &impl Threads,
) -> Result<Strings, LinkError> {
    let (mut forms, mut strings) = (forms(program, header), Strings::default());
    for string in with_form(&forms, Form::Joined) {
        let descriptor = program.strings.get(string).to_vec();
        strings.parts.extend(split(&descriptor).map(|part| program.strings.intern(part)));
        strings.joined.push(JoinedRow { parts_end: offset(strings.parts.len())? });
    }
    forms.resize(program.strings.len() + 1, Form::Range);
    strings.parts.iter().for_each(|&part| forms[part as usize] = Form::Range);

    for string in with_form(&forms, Form::Range) {
        let text = program.strings.get(string);
        strings
            .ranges
            .push(StringRow { offset: offset(table.len())?, length: offset(text.len())? });
        table.extend_from_slice(text);
    }
    table.push(0);
    let constants = with_form(&forms, Form::Constant).map(|string| program.strings.get(string));
    strings.deflate(constants, threads)?;
    strings.numbers = vec![0; forms.len()];
    let order = [Form::Range, Form::Joined, Form::Constant].map(|form| with_form(&forms, form));
    for (string, number) in order.into_iter().flatten().zip(1..) {
        strings.numbers[string as usize] = number;
    }
    Ok(strings)
}

/// A string with several uses takes the form that comes first.
fn forms(program: &Program, header: &[u32]) -> Vec<Form> {
    let mut forms = vec![Form::Unlisted; program.strings.len() + 1];
    let mut note = |string: u32, form: Form| {
        let can_join = |text: &[u8]| text.contains(&b';') && text.len() <= MAX_JOINED_SIZE;
        if string != 0 {
            let is_fit = form != Form::Joined || can_join(program.strings.get(string));
            let form = if is_fit { form } else { Form::Range };
            forms[string as usize] = form.min(forms[string as usize]);
        }
    };
    for slot in &program.slots {
        note(slot.referrer, Form::Range);
        match slot.kind == SlotKind::String as u32 {
            true => note(slot.name, Form::Constant),
            false => {
                [slot.class, slot.name, slot.ty].into_iter().for_each(|it| note(it, Form::Range))
            }
        }
    }
    let own = program.methods.iter().map(|it| [it.class, it.name, it.ty]);
    let inlined = program.inlined_methods.iter().map(|it| [it.class, it.name, it.ty]);
    for [class, name, ty] in own.chain(inlined) {
        note(class, Form::Range);
        note(name, Form::Range);
        note(ty, Form::Joined);
    }
    header.iter().for_each(|&string| note(string, Form::Range));
    forms
}

fn with_form(forms: &[Form], form: Form) -> impl Iterator<Item = u32> {
    (1..forms.len() as u32).filter(move |&string| forms[string as usize] == form)
}

/// The names of a descriptor's classes, and what lies around them.
fn split(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_class = true;
    std::iter::from_fn(move || {
        is_class = !is_class;
        let length = match is_class {
            true => rest.iter().position(|&byte| byte == b';'),
            false => rest.iter().position(|&byte| byte == b'L').map(|letter| letter + 1),
        };
        (!rest.is_empty()).then(|| rest.split_off(..length.unwrap_or(rest.len())))?
    })
}

impl Strings {
    fn deflate<'a>(
        &mut self,
        constants: impl Iterator<Item = &'a [u8]>,
        threads: &impl Threads,
    ) -> Result<(), LinkError> {
        let (mut text, mut blocks, mut start) = (Vec::new(), Vec::new(), 0);
        let mut constants = constants.peekable();
        while let Some(constant) = constants.next() {
            text.extend_from_slice(constant);
            self.constants.push(ConstantRow { end: offset(text.len())? });
            if constants.peek().is_none_or(|next| text.len() - start + next.len() > BLOCK_SIZE) {
                blocks.push(std::mem::replace(&mut start, text.len())..text.len());
            }
        }
        let shares = threads.map(blocks.chunks(BLOCKS_PER_SHARE).collect(), |share| {
            let mut deflater = Deflater::new();
            Vec::from_iter(share.iter().map(|block| deflater.block(&text[block.clone()])))
        });
        for (block, (deflated, is_steps)) in blocks.iter().zip(shares.into_iter().flatten()) {
            self.deflated.extend(deflated);
            let (text_end, deflated_end) = (offset(block.end)?, offset(self.deflated.len())?);
            self.blocks.push(BlockRow { text_end, deflated_end, is_steps: is_steps.into() });
        }
        Ok(())
    }
}
