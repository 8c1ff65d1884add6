package android.os;

import android.util.ArrayMap;
import java.util.Set;

/** A map from strings. A getter that finds a value of another type answers as if there were none. */
public class BaseBundle {
    final ArrayMap<String, Object> map = new ArrayMap<>();

    BaseBundle() {}

    public int size() {
        return map.size();
    }

    public boolean isEmpty() {
        return map.isEmpty();
    }

    public void clear() {
        map.clear();
    }

    public boolean containsKey(String key) {
        return map.containsKey(key);
    }

    public Set<String> keySet() {
        return map.keySet();
    }

    public Object get(String key) {
        return map.get(key);
    }

    public void remove(String key) {
        map.remove(key);
    }

    public void putBoolean(String key, boolean value) {
        map.put(key, value);
    }

    public boolean getBoolean(String key) {
        return getBoolean(key, false);
    }

    public boolean getBoolean(String key, boolean absent) {
        return get(key, Boolean.class, absent);
    }

    public void putInt(String key, int value) {
        map.put(key, value);
    }

    public int getInt(String key) {
        return getInt(key, 0);
    }

    public int getInt(String key, int absent) {
        return get(key, Integer.class, absent);
    }

    public void putLong(String key, long value) {
        map.put(key, value);
    }

    public long getLong(String key) {
        return getLong(key, 0);
    }

    public long getLong(String key, long absent) {
        return get(key, Long.class, absent);
    }

    public void putDouble(String key, double value) {
        map.put(key, value);
    }

    public double getDouble(String key) {
        return getDouble(key, 0);
    }

    public double getDouble(String key, double absent) {
        return get(key, Double.class, absent);
    }

    public void putString(String key, String value) {
        map.put(key, value);
    }

    public String getString(String key) {
        return getString(key, null);
    }

    public String getString(String key, String absent) {
        return get(key, String.class, absent);
    }

    public void putBooleanArray(String key, boolean[] value) {
        map.put(key, value);
    }

    public boolean[] getBooleanArray(String key) {
        return get(key, boolean[].class, null);
    }

    public void putIntArray(String key, int[] value) {
        map.put(key, value);
    }

    public int[] getIntArray(String key) {
        return get(key, int[].class, null);
    }

    public void putLongArray(String key, long[] value) {
        map.put(key, value);
    }

    public long[] getLongArray(String key) {
        return get(key, long[].class, null);
    }

    public void putDoubleArray(String key, double[] value) {
        map.put(key, value);
    }

    public double[] getDoubleArray(String key) {
        return get(key, double[].class, null);
    }

    public void putStringArray(String key, String[] value) {
        map.put(key, value);
    }

    public String[] getStringArray(String key) {
        return get(key, String[].class, null);
    }

    <T> T get(String key, Class<T> type, T absent) {
        Object value = map.get(key);
        return type.isInstance(value) ? type.cast(value) : absent;
    }
}
