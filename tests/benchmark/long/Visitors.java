import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Lays out, weighs and searches documents, each job a visitor. */
public class Visitors {
    interface Node {
        void accept(Visitor visitor);
    }

    interface Visitor {
        void text(Text text);

        void image(Image image);

        default void element(Element element) {
            for (Node child : element.children()) {
                child.accept(this);
            }
        }
    }

    record Text(String words, int size) implements Node {
        public void accept(Visitor visitor) {
            visitor.text(this);
        }
    }

    record Image(int width, int height) implements Node {
        public void accept(Visitor visitor) {
            visitor.image(this);
        }
    }

    record Element(String tag, List<Node> children) implements Node {
        public void accept(Visitor visitor) {
            visitor.element(this);
        }
    }

    static class Layout implements Visitor {
        final int pageWidth;
        int x, y, lineHeight;

        Layout(int pageWidth) {
            this.pageWidth = pageWidth;
        }

        public void text(Text text) {
            place(text.words().length() * text.size() / 2, text.size());
        }

        public void image(Image image) {
            place(image.width(), image.height());
        }

        void place(int width, int height) {
            if (x + width > pageWidth) {
                y += lineHeight;
                x = lineHeight = 0;
            }
            x += width;
            lineHeight = Math.max(lineHeight, height);
        }
    }

    static class Weight implements Visitor {
        long bytes;

        public void text(Text text) {
            bytes += text.words().length();
        }

        public void image(Image image) {
            bytes += 3L * image.width() * image.height();
        }
    }

    static class Headings implements Visitor {
        int depth, found;

        public void text(Text text) {
            if (text.size() > 16) {
                found += depth;
            }
        }

        public void image(Image image) {}

        public void element(Element element) {
            depth++;
            Visitor.super.element(element);
            depth--;
        }
    }

    public static void main(String[] args) {
        Random random = new Random(8);
        long checksum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 400); round < rounds; round++) {
            Node document = element(random, 3);
            for (int width = 400; width < 700; width++) {
                Layout layout = new Layout(width);
                Weight weight = new Weight();
                Headings headings = new Headings();
                for (Visitor visitor : List.of(layout, weight, headings)) {
                    document.accept(visitor);
                }
                checksum = checksum * 31 + layout.y + weight.bytes + headings.found;
            }
        }
        System.out.println(checksum);
    }

    static Node element(Random random, int depth) {
        List<Node> children = new ArrayList<>();
        for (int count = 4 + random.nextInt(12); count > 0; count--) {
            if (depth > 0 && random.nextInt(3) == 0) {
                children.add(element(random, depth - 1));
            } else if (random.nextInt(8) == 0) {
                children.add(new Image(random.nextInt(300), random.nextInt(200)));
            } else {
                children.add(new Text("word ".repeat(1 + random.nextInt(6)), 10 + random.nextInt(9)));
            }
        }
        return new Element("level" + depth, children);
    }
}
