//! The listing of a class file's code.

use oatmill_classpath::classfile::{ConstantPool, JvmCode};
use oatmill_ir::{Arena, Constant};

use super::decode::{Bytecode, Instruction, decode};
use crate::listing::{Handler, Line, Listing, Operand};
use crate::rejection::Result;

/// In the order of the opcodes.
const MNEMONICS: &str = "
    nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0
    lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w
    iload lload fload dload aload iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3
    fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2 aload_3
    iaload laload faload daload aaload baload caload saload
    istore lstore fstore dstore astore istore_0 istore_1 istore_2 istore_3
    lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 fstore_1 fstore_2 fstore_3
    dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3
    iastore lastore fastore dastore aastore bastore castore sastore
    pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap
    iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv
    irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr
    iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s
    lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle
    if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne
    goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn areturn return
    getstatic putstatic getfield putfield
    invokevirtual invokespecial invokestatic invokeinterface invokedynamic
    new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit
    wide multianewarray ifnull ifnonnull goto_w jsr_w";
const WIDE: u8 = 0xc4;

pub(crate) fn list(code: JvmCode<'_>) -> Result<Listing> {
    let arena = Arena::new();
    let mnemonics: Vec<_> = MNEMONICS.split_ascii_whitespace().collect();
    let instructions = decode(&arena, code.bytes)?;
    let starts = instructions.iter().map(|it| it.position.0 as usize);
    let ends = starts.skip(1).chain([code.bytes.len()]);
    let mut listing = Listing::default();
    for (&Instruction { position, bytecode }, end) in instructions.iter().zip(ends) {
        let bytes = &code.bytes[position.0 as usize..end];
        let mnemonic = match bytes[0] {
            WIDE => format!("{}_w", mnemonics[usize::from(bytes[1])]),
            opcode => mnemonics[usize::from(opcode)].to_owned(),
        };
        let operands = match bytes {
            [_] => Vec::new(),
            _ => operands(bytecode, code.pool).map_err(|cause| cause.at(position))?,
        };
        listing.lines.push(Line { position: position.0, mnemonic, operands });
    }
    for row in code.handlers() {
        let row = row?;
        listing.handlers.push(Handler {
            range: row.start.into()..row.end.into(),
            target: row.handler.into(),
            class: row.class.map(|class| class.dotted().to_string()),
        });
    }
    Ok(listing)
}

/// Those of an instruction that is longer than its opcode.
fn operands(bytecode: Bytecode<'_>, pool: &ConstantPool) -> Result<Vec<Operand>> {
    use Bytecode::*;
    Ok(match bytecode {
        Const(Constant::Int(value)) => vec![Operand::plain(value)],
        Ldc { index, .. } => vec![Operand::constant(pool.constant(index)?)],
        Load(_, slot) | Store(_, slot) | Ret(slot) => vec![Operand::plain(slot)],
        Increment(slot, step) => vec![Operand::plain(slot), Operand::plain(step)],
        Switch(table) => {
            let cases = table.cases.iter().map(|&(key, target)| Operand::Case(Some(key), target.0));
            cases.chain([Operand::Case(None, table.default.0)]).collect()
        }
        Field(_, index) => vec![Operand::symbol(pool.field(index)?)],
        Invoke(_, index) | InvokeInterface { index, .. } => {
            vec![Operand::symbol(pool.method(index)?.0)]
        }
        InvokeDynamic(index) => vec![Operand::call_site(&pool.call_site(index)?)],
        New(index) | NewReferenceArray(index) | CheckCast(index) | InstanceOf(index) => {
            vec![Operand::class(pool.class(index)?)]
        }
        NewPrimitiveArray(element) => vec![Operand::plain(element.name())],
        NewMultiArray { index, dimensions } => {
            vec![Operand::class(pool.class(index)?), Operand::plain(dimensions)]
        }
        _ => bytecode.targets().map(|target| Operand::Target(target.0)).collect(),
    })
}
