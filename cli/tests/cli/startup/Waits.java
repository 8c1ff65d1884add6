/** Prints an identity hash, and waits for its input to end or for a signal. */
public class Waits {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println(new Object().hashCode());
        System.in.read();
    }
}
