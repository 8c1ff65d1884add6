import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a web server's log, and reads it back in several ways. */
public class Strings {
    static final String[] VERBS = {"GET", "POST", "PUT", "DELETE"};
    static final String[] FOLDERS = {"images", "Articles", "api/v2/users", "static/css", "Search"};
    static final Pattern PAGE = Pattern.compile("/(\\w+)/page(\\d+)\\.html");

    public static void main(String[] args) {
        Random random = new Random(4);
        long checksum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 150); round < rounds; round++) {
            byte[] file = log(random, 4000).getBytes(StandardCharsets.UTF_8);
            checksum = checksum * 31 + summary(new String(file, StandardCharsets.UTF_8)).hashCode();
        }
        System.out.println(checksum);
    }

    static String log(Random random, int lines) {
        StringBuilder log = new StringBuilder();
        for (int line = 0; line < lines; line++) {
            String path = "/" + FOLDERS[random.nextInt(FOLDERS.length)] + "/page" + random.nextInt(50) + ".html";
            log.append("10.0.").append(random.nextInt(4)).append('.').append(random.nextInt(256));
            log.append(' ').append(VERBS[random.nextInt(VERBS.length)]).append(' ').append(path);
            log.append(' ').append(random.nextInt(100_000)).append('\n');
        }
        return log.toString();
    }

    static String summary(String log) {
        Map<String, Integer> bytesByPage = new HashMap<>();
        int writes = 0, digits = 0, pages = 0;
        for (String line : log.split("\n")) {
            String[] fields = line.split(" ");
            if (fields[1].equals("POST") || fields[1].equalsIgnoreCase("put")) {
                writes++;
            }
            for (int i = 0; i < fields[0].length(); i++) {
                digits += Character.isDigit(fields[0].charAt(i)) ? 1 : 0;
            }
            String page = fields[2].substring(1, fields[2].indexOf(".html")).toLowerCase(Locale.ROOT);
            bytesByPage.merge(page.replace('/', '.'), Integer.parseInt(fields[3]), Integer::sum);
            Matcher matcher = PAGE.matcher(line);
            if (line.contains("/api/") && matcher.find()) {
                pages += matcher.group(2).length();
            }
        }
        StringJoiner summary = new StringJoiner(", ", writes + " " + digits + " " + pages + ": ", ".");
        new TreeMap<>(bytesByPage).forEach((page, bytes) -> summary.add(String.format("%s=%d", page, bytes)));
        return summary.toString();
    }
}
