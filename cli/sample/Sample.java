/**
 * What a bare `oatmill compile` compiles on a machine without a JDK.
 * After a change, run `javac --release 8 -g:none Sample.java`.
 */
public class Sample {
    private int[] primes;

    int[] primes() {
        return primes;
    }

    void sieve(int limit) {
        boolean[] isComposite = new boolean[limit];
        int[] found = new int[limit];
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (isComposite[n]) {
                continue;
            }
            found[count++] = n;
            for (long multiple = (long) n * n; multiple < limit; multiple += n) {
                isComposite[(int) multiple] = true;
            }
        }
        primes = java.util.Arrays.copyOf(found, count);
    }

    static int limit(String[] args) {
        try {
            return args.length == 0 ? 100 : Integer.parseInt(args[0]);
        } catch (NumberFormatException e) {
            return 0;
        }
    }

    public static void main(String[] args) {
        Sample sample = new Sample();
        sample.sieve(limit(args));
        for (int prime : sample.primes()) {
            System.out.println(prime);
        }
    }
}
