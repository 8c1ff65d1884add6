package android.text;

/** Text whose characters can be changed too. */
public interface Editable extends Spannable, Appendable {
    Editable replace(int start, int end, CharSequence source, int from, int to);

    Editable replace(int start, int end, CharSequence source);

    Editable insert(int where, CharSequence source);

    Editable delete(int start, int end);

    @Override
    Editable append(CharSequence source);

    @Override
    Editable append(CharSequence source, int from, int to);

    @Override
    Editable append(char unit);

    void clear();

    void clearSpans();
}
