//! The listing of a DEX file's code. A payload is shown at the instruction that uses it.

use oatmill_classpath::Constant;
use oatmill_classpath::dex::{DexCode, Instruction};

use super::Limits;
use crate::listing::{Handler, Line, Listing, Operand};
use crate::rejection::Result;

/// In the order of the opcodes, with a dash for each that is not in use.
const MNEMONICS: &str = "
    nop move move/from16 move/16 move-wide move-wide/from16 move-wide/16
    move-object move-object/from16 move-object/16
    move-result move-result-wide move-result-object move-exception
    return-void return return-wide return-object
    const/4 const/16 const const/high16 const-wide/16 const-wide/32 const-wide const-wide/high16
    const-string const-string/jumbo const-class monitor-enter monitor-exit check-cast instance-of
    array-length new-instance new-array filled-new-array filled-new-array/range fill-array-data
    throw goto goto/16 goto/32 packed-switch sparse-switch
    cmpl-float cmpg-float cmpl-double cmpg-double cmp-long
    if-eq if-ne if-lt if-ge if-gt if-le if-eqz if-nez if-ltz if-gez if-gtz if-lez - - - - - -
    aget aget-wide aget-object aget-boolean aget-byte aget-char aget-short
    aput aput-wide aput-object aput-boolean aput-byte aput-char aput-short
    iget iget-wide iget-object iget-boolean iget-byte iget-char iget-short
    iput iput-wide iput-object iput-boolean iput-byte iput-char iput-short
    sget sget-wide sget-object sget-boolean sget-byte sget-char sget-short
    sput sput-wide sput-object sput-boolean sput-byte sput-char sput-short
    invoke-virtual invoke-super invoke-direct invoke-static invoke-interface -
    invoke-virtual/range invoke-super/range invoke-direct/range invoke-static/range
    invoke-interface/range - -
    neg-int not-int neg-long not-long neg-float neg-double
    int-to-long int-to-float int-to-double long-to-int long-to-float long-to-double
    float-to-int float-to-long float-to-double double-to-int double-to-long double-to-float
    int-to-byte int-to-char int-to-short
    add-int sub-int mul-int div-int rem-int and-int or-int xor-int shl-int shr-int ushr-int
    add-long sub-long mul-long div-long rem-long and-long or-long xor-long
    shl-long shr-long ushr-long add-float sub-float mul-float div-float rem-float
    add-double sub-double mul-double div-double rem-double
    add-int/2addr sub-int/2addr mul-int/2addr div-int/2addr rem-int/2addr and-int/2addr
    or-int/2addr xor-int/2addr shl-int/2addr shr-int/2addr ushr-int/2addr
    add-long/2addr sub-long/2addr mul-long/2addr div-long/2addr rem-long/2addr and-long/2addr
    or-long/2addr xor-long/2addr shl-long/2addr shr-long/2addr ushr-long/2addr
    add-float/2addr sub-float/2addr mul-float/2addr div-float/2addr rem-float/2addr
    add-double/2addr sub-double/2addr mul-double/2addr div-double/2addr rem-double/2addr
    add-int/lit16 rsub-int mul-int/lit16 div-int/lit16 rem-int/lit16
    and-int/lit16 or-int/lit16 xor-int/lit16
    add-int/lit8 rsub-int/lit8 mul-int/lit8 div-int/lit8 rem-int/lit8
    and-int/lit8 or-int/lit8 xor-int/lit8 shl-int/lit8 shr-int/lit8 ushr-int/lit8
    - - - - - - - - - - - - - - - - - - - - - - -
    invoke-polymorphic invoke-polymorphic/range invoke-custom invoke-custom/range
    const-method-handle const-method-type";

pub(crate) fn list(code: DexCode<'_>) -> Result<Listing> {
    let mnemonics: Vec<_> = MNEMONICS.split_ascii_whitespace().collect();
    let (mut listing, mut limits) = (Listing::default(), Limits::default());
    for instruction in code.instructions() {
        let it = instruction?;
        let others = other_operands(code, &it)?;
        limits.spend_edges(others.len().saturating_sub(1))?;
        let registers = it.registers.iter().map(|number| Operand::Plain(format!("v{number}")));
        listing.lines.push(Line {
            position: it.position,
            mnemonic: mnemonics[usize::from(it.opcode)].to_owned(),
            operands: registers.chain(others).collect(),
        });
    }
    for range in code.tries() {
        for catch in code.catches(range)? {
            let catch = catch?;
            limits.spend_edges(1)?;
            listing.handlers.push(Handler {
                range: range.start..range.end,
                target: catch.handler,
                class: catch.class.map(|class| class.dotted().to_string()),
            });
        }
    }
    Ok(listing)
}

/// What follows the registers.
fn other_operands(code: DexCode<'_>, it: &Instruction) -> Result<Vec<Operand>> {
    let (file, index) = (code.file, it.operand as u32);
    let case = |(key, offset)| Operand::Case(Some(key), it.position.wrapping_add_signed(offset));
    Ok(match it.opcode {
        0x12..=0x14 | 0x16..=0x18 | 0xd0..=0xe2 => vec![Operand::plain(it.operand)],
        0x15 => vec![Operand::plain(it.operand << 16)],
        0x19 => vec![Operand::plain(it.operand << 48)],
        0x1a | 0x1b => vec![Operand::constant(Constant::String(file.string(index)?))],
        0x1c | 0x1f | 0x20 | 0x22..=0x25 => vec![Operand::class(file.class_name(index)?)],
        0x26 => vec![Operand::Plain(format!("{} bytes", code.array_data(it)?.1.len()))],
        0x28..=0x2a | 0x32..=0x3d => vec![Operand::Target(it.position.wrapping_add(index))],
        0x2b => code.packed_cases(it)?.map(case).collect(),
        0x2c => code.sparse_cases(it)?.map(case).collect(),
        0x52..=0x6d => vec![Operand::symbol(file.field(index)?)],
        0x6e..=0x78 => vec![Operand::symbol(file.method(index)?)],
        0xfa | 0xfb => {
            vec![
                Operand::symbol(file.method(index)?),
                Operand::symbol(file.proto(it.proto.into())?),
            ]
        }
        0xfc | 0xfd => vec![Operand::call_site(&file.call_site(index)?)],
        0xfe => vec![Operand::constant(Constant::MethodHandle(file.method_handle(index)?))],
        0xff => vec![Operand::symbol(file.proto(index)?)],
        _ => Vec::new(),
    })
}
