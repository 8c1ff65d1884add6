package android.content;

import android.content.res.AssetManager;
import android.os.Looper;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;

/** An app's files, assets and preferences. {@link android.app.ActivityThread#currentApplication} gives one. */
public abstract class Context {
    public static final int MODE_PRIVATE = 0;
    public static final int MODE_APPEND = 0x8000;

    public abstract Context getApplicationContext();

    public abstract String getPackageName();

    public abstract String getPackageCodePath();

    public abstract ClassLoader getClassLoader();

    public abstract Looper getMainLooper();

    public abstract AssetManager getAssets();

    public abstract Object getSystemService(String name);

    public abstract SharedPreferences getSharedPreferences(String name, int mode);

    public abstract File getDataDir();

    public abstract File getFilesDir();

    public abstract File getCacheDir();

    public abstract File getCodeCacheDir();

    public abstract File getNoBackupFilesDir();

    public abstract File getDir(String name, int mode);

    public abstract File getExternalFilesDir(String type);

    public abstract File getExternalCacheDir();

    public abstract File getDatabasePath(String name);

    public abstract File getFileStreamPath(String name);

    public abstract FileInputStream openFileInput(String name) throws FileNotFoundException;

    public abstract FileOutputStream openFileOutput(String name, int mode) throws FileNotFoundException;

    public abstract boolean deleteFile(String name);

    public abstract String[] fileList();
}
