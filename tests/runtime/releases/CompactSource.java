// jvm-only
// releases: 21 25
// args on 21: --enable-preview

/** A file without a class, whose `main` takes no arguments. */
int calls;

void main() {
    System.out.println(getClass().getName() + " " + ++calls + " " + new Throwable().getStackTrace().length);
    throw new IllegalStateException("the exit status is 1");
}
