//! Base64, of whole groups. The JDK sees to padding and to the ends of lines.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::Simd;
use base64::engine::general_purpose::NO_PAD;

use super::{Ref, Start, indices, span, units, view_mut};
use crate::execution::prelude::*;

/// The standard one, and the one for URLs.
static ALPHABETS: LazyLock<[Simd; 2]> =
    LazyLock::new(|| [Simd::standard(NO_PAD), Simd::url_safe(NO_PAD)]);

/// The first piece fits in a line of MIME's, and the others are large enough for vectors to pay.
const PIECES: [usize; 2] = [64, 1024];

fn target_of<'a>(source: Ref<'_>, target: Ref<'a>) -> Option<&'a mut [u8]> {
    Some(view_mut(target.filter(|_| target != source)?, Storage::Byte))
}

pub(super) fn encode(
    (source, from): Start,
    end: i32,
    (target, to): Start,
    is_url: bool,
) -> Option<i32> {
    let bytes = units::<u8>(source)?.get(indices(from..end)).filter(|it| it.len() % 3 == 0)?;
    let size = (bytes.len() / 3 * 4).try_into().ok()?;
    let text = target_of(source, target)?.get_mut(span(to, size))?;
    ALPHABETS[usize::from(is_url)].encode_slice(bytes, text).ok().map(|_| 0)
}

/// Returns how many bytes it has made. It may stop early, and does so before any that is no digit.
pub(super) fn decode(
    (source, from): Start,
    end: i32,
    (target, to): Start,
    is_url: bool,
) -> Option<i32> {
    let text = units::<u8>(source)?.get(indices(from..end))?;
    // The last group may have padding.
    let mut text = &text[..text.len().saturating_sub(1) / 4 * 4];
    let bytes = target_of(source, target)?.get_mut(to as usize..)?;
    let (mut made, mut buffer) = (0, [0; PIECES[1]]);
    while let Some(piece) = text.split_off(..text.len().min(PIECES[usize::from(made > 0)]))
        && let Ok(size @ 1..) = ALPHABETS[usize::from(is_url)].decode_slice(piece, &mut buffer)
        && let Some(place) = bytes.get_mut(made..made + size)
    {
        place.copy_from_slice(&buffer[..size]);
        made += size;
    }
    (made > 0).then_some(made as i32)
}
