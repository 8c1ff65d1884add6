/** Says which VM it is on, and then starts another from java.home with its arguments. */
public class Parent {
    public static void main(String[] args) throws Exception {
        String[] question = {"$java.vm.vendor"};
        Class.forName("Echo").getMethod("main", String[].class).invoke(null, (Object) question);
        ProcessBuilder child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java");
        child.command().addAll(java.util.Arrays.asList(args));
        System.exit(child.inheritIO().start().waitFor());
    }
}
