import java.util.function.Supplier;

/** The least program that has a lambda and a concatenation. */
public class Hello {
    public static void main(String[] args) {
        Supplier<String> name = () -> "world";
        System.out.println("Hello, " + name.get() + ", with " + args.length + " arguments");
    }
}
