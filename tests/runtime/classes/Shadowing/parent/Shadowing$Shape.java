/** Has the name of the test's own Shape, but other offsets and another vtable. */
public class Shadowing$Shape {
    public long padding = -1;
    public int corners = -1;
    public int sides = 4;

    public Shadowing$Shape() {}

    public String alias() {
        return "the wrong method";
    }

    public String name() {
        return "square";
    }
}
