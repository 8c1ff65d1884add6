//! The leaf helpers, which compiled code calls as C functions. Most do the work of a loop of the
//! class library, in a shape that the compiler vectorises, and decline if that loop would throw.

mod ciphers;
mod codings;
mod digests;
mod products;

use std::ops::Range;

use memchr::arch::all::packedpair::HeuristicFrequencyRank;
use memchr::memmem::FinderBuilder;
use oatmill_model::layout::array_data;
use oatmill_model::{DECLINED, Helper};

use self::ciphers::Way;
use super::copy::copy_plainly;
use super::shortcuts;
use crate::classes::jdk::KnownClass;
use crate::execution::prelude::*;
use crate::ground::platform::read_clock;
use crate::memory::bits_of;
use crate::memory::{Plain, heap};
use crate::threads;

/// So many elements are examined between two branches.
const BLOCK: usize = 16;

/// A reference as compiled code passes it. A leaf has no thread, and so no safepoint.
type Ref<'a> = Option<RawRef<'a>>;

pub(super) fn leaf(helper: Helper) -> Option<*const ()> {
    macro_rules! leaves {
        ($($helper:ident($($param:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {
            match helper {
                $(Helper::$helper => {
                    extern "C" fn leaf($($param: $ty),*) -> $result {
                        $body
                    }
                    Some(leaf as *const ())
                })*
                _ => None,
            }
        };
    }

    leaves! {
        FillArray(array: Ref, data: Address, size: u32) -> i32 = answer(fill_with_data(array, data, size));
        FloatRemainder(left: f32, right: f32) -> f32 = left % right;
        DoubleRemainder(left: f64, right: f64) -> f64 = remainder(left, right);
        Floor(value: f64) -> f64 = value.floor();
        Ceil(value: f64) -> f64 = value.ceil();
        Rint(value: f64) -> f64 = value.round_ties_even();
        FloatFma(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
        DoubleFma(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);

        EqualBytes(left: Ref, right: Ref) -> i32 = answer(equal(left, right));
        CompareLatin1(left: Ref, right: Ref) -> i32 = answer(compare::<u8>(left, right));
        CompareUtf16(left: Ref, right: Ref) -> i32 = answer(compare::<u16>(left, right));
        HashLatin1(text: Ref) -> i32 = answer(units::<u8>(text).map(|units| hash(0, units)));
        HashUtf16(text: Ref) -> i32 = answer(units::<u16>(text).map(|units| hash(0, units)));
        HashArray(array: Ref) -> i32 = answer(hash_array(array));
        HashRange(array: Ref, from: i32, count: i32, seed: i32, ty: i32) -> i32 = answer(hash_range(array, span(from, count), seed, ty));
        FindLatin1(text: Ref, unit: i32, from: i32, to: i32) -> i32 = answer(find(text, unit as u8, from..to));
        FindUtf16(text: Ref, unit: i32, from: i32, to: i32) -> i32 = answer(u16::try_from(unit).ok().and_then(|unit| find(text, unit, from..to)));
        SearchLatin1(text: Ref, end: i32, part: Ref, count: i32, from: i32) -> i32 = answer(search::<u8>(text, from..end, part, count));
        SearchUtf16(text: Ref, end: i32, part: Ref, count: i32, from: i32) -> i32 = answer(search::<u16>(text, from..end, part, count));
        Inflate(source: Ref, from: i32, target: Ref, to: i32, count: i32) -> i32 = answer(inflate((source, from), (target, to), count));
        Compress(source: Ref, from: i32, target: Ref, to: i32, count: i32) -> i32 = answer(narrow((source, from), (target, to), count, 0xff));
        EncodeLatin1(source: Ref, from: i32, target: Ref, to: i32, count: i32) -> i32 = answer(narrow((source, from), (target, to), count, 0xff));
        EncodeAscii(source: Ref, from: i32, target: Ref, to: i32, count: i32) -> i32 = answer(narrow((source, from), (target, to), count, 0x7f));
        HasNegatives(bytes: Ref, from: i32, count: i32) -> i32 = answer(units::<u8>(bytes).and_then(|all| part(all, from, count)).map(|it| (!it.is_ascii()).into()));
        CountPositives(bytes: Ref, from: i32, count: i32) -> i32 = answer(count_positives(bytes, from, count));
        Mismatch(left: Ref, at: i64, right: Ref, and_at: i64, count: i32, shift: u32) -> i32 = answer(mismatch([(left, at), (right, and_at)], count, shift));
        Fill(array: Ref, from: i32, to: i32, bits: u64) -> i32 = answer(fill(array, from..to, bits));
        FillReferences(array: Ref, from: i32, to: i32, value: Ref) -> i32 = answer(fill_references(array, from..to, value));

        DigestBlock(digest: Ref, bytes: Ref, from: i32) -> i32 = answer(digests::compress(digest, bytes, from, from));
        DigestBlocks(digest: Ref, bytes: Ref, from: i32, last: i32) -> i32 = answer(digests::compress(digest, bytes, from, last));
        CtrCrypt(mode: Ref, source: Ref, from: i32, count: i32, target: Ref, to: i32) -> i32 = answer(ciphers::counter(mode, (source, from), (target, to), count));
        CbcEncrypt(mode: Ref, source: Ref, from: i32, count: i32, target: Ref, to: i32) -> i32 = answer(ciphers::chain(mode, (source, from), (target, to), count));
        CbcDecrypt(mode: Ref, source: Ref, from: i32, count: i32, target: Ref, to: i32) -> i32 = answer(ciphers::unchain(mode, (source, from), (target, to), count));
        EcbEncrypt(mode: Ref, source: Ref, from: i32, count: i32, target: Ref, to: i32) -> i32 = answer(ciphers::code_book(Way::Encrypt, mode, (source, from), (target, to), count));
        EcbDecrypt(mode: Ref, source: Ref, from: i32, count: i32, target: Ref, to: i32) -> i32 = answer(ciphers::code_book(Way::Decrypt, mode, (source, from), (target, to), count));
        Ghash(bytes: Ref, from: i32, blocks: i32, state: Ref, key: Ref) -> i32 = answer(digests::ghash((bytes, from), blocks, state, key));
        Crc32c(sum: u32, bytes: Ref, from: i32, to: i32) -> i32 = answer(digests::crc32c(sum, bytes, from..to));
        EncodeBase64(source: Ref, from: i32, end: i32, target: Ref, to: i32, is_url: i32) -> i32 = answer(codings::encode((source, from), end, (target, to), is_url != 0));
        DecodeBase64(source: Ref, from: i32, end: i32, target: Ref, to: i32, is_url: i32) -> i32 = answer(codings::decode((source, from), end, (target, to), is_url != 0));
        Multiply(left: Ref, length: i32, right: Ref, and_length: i32, product: Ref) -> i32 = answer(products::multiply((left, length), (right, and_length), product));
        MontgomeryMultiply(left: Ref, right: Ref, modulus: Ref, length: i32, inverse: u64, product: Ref) -> i32 = answer(products::montgomery([left, right, modulus], length, inverse, product));

        CopyElements(source: Ref, from: u32, target: Ref, to: u32, count: u32) -> i32 = answer(source.zip(target).and_then(|it| copy_plainly((it.0, from), (it.1, to), count)).and(Some(0)));
        CopyMemory(source: Ref, from: i64, target: Ref, to: i64, size: usize) -> i32 = answer(copy_memory([(source, from), (target, to)], size));
        SearchWidened(text: Ref, end: i32, part: Ref, count: i32, from: i32) -> i32 = answer(search_widened(text, from..end, part, count));
        IsAssignable(this: Ref, other: Ref) -> i32 = answer(shortcuts::is_assignable(this, other).map(i32::from));
        IsInstance(this: Ref, object: Ref) -> i32 = answer(shortcuts::is_instance(this, object).map(i32::from));

        Sin(x: f64) -> f64 = Helper::Sin.apply(x, 0.0);
        Cos(x: f64) -> f64 = Helper::Cos.apply(x, 0.0);
        Exp(x: f64) -> f64 = Helper::Exp.apply(x, 0.0);
        Log(x: f64) -> f64 = Helper::Log.apply(x, 0.0);
        Pow(x: f64, y: f64) -> f64 = Helper::Pow.apply(x, y);

        NanoTime() -> i64 = read_clock(libc::CLOCK_MONOTONIC);
        TimeMillis() -> i64 = read_clock(libc::CLOCK_REALTIME).div_euclid(1_000_000);
        Trace(word: u32) -> () = crate::execution::method_trace::record(word);
        Chance() -> i32 = super::stress::chance().into();
    }
}

#[inline]
fn answer(outcome: Option<i32>) -> i32 {
    outcome.unwrap_or(DECLINED)
}

/// Programs in languages with no integers mostly divide whole numbers, for which `fmod` is slow.
fn remainder(left: f64, right: f64) -> f64 {
    let whole = |value: f64| Some(value as u32).filter(|&it| it != 0 && f64::from(it) == value);
    whole(left)
        .zip(whole(right))
        .map_or_else(|| left % right, |(left, right)| (left % right).into())
}

/// A Latin-1 or UTF-16 unit.
trait Unit: Plain + Eq + Into<i32> + 'static {
    #[inline]
    fn find(self, text: &[Self]) -> Option<usize> {
        position(text, |unit| unit == self)
    }
}

impl Unit for u8 {
    #[inline]
    fn find(self, text: &[Self]) -> Option<usize> {
        // Its wider vectors pay only once the choice among them has.
        if text.len() > 2 * BLOCK {
            memchr::memchr(self, text)
        } else {
            position(text, |it| it == self)
        }
    }
}

impl Unit for u16 {}

/// How an array stores its elements, unless it is null.
#[inline]
fn storage(array: Ref) -> Option<Storage> {
    array?.class().element()
}

/// The bytes of an array's elements, as `T`s. They stay put, since no leaf is a safepoint.
#[inline]
fn contents<T>(array: RawRef, element: Storage) -> *mut [T] {
    let size = array.length() as usize * element.size() as usize;
    let first = array.address().plus(array_data(element)).pointer();
    std::ptr::slice_from_raw_parts_mut(first, size / size_of::<T>())
}

#[inline]
fn view<T: Plain>(array: RawRef<'_>, element: Storage) -> &[T] {
    // SAFETY: these are the array's elements, and any bits are a `T`.
    unsafe { &*contents(array, element) }
}

#[inline]
fn view_mut<'a, T: Plain>(array: RawRef<'a>, element: Storage) -> &'a mut [T] {
    // SAFETY: as for `view`, and a leaf that writes to an array takes no second view of it.
    unsafe { &mut *contents(array, element) }
}

/// The contents of a `byte[]`, unless it is null.
#[inline]
fn units<T: Plain>(bytes: Ref<'_>) -> Option<&[T]> {
    Some(view(bytes?, Storage::Byte))
}

/// The first elements of an array that must have this storage.
fn first_mut<'a, T: Plain, const N: usize>(
    array: Ref<'a>,
    element: Storage,
) -> Option<&'a mut [T; N]> {
    view_mut(array.filter(|_| storage(array) == Some(element))?, element).first_chunk_mut()
}

