//! All that the dispatch loop leaves undone: linking, throwing, and work for the runtime.
//!
//! An instruction's operands are roots while it runs, so they are read again after a safepoint.

use std::mem::offset_of;

use oatmill_model::MethodRef;
use oatmill_model::layout::ClassRecord;

use super::frame::{Frame, Register, STATICS_BASE};
use super::instruction::{Instruction, Opcode, pack};
use super::replacement::{self, Departure};
use super::site::SymbolicRef;
use super::target::CallTarget;
use crate::classes::exception::non_null;
use crate::classes::{Body, Callee, exception, instances, strings};
use crate::execution::prelude::*;
use crate::execution::{UPCALLS, continuation, method_trace};
use crate::{classes, threads};

/// What the loop is to do next.
pub(super) enum Then {
    Proceed,
    /// Run the instruction again, in the form that it has now.
    Retry,
    Call(&'static CallTarget),
    /// End the frame, and have compiled code do the rest.
    Transfer(Box<Departure>),
}

/// Runs an instruction whose common case did not apply.
#[inline(never)]
pub(super) fn step(thread: &Thread, frame: Frame, at: &'static Instruction) -> Result<Then> {
    frame.set_current(at);
    thread.scope(|thread| Slow { thread, frame, at }.run())
}

#[derive(Clone, Copy)]
struct Slow<'t> {
    thread: &'t Thread,
    frame: Frame,
    at: &'static Instruction,
}

impl<'t> Slow<'t> {
    fn run(self) -> Result<Then> {
        use Opcode::*;
        let Self { thread, frame, at } = self;
        // Another thread may have quickened it since the loop looked.
        match at.opcode() {
            DivInt | RemInt | DivLong | RemLong => {
                return Err(exception::throw_zero_divisor(thread));
            }
            Throw => return Err(thread.throw(self.object(at.left)?)),
            Poll => thread.poll()?,
            Count => replacement::count(frame, at),
            Transfer => {
                return Ok(Departure::of(frame, at).map_or(Then::Proceed, Then::Transfer));
            }
            NullCheck | ArrayLength | MarkConstructed => _ = self.object(at.left)?,
            BoundsCheck => {
                return Err(exception::throw_bounds(
                    thread,
                    frame.get(at.left),
                    frame.get(at.right),
                ));
            }
            MonitorEnter => continuation::enter_monitor(thread, self.object(at.left)?)?,
            MonitorExit => threads::monitor_exit(thread, self.object(at.left)?)?,

            LoadByte | LoadChar | LoadShort | Load32 | Load64 | Store8 | Store16 | Store32
            | Store64 | StoreRef => {
                self.check_index(frame.get(at.right))?;
                return Err(exception::throw_store(thread, self.object(at.result)?.class()));
            }
            FillArray => self.fill_array()?,

            Get | Put => return self.link_field(),
            GetByte | GetChar | GetShort | Get32 | Get64 | GetVolatile | Put8 | Put16 | Put32
            | Put64 | PutRef | PutVolatile => return self.object(at.left).map(|_| Then::Retry),
            String => {
                let string = strings::constant(thread, Mutf8(self.site().bytes().0))?;
                return Ok(
                    self.become_static(Get32, self.host().group().global(Some(string)).word())
                );
            }
            Mirror => {
                let class = self.class()?;
                class.mirror(thread)?;
                let word = class.record().address().plus(offset_of!(ClassRecord, mirror) as u32);
                return Ok(self.become_static(Get32, word));
            }

            CastCheck => {
                let (class, found) = (self.link_class()?, self.object(at.left)?.class());
                if !found.is_subtype_of(class) {
                    return Err(classes::throw_cast(thread, found, class));
                }
            }
            InstanceOf => return self.link_class().map(|_| Then::Retry),
            Catches => match self.link_class() {
                Ok(_) => return Ok(Then::Retry),
                Err(failure) => {
                    let (class, name) = (self.object(at.left)?.class(), self.site().class_name());
                    let is_caught = exception::is_caught_by_name(thread, failure, class, name);
                    frame.set(at.result, i32::from(is_caught));
                }
            },
            New | Allocate => self.answer(self.new_object()?),
            NewArray => {
                let class = self.class()?;
                at.quicken(NewArray, class.record().bits().into());
                self.answer(instances::new_array(thread, class, frame.get(at.left))?);
            }
            NewMultiArray => {
                let lengths = self.object(at.left)?.to_vec();
                self.answer(instances::new_multi_array(thread, self.class()?, &lengths)?);
            }

            Call | CallStatic | CallDirect | CallDispatched | CountedCall => {
                return self.link_call();
            }
            opcode => unreachable!("{opcode:?} has only a common case"),
        }
        Ok(Then::Proceed)
    }

