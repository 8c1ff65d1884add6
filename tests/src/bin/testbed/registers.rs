//! The registers of a guest that is stopped.

use crate::guest::Guest;
use crate::machines::{Link, Machine, Single};
use crate::memory::Address;

impl Machine {
    pub(crate) fn get(&self, register: u8) -> u64 {
        Guest::context().get((self.context.register)(register))
    }

    pub(crate) fn set(&self, register: u8, value: impl Into<u64>) {
        Guest::context().set((self.context.register)(register), value.into());
    }

    pub(crate) fn pc(&self) -> u64 {
        Guest::context().get(self.context.pc)
    }

    pub(crate) fn jump(&self, code: Address) {
        Guest::context().set(self.context.pc, u64::from(code));
    }

    pub(crate) fn stack(&self) -> Address {
        Address::from_wide(self.get(self.stack_pointer))
    }

    pub(crate) fn frame(&self) -> Address {
        match self.frame_pointer {
            Some(register) => Address::from_wide(self.get(register)),
            None => self.stack().wide(0),
        }
    }

    /// Returns from a call that has just been made, and says where to.
    pub(crate) fn take_link(&self, link: Link) -> Address {
        match link {
            Link::Register(register) => Address::from_wide(self.get(register)),
            Link::Pushed => {
                let stack = self.stack();
                self.set(self.stack_pointer, stack.plus(8));
                stack.wide(0)
            }
        }
    }

    /// Calls `code` as if from the instruction before `after`.
    pub(crate) fn call(&self, code: Address, after: Address) {
        match self.link {
            Link::Register(register) => self.set(register, after),
            Link::Pushed => {
                self.set(self.stack_pointer, self.stack().minus(8));
                self.stack().set(0, u64::from(after));
            }
        }
        self.jump(code);
    }

    fn float_place(&self, index: usize) -> Address {
        let context = Guest::context();
        self.context
            .float_base
            .map_or(context, |base| context.wide(base))
            .plus(self.context.floats[index])
    }

    /// A floating argument.
    pub(crate) fn double(&self, index: usize) -> f64 {
        self.float_place(index).get(0)
    }

    pub(crate) fn float(&self, index: usize) -> f32 {
        let bits: u64 = self.float_place(index).get(0);
        f32::from_bits(match self.single {
            Single::Low => bits as u32,
            Single::High => (bits >> 32) as u32,
        })
    }

    pub(crate) fn return_double(&self, value: f64) {
        self.float_place(0).set(0, value);
    }

    pub(crate) fn return_float(&self, value: f32) {
        let bits = u64::from(value.to_bits());
        let bits = match self.single {
            Single::Low => u64::MAX << 32 | bits,
            Single::High => bits << 32,
        };
        self.float_place(0).set(0, bits);
    }
}
