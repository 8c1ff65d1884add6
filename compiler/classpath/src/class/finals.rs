//! Whether a class's static finals are what they claim. Before Java 9, and in DEX, any of the
//! class's methods may assign them.

use oatmill_model::FieldRef;

use crate::{AccessFlags, Class, Code, Constants};

const PUTSTATIC: u8 = 0xb3;
const SPUTS: std::ops::RangeInclusive<u8> = 0x67..=0x6d;

impl Class {
    /// Whether a method other than its initialiser may assign one of its static final fields.
    pub fn reassigns_finals(&self) -> bool {
        let flags = AccessFlags::STATIC | AccessFlags::FINAL;
        let Some(sample) = self.fields().find(|field| field.flags().contains(flags)) else {
            return false;
        };
        let is_final = |target: FieldRef<'_>| {
            let signature = super::Signature::new(target.name, target.ty.text());
            self.declared_field(signature).is_some_and(|field| field.flags().contains(flags))
        };
        let assigns = |code: Code<'_>| match (code, self.constants()) {
            // An operand that looks like the opcode only costs an optimisation.
            (Code::Jvm(_), Constants::Jvm(pool)) => {
                code.bytes().array_windows().any(|&[opcode, high, low]| {
                    opcode == PUTSTATIC
                        && pool.field(u16::from_be_bytes([high, low])).is_ok_and(is_final)
                })
            }
            (Code::Dex(code), Constants::Dex(file)) => code.instructions().flatten().any(|it| {
                SPUTS.contains(&it.opcode) && file.field(it.operand as u32).is_ok_and(is_final)
            }),
            _ => unreachable!("code has the format of its class"),
        };
        let suspects =
            self.methods().filter(|it| it.name() != "<clinit>" && it.can_write_final(*sample));
        suspects.filter_map(|method| method.code().ok().flatten()).any(assigns)
    }
}
