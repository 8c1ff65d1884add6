package android.graphics;

import java.util.Locale;

/** Colours as {@code int}s, with alpha in the top byte. */
public class Color {
    public static final int BLACK = 0xff000000, DKGRAY = 0xff444444, GRAY = 0xff888888, LTGRAY = 0xffcccccc;
    public static final int WHITE = 0xffffffff, RED = 0xffff0000, GREEN = 0xff00ff00, BLUE = 0xff0000ff;
    public static final int YELLOW = 0xffffff00, CYAN = 0xff00ffff, MAGENTA = 0xffff00ff, TRANSPARENT = 0;

    public static int alpha(int color) {
        return color >>> 24;
    }

    public static int red(int color) {
        return color >> 16 & 0xff;
    }

    public static int green(int color) {
        return color >> 8 & 0xff;
    }

    public static int blue(int color) {
        return color & 0xff;
    }

    public static int rgb(int red, int green, int blue) {
        return argb(0xff, red, green, blue);
    }

    public static int argb(int alpha, int red, int green, int blue) {
        return alpha << 24 | red << 16 | green << 8 | blue;
    }

    public static int parseColor(String text) {
        if (text.startsWith("#") && (text.length() == 7 || text.length() == 9)) {
            return Integer.parseUnsignedInt(text.substring(1), 16) | (text.length() == 7 ? BLACK : 0);
        }
        return switch (text.toLowerCase(Locale.ROOT).replace("grey", "gray")) {
            case "black" -> BLACK;
            case "darkgray" -> DKGRAY;
            case "gray" -> GRAY;
            case "lightgray" -> LTGRAY;
            case "white" -> WHITE;
            case "red" -> RED;
            case "green", "lime" -> GREEN;
            case "blue" -> BLUE;
            case "yellow" -> YELLOW;
            case "cyan", "aqua" -> CYAN;
            case "magenta", "fuchsia" -> MAGENTA;
            case "maroon" -> 0xff800000;
            case "navy" -> 0xff000080;
            case "olive" -> 0xff808000;
            case "purple" -> 0xff800080;
            case "silver" -> 0xffc0c0c0;
            case "teal" -> 0xff008080;
            default -> throw new IllegalArgumentException("Unknown color");
        };
    }
}
