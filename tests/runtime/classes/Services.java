import java.util.*;

/** Resources and service providers on the class path, and the initial values of static fields. */
public class Services {
    public static class First implements Runnable { public void run() { System.out.println("first"); } }
    public static class Second implements Runnable { public void run() { System.out.println("second"); } }

    static class Constants {
        static final boolean Z = true;
        static final byte B = -3;
        static final char C = 'x';
        static final short S = -300;
        static final int I = 70000;
        static final long J = 1L << 40;
        static final float F = 0.25f;
        static final double D = 1.5;
        static final String TEXT = "text";
    }

    public static void main(String[] args) throws Exception {
        for (Runnable provider : ServiceLoader.load(Runnable.class)) provider.run();
        System.out.println(new Scanner(Services.class.getResourceAsStream("note.txt")).nextLine());
        System.out.println(Services.class.getResource("absent.txt"));
        for (String name : "Z B C S I J F D TEXT".split(" ")) {
            System.out.println(name + " " + Constants.class.getDeclaredField(name).get(null));
        }
        System.out.println(Constants.class.getDeclaredField("TEXT").get(null) == "text");
    }
}
