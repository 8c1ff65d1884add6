/** Methods whose values are hard to follow. */
class Table {
    Object[] slots;

    /** One local holds either of two values, and two constants are equal. */
    Object find(int index) {
        Object[] table = slots;
        if (table == null || table.length == 0) {
            table = resize();
        }
        return table[index] == null ? table : table[index];
    }

    native Object[] resize();

    /** More values outlive a call than any target has registers for. */
    long crowd(long[] n) {
        long a = n[0], b = n[1], c = n[2], d = n[3], e = n[4], f = n[5], g = n[6];
        long h = n[7], i = n[8], j = n[9], k = n[10], l = n[11], m = n[12], o = n[13];
        resize();
        return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k ^ l ^ m ^ o ^ n[14];
    }
}
