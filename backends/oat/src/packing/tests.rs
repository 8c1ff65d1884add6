use proptest::prelude::*;

use super::*;

schema! {
    Old:
    Pairs: OldPair { a, b, }
    Singles: OldSingle { a, }
}

schema! {
    New:
    Pairs: NewPair { a, b, added, }
    Singles: NewSingle { a, }
    Added: AddedRow { a, }
}

fn rows<R: Row>(bytes: &[u8]) -> Vec<R> {
    Directory::parse(bytes).unwrap().table(bytes).rows().collect()
}

/// Columns of every width are equally likely.
fn column(rows: usize) -> impl Strategy<Value = Vec<u32>> {
    (0..=32u32)
        .prop_flat_map(move |bits| prop::collection::vec(0..=u32::MAX.unbounded_shr(bits), rows))
}

fn pairs() -> impl Strategy<Value = Vec<OldPair>> {
    let columns = prop_oneof![0..14usize, 250..260usize].prop_flat_map(|n| (column(n), column(n)));
    columns.prop_map(|(a, b)| a.into_iter().zip(b).map(|(a, b)| OldPair { a, b }).collect())
}

fn pack(pairs: &[OldPair], single: u32) -> Vec<u8> {
    let mut writer = GroupWriter::new();
    writer.table(pairs.iter().copied());
    writer.table([OldSingle { a: single }].into_iter());
    writer.finish().to_vec()
}

#[test]
fn the_encoding_is_fixed() {
    // Two tables. Two rows of two columns, 3 and 13 bits wide. One row of one column of one bit.
    let bytes = pack(&[OldPair { a: 5, b: 0x1001 }, OldPair { a: 2, b: 0 }], 0);
    assert_eq!(bytes, [0x22, 0x32, 0xdc, 0xd0, 0x00, 0x28, 0x00, 0x10, 0x11, 0x00]);
}

proptest! {
    #[test]
    fn numbers_round_trip(numbers in column(20)) {
        let mut writer = bits::BitWriter::default();
        numbers.iter().for_each(|&number| writer.write_number(number));
        let mut reader = bits::BitReader { bytes: writer.flush(), position: 0 };
        prop_assert!(numbers.iter().all(|&number| reader.read_number() == number));
    }

    #[test]
    fn tables_round_trip_in_the_least_width(pairs in pairs(), single: u32) {
        let bytes = pack(&pairs, single);
        prop_assert_eq!(&rows::<OldPair>(&bytes), &pairs);
        prop_assert_eq!(rows::<OldSingle>(&bytes), [OldSingle { a: single }]);

        let directory = Directory::<Old>::parse(&bytes).unwrap();
        let widest = pairs.iter().map(|pair| bits::width(pair.b)).max().unwrap_or(0);
        let bits = u64::from(widest) * pairs.len() as u64;
        let expected = ColumnSize { table: "Pairs", column: "b", bits };
        prop_assert_eq!(directory.column_sizes().nth(1), Some(expected));
        prop_assert_eq!(directory.size(), bytes.len());
    }

    #[test]
    fn a_new_reader_finds_zeros_where_an_old_writer_wrote_nothing(pairs in pairs()) {
        let bytes = pack(&pairs, 7);
        let expected = pairs.iter().map(|&OldPair { a, b }| NewPair { a, b, added: 0 });
        prop_assert!(expected.eq(rows::<NewPair>(&bytes)));
        prop_assert_eq!(rows::<AddedRow>(&bytes), []);
    }

    #[test]
    fn an_old_reader_passes_over_what_is_new(pairs in pairs(), added: u32) {
        let mut writer = GroupWriter::new();
        writer.table(pairs.iter().map(|&OldPair { a, b }| NewPair { a, b, added }));
        writer.table([NewSingle { a: 7 }].into_iter());
        writer.table([AddedRow { a: added }].into_iter());
        prop_assert_eq!(rows::<OldPair>(writer.finish()), pairs);
        prop_assert_eq!(rows::<OldSingle>(writer.finish()), [OldSingle { a: 7 }]);
    }

    #[test]
    fn a_cut_group_is_refused(pairs in pairs(), cut: prop::sample::Index) {
        let bytes = pack(&pairs, 7);
        prop_assert!(Directory::<Old>::parse(&bytes[..cut.index(bytes.len())]).is_none());
    }

    #[test]
    fn any_bytes_hold_no_more_rows_than_bits(bytes: Vec<u8>) {
        if Directory::<Old>::parse(&bytes).is_some() {
            prop_assert!(rows::<OldPair>(&bytes).len() <= 8 * bytes.len());
        }
    }
}
