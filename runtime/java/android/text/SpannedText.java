package android.text;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What all our classes of text with spans are made of. */
abstract class SpannedText implements Spanned {
    /** The bits of the flags by which a start, or an end, moves with text that is inserted there. */
    private static final int START_MOVES = 0x20;
    private static final int END_MOVES = 0x02;

    private record Range(Object span, int start, int end, int flags) {}

    private final StringBuilder text = new StringBuilder();
    /** In the order in which they were attached. */
    private final List<Range> ranges = new ArrayList<>();

    SpannedText(CharSequence source, int from, int to) {
        splice(0, 0, source, from, to);
    }

    final void attach(Object span, int start, int end, int flags) {
        Objects.checkFromToIndex(start, end, length());
        int index = ranges.stream().map(Range::span).takeWhile(it -> it != span).mapToInt(it -> 1).sum();
        detach(span);
        ranges.add(index, new Range(span, start, end, flags));
    }

    final void detach(Object span) {
        ranges.removeIf(it -> it.span == span);
    }

    final void detachAll() {
        ranges.clear();
    }

    /** Replaces a range, and takes the source's spans with its characters. */
    final void splice(int start, int end, CharSequence source, int from, int to) {
        Objects.checkFromToIndex(start, end, length());
        String inserted = source.toString().substring(from, to);
        var copied = new ArrayList<Range>();
        if (source instanceof Spanned spanned) {
            for (Object span : spanned.getSpans(from, to, Object.class)) {
                int first = Math.max(spanned.getSpanStart(span), from), last = Math.min(spanned.getSpanEnd(span), to);
                copied.add(new Range(span, first - from + start, last - from + start, spanned.getSpanFlags(span)));
            }
        }
        text.replace(start, end, inserted);
        int newEnd = start + inserted.length();
        ranges.replaceAll(it -> new Range(
            it.span,
            moved(it.start, (it.flags & START_MOVES) != 0, start, end, newEnd),
            moved(it.end, (it.flags & END_MOVES) != 0, start, end, newEnd),
            it.flags));
        ranges.removeIf(it -> it.start >= it.end && (it.flags & (START_MOVES | END_MOVES)) == START_MOVES);
        copied.stream().filter(it -> find(it.span).start < 0).forEach(ranges::add);
    }

    /** Where a position goes when the text from {@code start} to {@code end} comes to end at {@code newEnd}. */
    private static int moved(int position, boolean movesWithText, int start, int end, int newEnd) {
        if (position < start || position == start && start < end) {
            return position;
        }
        return position > end || position == end && start < end ? position + newEnd - end : movesWithText ? newEnd : start;
    }

    private Range find(Object span) {
        return ranges.stream().filter(it -> it.span == span).findFirst().orElse(new Range(span, -1, -1, 0));
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> T[] getSpans(int start, int end, Class<T> type) {
        Class<?> wanted = type != null ? type : Object.class;
        // A span that only touches the range counts if either of the two is empty.
        return ranges.stream()
            .filter(it -> start == end || it.start == it.end ? it.start <= end && it.end >= start : it.start < end && it.end > start)
            .map(Range::span)
            .filter(wanted::isInstance)
            .toArray(size -> (T[]) Array.newInstance(wanted, size));
    }

    @Override
    public int getSpanStart(Object span) {
        return find(span).start;
    }

    @Override
    public int getSpanEnd(Object span) {
        return find(span).end;
    }

    @Override
    public int getSpanFlags(Object span) {
        return find(span).flags;
    }

    @Override
    public int nextSpanTransition(int start, int limit, Class<?> type) {
        return ranges.stream()
            .filter(it -> type == null || type.isInstance(it.span))
            .mapToInt(it -> it.start > start ? it.start : it.end > start ? it.end : limit)
            .reduce(limit, Math::min);
    }

    @Override
    public int length() {
        return text.length();
    }

    @Override
    public char charAt(int index) {
        return text.charAt(index);
    }

    public void getChars(int start, int end, char[] target, int offset) {
        text.getChars(start, end, target, offset);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof SpannedText spanned && text.compareTo(spanned.text) == 0 && ranges.equals(spanned.ranges);
    }

    @Override
    public int hashCode() {
        return toString().hashCode() * 31 + ranges.hashCode();
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
