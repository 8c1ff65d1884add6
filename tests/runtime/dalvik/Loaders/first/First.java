import java.util.function.Supplier;

public class First implements Supplier<String> {
    static int calls;

    @Override
    public String get() {
        Supplier<String> count = () -> "call " + ++calls;
        return count.get();
    }
}
