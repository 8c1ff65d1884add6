import java.util.function.Supplier;

public class Second implements Supplier<String> {
    @Override
    @SuppressWarnings("unchecked")
    public String get() {
        try {
            return "through Second, " + ((Supplier<String>) Class.forName("First").newInstance()).get();
        } catch (ReflectiveOperationException failure) {
            return "without First";
        }
    }
}
