//! Text files as editors save them and `cat` joins them.

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The lines of a file, from 1. Each ends in LF, CR LF or CR.
///
/// A byte-order mark is where another file begins, so it ends a line too, and that keeps its number.
pub fn numbered_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let (mut rest, mut next_number) = (text, 1);
    std::iter::from_fn(move || {
        let end_at = |at: usize| {
            let ends = [&b"\r\n"[..], b"\n", b"\r", BYTE_ORDER_MARK];
            ends.into_iter().find(|end| rest[at..].starts_with(end)).map(|end| (at, end))
        };
        rest.first()?;
        let (length, end) = (0..rest.len()).find_map(end_at).unwrap_or((rest.len(), b""));
        let line = (next_number, &rest[..length]);
        next_number += usize::from(end != BYTE_ORDER_MARK);
        rest = &rest[length + end.len()..];
        Some(line)
    })
}
