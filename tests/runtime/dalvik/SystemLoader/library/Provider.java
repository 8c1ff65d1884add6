/** A class file that extends a DEX class, and overrides what only its package can. */
public class Provider extends SystemLoader.Service {
    @Override
    String name() {
        return "a provider of " + super.name();
    }
}
