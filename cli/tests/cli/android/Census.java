import java.util.Collections;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Initialises each class of an app that is no part of a UI, by the list in its stubs. */
public class Census {
    /** The packages of libraries of widgets, the tables of resources, and the framework's own UI. */
    static final Pattern UI = Pattern.compile(
        "android.support.(design|transition|graphics|v14|v17|v7|v4.(view|widget|graphics|print))\\b|\\bR(\\$|$)"
        + "|android.(view|widget|graphics|animation|transition|gesture|webkit|opengl|preference)\\b"
        + "|android.app.\\w*(Activity|Dialog|Fragment)|DialogInterface");

    public static void main(String[] args) throws Exception {
        for (ZipEntry entry : Collections.list(new ZipFile(args[0]).entries())) {
            String name = entry.getName().replace(".class", "").replace('/', '.');
            try {
                if (!UI.matcher(name).find() && Class.forName(name).getClassLoader() != null) {
                    System.out.println("works " + name);
                }
            } catch (ClassNotFoundException | LinkageError failure) {
                Throwable cause = failure;
                while (cause.getCause() != null) {
                    cause = cause.getCause();
                }
                if (!UI.matcher(cause.toString()).find()) {
                    System.out.println("fails " + name + ": " + cause.toString().split("\n")[0]);
                }
            }
        }
        // An initialiser may have started a thread.
        System.exit(0);
    }
}
