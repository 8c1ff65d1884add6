/** `exit` runs the hooks and ends every thread. */
public class ExitFromThread {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> System.exit(300)).start();
        Thread.sleep(Long.MAX_VALUE);
    }
}
