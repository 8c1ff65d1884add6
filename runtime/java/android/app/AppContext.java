package android.app;

import android.content.Context;
import android.content.SharedPreferences;
import android.content.res.AssetManager;
import android.os.Looper;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The context of the app on the class path. Its folder is that of the property {@code android.data.dir}. */
final class AppContext extends Context {
    static final AppContext INSTANCE = new AppContext();

    private final AssetManager assets = new AssetManager();
    private final Map<String, SharedPreferences> preferences = new ConcurrentHashMap<>();

    private AppContext() {}

    @Override
    public Context getApplicationContext() {
        return ActivityThread.currentApplication();
    }

    @Override
    public String getPackageName() {
        return BinaryManifest.PACKAGE;
    }

    @Override
    public String getPackageCodePath() {
        return new File(System.getProperty("java.class.path").split(File.pathSeparator)[0]).getAbsolutePath();
    }

    @Override
    public ClassLoader getClassLoader() {
        return ClassLoader.getSystemClassLoader();
    }

    @Override
    public Looper getMainLooper() {
        return Looper.getMainLooper();
    }

    @Override
    public AssetManager getAssets() {
        return assets;
    }

    /** There is none, which callers must expect on Android too. */
    @Override
    public Object getSystemService(String name) {
        return null;
    }

    @Override
    public SharedPreferences getSharedPreferences(String name, int mode) {
        return preferences.computeIfAbsent(name + ".xml", file -> new Preferences(within(folder("shared_prefs"), file).toPath()));
    }

    @Override
    public File getDataDir() {
        String all = Objects.requireNonNullElse(System.getenv("XDG_DATA_HOME"), System.getProperty("user.home") + "/.local/share");
        var folder = new File(System.getProperty("android.data.dir", all + "/oatmill/android/" + getPackageName()));
        // Preferences often hold tokens.
        if (folder.mkdirs()) {
            folder.setExecutable(false, false);
            folder.setExecutable(true, true);
        }
        return folder;
    }

    @Override
    public File getFilesDir() {
        return folder("files");
    }

    @Override
    public File getCacheDir() {
        return folder("cache");
    }

    @Override
    public File getCodeCacheDir() {
        return folder("code_cache");
    }

    @Override
    public File getNoBackupFilesDir() {
        return folder("no_backup");
    }

    @Override
    public File getDir(String name, int mode) {
        return folder("app_" + name);
    }

    /** There is no external storage, which callers must expect too. */
    @Override
    public File getExternalFilesDir(String type) {
        return null;
    }

    @Override
    public File getExternalCacheDir() {
        return null;
    }

    @Override
    public File getDatabasePath(String name) {
        return within(folder("databases"), name);
    }

    @Override
    public File getFileStreamPath(String name) {
        return within(getFilesDir(), name);
    }

    @Override
    public FileInputStream openFileInput(String name) throws FileNotFoundException {
        return new FileInputStream(getFileStreamPath(name));
    }

    @Override
    public FileOutputStream openFileOutput(String name, int mode) throws FileNotFoundException {
        return new FileOutputStream(getFileStreamPath(name), (mode & MODE_APPEND) != 0);
    }

    @Override
    public boolean deleteFile(String name) {
        return getFileStreamPath(name).delete();
    }

    @Override
    public String[] fileList() {
        return Objects.requireNonNullElse(getFilesDir().list(), new String[0]);
    }

    private File folder(String name) {
        File folder = within(getDataDir(), name);
        folder.mkdir();
        return folder;
    }

    private static File within(File folder, String name) {
        if (name.contains(File.separator)) {
            throw new IllegalArgumentException("File " + name + " contains a path separator");
        }
        return new File(folder, name);
    }
}
