/** A made-up program that fails deep down, so that its trace is long and its error comes first. */
public class Rates {
    static double rate(int depth) {
        if (depth == 0) {
            throw new IllegalStateException("no rate for <EUR>");
        }
        return rate(depth - 1);
    }

    public static void main(String[] arguments) {
        System.out.println("reading the rates");
        System.out.println(rate(99));
    }
}
