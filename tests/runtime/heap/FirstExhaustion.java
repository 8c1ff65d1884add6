// args: -Xmx8m
/** The first handler of all runs although the heap is full of live objects to the last byte. */
public class FirstExhaustion {
    static Object[] chain;

    public static void main(String[] args) {
        try {
            while (true) chain = new Object[] {chain, new byte[3000]};
        } catch (IllegalStateException e) {
            System.out.println("the wrong handler");
        } catch (OutOfMemoryError e) {
            chain = null;
            System.out.println(e);
        }
    }
}
