package android.app;

import android.content.SharedPreferences;
import android.os.Handler;
import android.os.Looper;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;

/** Preferences in a {@link PreferenceFile}, which each change writes at once. */
final class Preferences implements SharedPreferences {
    private final Path file;
    private final Map<String, Object> values;
    private final Set<OnSharedPreferenceChangeListener> listeners = Collections.newSetFromMap(new WeakHashMap<>());

    Preferences(Path file) {
        this.file = file;
        values = PreferenceFile.read(file);
    }

    @Override
    public String getString(String key, String absent) {
        return get(key, absent);
    }

    @Override
    public Set<String> getStringSet(String key, Set<String> absent) {
        return get(key, absent);
    }

    @Override
    public int getInt(String key, int absent) {
        return get(key, absent);
    }

    @Override
    public long getLong(String key, long absent) {
        return get(key, absent);
    }

    @Override
    public float getFloat(String key, float absent) {
        return get(key, absent);
    }

    @Override
    public boolean getBoolean(String key, boolean absent) {
        return get(key, absent);
    }

    @Override
    public synchronized Map<String, ?> getAll() {
        return new HashMap<>(values);
    }

    @Override
    public synchronized boolean contains(String key) {
        return values.containsKey(key);
    }

    @Override
    public Editor edit() {
        return new Changes();
    }

    @Override
    public synchronized void registerOnSharedPreferenceChangeListener(OnSharedPreferenceChangeListener listener) {
        listeners.add(listener);
    }

    @Override
    public synchronized void unregisterOnSharedPreferenceChangeListener(OnSharedPreferenceChangeListener listener) {
        listeners.remove(listener);
    }

    @SuppressWarnings("unchecked")
    private synchronized <T> T get(String key, T absent) {
        return (T) values.getOrDefault(key, absent);
    }

    /** Null removes a key. */
    private synchronized boolean change(boolean clears, Map<String, Object> changes) {
        if (clears) {
            values.clear();
        }
        changes.forEach((key, value) -> {
            if (!Objects.equals(value, value == null ? values.remove(key) : values.put(key, value))) {
                listeners.forEach(it -> new Handler(Looper.getMainLooper()).post(() -> it.onSharedPreferenceChanged(this, key)));
            }
        });
        return PreferenceFile.write(file, values);
    }

    private final class Changes implements Editor {
        private final Map<String, Object> changes = new HashMap<>();
        private boolean clears;

        @Override
        public Editor putString(String key, String value) {
            return put(key, value);
        }

        @Override
        public Editor putStringSet(String key, Set<String> value) {
            return put(key, value == null ? null : new HashSet<>(value));
        }

        @Override
        public Editor putInt(String key, int value) {
            return put(key, value);
        }

        @Override
        public Editor putLong(String key, long value) {
            return put(key, value);
        }

        @Override
        public Editor putFloat(String key, float value) {
            return put(key, value);
        }

        @Override
        public Editor putBoolean(String key, boolean value) {
            return put(key, value);
        }

        @Override
        public Editor remove(String key) {
            return put(key, null);
        }

        @Override
        public synchronized Editor clear() {
            clears = true;
            return this;
        }

        @Override
        public synchronized boolean commit() {
            boolean isWritten = change(clears, changes);
            changes.clear();
            clears = false;
            return isWritten;
        }

        @Override
        public void apply() {
            commit();
        }

        private synchronized Editor put(String key, Object value) {
            changes.put(key, value);
            return this;
        }
    }
}
