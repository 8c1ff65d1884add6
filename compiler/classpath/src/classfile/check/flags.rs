//! Which flags go together (JVMS 4.1, 4.5 and 4.6).

use oatmill_model::Mutf8;

use super::{Checker, Fault, Result};
use crate::AccessFlags as Flags;
use crate::reader::ensure;

const VISIBILITY: Flags = Flags::PUBLIC.union(Flags::PROTECTED).union(Flags::PRIVATE);
/// On a class, the bit of `synchronized` is `ACC_SUPER`.
const SUPER: Flags = Flags::SYNCHRONIZED;
const CLASS_BITS: u16 = 0x7631;
const INNER_CLASS_BITS: u16 = CLASS_BITS | 0xe;

impl Checker<'_> {
    pub(super) fn class_flags(&self, bits: u16) -> Result<Flags> {
        self.any_class_flags(bits, CLASS_BITS)
    }

    pub(super) fn inner_class_flags(&self, bits: u16) -> Result<Flags> {
        self.any_class_flags(bits, INNER_CLASS_BITS)
    }

    fn any_class_flags(&self, bits: u16, known: u16) -> Result<Flags> {
        if Flags::from_bits_retain(bits.into()).intersects(self.since(53, Flags::MODULE)) {
            return Err(Fault::Module);
        }
        let mut flags = Flags::from_bits_retain((bits & known).into());
        let is_interface = flags.contains(Flags::INTERFACE);
        if is_interface && self.version < 50 {
            flags |= Flags::ABSTRACT;
        }
        let (needed, banned) = match is_interface {
            true => (Flags::ABSTRACT, self.since(49, SUPER | Flags::ENUM)),
            false => (Flags::empty(), self.since(49, Flags::ANNOTATION)),
        };
        if fits(flags, needed, banned) && !flags.contains(Flags::ABSTRACT | Flags::FINAL) {
            return Ok(flags);
        }
        Err(Fault::Worded(format!("Illegal class modifiers in class {}: {flags:#X}", self.name)))
    }

    pub(super) fn field_flags(&self, bits: u16) -> Result<Flags> {
        let flags = Flags::from_bits_retain(bits.into()) & Flags::OF_FIELDS;
        let constant = Flags::PUBLIC | Flags::STATIC | Flags::FINAL;
        let is_legal = has_one_visibility(flags)
            && !flags.contains(Flags::FINAL | Flags::VOLATILE)
            && (!self.flags.contains(Flags::INTERFACE)
                || fits(flags, constant, Flags::TRANSIENT | self.since(49, Flags::ENUM)));
        if is_legal {
            return Ok(flags);
        }
        Err(Fault::Worded(format!("Illegal field modifiers in class {}: {flags:#X}", self.name)))
    }

    pub(super) fn method_flags(&self, name: Mutf8<'_>, bits: u16) -> Result<Flags> {
        let flags = Flags::from_bits_retain(bits.into()) & Flags::OF_METHODS;
        if name == "<clinit>" {
            ensure!(
                self.version < 51 || flags.contains(Flags::STATIC),
                "Method <clinit> is not static"
            );
            return Ok(Flags::STATIC);
        }
        if self.may_be_method(name, flags) {
            return Ok(flags);
        }
        let class = self.name;
        Err(Fault::Worded(format!(
            "Method {name} in class {class} has illegal modifiers: {flags:#X}"
        )))
    }

    fn may_be_method(&self, name: Mutf8<'_>, flags: Flags) -> bool {
        let fixed = Flags::STATIC | Flags::FINAL | Flags::NATIVE;
        // From Java 17 on, `strictfp` means nothing.
        let strict = Flags::STRICT - self.since(61, Flags::STRICT);
        let of_bodies = fixed | Flags::PRIVATE | self.since(49, Flags::SYNCHRONIZED | strict);
        let is_consistent = has_one_visibility(flags)
            && !(flags.contains(Flags::ABSTRACT) && flags.intersects(of_bodies));
        let old_interface_method = Flags::PUBLIC | Flags::ABSTRACT;
        match (self.flags.contains(Flags::INTERFACE), self.version) {
            (true, ..49) => fits(flags, old_interface_method, fixed),
            (true, ..52) => is_consistent && flags.contains(old_interface_method),
            (true, _) => {
                is_consistent
                    && flags.intersects(Flags::PUBLIC | Flags::PRIVATE)
                    && !flags.intersects(Flags::FINAL | Flags::NATIVE | Flags::SYNCHRONIZED)
            }
            (false, _) if name == "<init>" => {
                let banned = fixed | Flags::SYNCHRONIZED | Flags::ABSTRACT;
                is_consistent && !flags.intersects(banned | self.since(49, Flags::BRIDGE))
            }
            (false, _) => is_consistent,
        }
    }

    /// The flags if the class file has this version or a later one, and else none.
    fn since(&self, version: u16, flags: Flags) -> Flags {
        if self.version >= version { flags } else { Flags::empty() }
    }
}

fn fits(flags: Flags, needed: Flags, banned: Flags) -> bool {
    flags.contains(needed) && !flags.intersects(banned)
}

fn has_one_visibility(flags: Flags) -> bool {
    (flags & VISIBILITY).bits().count_ones() <= 1
}
