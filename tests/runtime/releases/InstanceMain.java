// jvm-only
// releases: 21 25
// args on 21: --enable-preview

/** A `main` that needs an instance, whose constructor is run first. */
public class InstanceMain extends Inherited {
    static { System.out.println("initialised"); }

    InstanceMain() { name = "constructed"; }

    /** One with parameters comes first, except in 21, where the nearer class does. */
    void main() { System.out.println("without arguments, " + name); }
}

class Inherited {
    String name;

    protected void main(String[] args) { System.out.println(args.length + " arguments, " + name); }
}
