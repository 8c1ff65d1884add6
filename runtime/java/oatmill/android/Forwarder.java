package oatmill.android;

import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.Locale;
import java.util.function.Supplier;

/** A security provider that lists no service, and finds each one when it is asked for. */
abstract class Forwarder extends Provider {
    private static final long serialVersionUID = 1;

    Forwarder(String name) {
        super(name, "1", "Android's names for the JDK's algorithms");
    }

    /** What makes the implementation of an algorithm whose name is in capitals, or null. */
    abstract Supplier<Object> find(String type, String name);

    @Override
    public Service getService(String type, String name) {
        Supplier<Object> maker = find(type, name.toUpperCase(Locale.ROOT));
        return maker == null ? null : new Service(this, type, name, Forwarder.class.getName(), null, null) {
            @Override
            public Object newInstance(Object parameter) throws NoSuchAlgorithmException {
                try {
                    return maker.get();
                } catch (IllegalStateException failure) {
                    throw new NoSuchAlgorithmException(failure.getMessage(), failure.getCause());
                }
            }
        };
    }

    static Supplier<Object> ofJdk(String type, String name) {
        for (Provider provider : Security.getProviders()) {
            Supplier<Object> maker = provider instanceof Forwarder ? null : of(provider, type, name);
            if (maker != null) {
                return maker;
            }
        }
        return null;
    }

    static Supplier<Object> of(Provider provider, String type, String name) {
        Service service = provider.getService(type, name);
        return service == null ? null : () -> {
            try {
                return service.newInstance(null);
            } catch (NoSuchAlgorithmException failure) {
                throw new IllegalStateException(failure.getMessage(), failure);
            }
        };
    }
}
