package android.content;

import java.util.Map;
import java.util.Set;

/** Settings that outlast the process. */
public interface SharedPreferences {
    interface OnSharedPreferenceChangeListener {
        void onSharedPreferenceChanged(SharedPreferences preferences, String key);
    }

    interface Editor {
        Editor putString(String key, String value);

        Editor putStringSet(String key, Set<String> value);

        Editor putInt(String key, int value);

        Editor putLong(String key, long value);

        Editor putFloat(String key, float value);

        Editor putBoolean(String key, boolean value);

        Editor remove(String key);

        Editor clear();

        boolean commit();

        void apply();
    }

    String getString(String key, String absent);

    Set<String> getStringSet(String key, Set<String> absent);

    int getInt(String key, int absent);

    long getLong(String key, long absent);

    float getFloat(String key, float absent);

    boolean getBoolean(String key, boolean absent);

    Map<String, ?> getAll();

    boolean contains(String key);

    Editor edit();

    void registerOnSharedPreferenceChangeListener(OnSharedPreferenceChangeListener listener);

    void unregisterOnSharedPreferenceChangeListener(OnSharedPreferenceChangeListener listener);
}
