//! What a trace says of one event.

/// The clocks that each record has read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// The time since the trace began.
    Wall,
    /// The thread's CPU time since its first record.
    ThreadCpu,
    /// Both.
    #[default]
    Dual,
}

/// One kind of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "`Clock` explains them")]
pub enum Measure {
    Wall,
    Cpu,
}

impl Clock {
    /// Whether it tells this kind of time.
    pub fn has(self, measure: Measure) -> bool {
        !matches!((self, measure), (Self::Wall, Measure::Cpu) | (Self::ThreadCpu, Measure::Wall))
    }

    /// The kind of time that says most about code: CPU time, if it tells that.
    pub fn finest(self) -> Measure {
        if self == Self::Wall { Measure::Wall } else { Measure::Cpu }
    }

    /// The bytes of a record, from version 2 on.
    pub fn record_size(self) -> usize {
        if self == Self::Dual { 14 } else { 10 }
    }

    pub(crate) fn version(self) -> u16 {
        if self == Self::Dual { 3 } else { 2 }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Wall => "wall",
            Self::ThreadCpu => "thread-cpu",
            Self::Dual => "dual",
        }
    }
}

/// What happened to a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It was called.
    Enter,
    /// It returned.
    Exit,
    /// An exception left it.
    Unwind,
}

impl Action {
    const MASK: u32 = 3;

    /// One word for the action and for a multiple of four that stands for a method.
    #[inline]
    pub fn pack(self, method: u32) -> u32 {
        debug_assert_eq!(method & Self::MASK, 0);
        method | self as u32
    }

    /// The opposite. The fourth value has no meaning, and counts as an exit.
    #[inline]
    pub fn unpack(word: u32) -> (Self, u32) {
        let actions = [Self::Enter, Self::Exit, Self::Unwind, Self::Exit];
        (actions[(word & Self::MASK) as usize], word & !Self::MASK)
    }
}

/// Both times in microseconds. A file keeps their low 32 bits, which last for 71 minutes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "`Clock` explains them")]
pub struct Moment {
    pub cpu: u64,
    pub wall: u64,
}

/// One event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// Never zero.
    pub thread: u16,
    /// What [`Writer::add_method`](crate::Writer::add_method) gave.
    pub method: u32,
    /// What happened.
    pub action: Action,
    /// When.
    pub moment: Moment,
}
