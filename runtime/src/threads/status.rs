//! What a thread is doing, as `Thread.getState` tells it.

/// The values are JVMTI's bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    New = 0,
    Terminated = 0x2,
    Runnable = 0x5,
    Sleeping = 0xe1,
    Waiting = 0x191,
    TimedWaiting = 0x1a1,
    Parked = 0x291,
    TimedParked = 0x2a1,
    Blocked = 0x401,
}

impl Status {
    pub(crate) fn of(bits: i32) -> Self {
        use Status::*;
        let all =
            [Terminated, Runnable, Sleeping, Waiting, TimedWaiting, Parked, TimedParked, Blocked];
        all.into_iter().find(|&status| status as i32 == bits).unwrap_or(New)
    }
}
