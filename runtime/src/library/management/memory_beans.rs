//! The Java objects that stand for pools, managers, usages and collections.

use super::memory::{Collection, Manager, Pool, Threshold, Usage};
use crate::classes::jdk::KnownField;
use crate::classes::{instances, strings};
use crate::library::jdk::management::*;
use crate::library::prelude::*;
use crate::library::reflect;

/// A size or a threshold that is not defined.
const UNDEFINED: i64 = -1;
/// How many threads a collection has, which is the one thing that a `GcInfo` adds of our own.
const COLLECTOR_THREADS: i32 = 1;

impl Pool {
    pub(crate) fn of_bean(thread: &Thread, bean: Object) -> Self {
        named(thread, bean, &POOL_NAME, Self::ALL, Self::name)
    }

    /// The JDK asks once, and keeps them.
    pub(crate) fn make_beans(thread: &Thread) -> Result<Object<'_>> {
        reflect::array_of(thread, POOL_BEAN.load(thread)?, Self::ALL, |thread, pool| {
            let first = |threshold| if pool.supports(threshold) { 0 } else { UNDEFINED }.into();
            let [usage, collection] = [Threshold::Usage, Threshold::Collection].map(first);
            let name = strings::new(thread, pool.name())?.into();
            POOL.construct(thread, POOL_NEW, &[name, pool.is_heap().into(), usage, collection])
        })
    }

    pub(crate) fn bean(self, thread: &Thread) -> Result<Object<'_>> {
        Ok(kept_bean(thread, KNOWN_POOLS.call(thread, &[])?, self as u32))
    }
}

impl Manager {
    pub(crate) fn of_bean(thread: &Thread, bean: Object) -> Self {
        named(thread, bean, &MANAGER_NAME, Self::ALL, Self::name)
    }

    /// The JDK asks once, and keeps them.
    pub(crate) fn make_beans(thread: &Thread) -> Result<Object<'_>> {
        let is_extended = Loader::boot().find(thread, EXTENDED_COLLECTOR.name())?.is_some();
        let collector = if is_extended { &EXTENDED_COLLECTOR } else { &COLLECTOR };
        reflect::array_of(thread, MANAGER_BEAN.load(thread)?, Self::ALL, |thread, manager| {
            let class = if Self::COLLECTORS.contains(&manager) { collector } else { &MANAGER };
            class.construct(thread, MANAGER_NEW, &[strings::new(thread, manager.name())?.into()])
        })
    }

    pub(crate) fn bean(self, thread: &Thread) -> Result<Object<'_>> {
        Ok(kept_bean(thread, KNOWN_MANAGERS.call(thread, &[])?, self as u32))
    }
}

fn named<T: Copy, const N: usize>(
    thread: &Thread,
    bean: Object,
    field: &KnownField,
    all: [T; N],
    name_of: fn(T) -> &'static str,
) -> T {
    let name = field.get(thread, bean).object().map(|name| strings::to_rust(thread, name));
    let found = all.into_iter().find(|&it| Some(name_of(it)) == name.as_deref());
    found.expect("only the VM makes such beans")
}

fn kept_bean<'t>(thread: &'t Thread, beans: Value, index: u32) -> Object<'t> {
    beans.object().and_then(|beans| beans.element(thread, index)).expect("the VM made the array")
}

impl Usage {
    /// A `MemoryUsage`, with the size that was asked for at the start, if one was.
    pub(crate) fn object(self, thread: &Thread, initial: Option<u64>) -> Result<Object<'_>> {
        // The heap may pass its limit while it reports that it is full.
        let max = self.max.map(|max| max.max(self.committed));
        let sizes = [initial, Some(self.used), Some(self.committed), max];
        let sizes = sizes.map(|size| size.map_or(UNDEFINED, u64::cast_signed).into());
        MEMORY_USAGE.construct(thread, MEMORY_USAGE_NEW, &sizes)
    }
}

impl Collection {
    /// A `GcInfo`.
    pub(crate) fn object<'t>(&self, thread: &'t Thread, builder: Object) -> Result<Object<'t>> {
        let class = MEMORY_USAGE.load(thread)?;
        let usages = |usages| {
            reflect::array_of(thread, class, usages, |thread, it: Usage| it.object(thread, None))
        };
        let threads = reflect::boxed(thread, Storage::Int, COLLECTOR_THREADS.into())?;
        let args = [
            builder.into(),
            self.number.cast_signed().into(),
            (self.start.as_millis() as i64).into(),
            (self.end.as_millis() as i64).into(),
            usages(self.before)?.into(),
            usages(self.after)?.into(),
            instances::new_object_array(
                thread,
                crate::classes::jdk::lang::OBJECT.load(thread)?,
                &[threads],
            )?
            .into(),
        ];
        GC_INFO.construct(thread, GC_INFO_NEW, &args)
    }
}
