//! Lets two measurements alternate, so that both meet the same machine and neither disturbs the other.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};

/// One side's right to run. Dropping it lets the other side run to its end.
pub(crate) struct Turn {
    to_other: Sender<()>,
    from_other: Mutex<Receiver<()>>,
}

impl Turn {
    /// One side must start with [`Self::wait`].
    pub(crate) fn pair() -> [Self; 2] {
        let [(to_first, for_first), (to_second, for_second)] = [mpsc::channel(), mpsc::channel()];
        [(to_second, for_first), (to_first, for_second)]
            .map(|(to_other, from_other)| Self { to_other, from_other: from_other.into() })
    }

    pub(crate) fn wait(&self) {
        _ = self.from_other.lock().expect("waiting does not panic").recv();
    }

    /// Lets the other side run until it passes too.
    pub(crate) fn pass(&self) {
        _ = self.to_other.send(());
        self.wait();
    }
}
