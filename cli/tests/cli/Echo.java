/** Prints each argument in brackets, or for one that starts with a dollar, that property. */
public class Echo {
    public static void main(String[] args) {
        for (String arg : args) {
            String text = arg.startsWith("$") ? System.getProperty(arg.substring(1), "unset") : arg;
            System.out.print("[" + text.replace("\t", "<tab>").replace("\n", "<newline>") + "]");
        }
        System.out.println();
    }
}
