//! The runtime's half of each [`Helper`].

use std::mem::offset_of;
use std::sync::atomic::Ordering;

use oatmill_model::layout::{self, ClassRecord};
use oatmill_model::{Convention, Helper};

use super::machine::Registers;
use super::{dispatch, slots};
use crate::exception::{self, non_null};
use crate::prelude::*;
use crate::{classes, heap, threads};

#[inline]
pub(super) fn help(thread: &Thread, helper: Helper, registers: &mut Registers) -> Result<()> {
    let answer = answer(thread, helper, registers)?;
    match helper.signature().convention {
        Convention::Preserving => thread.result().store(answer as u32, Ordering::Relaxed),
        _ => registers.set_result(answer),
    }
    Ok(())
}

#[inline]
fn answer(thread: &Thread, helper: Helper, registers: &Registers) -> Result<u64> {
    let address = |index| Address(registers.integer(index) as u32);
    let int = |index| registers.integer(index) as i32;
    let object = |index| non_null(thread, thread.handle(address(index)));
    let answer: Value = match helper {
        Helper::Throw => return Err(thread.throw(object(0)?)),
        Helper::ThrowNullPointer => return Err(Exception::NULL_POINTER.throw_bare(thread)),
        Helper::ThrowBounds => return Err(exception::throw_bounds(thread, int(0), int(1))),
        Helper::ThrowDivideByZero => return Err(exception::throw_zero_divisor(thread)),

        Helper::Link => return Ok(slots::link(thread, address(0))?.0.into()),
        Helper::LoadString => return Ok(slots::value(thread, address(0))?.0.into()),
        Helper::Initialize => slots::initialize(thread, address(0))?.into(),
        Helper::LoadMirror => slots::class(thread, address(0))?.mirror(thread)?.into(),
        Helper::Suspend => {
            thread.safepoint();
            Value::Void
        }

        Helper::CheckCast => check_cast(thread, address(0), address(1))?.into(),
        Helper::InstanceOf => is_instance(thread, address(0), address(1))?.into(),
        Helper::Catches => catches(thread, address(0), address(1)).into(),
        Helper::CheckStore => check_store(thread, address(0), address(1))?.into(),
        Helper::MonitorEnter => {
            threads::monitor_enter(thread, object(0)?);
            Value::Void
        }
        Helper::MonitorExit => threads::monitor_exit(thread, object(0)?)?.into(),

        Helper::NewObject => {
            let class = slots::class(thread, address(0))?;
            classes::prepare_instantiation(thread, class)?;
            slots::note_readiness(address(0), class);
            heap::new_object(thread, class)?.into()
        }
        Helper::NewArray => {
            let class = slots::class(thread, address(0))?;
            slots::note_readiness(address(0), class);
            heap::new_array(thread, class, int(1))?.into()
        }
        Helper::NewMultiArray => {
            let lengths = object(1)?.to_vec();
            heap::new_multi_array(thread, slots::class(thread, address(0))?, &lengths)?.into()
        }
        Helper::FillArray => {
            let element = address(0).class().element().expect("the front end fills only arrays");
            // DEX may give data of another width than the array's, which must not run past its end.
            let size =
                int(2).cast_unsigned().min(address(0).length().saturating_mul(element.size()));
            address(0).plus(layout::array_data(element)).copy_from(address(1), size);
            Value::Void
        }
        Helper::FloatRemainder => (f32::from_bits(registers.float(0) as u32)
            % f32::from_bits(registers.float(1) as u32))
        .into(),
        Helper::DoubleRemainder => {
            (f64::from_bits(registers.float(0)) % f64::from_bits(registers.float(1))).into()
        }
        _ => unreachable!("no code calls {helper:?}"),
    };
    Ok(answer.word())
}

/// The object's class and the slot's, if the object is not null.
fn classes_to_compare(
    thread: &Thread,
    object: Address,
    slot: Address,
) -> Result<Option<(Class, Class)>> {
    let own = (!object.is_null()).then(|| object.class());
    own.map(|own| Ok((own, slots::class(thread, slot)?))).transpose()
}

fn is_instance(thread: &Thread, object: Address, slot: Address) -> Result<bool> {
    Ok(classes_to_compare(thread, object, slot)?
        .is_some_and(|(own, wanted)| dispatch::is_subtype(own, wanted)))
}

fn catches(thread: &Thread, exception: Address, slot: Address) -> bool {
    let class = exception.class();
    is_instance(thread, exception, slot).unwrap_or_else(|failure| {
        let (_, oatmill_model::Slot::Class { name, .. }) = super::Image::slot(slot) else {
            unreachable!("a handler names a class")
        };
        crate::exception::is_caught_by_name(thread, failure, class, name)
    })
}

fn check_cast(thread: &Thread, object: Address, slot: Address) -> Result<()> {
    match classes_to_compare(thread, object, slot)? {
        Some((own, wanted)) if !dispatch::is_subtype(own, wanted) => {
            Err(classes::throw_cast(thread, own, wanted))
        }
        _ => Ok(()),
    }
}

fn check_store(thread: &Thread, array: Address, element: Address) -> Result<()> {
    if element.is_null() {
        return Ok(());
    }
    let (own, wanted) =
        (element.class(), array.class().component().expect("only arrays are stored into"));
    if !own.is_subtype_of(wanted) {
        return Err(exception::throw_store(thread, own));
    }
    if !dispatch::is_in_displays(wanted) {
        own.record().set(offset_of!(ClassRecord, last_stored_as) as u32, wanted.record());
    }
    Ok(())
}
