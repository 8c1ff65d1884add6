// jvm-only
// args: -Xbootclasspath/a:{files}/boot.jar --patch-module java.sql={files}/sql --patch-module=java.base={files}/base
// ways: jit
/** The boot class path and the JDK's modules take additions. */
public class Patching {
    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"extra.Early", "added.Guest"}) {
            Class<?> type = Class.forName(name);
            System.out.println(type.getClassLoader() + " " + type.getModule().getName() + " " + type.getPackage().getName());
        }
        System.out.println(ClassLoader.getSystemResource("extra/Early.class").getProtocol());
        System.out.print(new String(java.sql.Date.class.getModule().getResourceAsStream("java/sql/note.txt").readAllBytes()));
    }
}
