/** The innermost loop is hot long before the one around it first ends. */
public class Nest {
    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 500; i++) {
            for (int j = 0; j < 1000; j++) {
                for (int k = 0; k < 200; k++) {
                    sum += i ^ j ^ k;
                }
            }
        }
        System.out.println(sum);
    }
}