/// The object, if it is an instance of that class of the JDK's.
fn instance<'a>(object: Ref<'a>, class: &KnownClass) -> Ref<'a> {
    object.filter(|it| class.loaded().is_some_and(|class| it.class().is_subtype_of(class)))
}

/// A negative index comes out beyond every array.
#[inline]
fn indices(range: Range<i32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

#[inline]
fn span(from: i32, count: i32) -> Range<usize> {
    // A negative count gives an end below the start or, by wrapping, none that an array has.
    indices(from..from.wrapping_add(count))
}

#[inline]
fn part<T>(all: &[T], from: i32, count: i32) -> Option<&[T]> {
    all.get(span(from, count))
}

/// The first index whose item passes the test.
#[inline]
fn position<T: Copy>(items: &[T], passes: impl Fn(T) -> bool) -> Option<usize> {
    let has_none = |block: &&[T; BLOCK]| !block.iter().fold(false, |any, &item| any | passes(item));
    let skipped = BLOCK * items.as_chunks().0.iter().take_while(has_none).count();
    Some(skipped + items[skipped..].iter().position(|&item| passes(item))?)
}

/// Where two slices first differ, before the shorter ends.
#[inline]
fn difference<T: Eq>(left: &[T], right: &[T]) -> Option<usize> {
    let blocks = left.as_chunks::<BLOCK>().0.iter().zip(right.as_chunks::<BLOCK>().0);
    let skipped = BLOCK * blocks.take_while(|(left, right)| left == right).count();
    let mut rest = left[skipped..].iter().zip(&right[skipped..]);
    Some(skipped + rest.position(|(left, right)| left != right)?)
}

fn equal(left: Ref, right: Ref) -> Option<i32> {
    fn ends<const N: usize>(bytes: &[u8]) -> [Option<&[u8; N]>; 2] {
        [bytes.first_chunk(), bytes.last_chunk()]
    }
    let (left, right) = (units::<u8>(left)?, units::<u8>(right)?);
    // Most strings are too short to be worth a call of `memcmp`.
    Some(i32::from(match left.len() {
        length if length != right.len() => false,
        17.. => left == right,
        8.. => ends::<8>(left) == ends(right),
        4.. => ends::<4>(left) == ends(right),
        2.. => ends::<2>(left) == ends(right),
        _ => left.first() == right.first(),
    }))
}

fn compare<T: Unit>(left: Ref, right: Ref) -> Option<i32> {
    let (left, right) = (units::<T>(left)?, units::<T>(right)?);
    Some(match difference(left, right) {
        Some(index) => left[index].into() - right[index].into(),
        None => left.len() as i32 - right.len() as i32,
    })
}

/// `31 * hash + item` for each item. A block's products do not wait for each other.
fn hash<T: Copy + Into<i32>>(seed: i32, items: &[T]) -> i32 {
    const POWERS: [i32; 9] = {
        let (mut powers, mut index) = ([1_i32; 9], 8);
        while index > 0 {
            powers[index - 1] = powers[index].wrapping_mul(31);
            index -= 1;
        }
        powers
    };
    let (blocks, rest) = items.as_chunks::<8>();
    let hash = blocks.iter().fold(seed, |hash, block| {
        let terms =
            block.iter().zip(&POWERS[1..]).map(|(&it, power)| power.wrapping_mul(it.into()));
        terms.fold(0, i32::wrapping_add).wrapping_add(hash.wrapping_mul(POWERS[0]))
    });
    rest.iter().fold(hash, |hash, &item| hash.wrapping_mul(31).wrapping_add(item.into()))
}

fn hash_array(array: Ref) -> Option<i32> {
    let (element, array) = (storage(array)?, array?);
    match element {
        Storage::Byte => Some(hash::<i8>(1, view(array, element))),
        Storage::Char => Some(hash::<u16>(1, view(array, element))),
        Storage::Short => Some(hash::<i16>(1, view(array, element))),
        Storage::Int => Some(hash::<i32>(1, view(array, element))),
        _ => None,
    }
}

/// `ty` is the code that `newarray` has for a type, where `boolean` stands for unsigned bytes. Chars
/// may lie in a `byte[]`.
fn hash_range(array: Ref, range: Range<usize>, seed: i32, ty: i32) -> Option<i32> {
    let (element, array) = (storage(array)?, array?);
    Some(match (ty, element) {
        (4, Storage::Byte) => hash::<u8>(seed, view(array, element).get(range)?),
        (5, Storage::Byte | Storage::Char) => hash::<u16>(seed, view(array, element).get(range)?),
        (8, Storage::Byte) => hash::<i8>(seed, view(array, element).get(range)?),
        (9, Storage::Short) => hash::<i16>(seed, view(array, element).get(range)?),
        (10, Storage::Int) => hash::<i32>(seed, view(array, element).get(range)?),
        _ => return None,
    })
}

fn count_positives(bytes: Ref, from: i32, count: i32) -> Option<i32> {
    let bytes = part(units::<u8>(bytes)?, from, count)?;
    Some(position(bytes, |byte| !byte.is_ascii()).map_or(count, |index| index as i32))
}

fn find<T: Unit>(text: Ref, wanted: T, range: Range<i32>) -> Option<i32> {
    let found = wanted.find(units::<T>(text)?.get(indices(range.clone()))?);
    Some(found.map_or(-1, |index| range.start + index as i32))
}

/// Has a search start from bytes that are neither zero, as half of those in wide text are, nor a space.
struct Rarity;

impl HeuristicFrequencyRank for Rarity {
    fn rank(&self, byte: u8) -> u8 {
        [b'a'..=b'z', b' '..=b' ', 0..=0]
            .iter()
            .position(|it| it.contains(&byte))
            .map_or(0, |it| it as u8 + 1)
    }
}

fn search<T: Unit>(text: Ref, range: Range<i32>, sought: Ref, count: i32) -> Option<i32> {
    let size = (count as usize).checked_mul(size_of::<T>())?;
    search_bytes::<T>(text, range, units::<u8>(sought)?.get(..size)?)
}

/// Searches UTF-16 text for Latin-1.
fn search_widened(text: Ref, range: Range<i32>, sought: Ref, count: i32) -> Option<i32> {
    let sought = part(units::<u8>(sought)?, 0, count)?.iter();
    search_bytes::<u16>(
        text,
        range,
        &Vec::from_iter(sought.flat_map(|&it| u16::from(it).to_ne_bytes())),
    )
}

fn search_bytes<T: Unit>(text: Ref, range: Range<i32>, sought: &[u8]) -> Option<i32> {
    /// A shorter text is searched in less time than a finder takes to build.
    const SHORT_TEXT: usize = 128;
    let (size, Range { start, end }, &first) = (size_of::<T>(), indices(range), sought.first()?);
    let text = units::<u8>(text)?.get(..end.checked_mul(size)?)?;
    let mut from = start.checked_mul(size)?;
    if text.len().checked_sub(from)? <= SHORT_TEXT {
        let mut places = text[from..].windows(sought.len()).step_by(size);
        let found = places.position(|it| it[0] == first && it.iter().eq(sought));
        return Some(found.map_or(-1, |skipped| (start + skipped) as i32));
    }
    let finder = FinderBuilder::new().build_forward_with_ranker(Rarity, sought);
    while let Some(skipped) = finder.find(text.get(from..)?) {
        // The bytes of wide units may also match across two of them.
        match from + skipped {
            found if found.is_multiple_of(size) => return Some((found / size) as i32),
            found => from = found + 1,
        }
    }
    Some(-1)
}

/// An array, and an index into it.
type Start<'a> = (Ref<'a>, i32);

