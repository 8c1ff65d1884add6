package android.app;

import android.content.ComponentCallbacks2;
import android.content.ContextWrapper;

/** An app's own subclass that is made with {@code new} has the one context of the process. */
public class Application extends ContextWrapper implements ComponentCallbacks2 {
    public Application() {
        super(AppContext.INSTANCE);
    }

    public void onCreate() {}

    public void onTerminate() {}

    @Override
    public void onLowMemory() {}

    @Override
    public void onTrimMemory(int level) {}
}
