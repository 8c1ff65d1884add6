/** An instruction that has linked itself must still do all that it did the first time. */
public class LinkingOrder {
    static class Slow {
        static int value;
        static Thread reader = new Thread(new Reader());

        static {
            for (int i = 0; i < 3; i++) value = read() + 1;
            reader.start();
            try {
                Thread.sleep(50);
            } catch (InterruptedException thrown) {
                throw new AssertionError(thrown);
            }
            value = 100;
        }
    }

    static class Reader implements Runnable {
        public void run() { System.out.println("another thread reads " + read()); }
    }

    static int read() { return Slow.value; }

    boolean flag;
    volatile long wide;

    static void touch(LinkingOrder it, CharSequence text, Object[] array, int index, Object value, long divisor) {
        try {
            it.flag = index > 0;
            it.wide = text.length() / divisor;
            array[index] = value;
            System.out.println(it.flag + " " + it.wide + " " + ((Comparable<?>) array[index] != null));
        } catch (RuntimeException thrown) {
            System.out.println(thrown.getClass() + " " + thrown.getStackTrace()[0]);
        }
    }

    public static void main(String[] args) throws Exception {
        Slow.reader.join();
        LinkingOrder it = new LinkingOrder();
        for (int round = 0; round < 2; round++) {
            touch(null, "a", null, 0, null, 1);
            touch(it, null, null, 0, null, 1);
            touch(it, "ab", null, 0, null, 0);
            touch(it, new StringBuilder("abc"), null, 0, null, 1);
            touch(it, "a", new String[1], 1, "b", 1);
            touch(it, "a", new String[1], 0, 1, 1);
            touch(it, "a", new Object[1], 0, it, 1);
            touch(it, "abcd", new Number[2], 1, 1, 2);
        }
    }
}