/// So many units of one array to read, and of another to write.
#[inline]
fn ends<'a, From: Plain, To: Plain>(
    (source, from): Start<'a>,
    (target, to): Start<'a>,
    count: i32,
) -> Option<(&'a [From], &'a mut [To])> {
    let source = view(source?, storage(source).filter(|_| source != target)?);
    Some((
        part(source, from, count)?,
        view_mut(target?, storage(target)?).get_mut(span(to, count))?,
    ))
}

fn inflate(source: Start, target: Start, count: i32) -> Option<i32> {
    let (source, target) = ends::<u8, u16>(source, target, count)?;
    target.iter_mut().zip(source).for_each(|(wide, &byte)| *wide = byte.into());
    Some(0)
}

/// Copies units to bytes until one is above `max`, and returns how many.
#[inline]
fn narrow(source: Start, target: Start, count: i32, max: u16) -> Option<i32> {
    let (source, target) = ends::<u16, u8>(source, target, count)?;
    let fitting = &source[..position(source, |unit| unit > max).unwrap_or(source.len())];
    target.iter_mut().zip(fitting).for_each(|(byte, &unit)| *byte = unit as u8);
    Some(fitting.len() as i32)
}

/// A place as `Unsafe` names it.
#[inline]
fn unsafe_place(base: Ref, offset: i64) -> *mut u8 {
    CompressedRef(bits_of(base)).address().advance(offset.cast_unsigned()).pointer()
}