    fn site(self) -> SymbolicRef<'static> {
        self.frame.program().site(self.at)
    }

    fn host(self) -> Class {
        self.frame.program().method.class()
    }

    fn class(self) -> Result<Class> {
        self.site().class(self.thread, self.host())
    }

    /// Links a type test, whose object is not null.
    fn link_class(self) -> Result<Class> {
        let (class, own) = (self.class()?, self.object(self.at.left)?.class());
        let outcome = own.record().bits() + u32::from(own.is_subtype_of(class));
        self.at.quicken(self.at.opcode(), pack(class.record().bits(), outcome));
        Ok(class)
    }

    fn object(self, register: Register) -> Result<Object<'t>> {
        // SAFETY: the instruction takes a reference there, which the collector keeps up to date.
        non_null(self.thread, unsafe { self.thread.handle_at(self.frame.get(register)) })
    }

    fn answer(self, object: Object) {
        self.frame.set(self.at.result, object.compressed());
    }

    fn check_index(self, index: i32) -> Result<Object<'t>> {
        let array = self.object(self.at.left)?;
        match index.cast_unsigned() < array.length() {
            true => Ok(array),
            false => Err(exception::throw_bounds(self.thread, index, array.length() as i32)),
        }
    }

    fn fill_array(self) -> Result<()> {
        let (bytes, size) = self.site().bytes();
        let array = self.check_index((bytes.len() / size as usize - 1) as i32)?;
        let element = array.class().element().expect("it is an array");
        // The data is little-endian, as is every machine that the runtime supports.
        // SAFETY: it is a primitive array, and has the last element.
        unsafe {
            array.address().plus(oatmill_model::layout::array_data(element)).write_slice(bytes)
        };
        Ok(())
    }

    fn new_object(self) -> Result<Object<'t>> {
        let class = self.class()?;
        classes::prepare_instantiation(self.thread, class)?;
        if self.at.opcode() == Opcode::New
            && class.is_initialized()
            && !class.linked().has_finalizer()
        {
            self.at.quicken(
                Opcode::Allocate,
                pack(class.record().bits(), class.linked().instance_size()),
            );
        }
        instances::new_object(self.thread, class)
    }

    /// Makes the instruction an access to a fixed address.
    fn become_static(self, opcode: Opcode, address: Address) -> Then {
        self.at.quicken(opcode, address.wide().bits() - STATICS_BASE.address().bits());
        Then::Retry
    }

    fn link_field(self) -> Result<Then> {
        let Self { thread, frame, at } = self;
        let (field, access) = self.site().field(thread, self.host())?;
        if access.is_put() {
            frame.program().method.check_write(thread, field)?;
        }
        let opcodes = if field.is_volatile() {
            VOLATILE_ACCESSES
        } else {
            FIELD_ACCESSES[at.storage as usize]
        };
        let opcode = opcodes[usize::from(access.is_put())];
        if !access.is_static() {
            at.quicken(opcode, field.offset().into());
            return Ok(Then::Retry);
        }
        field.class.initialize(thread)?;
        let address = field.static_address();
        if field.class.is_initialized() {
            return Ok(self.become_static(opcode, address));
        }
        // This thread is initialising the class, and any other must still wait for that.
        thread.without_safepoint(|_, proof| match access.is_put() {
            // SAFETY: the register has the field's kind.
            true => unsafe { field.static_place(proof).set_volatile_word(frame.get(at.right)) },
            false => frame.set(at.result, field.static_place(proof).volatile_word()),
        });
        Ok(Then::Proceed)
    }

    fn link_call(self) -> Result<Then> {
        let Self { thread, frame, at } = self;
        let program = frame.program();
        let receiver = || self.object(at.left).map(Object::class);
        let callee = match self.site().callee(thread, self.host())? {
            Some(callee) => callee,
            None => Callee::Direct(UPCALLS.link_site(
                thread,
                program.method,
                program.origin(at).position,
            )?),
        };
        let (opcode, record, method) = match callee {
            Callee::Direct(method) if method.is_static() => {
                // An adapter only borrows its class, whose code is running already.
                if !matches!(method.body(), Body::Adapter(_)) {
                    method.class().initialize(thread)?;
                    if !method.class().is_initialized() {
                        return Ok(Then::Call(CallTarget::get(
                            callee,
                            RecordAddress::NULL,
                            method,
                        )));
                    }
                }
                (Opcode::CallStatic, RecordAddress::NULL, method)
            }
            Callee::Direct(method) if is_root_constructor(method) => {
                at.quicken(Opcode::MarkConstructed, 0);
                return Ok(Then::Retry);
            }
            Callee::Direct(method) => {
                receiver().map(|_| (Opcode::CallDirect, RecordAddress::NULL, method))?
            }
            Callee::Vtable(index) => {
                let class = receiver()?;
                (Opcode::CallDispatched, class.record(), class.vtable_entry(index))
            }
            Callee::Interface { interface, method } => {
                let class = receiver()?;
                if !class.is_subtype_of(interface) {
                    return Err(classes::throw_unimplemented(thread, class, interface));
                }
                (Opcode::CallDispatched, class.record(), class.select(thread, method)?)
            }
        };
        at.link(opcode, CallTarget::get(callee, record, method));
        if program.profile.get().is_some() {
            at.start_counting();
        }
        Ok(Then::Retry)
    }
}

/// That of `Object`, which every allocation calls.
fn is_root_constructor(method: Method) -> bool {
    let MethodRef { class, name, .. } = method.reference();
    name == "<init>" && class.0 == "java/lang/Object" && !method_trace::is_exact()
}

/// The get and the put, by storage.
#[rustfmt::skip]
const FIELD_ACCESSES: [[Opcode; 2]; 9] = {
    use Opcode::*;
    [
        [GetByte, Put8], [GetByte, Put8], [GetChar, Put16], [GetShort, Put16],
        [Get32, Put32], [Get64, Put64], [Get32, Put32], [Get64, Put64], [Get32, PutRef],
    ]
};
const VOLATILE_ACCESSES: [Opcode; 2] = [Opcode::GetVolatile, Opcode::PutVolatile];