/// The index of the first elements that differ, or -1 for none that is left to compare.
fn mismatch(starts: [(Ref, i64); 2], count: i32, shift: u32) -> Option<i32> {
    let size = usize::try_from(count).ok().filter(|&count| count > 0)? << shift;
    let [left, right] = starts.map(|(base, offset)| {
        // SAFETY: the caller has checked its bounds, as it would have for `Unsafe`.
        unsafe { std::slice::from_raw_parts(unsafe_place(base, offset), size) }
    });
    let compare = || difference(left, right).map_or(-1, |byte| (byte >> shift) as i32);
    let is_in_heap = starts.iter().all(|(base, _)| base.is_some());
    if is_in_heap { Some(compare()) } else { threads::attempt(compare) }
}

/// It declines where a mapped file has been cut short, and the native then throws.
fn copy_memory(starts: [(Ref, i64); 2], size: usize) -> Option<i32> {
    let [source, target] = starts.map(|(base, offset)| unsafe_place(base, offset));
    // SAFETY: the caller answers for both places, as for any use of `Unsafe`.
    threads::attempt(|| unsafe { target.copy_from(source, size) }).and(Some(0))
}

fn fill(array: Ref, range: Range<i32>, bits: u64) -> Option<i32> {
    let (element, array, range) = (storage(array)?, array?, indices(range));
    match element.size() {
        1 => view_mut(array, element).get_mut(range)?.fill(bits as u8),
        2 => view_mut(array, element).get_mut(range)?.fill(bits as u16),
        4 => view_mut(array, element).get_mut(range)?.fill(bits as u32),
        _ => view_mut(array, element).get_mut(range)?.fill(bits),
    }
    Some(0)
}

fn fill_references(array: Ref, range: Range<i32>, value: Ref) -> Option<i32> {
    let component = array?.class().component()?;
    if value.is_some_and(|value| !value.class().is_subtype_of(component)) {
        return None;
    }
    fill(array, range.clone(), bits_of(value).into())?;
    if value.is_some() {
        let first = crate::memory::element_offset(Storage::Ref, range.start.cast_unsigned());
        heap::mark_cards(
            array?.address().advance(first),
            range.len() as u64 * u64::from(Storage::Ref.size()),
        );
    }
    Some(0)
}

fn fill_with_data(array: Ref, data: Address, size: u32) -> Option<i32> {
    // DEX may give data of another width than the array's, which must not run past its end.
    let room = contents::<u8>(array?, storage(array)?);
    // SAFETY: compiled code passes where its data lies, and the array has the room.
    unsafe { room.cast::<u8>().copy_from(data.pointer(), room.len().min(size as usize)) };
    Some(0)
}
